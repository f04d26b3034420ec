//! Instruction files and notes: what the user wants a model to know in every conversation.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What was on disk when wych last looked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    /// From the most general to the most specific, each followed by its imports; then the notes.
    pub files: Vec<InstructionFile>,
    /// The usual files that do not exist yet.
    pub vacant: Vec<(PathBuf, Layer)>,
    /// Why a file was left out or cut short, one sentence each.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstructionFile {
    pub path: PathBuf,
    pub layer: Layer,
    /// As the model gets it: with LF line ends, without keys, and within the budget.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    User,
    Project,
    /// The user's own, for this project.
    Local,
    Import,
    Notes(Bucket),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bucket {
    /// About the user. The only bucket that all projects share.
    User,
    /// How the user wants the work done.
    Feedback,
    Project,
    /// Where to find things.
    Reference,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub bucket: Bucket,
    pub text: String,
    /// A model drew it from a conversation, and the user did not write it.
    pub is_extracted: bool,
}

/// Reads the files again, after adding these notes to them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Refresh {
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Refreshed {
    pub instructions: Instructions,
    /// `None` if it is as it was.
    pub library: Option<Box<super::library::Library>>,
    /// Each note with how it went: false if it was there already.
    pub notes: Vec<(Note, Result<bool, String>)>,
}

impl Instructions {
    /// The text of each bucket that has any notes.
    pub fn notes(&self) -> impl Iterator<Item = (Bucket, &str)> {
        self.files.iter().filter_map(|file| match file.layer {
            Layer::Notes(bucket) => Some((bucket, file.text.as_str())),
            _ => None,
        })
    }
}

impl Bucket {
    pub const ALL: [Self; 4] = [Self::User, Self::Feedback, Self::Project, Self::Reference];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Feedback => "feedback",
            Self::Project => "project",
            Self::Reference => "reference",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|bucket| bucket.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::User => f.write_str("all projects"),
            Self::Project => f.write_str("this project"),
            Self::Local => f.write_str("this project, only you"),
            Self::Import => f.write_str("imported"),
            Self::Notes(bucket) => write!(f, "#{} notes", bucket.name()),
        }
    }
}

impl Note {
    /// The note that a draft such as `#feedback: no emoji` stands for. Several lines, a lower
    /// heading, `#123`, `#!`, `#[` and a C directive are prompts.
    pub fn typed(draft: &str) -> Option<Self> {
        const DIRECTIVES: [&str; 6] = ["include", "define", "ifdef", "ifndef", "pragma", "endif"];
        let rest = draft.trim_end().strip_prefix('#').filter(|rest| !rest.contains('\n'))?;
        let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        if rest.starts_with(['#', '!', '['])
            || word.starts_with(|c: char| c.is_ascii_digit())
            || DIRECTIVES.contains(&word)
        {
            return None;
        }
        let rest = if word == "note" { rest[word.len()..].trim_start_matches(':') } else { rest };
        let named =
            rest.split_once(':').and_then(|(name, text)| Some((Bucket::named(name)?, text)));
        let (bucket, text) = named.unwrap_or((Bucket::Project, rest));
        Some(Self { bucket, text: text.trim().into(), is_extracted: false })
    }
}
