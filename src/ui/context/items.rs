//! The history as a list of single items, each with its kind and size.

use std::borrow::Cow;
use std::sync::Arc;

use crate::agent::window::{self, size};
use crate::domain::{Block, Mark, Message, Role, ToolCall};
use crate::tools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Notice,
    Summary,
    Prompt,
    Reply,
    Reasoning,
    Call,
    Result,
}

pub struct Piece<'a> {
    /// The message's index, and the block's.
    pub place: (usize, usize),
    pub kind: Kind,
    /// As it is sent.
    pub tokens: u64,
    message: &'a Message,
    /// For a result, the call that it answers.
    call: Option<&'a ToolCall>,
}

pub fn pieces(history: &[Arc<Message>]) -> impl Iterator<Item = Piece<'_>> {
    history.iter().enumerate().flat_map(move |(at, message)| {
        window::sent_blocks(message).map(move |(index, sent)| {
            let has = |mark| message.marks.has(index, mark);
            let (kind, call) = match &message.content[index] {
                Block::ToolCall(call) => (Kind::Call, Some(call)),
                Block::ToolResult(result) => {
                    let asker = history[..at].last();
                    (
                        Kind::Result,
                        asker.and_then(|it| it.calls().find(|it| it.id == result.call_id)),
                    )
                }
                _ if has(Mark::Summary) => (Kind::Summary, None),
                Block::Notice { .. } if !has(Mark::Quoted) => (Kind::Notice, None),
                block if block.is_reasoning() => (Kind::Reasoning, None),
                _ if message.role == Role::User => (Kind::Prompt, None),
                _ => (Kind::Reply, None),
            };
            Piece { place: (at, index), kind, tokens: size::block(&sent), message, call }
        })
    })
}

impl Piece<'_> {
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        self.message.marks.on(self.place.1)
    }

    /// Its size before it was dropped or trimmed.
    pub fn stored_tokens(&self) -> u64 {
        size::block(&self.message.content[self.place.1])
    }

    /// The content as it is stored, even if it is dropped.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.message.content[self.place.1] {
            Block::Text { text } => text.into(),
            Block::Notice { text } => window::unlabelled(text).into(),
            Block::ToolCall(call) => format!("{:#}", call.input).into(),
            Block::ToolResult(result) => result.outcome.text.as_str().into(),
            Block::Image(image) => format!("An image of {}×{}", image.width, image.height).into(),
            _ => "".into(),
        }
    }

    /// Whose it is, and one line of what.
    pub fn label(&self) -> String {
        /// More than a row can show.
        const MAX_CHARS: usize = 200;
        let (who, what) = match (self.kind, self.call) {
            (Kind::Call, Some(call)) => {
                (format!("{} input", call.name), tools::subject(call).into())
            }
            (_, Some(call)) => (call.name.clone(), tools::subject(call).into()),
            (Kind::Summary, _) => ("Summary".into(), self.text()),
            (Kind::Prompt, _) => ("You".into(), self.text()),
            (Kind::Reply, _) => ("Reply".into(), self.text()),
            _ => ("Note".into(), self.text()),
        };
        let line = what.trim_start().lines().next().unwrap_or_default();
        format!("{who}: {}", line.chars().take(MAX_CHARS).collect::<String>())
    }
}
