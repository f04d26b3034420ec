//! Catches a server that would cut a long prompt and answer as if it had read it all.

use super::quirks::Quirks;
use super::turn::{Said, Shown, Turn};
use crate::domain::{ErrorKind, Model, ModelError, ModelRequest, Usage};

/// Prose and code rarely have more, so an estimate from this is low.
const BYTES_PER_TOKEN: u64 = 5;
/// A count this many times below the estimate is not a matter of the tokenizer.
const MAX_SHORTFALL: u64 = 2;
/// What local servers give a model by default.
const SMALLEST_WINDOW: u64 = 4096;

/// A low estimate of a prompt's tokens, kept only if the server might cut it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Length(u64);

impl Length {
    /// Fails if the prompt cannot fit.
    pub(super) fn measure(request: &ModelRequest, turns: &[Turn]) -> Result<Self, ModelError> {
        let model = &request.model;
        if !Quirks::of(&model.endpoint).cuts_prompts {
            return Ok(Self(0));
        }
        let bytes = request.system.len() + turns.iter().map(text_bytes).sum::<usize>();
        let tokens = bytes as u64 / BYTES_PER_TOKEN;
        if tokens > model.window {
            return Err(too_long(model, &format!("has a window of {} tokens", model.window)));
        }
        // A server may count only what it had not cached, so a prompt that plainly fits is trusted.
        let window = if model.window_is_guess { SMALLEST_WINDOW } else { model.window };
        Ok(Self(if tokens > window / MAX_SHORTFALL { tokens } else { 0 }))
    }

    /// Fails if the server counted far fewer tokens than it was sent.
    pub fn check(self, model: &Model, usage: &Usage) -> Result<(), ModelError> {
        match usage.total() - usage.output_tokens {
            read @ 1.. if read < self.0 / MAX_SHORTFALL => {
                Err(too_long(model, &format!("read only {read} of at least {} tokens", self.0)))
            }
            _ => Ok(()),
        }
    }
}

fn text_bytes(turn: &Turn) -> usize {
    match turn {
        Turn::Assistant(said) => said.iter().filter_map(Said::text).map(str::len).sum(),
        Turn::User(turn) => {
            let texts = turn.after_answers().into_iter().filter_map(Shown::into_text);
            let answers = turn.answers.iter().map(|answer| answer.text.len());
            texts.map(|text| text.len()).chain(answers).sum()
        }
    }
}

fn too_long(model: &Model, fact: &str) -> ModelError {
    let (id, host) = (&model.id, model.endpoint.host());
    let message = format!("The conversation is too long for {id}: {host} {fact}.");
    ModelError { kind: ErrorKind::Overflow, message }
}
