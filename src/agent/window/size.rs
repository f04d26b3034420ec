//! Counts tokens without a tokenizer. The estimates lean high, and give way to the provider's own
//! count as soon as there is one.

use std::sync::Arc;

use serde_json::Value;

use super::sent;
use crate::agent::{Agent, Setup};
pub use crate::domain::amounts::short;
use crate::domain::{Block, Image, Message, Settings, ToolResult};

/// Between prose, at about 4, and code, at about 3.
const BYTES_PER_TOKEN: f64 = 3.5;
/// What a provider puts around each block.
const FRAME_TOKENS: u64 = 4;
/// The room that is left for a reply when the model's output cap is not known.
const UNKNOWN_REPLY_TOKENS: u64 = 32_000;

const HIGH_PERCENT: u64 = 80;
const HIGH_TOKENS_LEFT: u64 = 20_000;
const CRITICAL_PERCENT: u64 = 95;

pub fn text(text: &str) -> u64 {
    tokens(text.len())
}

pub fn bytes(tokens: u64) -> usize {
    (tokens as f64 * BYTES_PER_TOKEN) as usize
}

fn tokens(bytes: usize) -> u64 {
    (bytes as f64 / BYTES_PER_TOKEN).ceil() as u64
}

/// About the length of `value` as JSON.
fn json_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => items.iter().map(|item| json_bytes(item) + 1).sum(),
        Value::Object(map) => map.iter().map(|(key, it)| key.len() + json_bytes(it) + 4).sum(),
        _ => 4,
    }
}

pub fn block(block: &Block) -> u64 {
    FRAME_TOKENS
        + match block {
            Block::Text { text: it } | Block::Notice { text: it } => text(it),
            Block::Thinking { text: it, .. } => text(it),
            // Encrypted, so its length says little. The provider's count includes it.
            Block::RedactedThinking { .. } | Block::Opaque { .. } => 0,
            Block::Image(image) => image.tokens(),
            Block::ToolCall(call) => {
                tokens(call.id.len() + call.name.len() + json_bytes(&call.input))
            }
            Block::ToolResult(ToolResult { call_id, outcome }) => {
                text(call_id)
                    + text(&outcome.text)
                    + outcome.images.iter().map(Image::tokens).sum::<u64>()
            }
        }
}

/// As it is sent.
pub fn message(message: &Message) -> u64 {
    sent::blocks(message).map(|(_, it)| block(&it)).sum()
}

pub fn messages(messages: &[Arc<Message>]) -> u64 {
    messages.iter().map(|it| message(it)).sum()
}

impl Setup {
    pub fn tool_tokens(&self) -> u64 {
        let specs = self.tools.specs(&self.model);
        tokens(specs.iter().map(|it| it.description.len() + json_bytes(&it.schema)).sum())
    }

    /// What every request holds besides the conversation.
    pub(super) fn fixed_tokens(&self) -> u64 {
        text(&self.system) + self.tool_tokens()
    }

    /// The size of request at which the conversation is compacted.
    pub fn threshold(&self, settings: &Settings) -> u64 {
        let window = self.model.window;
        let caps = self.max_tokens.into_iter().chain(self.model.max_output);
        let reserve = caps.min().unwrap_or(UNKNOWN_REPLY_TOKENS).min(window / 4);
        settings.compact_threshold.of(window).min(window - reserve)
    }
}

/// How full the window is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    pub tokens: u64,
    pub window: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressure {
    Low,
    High,
    Critical,
}

impl Fill {
    pub fn percent(self) -> u64 {
        self.tokens.saturating_mul(100) / self.window.max(1)
    }

    pub fn pressure(self) -> Pressure {
        // A small window has few tokens left from the start, which is no news.
        let few = HIGH_TOKENS_LEFT.min(self.window / 2);
        match self.percent() {
            CRITICAL_PERCENT.. => Pressure::Critical,
            HIGH_PERCENT.. => Pressure::High,
            _ if self.window - self.tokens <= few => Pressure::High,
            _ => Pressure::Low,
        }
    }
}

impl Agent {
    /// The provider's last count, with an estimate of what has been added since.
    pub fn fill(&self) -> Fill {
        let counted = self.memory.counted_tokens.unwrap_or_else(|| self.setup.fixed_tokens());
        let tokens = counted.saturating_add(self.memory.uncounted_tokens);
        Fill { tokens, window: self.setup.model.window }
    }
}
