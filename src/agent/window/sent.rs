//! A stored message as the model is sent it: with its marks applied.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::json;

use crate::domain::{Block, Mark, Message, Outcome, ToolCall, ToolResult};
use crate::tools::relay;

const DROPPED: &str = "[The user removed this from the context.]";

pub fn message(message: &Arc<Message>) -> Arc<Message> {
    if message.marks.is_empty() {
        return Arc::clone(message);
    }
    let content = blocks(message).map(|(_, block)| block.into_owned()).collect();
    // Without an origin, nothing in a reply is replayed as the model's own signed work.
    let origin = message.origin.clone().filter(|_| !message.marks.outdated);
    Arc::new(Message { role: message.role, origin, ..Message::user(content) })
}

/// The blocks that are sent, each with its index in the stored message.
pub fn blocks(message: &Message) -> impl Iterator<Item = (usize, Cow<'_, Block>)> {
    let marks = &message.marks;
    message.content.iter().enumerate().filter_map(move |(index, block)| {
        let limit = marks.on(index).filter_map(|mark| match mark {
            Mark::Trimmed(bytes) => Some(bytes),
            _ => None,
        });
        let is_relayed = marks.has(index, Mark::Relayed) && !marks.has(index, Mark::Dropped);
        let sent = match (block, limit.min()) {
            _ if marks.outdated && block.is_reasoning() => return None,
            (Block::ToolCall(call), _) if is_relayed => {
                Cow::Owned(Block::ToolCall(relay::wrap(call)))
            }
            _ if marks.has(index, Mark::Dropped) => Cow::Owned(placeholder(block)),
            (Block::ToolResult(result), Some(bytes)) => {
                Cow::Owned(with_text(result, clip(&result.outcome.text, bytes).into()))
            }
            _ => Cow::Borrowed(block),
        };
        Some((index, sent))
    })
}

/// A call and its result keep their ids, as neither may be sent without the other.
fn placeholder(block: &Block) -> Block {
    match block {
        Block::ToolCall(ToolCall { id, name, .. }) => {
            let input = json!({ "arguments": DROPPED });
            Block::ToolCall(ToolCall { id: id.clone(), name: name.clone(), input })
        }
        Block::ToolResult(result) => with_text(result, DROPPED.into()),
        _ => Block::text(DROPPED),
    }
}

/// Without its images.
fn with_text(result: &ToolResult, text: String) -> Block {
    let outcome = Outcome { is_error: result.outcome.is_error, ..Outcome::ok(text) };
    Block::ToolResult(ToolResult { call_id: result.call_id.clone(), outcome })
}

/// At most `max_bytes` from the start and the end of `text`, around a line that says what is gone.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    let head = text.floor_char_boundary(max_bytes - max_bytes / 3);
    let tail = text.ceil_char_boundary(text.len().saturating_sub(max_bytes / 3));
    let gap = format!("\n[{} bytes left out to fit the context]\n", tail.saturating_sub(head));
    if tail <= head + gap.len() {
        return text.into();
    }
    [&text[..head], &gap, &text[tail..]].concat().into()
}
