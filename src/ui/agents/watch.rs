//! One subagent's transcript, live, with a line to steer it.

use std::path::Path;
use std::sync::Arc;

use wych_widgets::text::Styled;
use wych_widgets::theme::Theme;

use super::{doing, title};
use crate::agent::prompt::without_advice;
use crate::agent::tree::Child;
use crate::agent::{Core, Part};
use crate::domain::agents::ChildId;
use crate::domain::{Block, Fact, Message, Outcome, Role, Session, ToolCall};
use crate::tools;
use crate::ui::Screen;
use crate::ui::composer::view::{MARK, one_line};
use crate::ui::overlay::{Cx, Fed, Feed, Flow, Handler, Line, Text};
use crate::ui::transcript::short_path;

const OUTPUT_LINES: usize = 4;
/// Of a reply that is streaming in: more than a screen holds.
const LIVE_BYTES: usize = 8 * 1024;

#[derive(Debug, Default)]
struct Watch {
    /// `None` for a transcript from a file.
    id: Option<ChildId>,
    /// The last message that is shown.
    last: Option<Arc<Message>>,
}

pub fn open(id: ChildId, core: &Core, screen: &mut Screen) {
    screen.overlays.open(Feed::default(), Watch { id: Some(id), last: None });
    refresh(core, screen);
}

pub fn open_saved(read: Result<Box<Session>, String>, core: &Core, screen: &mut Screen) {
    match read {
        Ok(session) => {
            let parts = parts(session.unabridged(), &session.meta.cwd, &screen.theme);
            screen.overlays.open(Feed::new(session.meta.title.clone(), parts), Watch::default());
        }
        Err(why) => screen.hint(why, core.now),
    }
}

pub(super) fn refresh(core: &Core, screen: &mut Screen) {
    let Screen { overlays, theme, .. } = screen;
    let Some((watch, feed)) = overlays.find::<Watch>() else { return };
    let Some(child) = watch.id.and_then(|id| core.tree.get(id)) else { return };
    let history = child.agent.history();
    if watch.last.as_ref().map(Arc::as_ptr) != history.last().map(Arc::as_ptr) {
        watch.last = history.last().cloned();
        feed.parts = parts(history.iter(), &child.charter.dir, theme);
    }
    (feed.title, feed.note) = (title(child), child.tally(core.now).brief());
    feed.tail = tail(child, core, theme);
    if child.ending().is_none() {
        feed.line.get_or_insert_with(Line::default).placeholder = "Tell it something".into();
    } else {
        feed.line.take_if(|line| line.text().is_empty());
    }
}

impl Handler for Watch {
    type Widget = Feed;

    fn handle(&mut self, fed: Fed, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match (fed, self.id) {
            (Fed::Line(text), Some(id)) if !core.steer_child(id, text.clone()) => {
                screen.composer.restore(&[text]);
                screen.hint("It has finished. Your words are in the input box", core.now);
            }
            (Fed::Stop, Some(id)) => core.stop_child(id),
            (Fed::Closed, _) => return Flow::Close,
            _ => {}
        }
        Flow::Stay
    }
}

fn parts<'a>(
    messages: impl Iterator<Item = &'a Arc<Message>>,
    dir: &Path,
    theme: &Theme,
) -> Vec<Text> {
    let (mut parts, mut messages) = (Vec::new(), messages.peekable());
    let gap = || Text::Lines(vec![Styled::default()]);
    while let Some(message) = messages.next() {
        for block in &message.content {
            if matches!(block, Block::Text { .. }) && parts.last().is_some_and(|it| *it != gap()) {
                parts.push(gap());
            }
            match block {
                Block::Text { text } if message.role == Role::User => {
                    let leads = [MARK].into_iter().chain(std::iter::repeat("  "));
                    let line =
                        |(lead, line)| Styled::new(lead, theme.accent).with(line, theme.user);
                    parts.extend([Text::Lines(leads.zip(text.lines()).map(line).collect()), gap()]);
                }
                Block::Text { text } => parts.extend([Text::Markdown(text.clone()), gap()]),
                Block::ToolCall(call) => {
                    let mut results = messages.peek().into_iter().flat_map(|next| next.results());
                    let result = results.find(|result| result.call_id == call.id);
                    parts.extend(work(call, result.map(|it| &it.outcome), dir, theme));
                }
                _ => {}
            }
        }
    }
    parts
}

/// A call's line, and then its diffs or the end of its output.
fn work(call: &ToolCall, outcome: Option<&Outcome>, dir: &Path, theme: &Theme) -> Vec<Text> {
    let (mark, style) = match outcome {
        None => ("◐ ", theme.accent),
        Some(outcome) if outcome.is_error => ("✗ ", theme.error),
        Some(_) => ("● ", theme.success),
    };
    let subject = one_line(short_path(&tools::subject(call), dir)).to_string();
    let gist = outcome.map(|it| tools::gist(call, it)).filter(|gist| !gist.is_empty());
    let gist = gist.map(|gist| format!(" · {gist}")).unwrap_or_default();
    let mut lines =
        vec![Styled::new(mark, style).with(&format!("{} {subject}{gist}", call.name), theme.dim)];
    if let Some(outcome) = outcome.filter(|it| it.is_error || call.name == "Bash") {
        let output: Vec<_> = without_advice(&outcome.text).trim_end().lines().collect();
        let last = output[output.len().saturating_sub(OUTPUT_LINES)..].iter();
        lines.extend(last.map(|line| Styled::new("  │ ", theme.border).with(line, theme.dim)));
    }
    let diffs = outcome.into_iter().flat_map(|it| &it.facts).filter_map(|fact| match fact {
        Fact::Changed(change) => Some(super::results::diff(change)),
        _ => None,
    });
    [Text::Lines(lines)].into_iter().chain(diffs).collect()
}

/// The reply so far, the user's words that wait, and what it is doing.
fn tail(child: &Child, core: &Core, theme: &Theme) -> Text {
    let last = child.agent.request().and_then(|request| request.parts.last());
    let reply = last.and_then(|part| match part {
        Part::Text(text) | Part::Thinking(text) => Some(Text::from(
            &text[text.ceil_char_boundary(text.len().saturating_sub(LIVE_BYTES))..],
        )),
        Part::Calling(_) => None,
    });
    let waiting = child.agent.inbox().iter().map(|prompt| {
        Styled::new("↳ next step: ", theme.accent).with(&one_line(&prompt.text), theme.dim)
    });
    let state = Styled::new(&format!("· {}", doing(child, core)), theme.dim);
    Text::Parts(reply.into_iter().chain([Text::Lines(waiting.chain([state]).collect())]).collect())
}
