//! A reply while it streams in. Every protocol's decoder writes to one, so the limits and the
//! rules about unfinished calls hold for all of them.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::Fault;
use crate::domain::{Block, Delta, Reply, Stop, ToolCall, Usage};

/// Several times what the largest output cap can produce.
const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_PARTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Thinking,
    RedactedThinking,
    Call,
}

#[derive(Debug)]
pub struct Part {
    pub kind: Kind,
    /// Text, thinking, opaque data or a call's arguments.
    pub body: String,
    pub signature: String,
    pub id: String,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct Draft {
    pub id: String,
    /// Set once the stream has come to a proper end.
    pub stop: Option<Stop>,
    usage: Usage,
    parts: Vec<Part>,
    bytes: usize,
    deltas: Vec<Delta>,
}

impl Draft {
    /// Adds an empty part and returns its place in [`Self::parts`].
    pub fn open(&mut self, kind: Kind) -> Result<usize, Fault> {
        if self.parts.len() == MAX_PARTS {
            return Err(Fault::TooLarge);
        }
        let (body, signature, id, name) = Default::default();
        self.parts.push(Part { kind, body, signature, id, name });
        Ok(self.parts.len() - 1)
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn append(&mut self, part: usize, piece: &str) -> Result<(), Fault> {
        if piece.is_empty() {
            return Ok(());
        }
        self.spend(piece.len())?;
        let part = &mut self.parts[part];
        part.body.push_str(piece);
        match (part.kind, self.deltas.last_mut()) {
            (Kind::Text, Some(Delta::Text(text)))
            | (Kind::Thinking, Some(Delta::Thinking(text))) => text.push_str(piece),
            (Kind::Text, _) => self.deltas.push(Delta::Text(piece.to_owned())),
            (Kind::Thinking, _) => self.deltas.push(Delta::Thinking(piece.to_owned())),
            (Kind::RedactedThinking | Kind::Call, _) => {}
        }
        Ok(())
    }

    pub fn sign(&mut self, part: usize, piece: &str) -> Result<(), Fault> {
        self.spend(piece.len())?;
        self.parts[part].signature.push_str(piece);
        Ok(())
    }

    /// Gives a call its id and its name, unless it has them.
    pub fn label(
        &mut self,
        part: usize,
        id: Option<&str>,
        name: Option<&str>,
    ) -> Result<(), Fault> {
        if let Some(id) = id.filter(|_| self.parts[part].id.is_empty()) {
            self.spend(id.len())?;
            self.parts[part].id = id.to_owned();
        }
        if let Some(name) = name.filter(|_| self.parts[part].name.is_empty()) {
            self.spend(name.len())?;
            self.parts[part].name = name.to_owned();
            self.deltas.push(Delta::Calling(name.to_owned()));
        }
        Ok(())
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn set_usage(&mut self, usage: Usage) {
        if usage != self.usage {
            self.usage = usage;
            self.deltas.push(Delta::Usage(usage));
        }
    }

    pub fn take_deltas(&mut self) -> Vec<Delta> {
        std::mem::take(&mut self.deltas)
    }

    /// `position` is the reply's place in the conversation, which keeps made-up ids apart.
    pub fn finish(self, position: usize) -> Option<Reply> {
        let stop = self.stop?;
        let count = self.parts.len();
        let mut ids = HashSet::new();
        let blocks = self.parts.into_iter().enumerate().filter_map(|(index, part)| {
            let Part { kind, body, signature, mut id, name } = part;
            match kind {
                Kind::Text => (!body.is_empty()).then_some(Block::Text { text: body }),
                Kind::Thinking if body.is_empty() && signature.is_empty() => None,
                Kind::Thinking => {
                    let signature = (!signature.is_empty()).then_some(signature);
                    Some(Block::Thinking { text: body, signature })
                }
                Kind::RedactedThinking => Some(Block::RedactedThinking { data: body }),
                Kind::Call if matches!(stop, Stop::Refused(_)) => None,
                Kind::Call => {
                    while id.is_empty() || !ids.insert(id.clone()) {
                        id = format!("call_{position}_{index}{id}");
                    }
                    // Some servers close the JSON of a call that they cut short.
                    let cut = stop == Stop::OutputLimit && index + 1 == count;
                    let input = if cut { Value::String(body) } else { arguments(body) };
                    Some(Block::ToolCall(ToolCall { id, name, input }))
                }
            }
        });
        let content = blocks.collect();
        Some(Reply { id: self.id, content, stop, usage: self.usage })
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.bytes > MAX_REPLY_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
    }
}

fn arguments(raw: String) -> Value {
    if raw.trim().is_empty() {
        return Value::Object(Map::new());
    }
    serde_json::from_str(&raw).map_or(Value::String(raw), Value::Object)
}
