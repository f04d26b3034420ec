//! The conversation as the user reads it: a list of entries and a place in it.

pub mod copy;
mod entry;
pub mod find_bar;
mod layout;
pub mod links;
pub mod mirror;
mod place;
mod search;
mod select;
mod shed;
pub mod source;
mod tool;
pub mod view;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use place::{Found, Place, Released, Scroll};

use crate::agent::{Agent, Part};
use crate::domain::{Block, Fact, Message, Outcome, Role, Session, ToolCall};
use crate::tools;

#[derive(Debug, Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// Tells the view's cache when one transcript has taken another's place.
    identity: Arc<()>,
    pub scroll: Scroll,
    /// Whether the terminal shows its own screen, with the transcript printed on it.
    pub is_aside: bool,
    search: Option<search::Search>,
    /// Whether tool output and reasoning are shown in full, but for the `toggled` entries.
    is_expanded: bool,
    toggled: BTreeSet<usize>,
    latest_prompt: usize,
    latest_todos: usize,
}

/// How much of a tool call or of reasoning is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    Line,
    /// Since the latest prompt: also the start of a diff, the end of an error, and the task list.
    Preview,
    Full,
}

#[derive(Debug)]
enum Entry {
    Header,
    /// A prompt, an answer or reasoning.
    Words(BlockRef),
    Tool {
        call: BlockRef,
        result: Option<BlockRef>,
    },
    Note(Level, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// One block of a message that is shared with the history.
#[derive(Debug)]
struct BlockRef(Arc<Message>, usize);

impl BlockRef {
    fn block(&self) -> &Block {
        &self.0.content[self.1]
    }
}

impl Entry {
    /// The call of a tool entry, with its outcome once that is in the history.
    fn work(&self) -> Option<(&ToolCall, Option<&Outcome>)> {
        let Self::Tool { call, result } = self else { return None };
        match (call.block(), result.as_ref().map(BlockRef::block)) {
            (Block::ToolCall(call), Some(Block::ToolResult(it))) => Some((call, Some(&it.outcome))),
            (Block::ToolCall(call), _) => Some((call, None)),
            _ => None,
        }
    }

    /// The label and text of a box to copy.
    fn presented(&self) -> Option<(&str, &str)> {
        let (call, outcome) = self.work()?;
        tools::presented(call).filter(|_| outcome.is_none_or(|it| !it.is_error))
    }

    fn lists_todos(&self) -> bool {
        let outcome = self.work().and_then(|(_, outcome)| outcome);
        outcome.is_some_and(|it| it.facts.iter().any(|fact| matches!(fact, Fact::Todos(_))))
    }

    fn folds(&self) -> bool {
        match self {
            Self::Words(at) => matches!(at.block(), Block::Thinking { .. }),
            Self::Tool { .. } => self.presented().is_none(),
            _ => false,
        }
    }
}

impl Transcript {
    /// All that was said in `session`, including what a compaction has since replaced.
    pub fn new(session: &Session) -> Self {
        let mut transcript = Self { entries: vec![Entry::Header], ..Self::default() };
        session.unabridged().for_each(|message| transcript.append(message));
        if !session.compactions.is_empty() {
            transcript
                .note(Level::Info, "Earlier messages were compacted. /context has the summary.");
        }
        transcript
    }

    pub fn append(&mut self, message: &Arc<Message>) {
        for (index, block) in message.content.iter().enumerate() {
            let at = BlockRef(Arc::clone(message), index);
            match block {
                Block::Text { text } | Block::Thinking { text, .. } if !text.trim().is_empty() => {
                    if message.role == Role::User {
                        self.latest_prompt = self.entries.len();
                    }
                    self.entries.push(Entry::Words(at));
                }
                Block::ToolCall(call) => {
                    tools::spoken(call).into_iter().for_each(|text| self.say(text));
                    self.entries.push(Entry::Tool { call: at, result: None });
                }
                Block::ToolResult(result) => self.settle(&result.call_id, at),
                _ => {}
            }
        }
    }

    /// Shows Markdown as an answer, although the history has it elsewhere or not at all.
    pub fn say(&mut self, text: String) {
        self.append(&Arc::new(Message::assistant(vec![Block::text(text)])));
    }

    pub fn note(&mut self, level: Level, text: impl Into<String>) {
        self.scroll.make_room(self.entries.len());
        self.entries.push(Entry::Note(level, text.into()));
    }

    pub fn toggle_all(&mut self) {
        self.is_expanded ^= true;
        self.toggled.clear();
    }

    pub fn toggle(&mut self, entry: usize) {
        if !self.toggled.remove(&entry) {
            self.toggled.insert(entry);
        }
    }

    fn is_open(&self, entry: usize) -> bool {
        self.is_expanded != self.toggled.contains(&entry)
    }

    fn detail(&self, index: usize) -> Detail {
        let Some(entry) = self.entries.get(index).filter(|entry| entry.folds()) else {
            return Detail::Line;
        };
        let found = self.search.as_ref().and_then(|search| search.current());
        if self.is_open(index) || found.is_some_and(|(entry, _)| entry == index) {
            Detail::Full
        } else if index > self.latest_prompt && (index == self.latest_todos || !entry.lists_todos())
        {
            Detail::Preview
        } else {
            Detail::Line
        }
    }

    fn settle(&mut self, call_id: &str, answer: BlockRef) {
        let is_asker = |entry: &Entry| entry.work().is_some_and(|(call, _)| call.id == call_id);
        let Some(index) = self.entries.iter().rposition(is_asker) else { return };
        if let Entry::Tool { result, .. } = &mut self.entries[index] {
            *result = Some(answer);
        }
        if self.entries[index].lists_todos() {
            self.latest_todos = index;
        }
    }
}

/// The parts of the streaming reply that will each become an entry.
fn live_parts(agent: &Agent) -> impl Iterator<Item = &Part> {
    agent.request().into_iter().flat_map(|request| &request.parts).filter(|part| match part {
        Part::Text(text) | Part::Thinking(text) => !text.trim_start().is_empty(),
        Part::Calling(_) => true,
    })
}

/// `path` without the project's folder in front.
pub fn short_path<'a>(path: &'a str, project: &Path) -> &'a str {
    let inside = Path::new(path).strip_prefix(project).ok().and_then(Path::to_str);
    inside.filter(|inside| !inside.is_empty()).unwrap_or(path)
}
