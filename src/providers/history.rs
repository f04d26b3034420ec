//! Repairs a stored conversation into one that every provider accepts.
//!
//! What is done to a message depends only on that message and those before it, so a longer
//! history gives the same leading bytes. Prompt caches and thinking signatures rely on that.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::domain::{Block, Message, Role, ToolCall};

/// OpenAI's limit, which is the lowest.
const MAX_ID_BYTES: usize = 40;
const MAX_NAME_BYTES: usize = 64;

const UNKNOWN_OUTCOME: &str = "No result was recorded for this call, so its outcome is unknown: \
    it may have run fully, partly or not at all. Check before you repeat it.";
const NO_OUTPUT: &str = "(no output)";
/// Stands where the protocols need a user turn and the history has none.
const GO_ON: &str = "Continue.";

/// Turns alternate, the first and the last are the user's, and none is empty.
#[derive(Debug)]
pub enum Turn<'a> {
    /// One answer for each call of the turn before, in the same order, and then any text.
    User {
        answers: Vec<Answer<'a>>,
        texts: Vec<Cow<'a, str>>,
    },
    Assistant(Vec<Said<'a>>),
}

#[derive(Debug)]
pub enum Said<'a> {
    Text(&'a str),
    Thinking { text: &'a str, signature: &'a str },
    RedactedThinking(&'a str),
    Call { id: Cow<'a, str>, name: Cow<'a, str>, input: Arguments<'a> },
}

#[derive(Debug)]
pub struct Answer<'a> {
    pub id: Cow<'a, str>,
    pub text: &'a str,
    pub is_error: bool,
}

/// Serialises as an object, which is empty if the model wrote anything else.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a>(Option<&'a Map<String, Value>>);

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.into_iter().flatten())
    }
}

/// Thinking that a server has refused to take back, and that is left out from then on.
#[derive(Debug, Default)]
pub struct StaleThinking(HashSet<u64>);

impl StaleThinking {
    /// Marks all the thinking in `messages`, as leaving out only some can be refused too.
    /// Returns whether any of it was new.
    pub fn mark(&mut self, messages: &[Arc<Message>]) -> bool {
        let before = self.0.len();
        let seals = messages.iter().flat_map(|message| &message.content).filter_map(seal);
        self.0.extend(seals.map(|seal| xxh3_64(seal.as_bytes())));
        self.0.len() > before
    }

    fn holds(&self, seal: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&xxh3_64(seal.as_bytes()))
    }
}

/// What a server checks a thinking block by.
fn seal(block: &Block) -> Option<&str> {
    let seal = match block {
        Block::Thinking { signature, .. } => signature.as_deref(),
        Block::RedactedThinking { data } => Some(data.as_str()),
        _ => None,
    };
    seal.filter(|seal| !seal.is_empty())
}

/// `model` is the `provider/model` that will read the result.
pub fn repair<'a>(
    messages: &'a [Arc<Message>],
    model: &str,
    stale: &StaleThinking,
) -> Vec<Turn<'a>> {
    let mut repair = Repair::default();
    for message in messages {
        match message.role {
            Role::User => repair.user(message),
            Role::Assistant => {
                let own = message.origin.as_ref().is_some_and(|origin| origin.model == model);
                repair.assistant(message, |seal| own && !stale.holds(seal));
            }
        }
    }
    repair.end_user_turn();
    repair.turns
}

#[derive(Default)]
struct Repair<'a> {
    turns: Vec<Turn<'a>>,
    ids: HashSet<Cow<'a, str>>,
    /// The user turn being gathered. An answer still awaited has its call's stored id beside it.
    answers: Vec<(Option<&'a str>, Answer<'a>)>,
    texts: Vec<Cow<'a, str>>,
}

impl<'a> Repair<'a> {
    fn user(&mut self, message: &'a Message) {
        for block in &message.content {
            match block {
                Block::Text { text } if !is_blank(text) => self.texts.push(text.into()),
                Block::Notice { text } if !is_blank(text) => self.texts.push(reminder(text)),
                Block::ToolResult(result) => {
                    let id = Some(result.call_id.as_str());
                    let call = self.answers.iter_mut().find(|(awaited, _)| *awaited == id);
                    if let Some((awaited, answer)) = call {
                        let text = &result.outcome.text;
                        *awaited = None;
                        answer.text = if is_blank(text) { NO_OUTPUT } else { text };
                        answer.is_error = result.outcome.is_error;
                    }
                }
                _ => {}
            }
        }
    }

    /// Two replies in a row are not merged: the request that drew the second ended in a user turn.
    fn assistant(&mut self, message: &'a Message, replays: impl Fn(&str) -> bool) {
        let speaks = |block: &Block| match block {
            Block::Text { text } => !is_blank(text),
            block => matches!(block, Block::ToolCall(_)),
        };
        // A message may not end in thinking, nor be empty.
        let Some(last) = message.content.iter().rposition(speaks) else { return };
        self.end_user_turn();
        let said = message.content[..=last].iter().filter_map(|block| {
            match (block, seal(block).filter(|seal| replays(seal))) {
                (Block::Text { text }, _) if speaks(block) => Some(Said::Text(text)),
                (Block::ToolCall(call), _) => Some(self.call(call)),
                (Block::Thinking { text, .. }, Some(signature)) => {
                    Some(Said::Thinking { text, signature })
                }
                (Block::RedactedThinking { .. }, Some(data)) => Some(Said::RedactedThinking(data)),
                _ => None,
            }
        });
        let turn = Turn::Assistant(said.collect());
        self.turns.push(turn);
    }

    fn call(&mut self, call: &'a ToolCall) -> Said<'a> {
        let mut id = legal(&call.id, MAX_ID_BYTES);
        let mut serial = self.ids.len();
        while !self.ids.insert(id.clone()) {
            id = format!("call_{serial}").into();
            serial += 1;
        }
        let unknown = Answer { id: id.clone(), text: UNKNOWN_OUTCOME, is_error: true };
        self.answers.push((Some(&call.id), unknown));
        let input = Arguments(call.input.as_object());
        Said::Call { id, name: legal(&call.name, MAX_NAME_BYTES), input }
    }

    fn end_user_turn(&mut self) {
        if self.answers.is_empty() && self.texts.is_empty() {
            self.texts.push(reminder(GO_ON));
        }
        let answers = self.answers.drain(..).map(|(_, answer)| answer).collect();
        self.turns.push(Turn::User { answers, texts: std::mem::take(&mut self.texts) });
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

fn reminder(text: &str) -> Cow<'static, str> {
    format!("<system-reminder>\n{text}\n</system-reminder>").into()
}

/// `word` as 1 to `max_bytes` letters, digits, `_` and `-`.
fn legal(word: &str, max_bytes: usize) -> Cow<'_, str> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if word.is_empty() {
        "_".into()
    } else if word.len() <= max_bytes && word.chars().all(allowed) {
        word.into()
    } else {
        word.chars().take(max_bytes).map(|c| if allowed(c) { c } else { '_' }).collect()
    }
}
