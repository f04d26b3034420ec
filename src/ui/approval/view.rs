//! Draws a dialog: what is asked, the diff, command or question in full, and the choices.

use std::path::PathBuf;

use wych_widgets::text::{Controls, Row, Styled, Wrap};
use wych_widgets::theme::Theme;
use wych_widgets::{diff, highlight, list};

use super::{Choice, Dialog, Focus, Kind, plan, words};
use crate::agent::{Approval, Call, Core};
use crate::domain::OpId;
use crate::ui::keymap::Action;
use crate::ui::overlay::Canvas;
use crate::ui::transcript::short_path;

/// The choices give way rather than leave less than this for the title and the body.
const MIN_ROWS_ABOVE: usize = 3;

/// An approval's rows, as far as they have been looked at.
#[derive(Default)]
pub struct Cache {
    key: Option<(OpId, usize, usize)>,
    rows: Vec<Row>,
    is_complete: bool,
}

pub struct View<'a> {
    pub dialog: &'a Dialog,
    pub core: &'a Core,
    pub canvas: Canvas<'a>,
    /// Esc would then throw the dictated words away.
    pub is_dictating: bool,
}

impl View<'_> {
    /// At most `canvas.height` rows, and the scroll position that they show.
    pub fn rows(&self, cache: &mut Cache) -> (Vec<Row>, usize) {
        let Canvas { height, width, theme, .. } = self.canvas;
        let Some(pending) = self.dialog.pending(self.core) else { return (Vec::new(), 0) };
        let asker = words::asker(pending).map(|it| Styled::new(&it, theme.accent).truncated(width));
        let height = height.saturating_sub(asker.iter().len());
        let choices = self.choices(height.saturating_sub(MIN_ROWS_ABOVE).max(1));
        // One row between body and choices is blank, or says what is out of sight.
        let room = height.saturating_sub(choices.len() + 2).max(1);
        let question: Vec<_>;
        let (title, body) = match (&self.dialog.kind, pending.approval()) {
            (Kind::Questions(quiz), _) => {
                let text = &quiz.question().text;
                question = Wrap::words(width).text(text, theme.text, Controls::Strip).collect();
                (quiz.title(), &question[..])
            }
            (Kind::Approval(_), Some(approval)) => {
                let call = pending.call;
                let wanted = self.dialog.scroll.saturating_add(room + 1);
                (
                    words::title(call, approval, &self.project()),
                    self.body(call, approval, wanted, cache),
                )
            }
            (Kind::Plan(_), _) => (plan::TITLE.into(), &[][..]),
            (Kind::Approval(_), None) => return (Vec::new(), 0),
        };
        let top = self.dialog.scroll.min(body.len().saturating_sub(room));
        let mut rows = vec![self.canvas.rule(&wych_widgets::text::visible(&title), self.keys())];
        rows.extend(body[top..].iter().take(room).cloned());
        let key = |action| self.canvas.keymap.label(action);
        let unseen = match (top > 0, top + room < body.len()) {
            (_, true) => format!("↓ more below ({})", key(Action::PageDown)),
            (true, false) => format!("↑ more above ({})", key(Action::PageUp)),
            (false, false) => String::new(),
        };
        rows.push(Styled::new(&unseen, theme.warning).into());
        rows.extend(choices);
        rows.truncate(height);
        rows.splice(rows.len().min(1)..rows.len().min(1), asker.map(Row::from));
        (rows, top)
    }

    fn project(&self) -> PathBuf {
        let pending = self.dialog.pending(self.core);
        pending.map_or_else(|| self.core.dir(), |pending| words::project(pending, self.core))
    }

    fn keys(&self) -> &'static str {
        match &self.dialog.kind {
            _ if self.is_dictating => "waits for the dictation",
            _ if self.dialog.focus == Focus::Held => "Esc to answer",
            Kind::Questions(_) if self.dialog.focus == Focus::Instead => "",
            Kind::Questions(quiz) if self.canvas.keymap.is_modal => {
                if quiz.can_go_back() {
                    "← back"
                } else {
                    ""
                }
            }
            Kind::Questions(quiz) if quiz.can_go_back() => "← back · Esc declines",
            Kind::Questions(_) => "Esc declines",
            Kind::Approval(_) | Kind::Plan(_) => "",
        }
    }

    /// At least `wanted` rows, unless the body is shorter.
    fn body<'c>(
        &self,
        call: &Call,
        approval: &Approval,
        wanted: usize,
        cache: &'c mut Cache,
    ) -> &'c [Row] {
        let key = Some((approval.id, self.canvas.width, highlight::generation()));
        if cache.key != key || (!cache.is_complete && cache.rows.len() < wanted) {
            // Doubling keeps paging through a long diff linear.
            let limit = wanted.saturating_mul(2);
            let rows = self.lay_out(call, approval, limit);
            *cache = Cache { key, is_complete: rows.len() < limit, rows };
        }
        &cache.rows
    }

    fn lay_out(&self, call: &Call, approval: &Approval, limit: usize) -> Vec<Row> {
        let Canvas { width, theme, .. } = self.canvas;
        let mut rows = Vec::new();
        let wrap = Wrap::anywhere(width).hanging(Styled::new("  ", theme.text));
        for subject in words::subjects(call, approval) {
            rows.extend(wrap.text(&subject, theme.code, Controls::Show).take(limit));
        }
        if let Some(reason) = words::reason(call, approval) {
            rows.extend(Wrap::words(width).text(&reason, theme.warning, Controls::Show));
        }
        let is_title_cut = !self.canvas.fits_title(&words::title(call, approval, &self.project()));
        for change in &approval.changes {
            let path = change.path.to_string_lossy();
            if approval.changes.len() > 1 || is_title_cut {
                let name = short_path(&path, &self.project());
                rows.extend(Wrap::anywhere(width).text(name, theme.heading, Controls::Show));
            }
            rows.extend(diff::rows(&path, &change.diff, width, theme).take(limit));
        }
        rows
    }

    /// At most `room` rows, among them the selected choice's.
    fn choices(&self, room: usize) -> Vec<Row> {
        let Canvas { width, theme, .. } = self.canvas;
        if self.dialog.focus == Focus::Instead {
            let send = self.canvas.keymap.label(Action::Submit);
            return vec![self.canvas.keys(&[(send, "sends"), ("Esc", "goes back")])];
        }
        let choices = self.dialog.choices();
        let selected = choices.iter().position(|it| it.slot == self.dialog.selected).unwrap_or(0);
        let detailed = choices.iter().filter(|choice| !choice.detail.is_empty());
        let labels = detailed.map(|choice| wych_widgets::text::width(&choice.label));
        let column = labels.filter(|cells| *cells <= width / 3).max().unwrap_or(0);
        let lines: Vec<_> = choices.iter().map(|it| self.choice(it, column, theme)).collect();
        let whole = |(lead, line): &(Styled, Styled)| {
            Wrap::words(width).hanging(lead.clone()).line(line).collect::<Vec<_>>()
        };
        let rows: Vec<_> = lines.iter().flat_map(whole).collect();
        if rows.len() <= room {
            return rows;
        }
        // Short of room, only the selected choice is shown whole.
        let open = whole(&lines[selected]);
        let others = room.saturating_sub(open.len());
        let rows = list::window(lines.len(), selected, others + 1).flat_map(|at| {
            let (mut row, line) = lines[at].clone();
            row.append(&line);
            if at == selected { open.clone() } else { vec![row.truncated(width).into()] }
        });
        rows.take(room).collect()
    }

    /// What leads the choice's first row, and its text. Details start after `column` cells of label.
    fn choice(&self, choice: &Choice, column: usize, theme: &Theme) -> (Styled, Styled) {
        let (mark, style) = match self.dialog.focus {
            Focus::Choices if choice.slot == self.dialog.selected => ('❯', theme.accent),
            Focus::Choices => (' ', theme.text),
            _ => (' ', theme.dim),
        };
        let tick = choice.is_ticked.map_or("", |is_ticked| if is_ticked { "[x] " } else { "[ ] " });
        let mut line = Styled::default();
        let is_esc_taken = self.canvas.keymap.is_modal || self.dialog.focus == Focus::Held;
        let label = choice.label.strip_suffix(" (Esc)").filter(|_| is_esc_taken);
        line.push_as(label.unwrap_or(&choice.label), style, Controls::Show);
        if !choice.detail.is_empty() {
            let gap = " ".repeat(column.saturating_sub(line.width()) + 2);
            line.push(&format!("{gap}{}", choice.detail), theme.dim);
        }
        (Styled::new(&format!("{mark} {} {tick}", choice.slot + 1), style), line)
    }
}
