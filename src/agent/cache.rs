//! Follows the provider's prompt cache from one reply to the next, to say why it missed.

use std::fmt;
use std::time::Duration;

use super::{Context, Setup};
use crate::domain::{Effort, Stamp, Usage};

/// How long providers promise to keep a prompt that is not used.
pub const CACHE_LIFETIME: Duration = Duration::from_secs(5 * 60);
/// Some models cache nothing shorter.
const MIN_CACHED_TOKENS: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    Model,
    Effort,
    Edit,
    Expiry,
    Provider,
}

#[derive(Debug, Default)]
pub(super) struct Cache {
    last: Option<Sent>,
    is_edited: bool,
}

#[derive(Debug)]
struct Sent {
    model: String,
    effort: Option<Effort>,
    prompt_tokens: u64,
    at: Stamp,
}

impl Cache {
    pub(super) fn note_edit(&mut self) {
        self.is_edited = true;
    }

    /// Takes the usage of a request that was sent at `sent_at`.
    pub(super) fn observe(
        &mut self,
        setup: &Setup,
        usage: Usage,
        sent_at: Stamp,
        cx: &mut Context,
    ) {
        let prompt_tokens = usage.prompt();
        let this =
            Sent { model: setup.model.name(), effort: setup.effort, prompt_tokens, at: sent_at };
        if let Some(last) = &self.last {
            let expected = last.prompt_tokens.min(prompt_tokens);
            let missed = expected.saturating_sub(usage.cache_read_input_tokens);
            let cause = match () {
                () if last.model != this.model => Miss::Model,
                () if self.is_edited => Miss::Edit,
                () if last.effort != this.effort => Miss::Effort,
                () if sent_at.since(last.at) > CACHE_LIFETIME => Miss::Expiry,
                () => Miss::Provider,
            };
            if missed >= MIN_CACHED_TOKENS {
                let (count, tokens) = cx.shared.ledger.misses.entry(cause).or_default();
                (*count, *tokens) = (*count + 1, tokens.saturating_add(missed));
            }
        }
        *self = Self { last: Some(this), is_edited: false };
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model => f.write_str("the model changed"),
            Self::Effort => f.write_str("the effort changed"),
            Self::Edit => f.write_str("the context was compacted or edited"),
            Self::Expiry => write!(f, "a pause of over {} minutes", CACHE_LIFETIME.as_secs() / 60),
            Self::Provider => f.write_str("the provider did not keep an unchanged prompt"),
        }
    }
}
