//! Chooses where a compaction cuts the history, and what it trims in the part that it keeps.

use std::sync::Arc;

use super::{sent, size};
use crate::domain::{Block, Entry, Mark, Message, Role};

/// A result is not trimmed to less.
const MIN_RESULT_TOKENS: u64 = 50;

/// In tokens.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// For the recent messages that stay word for word.
    pub recent: u64,
    /// For the step under way, which is kept even if it is larger than `recent`. `None` between
    /// turns.
    pub step: Option<u64>,
}

#[derive(Debug)]
pub struct Cut {
    /// The first message that is kept.
    pub at: usize,
    pub trims: Vec<Entry>,
}

impl Cut {
    pub fn choose(history: &[Arc<Message>], room: Room) -> Self {
        let step = room.step.map_or(history.len(), |_| start_of_step(history));
        let mut tokens = size::messages(&history[step..]);
        if let Some(limit) = room.step.filter(|&limit| tokens > limit) {
            return Self::shrinking(history, step, limit);
        }
        // A short conversation must lose something too, or asking for a compaction would not help.
        let first = usize::from(history.first().is_some_and(|first| first.summary().is_some()));
        let limit = room.recent.min(size::messages(&history[first..]) / 2);
        let mut at = step;
        for (index, message) in history[..step].iter().enumerate().skip(first + 1).rev() {
            tokens += size::message(message);
            if tokens > limit {
                break;
            }
            if !has_results(message) {
                at = index;
            }
        }
        Self { at, trims: Vec::new() }
    }

    /// Keeps only the step, with its tool output trimmed to fit. If the calls themselves are too
    /// large they are summarised as well. The user's words are never trimmed.
    fn shrinking(history: &[Arc<Message>], step: usize, limit: u64) -> Self {
        let Some(answers) = history.iter().rposition(|it| has_results(it)).filter(|&at| at > step)
        else {
            return Self { at: step, trims: Vec::new() };
        };
        let mut results: Vec<_> = sent::blocks(&history[answers])
            .filter(|(_, block)| matches!(**block, Block::ToolResult(_)))
            .map(|(index, block)| (size::block(&block), index))
            .collect();
        let mut left = limit.saturating_sub(size::messages(&history[step..answers]));
        if left < MIN_RESULT_TOKENS * results.len() as u64 {
            return Self { at: answers + 1, trims: Vec::new() };
        }
        // Smallest first, so that what one result does not need goes to the larger ones.
        results.sort_unstable();
        let mut trims = Vec::new();
        for (done, &(tokens, block)) in results.iter().enumerate() {
            let share = left / (results.len() - done) as u64;
            if tokens > share {
                let mark = Mark::Trimmed(size::bytes(share));
                trims.push(Entry::Mark { message: answers, block, mark, on: true });
            }
            left -= tokens.min(share);
        }
        Self { at: step, trims }
    }
}

/// Where the messages begin that the next reply answers.
fn start_of_step(history: &[Arc<Message>]) -> usize {
    match history.iter().rposition(|message| message.role == Role::Assistant) {
        Some(at) if history[at].calls().next().is_some() || history[at].breaks_off() => at,
        // Of prompts that went unanswered, the earlier ones may be what did not fit.
        _ => history.len().saturating_sub(1),
    }
}

fn has_results(message: &Message) -> bool {
    message.results().next().is_some()
}
