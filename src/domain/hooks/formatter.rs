//! An entry of the `formatter` setting, which runs as a hook of its own kind.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Dialect, Hook, Moment};

const FILE: [&str; 2] = ["$FILE", "{file}"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Formatter {
    /// The program and its arguments. The file goes in place of `$FILE`, or else at the end.
    command: Words,
    /// The endings of the files that it is for, such as `.rs`.
    extensions: Vec<String>,
    #[serde(default)]
    disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
struct Words(Vec<String>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command, or a list of its words")]
enum Written {
    Line(String),
    Words(Vec<String>),
}

impl TryFrom<Written> for Words {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let words = match written {
            Written::Line(line) => shlex::split(&line).ok_or("a quote is not closed")?,
            Written::Words(words) => words,
        };
        (!words.is_empty()).then_some(Self(words)).ok_or("the command is empty")
    }
}

impl Formatter {
    /// The run that formats `file`, which is absolute, if this is for such files.
    pub fn hook(&self, file: &Path) -> Option<Hook> {
        let name = format!(".{}", file.file_name()?.to_str()?.to_lowercase());
        let ending = |it: &String| format!(".{}", it.trim().trim_start_matches(['*', '.']));
        if self.disabled
            || !self.extensions.iter().any(|it| name.ends_with(&ending(it).to_lowercase()))
        {
            return None;
        }
        let (file, written) = (file.to_str()?, &self.command.0);
        let place = |word: &str| FILE.into_iter().find(|place| word.contains(place));
        let fill = |word: &String| place(word).map_or(word.clone(), |it| word.replace(it, file));
        let last = written.iter().all(|word| place(word).is_none()).then(|| file.to_owned());
        let action = Action::Program(written.iter().map(fill).chain(last).collect());
        let hook = Hook::new(Moment::PostEdit, "", action, Dialect::Formatter);
        Some(Hook { blocks_on_failure: true, ..hook })
    }
}
