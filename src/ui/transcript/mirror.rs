//! The transcript as a list of plain items, for a front end that lays it out by itself.

use std::sync::Arc;

use super::source::{Body, Kind, bodies};
use super::{Entry, Level, Transcript, live_parts, short_path};
use crate::agent::{Core, Part, Stage};
use crate::domain::{Outcome, TodoStatus, ToolCall};
use crate::tools;

/// How many of the entries that are already there a new mirror starts with.
const MAX_EARLIER_ENTRIES: usize = 1000;
const MAX_BODY_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Prompt(String),
    Answer(String),
    Thinking(String),
    Note(Level, String),
    Tool { progress: &'static str, headline: String, gist: String, bodies: Vec<Shown> },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    Diff {
        path: String,
        hunks: String,
    },
    /// What is worth seeing at once.
    Open(String),
    Folded(String),
}

/// An item that has not changed keeps its `Arc`.
#[derive(Debug, Default)]
pub struct Mirror {
    identity: Arc<()>,
    pub items: Vec<Arc<Item>>,
    /// How many entries can no longer change, and how many items they gave.
    settled: (usize, usize),
}

impl Mirror {
    /// Costs time in proportion to what may have changed. True if anything has.
    pub fn follow(&mut self, transcript: &Transcript, core: &Core) -> bool {
        let (entries, agent) = (&transcript.entries, &core.agent);
        let is_new =
            !Arc::ptr_eq(&self.identity, &transcript.identity) || entries.len() < self.settled.0;
        if is_new {
            let skipped = entries.len().saturating_sub(MAX_EARLIER_ENTRIES);
            let note = Item::Note(Level::Info, "Earlier messages are in the terminal.".into());
            self.items = (skipped > 0).then(|| Arc::new(note)).into_iter().collect();
            self.identity = Arc::clone(&transcript.identity);
            self.settled = (skipped, self.items.len());
        }
        let (kept, mut fresh, mut is_settled) = (self.settled.1, Vec::new(), true);
        for entry in &entries[self.settled.0..] {
            let live =
                entry.work().filter(|(_, outcome)| outcome.is_none()).and_then(|(call, _)| {
                    agent
                        .calls()
                        .iter()
                        .find(|live| live.call.id == call.id)
                        .map(|live| &live.stage)
                });
            fresh.extend(item(entry, live, core));
            is_settled &= live.is_none();
            if is_settled {
                self.settled = (self.settled.0 + 1, kept + fresh.len());
            }
        }
        fresh.extend(live_parts(agent).map(|part| match part {
            Part::Text(text) => Item::Answer(text.clone()),
            Part::Thinking(text) => Item::Thinking(text.clone()),
            Part::Calling(name) => tool("waiting", name.clone(), String::new(), Vec::new()),
        }));
        let same = self.items[kept..].iter().zip(&fresh).take_while(|(old, new)| ***old == **new);
        let same = same.count();
        let has_changed = same < fresh.len() || kept + same < self.items.len();
        self.items.truncate(kept + same);
        self.items.extend(fresh.drain(same..).map(Arc::new));
        is_new || has_changed
    }
}

fn item(entry: &Entry, live: Option<&Stage>, core: &Core) -> Option<Item> {
    let Some((call, outcome)) = entry.work() else {
        let (kind, text) = entry.source()?;
        return Some(match (entry, kind) {
            (Entry::Note(level, _), _) => Item::Note(*level, text.into()),
            (_, Kind::Prompt) => Item::Prompt(text.into()),
            (_, Kind::Thinking) => Item::Thinking(text.into()),
            _ => Item::Answer(text.into()),
        });
    };
    let subject = tools::subject(call);
    let headline = format!("{} {}", call.name, short_path(&subject, &core.record.meta.cwd));
    Some(match (outcome, live) {
        (Some(outcome), _) | (_, Some(Stage::Done(outcome))) => {
            let progress = if outcome.is_error { "failed" } else { "done" };
            tool(progress, headline, tools::gist(call, outcome), shown(call, outcome, core))
        }
        (_, Some(Stage::Running { output, .. })) => {
            let output = (!output.is_empty()).then(|| Shown::Open(output.clone()));
            tool("running", headline, String::new(), output.into_iter().collect())
        }
        (_, Some(_)) => tool("waiting", headline, String::new(), Vec::new()),
        (_, None) => tool("failed", headline, "outcome unknown".into(), Vec::new()),
    })
}

fn tool(progress: &'static str, headline: String, gist: String, bodies: Vec<Shown>) -> Item {
    Item::Tool { progress, headline, gist, bodies }
}

fn shown(call: &ToolCall, outcome: &Outcome, core: &Core) -> Vec<Shown> {
    let cut = |text: &str| match text.len() > MAX_BODY_BYTES {
        true => format!("{}\n…", &text[..text.floor_char_boundary(MAX_BODY_BYTES)]),
        false => text.to_owned(),
    };
    let show = |body| match body {
        Body::Diff(change) => Shown::Diff {
            path: short_path(&change.path.to_string_lossy(), &core.record.meta.cwd).into(),
            hunks: cut(&change.diff),
        },
        Body::Todos(todos) => {
            let lines = todos.iter().map(|todo| match todo.status {
                TodoStatus::Pending => format!("☐ {}\n", todo.content),
                TodoStatus::InProgress => format!("▸ {}\n", todo.content),
                TodoStatus::Completed => format!("✓ {}\n", todo.content),
            });
            Shown::Open(lines.collect())
        }
        Body::Presented(_, text) => Shown::Open(text.into()),
        other => Shown::Folded(cut(&other.text())),
    };
    bodies(call, outcome).into_iter().map(show).collect()
}
