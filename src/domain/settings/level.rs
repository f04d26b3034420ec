//! Effort as the user names it.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::domain::{Effort, Model, Thinking};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Level {
    Fixed(Effort),
    /// The model's top effort, with a standing instruction to plan, delegate and verify.
    Ultracode,
}

const ALIASES: [(&str, &str); 2] = [("off", "none"), ("normal", "medium")];

impl Level {
    /// Each with its name and what it is for.
    pub const ALL: [(Self, &str, &str); 8] = [
        (Self::Fixed(Effort::None), "none", "No thinking"),
        (Self::Fixed(Effort::Minimal), "minimal", "Barely any thinking"),
        (Self::Fixed(Effort::Low), "low", "Quick and cheap"),
        (Self::Fixed(Effort::Medium), "medium", "Everyday work"),
        (Self::Fixed(Effort::High), "high", "Hard problems"),
        (Self::Fixed(Effort::Xhigh), "xhigh", "Long, hard tasks"),
        (Self::Fixed(Effort::Max), "max", "No limit on thinking"),
        (Self::Ultracode, "ultracode", "The top effort, and told to plan and verify"),
    ];

    pub fn is_offered_by(self, model: &Model) -> bool {
        match self {
            Self::Fixed(effort) if model.efforts.iter().all(|it| *it == Effort::None) => {
                (Effort::Low..=Effort::High).contains(&effort)
            }
            Self::Fixed(effort) => model.efforts.contains(&effort),
            Self::Ultracode => true,
        }
    }
}

impl Settings {
    /// The effort to ask of `model`. `None` leaves it to the model.
    pub fn effort_for(&self, model: &Model) -> Option<Effort> {
        self.effort_at(self.effort, model)
    }

    /// The same, with `level` in place of the setting.
    pub fn effort_at(&self, level: Option<Level>, model: &Model) -> Option<Effort> {
        let decides_itself = matches!(model.thinking, Thinking::Adaptive { .. });
        let level = level.map(|level| match level {
            Level::Fixed(effort) => effort,
            // Every server that takes levels takes this one.
            Level::Ultracode => model.efforts.last().copied().unwrap_or(Effort::High),
        });
        match (self.thinking, self.thinking_budget) {
            (Some(false), _) | (None, Some(0)) => Some(Effort::None),
            (_, Some(1..4096)) => Some(Effort::Low),
            (_, Some(4096..16_384)) => Some(Effort::Medium),
            (_, Some(16_384..)) => Some(Effort::High),
            (Some(true), _) => {
                let level = level.filter(|effort| *effort != Effort::None);
                level.or((!decides_itself).then_some(Effort::Medium))
            }
            (None, None) => level,
        }
    }

    /// The budget for a model that takes one in tokens, in place of what the effort stands for.
    pub fn thinking_tokens(&self) -> Option<u64> {
        self.thinking_budget.filter(|tokens| *tokens > 0 && self.thinking != Some(false))
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let name = ALIASES.iter().find(|(alias, _)| *alias == lower).map_or(&*lower, |it| it.1);
        Self::ALL.iter().find(|it| it.1 == name).map(|it| it.0).ok_or_else(|| {
            format!(
                "unknown level `{text}`; the levels are {}",
                Self::ALL.map(|it| it.1).join(", ")
            )
        })
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(Self::ALL.iter().find(|it| it.0 == *self).map_or("", |it| it.1))
    }
}

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Level> for String {
    fn from(level: Level) -> Self {
        level.to_string()
    }
}

impl JsonSchema for Level {
    fn schema_name() -> Cow<'static, str> {
        "Level".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names = [&Self::ALL.map(|it| it.1)[..], &ALIASES.map(|it| it.0)].concat();
        json_schema!({ "type": "string", "enum": names })
    }
}
