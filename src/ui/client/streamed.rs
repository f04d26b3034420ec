//! How much of the reply that is streaming in a client has been sent.

use crate::agent::{Part, Request};
use crate::domain::{Block, Message, OpId};

#[derive(Debug, Default)]
pub struct Streamed {
    /// Set once any of the request's reply has been sent.
    op: Option<OpId>,
    /// The part that was last sent from, and how many of its bytes.
    part: usize,
    bytes: usize,
}

pub struct Piece<'a> {
    pub text: &'a str,
    pub is_thinking: bool,
    /// It does not carry on the piece before it.
    pub starts_block: bool,
}

impl Streamed {
    pub fn has_begun(&self) -> bool {
        self.op.is_some()
    }

    /// Whether it follows a request that has failed, or has ended without a reply.
    pub fn is_stale(&self, request: Option<&Request>) -> bool {
        self.has_begun() && self.op != request.map(|it| it.op)
    }

    /// What is new since the last call.
    pub fn advance<'a>(&mut self, request: &'a Request) -> Vec<Piece<'a>> {
        if self.is_stale(Some(request)) {
            *self = Self::default();
        }
        let mut pieces = Vec::new();
        for (index, part) in request.parts.iter().enumerate().skip(self.part) {
            let (Part::Text(text) | Part::Thinking(text)) = part else { continue };
            let sent = if index == self.part { self.bytes } else { 0 };
            if sent < text.len() {
                let is_thinking = matches!(part, Part::Thinking(_));
                pieces.push(Piece { text: &text[sent..], is_thinking, starts_block: sent == 0 });
                *self = Self { op: Some(request.op), part: index, bytes: text.len() };
            }
        }
        pieces
    }

    /// Ends with the whole reply, and gives all of it if none was streamed.
    pub fn finish<'a>(&mut self, reply: &'a Message) -> Vec<Piece<'a>> {
        let was_streamed = std::mem::take(self).has_begun();
        let pieces = reply.content.iter().filter(|_| !was_streamed).filter_map(|block| {
            let (Block::Text { text } | Block::Thinking { text, .. }) = block else { return None };
            let piece = Piece { text, is_thinking: block.is_reasoning(), starts_block: true };
            (!text.is_empty()).then_some(piece)
        });
        pieces.collect()
    }
}
