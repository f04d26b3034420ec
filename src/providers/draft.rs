//! A reply while it streams in. Every protocol's decoder writes to one, so the limits and the
//! rules about unfinished calls hold for all of them.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::Fault;
use crate::domain::{Api, Block, Delta, Reply, Stop, ToolCall, Usage};

/// Several times what the largest output cap can produce.
const MAX_REPLY_BYTES: usize = 16 << 20;
const MAX_PARTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Thinking,
    RedactedThinking,
    Opaque(Api),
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
            (Kind::RedactedThinking | Kind::Opaque(_) | Kind::Call, _) => {}
        }
        Ok(())
    }

    /// The last part, opaque ones aside, if it is of this kind.
    pub fn current(&self, kind: Kind) -> Option<usize> {
        self.last_spoken().filter(|&part| self.parts[part].kind == kind)
    }

    fn last_spoken(&self) -> Option<usize> {
        self.parts.iter().rposition(|part| !matches!(part.kind, Kind::Opaque(_)))
    }

    /// Adds to the current text or thinking, or else begins some.
    pub fn write(&mut self, kind: Kind, piece: &str) -> Result<(), Fault> {
        let part = match self.current(kind) {
            _ if piece.is_empty() => return Ok(()),
            Some(part) => part,
            None => self.open(kind)?,
        };
        self.append(part, piece)
    }

    pub fn whole_call(
        &mut self,
        id: Option<&str>,
        name: Option<&str>,
        arguments: &Value,
    ) -> Result<(), Fault> {
        let part = self.open(Kind::Call)?;
        self.label(part, id, name)?;
        if arguments.is_null() { Ok(()) } else { self.append(part, &arguments.to_string()) }
    }

    /// Adds what the server wants back.
    pub fn keep(&mut self, api: Api, data: &Value) -> Result<(), Fault> {
        let part = self.open(Kind::Opaque(api))?;
        self.append(part, &data.to_string())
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
        let last = self.last_spoken();
        let stop = self.stop?;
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
                Kind::Opaque(api) => {
                    (!body.is_empty()).then_some(Block::Opaque { api, data: body })
                }
                Kind::Call if matches!(stop, Stop::Refused(_)) => None,
                Kind::Call => {
                    while id.is_empty() || !ids.insert(id.clone()) {
                        id = format!("call_{position}_{index}{id}");
                    }
                    // Some servers close the JSON of a call that they cut short.
                    let cut = stop == Stop::OutputLimit && Some(index) == last;
                    let input = if cut { Value::String(body) } else { arguments(body) };
                    Some(Block::ToolCall(ToolCall { id, name, input }))
                }
            }
        });
        let content = blocks.collect();
        Some(Reply { id: self.id, content, stop, usage: self.usage })
    }

    /// Counts bytes towards the limit on a reply.
    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        if self.bytes > MAX_REPLY_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
    }
}

fn arguments(raw: String) -> Value {
    if raw.trim().is_empty() {
        return Value::Object(Map::new());
    }
    ToolCall::arguments(&raw).unwrap_or(Value::String(raw))
}
