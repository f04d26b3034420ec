//! How a tool call looks: one line, and below it only what the user needs to see.

use wych_widgets::diff;
use wych_widgets::text::{Controls, Row, Styled, Wrap};

use super::entry::Painter;
use super::short_path;
use crate::domain::{Fact, Outcome, Todo, TodoStatus, ToolCall};
use crate::tools;

const FOLDED_DIFF_ROWS: usize = 12;
const FOLDED_OUTPUT_ROWS: usize = 4;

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
        let mut rows = self.headline(call, progress);
        match progress {
            Progress::Running("") | Progress::Waiting | Progress::Lost => {}
            Progress::Running(output) => {
                rows.extend(self.last_rows(output, &self.inset(), FOLDED_OUTPUT_ROWS));
            }
            Progress::Done(outcome) => rows.extend(self.outcome(outcome)),
        }
        rows
    }

    /// A call whose arguments are still being written.
    pub fn calling(&self, name: &str) -> Vec<Row> {
        vec![Styled::new(&format!("○ {name} …"), self.theme.dim).truncated(self.width).into()]
    }

    fn headline(&self, call: &ToolCall, progress: &Progress) -> Vec<Row> {
        let theme = self.theme;
        let (mark, style, gist) = match progress {
            Progress::Waiting => ("○ ", theme.dim, String::new()),
            Progress::Running(_) => ("◐ ", theme.accent, String::new()),
            Progress::Done(outcome) if outcome.is_error => {
                ("✗ ", theme.error, tools::gist(call, outcome))
            }
            Progress::Done(outcome) => ("● ", theme.success, tools::gist(call, outcome)),
            Progress::Lost => ("? ", theme.warning, "outcome unknown".into()),
        };
        let gist =
            Styled::new(&if gist.is_empty() { gist } else { format!("  {gist}") }, theme.dim);
        let mut line = Styled::new(&format!("{} ", call.name), theme.heading);
        line.push(short_path(&tools::subject(call), self.project), theme.text);
        let wrap = Wrap::anywhere(self.width).hanging(Styled::new(mark, style));
        if !self.is_expanded {
            line = line.truncated(self.width.saturating_sub(wrap.first.width() + gist.width()));
        }
        line.append(&gist);
        wrap.line(line).collect()
    }

    fn outcome(&self, outcome: &Outcome) -> Vec<Row> {
        let mut rows = Vec::new();
        for fact in &outcome.facts {
            match fact {
                Fact::Changed(change) => {
                    let path = change.path.to_string_lossy();
                    rows.extend(self.fold(diff::rows(&path, &change.diff, self.width, self.theme)));
                }
                Fact::Todos(todos) => rows.extend(todos.iter().flat_map(|todo| self.todo(todo))),
                _ => {}
            }
        }
        let text = outcome.text.trim_end();
        match (rows.is_empty() && !text.is_empty(), self.is_expanded) {
            (true, true) => self.inset().text(text, self.theme.dim, Controls::Strip).collect(),
            (true, false) if outcome.is_error => {
                self.last_rows(text, &self.inset(), FOLDED_OUTPUT_ROWS)
            }
            _ => rows,
        }
    }

    fn fold(&self, mut rows: impl Iterator<Item = Row>) -> Vec<Row> {
        let limit = if self.is_expanded { usize::MAX } else { FOLDED_DIFF_ROWS };
        let mut shown: Vec<_> = rows.by_ref().take(limit).collect();
        if rows.next().is_some() {
            shown.push(Styled::new("  … Ctrl+T shows the rest", self.theme.dim).into());
        }
        shown
    }

    fn todo(&self, todo: &Todo) -> Vec<Row> {
        let (mark, style) = match todo.status {
            TodoStatus::Pending => ("  ☐ ", self.theme.text),
            TodoStatus::InProgress => ("  ▸ ", self.theme.accent),
            TodoStatus::Completed => ("  ✓ ", self.theme.dim),
        };
        let wrap = Wrap::words(self.width).hanging(Styled::new(mark, style));
        wrap.text(&todo.content, style, Controls::Strip).collect()
    }

    fn inset(&self) -> Wrap {
        let bar = Styled::new("  │ ", self.theme.border);
        Wrap { first: bar.clone(), rest: bar, ..Wrap::words(self.width) }
    }
}
