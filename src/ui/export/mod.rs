//! A conversation as a file to read or share. JSON is the session as it is stored; the others are
//! what the user saw, compacted messages included, without wych's own words to the model.

pub(super) mod html;
mod markdown;

use std::collections::HashMap;

pub use markdown::fenced;

use crate::domain::sessions::ExportFormat;
use crate::domain::{Block, Fact, Image, Meta, Outcome, Role, Session, ToolCall};
use crate::tools;

enum Part<'a> {
    Prompt(&'a str),
    Answer(&'a str),
    Thinking(&'a str),
    Image(&'a Image),
    /// A line that names the call, and texts that each come with their language.
    Tool(String, Vec<(&'static str, String)>),
}

pub fn render(session: &Session, format: ExportFormat) -> serde_json::Result<String> {
    Ok(match format {
        ExportFormat::Markdown => markdown::render(&session.meta, &parts(session)),
        ExportFormat::Html => html::render(&session.meta, &parts(session)),
        ExportFormat::Json => serde_json::to_string_pretty(session)? + "\n",
    })
}

fn parts(session: &Session) -> Vec<Part<'_>> {
    let messages: Vec<_> = session.unabridged().collect();
    let mut parts = Vec::new();
    for (at, message) in messages.iter().enumerate() {
        let results = messages.get(at + 1).into_iter().flat_map(|next| next.results());
        let outcomes: HashMap<_, _> = results.map(|it| (&it.call_id, &it.outcome)).collect();
        parts.extend(message.content.iter().filter_map(|block| match block {
            Block::Text { text } | Block::Thinking { text, .. } if text.trim().is_empty() => None,
            Block::Text { text } if message.role == Role::User => Some(Part::Prompt(text)),
            Block::Text { text } => Some(Part::Answer(text)),
            Block::Thinking { text, .. } => Some(Part::Thinking(text)),
            Block::Image(image) => Some(Part::Image(image)),
            Block::ToolCall(call) => Some(tool(call, outcomes.get(&call.id).copied())),
            _ => None,
        }));
    }
    parts
}

fn tool(call: &ToolCall, outcome: Option<&Outcome>) -> Part<'static> {
    let subject = tools::subject(call);
    let failed = if outcome.is_some_and(|it| it.is_error) { " (failed)" } else { "" };
    let line = format!("{} {}", call.name, subject.lines().next().unwrap_or_default());
    let diffs = outcome.iter().flat_map(|it| &it.facts).filter_map(|fact| match fact {
        Fact::Changed(change) => Some(("diff", change.diff.clone())),
        _ => None,
    });
    let mut texts: Vec<_> = diffs.collect();
    if texts.is_empty() {
        texts.push(("json", format!("{:#}", call.input)));
    }
    texts.extend(outcome.map(|outcome| ("text", outcome.text.clone())));
    Part::Tool(line.trim_end().to_owned() + failed, texts)
}

fn byline(meta: &Meta) -> String {
    format!("{} · {} · {}", meta.updated.date(), meta.model, meta.cwd.display())
}
