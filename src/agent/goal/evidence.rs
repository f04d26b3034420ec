//! Whether a claim's evidence points at something that happened. This catches a claim made of
//! words alone; only a check command can catch a false one.

use std::sync::Arc;

use crate::domain::{Block, Fact, FileChange, Message, ToolCall};
use crate::tools::{self, goal_complete};

/// How far back the history is searched.
const MAX_MESSAGES: usize = 400;
/// Of each result, from its end, where verdicts are.
const MAX_LINES: usize = 200;
/// A shorter piece of text could turn up in any sentence.
const MIN_QUOTE_CHARS: usize = 4;
const MIN_LINE_CHARS: usize = 8;

/// True if `evidence` names a file or command of a call, or quotes a line of a result.
pub fn is_grounded(evidence: &str, history: &[Arc<Message>]) -> bool {
    let quotes = |text: &str, least| text.len() >= least && evidence.contains(text);
    history.iter().rev().take(MAX_MESSAGES).any(|message| {
        let mut files = message.marks.facts.iter().filter_map(file_name);
        files.any(|name| quotes(name, MIN_QUOTE_CHARS))
            || message.content.iter().any(|block| match block {
                Block::ToolCall(call) => {
                    commands(call).iter().any(|it| quotes(it, MIN_QUOTE_CHARS))
                }
                Block::ToolResult(result) if !result.outcome.is_error => {
                    let mut files = result.outcome.facts.iter().filter_map(file_name);
                    let mut lines = result.outcome.text.lines().rev().take(MAX_LINES);
                    files.any(|name| quotes(name, MIN_QUOTE_CHARS))
                        || lines.any(|line| quotes(line.trim(), MIN_LINE_CHARS))
                }
                _ => false,
            })
    })
}

fn file_name(fact: &Fact) -> Option<&str> {
    match fact {
        Fact::Saw { path, .. } | Fact::Changed(FileChange { path, .. }) => {
            path.file_name()?.to_str()
        }
        _ => None,
    }
}

/// The first two words of each command in what a call is about.
fn commands(call: &ToolCall) -> Vec<String> {
    if !is_work(call) {
        return Vec::new();
    }
    let subject = tools::subject(call);
    let start = |part: &str| part.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    subject.split(['\n', ';', '&', '|']).map(start).collect()
}

/// False for calls that only keep the agent's own books.
pub fn is_work(call: &ToolCall) -> bool {
    ![goal_complete::NAME, tools::relay::NAME, "TodoWrite"].contains(&call.name.as_str())
}
