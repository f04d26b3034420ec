//! A program that drives a headless run over standard input and output: an Agent SDK or an editor.
//!
//! A client only translates. Its prompts join the run's [`Input`], its answers go to
//! [`Core::answer`], and what it is shown is read from the state.

mod asked;
pub mod frame;
mod streamed;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use asked::Asked;
pub use streamed::{Piece, Streamed};

use super::acp::{self, Editor};
use super::headless::{Input, Piped};
use super::sdk::{self, Sdk};
use crate::agent::Core;
use crate::domain::{Cmd, Stream};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub sdk: sdk::Options,
    /// Set in a session of `wych acp`.
    pub editor: Option<acp::Abilities>,
}

#[derive(Debug)]
pub enum Client {
    Sdk(Box<Sdk>),
    Editor(Box<Editor>),
}

/// A slash command that works without a screen.
pub struct Offer {
    pub name: String,
    pub arguments: String,
    pub help: String,
}

/// The commands are a later layer's, so a client is handed the way to list them.
pub type Offers = fn(&Core) -> Vec<Offer>;

/// What a client's message may act on.
pub struct Cx<'a> {
    pub core: &'a mut Core,
    pub input: &'a mut Input,
    pub cmds: &'a mut Vec<Cmd>,
}

impl Config {
    /// Whether the client answers approvals.
    pub fn approves(&self) -> bool {
        self.editor.is_some() || self.sdk.asks
    }

    /// Whether it can put the model's questions to somebody.
    pub fn takes_questions(&self) -> bool {
        self.editor.as_ref().map_or(self.sdk.asks, |editor| editor.has_forms)
    }
}

impl Client {
    pub fn receive(&mut self, piped: Piped, cx: Cx) {
        match self {
            Self::Sdk(sdk) => sdk.receive(piped, cx),
            Self::Editor(editor) => editor.receive(piped, cx),
        }
    }

    /// Tells it what has changed in the state.
    pub fn sync(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        match self {
            Self::Sdk(sdk) => sdk.sync(core, cmds),
            Self::Editor(editor) => editor.sync(core, cmds),
        }
    }
}

/// One message on standard output.
pub fn line(message: &Value) -> Cmd {
    Cmd::Print(Stream::Stdout, format!("{message}\n"))
}
