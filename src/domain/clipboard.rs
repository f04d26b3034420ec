//! What can be asked of the clipboard, and what came of it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clipboard {
    Copy(String),
    Read,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clipped {
    Copied(Result<Route, String>),
    Read(Result<String, String>),
}

/// How far copied text is known to have got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Route {
    /// This program of the desktop's took it.
    Native(String),
    /// It is in tmux's buffer, and tmux was asked to pass it on.
    Tmux,
    /// It was sent to the terminal, which never says whether it took it.
    Osc52,
}

impl Route {
    /// Says no more than is known.
    pub fn report(&self) -> String {
        match self {
            Self::Native(program) => format!("Copied to the clipboard ({program})"),
            Self::Tmux => "Copied to the tmux buffer".into(),
            Self::Osc52 => "Sent by OSC 52, unconfirmed".into(),
        }
    }
}
