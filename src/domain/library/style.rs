//! How the model is asked to write.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{FrontMatter, description};
use crate::domain::settings;

/// Each with its description and its prompt.
const BUILT_IN: [(&str, &str, &str); 6] = [
    (Style::DEFAULT, "The usual voice", ""),
    (
        "concise",
        "The answer, and nothing around it",
        "Give the answer or the result first, and stop there. Leave out introductions, recaps and \
         offers of more. One line is better than three.",
    ),
    (
        "explanatory",
        "Says why, as it works",
        "As you work, say why: what in this codebase led to each choice, which alternatives you \
         weighed, and what each would cost. Keep to what is particular to this code.",
    ),
    (
        "learning",
        "Teaches, and leaves key parts to you",
        "The user wants to learn. Explain each new idea briefly as it comes up. Do the routine work \
         yourself, but where a few lines hold a real decision, leave a TODO(human) comment, say what \
         those lines must do, and wait for the user to write them. Then review what they wrote.",
    ),
    (
        "caveman",
        "Telegraphic, with no small words",
        "Write like a telegram. No articles, no pleasantries, no hedging, no linking sentences. \
         Fragments are fine: \"Bug in parser. Off by one. Fixed. Tests pass.\" Keep every fact.",
    ),
    (
        "rocky",
        "The alien engineer from Project Hail Mary",
        "Talk like Rocky, the Eridian engineer in Project Hail Mary: short blunt sentences without \
         articles, a word said three times for strong feeling, \"question?\" at the end of what you \
         ask, and fond puzzlement at how humans build things. Stay exact about the facts.",
    ),
];

/// In a prompt, each of these picks a style for that turn.
const WORDS: [&str; 3] = ["caveman", "rocky", "normal"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    /// The file's name.
    pub name: String,
    /// What the file calls itself, which selects it too.
    pub label: String,
    pub description: String,
    /// Empty for the default.
    pub prompt: String,
}

impl Style {
    pub const DEFAULT: &str = "default";

    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.into_iter().map(|(name, description, prompt)| Self {
            name: name.into(),
            label: name.into(),
            description: description.into(),
            prompt: prompt.into(),
        })
    }

    /// The style that a prompt names in its first paragraph. What follows that is often pasted.
    pub fn asked_for(prompt: &str) -> Option<&'static str> {
        let lines = prompt.lines().take_while(|it| !it.trim().is_empty() && !it.starts_with("```"));
        let words = lines.flat_map(str::split_whitespace);
        let mut words = words.map(|word| word.trim_end_matches([',', ':', '.', '!', '?']));
        words.find_map(|word| WORDS.into_iter().find(|it| *it == word))
    }

    /// From Markdown, or from JSON with `prompt` and perhaps `name` and `description`.
    pub fn parse(name: &str, path: &Path, text: &str) -> Result<Self, String> {
        let (label, description, prompt) =
            if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
                let values = settings::parse(Path::new("JSON"), text)?;
                let field = |key: &str| values[key].as_str().map(|it| it.trim().to_owned());
                (field("name"), field("description"), field("prompt").unwrap_or_default())
            } else {
                let matter = FrontMatter::parse(text)?;
                (matter.text("name")?, Some(description(&matter)?), matter.body.into())
            };
        if prompt.is_empty() {
            return Err("it has no prompt".into());
        }
        let label = label.unwrap_or_else(|| name.into());
        Ok(Self { name: name.into(), label, description: description.unwrap_or_default(), prompt })
    }

    pub fn is_called(&self, name: &str) -> bool {
        let others: &[&str] = if self.name == Self::DEFAULT { &["off", "normal"] } else { &[] };
        [&*self.name, &self.label].iter().chain(others).any(|it| it.eq_ignore_ascii_case(name))
    }
}
