//! What the user sends.

use super::{Block, Fact};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub text: String,
    /// Images and the contents of files, which go after the text.
    pub attachments: Vec<Block>,
    /// What the model knows once it has been sent the attachments.
    pub facts: Vec<Fact>,
    /// It calls no command or skill, whatever it starts with.
    pub is_verbatim: bool,
    /// Whether the agent has shown it to the hooks, and taken up any skill that it calls.
    pub is_prepared: bool,
}

impl<T: Into<String>> From<T> for Prompt {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
