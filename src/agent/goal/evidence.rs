//! Whether a claim's evidence points at something that happened. This catches a claim made of
//! words alone; only a check command can catch a false one.

use std::sync::Arc;

use crate::domain::{Fact, FileChange, Message, ToolCall};
use crate::tools::{self, goal_complete};

/// How far back the history is searched.
const MAX_MESSAGES: usize = 400;
/// Of each result, from its end, where verdicts are.
const MAX_LINES: usize = 200;
/// A shorter piece of text could turn up in any sentence.
const MIN_QUOTE_CHARS: usize = 4;
const MIN_LINE_CHARS: usize = 8;
/// The shell's own, which any sentence may hold.
const PLAIN_WORDS: [&str; 5] = ["done", "then", "else", "true", "wait"];

/// True if `evidence` names a file or command of a call that worked, or quotes its result.
pub fn is_grounded(evidence: &str, history: &[Arc<Message>]) -> bool {
    let quotes = |text: &str, least| text.len() >= least && evidence.contains(text);
    let names =
        |facts: &[Fact]| facts.iter().filter_map(file_name).any(|it| quotes(it, MIN_QUOTE_CHARS));
    history.windows(2).rev().take(MAX_MESSAGES).any(|pair| {
        let worked = |call: &ToolCall| {
            let result = pair[1].results().find(|result| result.call_id == call.id)?;
            Some(&result.outcome).filter(|outcome| is_work(call) && !outcome.is_error)
        };
        pair[0].calls().any(|call| {
            worked(call).is_some_and(|outcome| {
                let mut lines = outcome.text.lines().rev().take(MAX_LINES);
                // What a subagent did is known only from its report.
                let report =
                    outcome.text.split_whitespace().filter(|_| call.name == tools::agent::NAME);
                let report = report.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
                names(&outcome.facts)
                    || report
                        .filter(|it| it.contains(['.', '/']))
                        .any(|it| quotes(it, MIN_QUOTE_CHARS))
                    || commands(call).iter().any(|it| quotes(it, MIN_QUOTE_CHARS))
                    || lines.any(|line| quotes(line.trim(), MIN_LINE_CHARS))
            })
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
    let subject = tools::subject(call);
    let start = |part: &str| part.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    subject
        .split(['\n', ';', '&', '|'])
        .map(start)
        .filter(|it| !PLAIN_WORDS.contains(&it.as_str()))
        .collect()
}

/// False for calls that only keep the agent's own books.
pub fn is_work(call: &ToolCall) -> bool {
    ![goal_complete::NAME, tools::relay::NAME, "TodoWrite"].contains(&call.name.as_str())
}
