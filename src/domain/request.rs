//! One call to a model: the request, what streams back, and how it can end.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Block, Effort, Message, Model, ToolSpec, Usage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelRequest {
    pub model: Arc<Model>,
    pub system: Arc<str>,
    pub tools: Arc<[ToolSpec]>,
    /// When false the tools stay listed, which keeps the prefix intact, but cannot be called.
    pub may_call_tools: bool,
    /// The history as stored. The provider repairs it for its own rules.
    pub messages: Vec<Arc<Message>>,
    /// `None` leaves the output cap to the model's own default.
    pub max_tokens: Option<u64>,
    /// `None` leaves the effort to the model's own default.
    pub effort: Option<Effort>,
    /// For a model that takes a budget, in place of the one that `effort` stands for.
    pub thinking_tokens: Option<u64>,
}

/// A piece of a reply, for showing progress. The [`Reply`] holds the authoritative whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Delta {
    Text(String),
    Thinking(String),
    /// The model has begun to write a call to this tool.
    Calling(String),
    /// The usage so far, which is billed even if the reply never ends.
    Usage(Usage),
    /// The request's model as its server describes it, with its real window.
    Learned(Arc<Model>),
    /// For the user: something was left out so that the request could go on.
    Warning(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub id: String,
    pub content: Vec<Block>,
    pub stop: Stop,
    pub usage: Usage,
}

/// Why a model stopped. Whether tools run is decided from the content, as servers misreport it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Finished,
    OutputLimit,
    /// The server wants the conversation sent again so that it can go on.
    Paused,
    /// The model or a filter declined, for this reason.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelError {
    pub kind: ErrorKind,
    /// For the user: what happened and, where they can fix it, how.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// Worth another try, after the wait that the server asked for if it did.
    Transient {
        retry_after: Option<Duration>,
    },
    /// The conversation does not fit the model's window.
    Overflow,
    Fatal,
}

impl ModelError {
    pub fn transient(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Transient { retry_after: None }, message: message.into() }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Fatal, message: message.into() }
    }
}
