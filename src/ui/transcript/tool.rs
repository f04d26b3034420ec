//! How a tool call looks: one quiet line, and below it as much as its detail asks for.

use wych_widgets::diff;
use wych_widgets::text::{Controls, Row, Styled, Wrap};

use super::entry::Painter;
use super::source::{Body, bodies, headline};
use super::{Detail, short_path};
use crate::domain::{Fact, FileChange, Outcome, Todo, TodoStatus, ToolCall};
use crate::tools;

const PREVIEW_DIFF_ROWS: usize = 10;
const PREVIEW_OUTPUT_ROWS: usize = 4;
/// A larger diff is unfolded without syntax colours, which would take longer than a frame.
const MAX_HIGHLIGHTED_DIFF_BYTES: usize = 32 * 1024;

pub enum Progress<'a> {
    Waiting,
    /// With its latest output.
    Running(&'a str),
    Done(&'a Outcome),
    /// The process died before the call was answered.
    Lost,
}

impl Painter<'_> {
    pub fn tool(&self, call: &ToolCall, progress: &Progress) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut start = headline(call).len();
        match progress {
            Progress::Running("") | Progress::Waiting | Progress::Lost => {}
            Progress::Running(output) => {
                rows = shifted(self.last_rows(output, &self.inset(), PREVIEW_OUTPUT_ROWS), start);
            }
            Progress::Done(outcome) => {
                let bodies = bodies(call, outcome);
                let has_several = bodies.len() > 1 && self.detail != Detail::Line;
                for body in bodies {
                    if let (Body::Diff(change), true) = (&body, has_several) {
                        rows.push(Row::frame(self.file_name(change), start));
                    }
                    rows.extend(shifted(self.body(&body, outcome.is_error), start));
                    start += body.text().len();
                    if let Body::Presented(..) = body {
                        return rows;
                    }
                }
            }
        }
        rows.splice(..0, self.headline(call, progress));
        rows
    }

    /// A call whose arguments are still being written.
    pub fn calling(&self, name: &str) -> Vec<Row> {
        vec![Styled::new(&format!("○ {name} …"), self.theme.dim).truncated(self.width).into()]
    }

    fn headline(&self, call: &ToolCall, progress: &Progress) -> Vec<Row> {
        let theme = self.theme;
        let (mark, mark_style, gist) = match progress {
            Progress::Waiting => ("○ ", theme.dim, String::new()),
            Progress::Running(_) => ("◐ ", theme.accent, String::new()),
            Progress::Done(outcome) if outcome.is_error => {
                ("✗ ", theme.error, tools::gist(call, outcome))
            }
            Progress::Done(outcome) => ("● ", theme.success, tools::gist(call, outcome)),
            Progress::Lost => ("? ", theme.warning, "outcome unknown".into()),
        };
        let style = if let Progress::Running(_) = progress { theme.text } else { theme.dim };
        let gist = Styled::new(&if gist.is_empty() { gist } else { format!(" · {gist}") }, style);
        let subject = tools::subject(call);
        let (first, rest) = subject.split_once('\n').unwrap_or((&subject, ""));
        let mut line = Styled::new(&call.name, style);
        line.push(if subject.is_empty() { "" } else { " " }, style);
        match file(progress) {
            Some(path) => line.push_link(short_path(first, self.project), style, path),
            None => line.push(short_path(first, self.project), style),
        }
        let wrap = Wrap::anywhere(self.width).hanging(Styled::new(mark, mark_style));
        if self.detail != Detail::Full {
            line.push(if rest.trim().is_empty() { "" } else { " …" }, style);
            // The gist gives way on a narrow screen.
            let room = self.width.saturating_sub(wrap.first.width());
            line = line.truncated(room.saturating_sub(gist.width()).max(room * 2 / 3));
            line.append(&gist);
            return wrap.line(line.truncated(room)).collect();
        }
        line.append(&gist);
        let below = Wrap { first: wrap.rest.clone(), ..wrap.clone() };
        let below = below.text(rest, style, Controls::Show).collect();
        wrap.line(line).chain(shifted(below, call.name.len() + first.len() + " \n".len())).collect()
    }

    fn body(&self, body: &Body, is_error: bool) -> Vec<Row> {
        match (body, self.detail) {
            (Body::Presented(label, text), _) => self.page().boxed(label, text),
            (_, Detail::Line) => Vec::new(),
            (Body::Diff(change), _) => self.diff(change),
            (Body::Todos(todos), _) => self.todos(todos),
            (Body::Output(text), Detail::Full) => {
                self.inset().text(text.trim_end(), self.theme.dim, Controls::Strip).collect()
            }
            (Body::Output(text), _) if is_error => {
                self.last_rows(text, &self.inset(), PREVIEW_OUTPUT_ROWS)
            }
            (Body::Output(_), _) => Vec::new(),
        }
    }

    fn file_name(&self, change: &FileChange) -> Styled {
        let path = change.path.to_string_lossy();
        let name = format!("  {}", short_path(&path, self.project));
        Styled::new(&name, self.theme.text).truncated(self.width)
    }

    fn diff(&self, change: &FileChange) -> Vec<Row> {
        let is_full = self.detail == Detail::Full;
        let is_plain = is_full && change.diff.len() > MAX_HIGHLIGHTED_DIFF_BYTES;
        let path = if is_plain { "".into() } else { change.path.to_string_lossy() };
        let margin = self.page().margin(false);
        let width = self.width.saturating_sub(margin.width());
        let mut rows = diff::rows(&path, &change.diff, width, self.theme);
        let limit = if is_full { usize::MAX } else { PREVIEW_DIFF_ROWS };
        let mut shown: Vec<_> = rows.by_ref().take(limit).collect();
        if rows.next().is_some() {
            let more = format!("… {} shows the rest", self.unfold_key);
            shown.push(Row::frame(Styled::new(&more, self.theme.dim).truncated(width), 0));
        }
        shown.into_iter().map(|row| row.indented(&margin)).collect()
    }

    fn todos(&self, todos: &[Todo]) -> Vec<Row> {
        let (mut rows, mut start) = (Vec::new(), 0);
        for todo in todos {
            let (mark, style) = match todo.status {
                TodoStatus::Pending => ("  ☐ ", self.theme.text),
                TodoStatus::InProgress => ("  ▸ ", self.theme.accent),
                TodoStatus::Completed => ("  ✓ ", self.theme.dim),
            };
            let wrap = Wrap::words(self.width).hanging(Styled::new(mark, style));
            rows.extend(shifted(wrap.text(&todo.content, style, Controls::Strip).collect(), start));
            start += todo.content.len() + "\n".len();
        }
        rows
    }

    fn inset(&self) -> Wrap {
        let bar = Styled::new("  │ ", self.theme.border);
        Wrap { first: bar.clone(), rest: bar, ..Wrap::words(self.width) }
    }
}

/// The file that a finished call read or changed.
fn file<'a>(progress: &Progress<'a>) -> Option<&'a str> {
    let Progress::Done(outcome) = progress else { return None };
    outcome.facts.iter().find_map(|fact| match fact {
        Fact::Saw { path, .. } | Fact::Changed(FileChange { path, .. }) => path.to_str(),
        _ => None,
    })
}

/// For rows whose text starts `by` bytes into the entry's source.
fn shifted(mut rows: Vec<Row>, by: usize) -> Vec<Row> {
    for row in &mut rows {
        row.source = row.source.start + by..row.source.end + by;
    }
    rows
}
