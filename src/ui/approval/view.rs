//! Draws an approval: what is asked, the diff or command in full, and the choices.

use std::path::Path;

use wych_widgets::diff;
use wych_widgets::text::{Controls, Row, Styled, Wrap};
use wych_widgets::theme::Theme;

use super::{CHOICES, Choice, Dialog, Focus};
use crate::agent::{Approval, Call};
use crate::domain::{Effect, OpId};
use crate::ui::transcript::short_path;

/// The body's rows, as far as they have been looked at.
#[derive(Default)]
pub struct Cache {
    key: Option<(OpId, usize)>,
    rows: Vec<Row>,
    is_complete: bool,
}

pub struct View<'a> {
    pub dialog: &'a Dialog,
    pub call: &'a Call,
    pub approval: &'a Approval,
    pub project: &'a Path,
    pub theme: &'a Theme,
    pub width: usize,
}

impl View<'_> {
    /// At most `height` rows, and the scroll position that they show.
    pub fn rows(&self, height: usize, cache: &mut Cache) -> (Vec<Row>, usize) {
        let choices = self.choices();
        let mut rows = self.title();
        rows.truncate(height.saturating_sub(choices.len() + 3).max(1));
        // One row between body and choices is blank, or says what is out of sight.
        let room = height.saturating_sub(rows.len() + choices.len() + 1).max(1);
        let body = self.body(self.dialog.scroll.saturating_add(room + 1), cache);
        let top = self.dialog.scroll.min(body.len().saturating_sub(room));
        rows.extend(body[top..].iter().take(room).cloned());
        let unseen = match (top > 0, top + room < body.len()) {
            (_, true) => "↓ more below (PageDown)",
            (true, false) => "↑ more above (PageUp)",
            (false, false) => "",
        };
        rows.push(Styled::new(unseen, self.theme.warning).into());
        rows.extend(choices);
        rows.truncate(height);
        (rows, top)
    }

    fn title(&self) -> Vec<Row> {
        let mut title = Styled::new(&self.call.call.name, self.theme.heading);
        for change in &self.approval.changes {
            let path = format!(" {}", short_path(&change.path.to_string_lossy(), self.project));
            title.push_as(&path, self.theme.heading, Controls::Show);
        }
        title.push_as(&format!("  {}", self.approval.reason), self.theme.dim, Controls::Show);
        Wrap::words(self.width).line(title).collect()
    }

    /// At least `wanted` rows, unless the body is shorter.
    fn body<'c>(&self, wanted: usize, cache: &'c mut Cache) -> &'c [Row] {
        let key = Some((self.approval.id, self.width));
        if cache.key != key || (!cache.is_complete && cache.rows.len() < wanted) {
            // Doubling keeps paging through a long diff linear.
            let limit = wanted.saturating_mul(2);
            let rows = self.lay_out(limit);
            *cache = Cache { key, is_complete: rows.len() < limit, rows };
        }
        &cache.rows
    }

    fn lay_out(&self, limit: usize) -> Vec<Row> {
        let wrap = Wrap::anywhere(self.width).hanging(Styled::new("  ", self.theme.text));
        let mut rows = Vec::new();
        for effect in &self.call.effects {
            let text = match effect {
                Effect::Run(command) => command.into(),
                Effect::Read(path) => path.to_string_lossy(),
                Effect::Write(_) => continue,
            };
            rows.extend(wrap.text(&text, self.theme.code, Controls::Show).take(limit));
        }
        for change in &self.approval.changes {
            let path = change.path.to_string_lossy();
            rows.extend(diff::rows(&path, &change.diff, self.width, self.theme).take(limit));
        }
        rows
    }

    fn choices(&self) -> Vec<Row> {
        let theme = self.theme;
        if self.dialog.focus == Focus::Instead {
            let how = Styled::new("Enter sends your instruction · Esc goes back", theme.dim);
            return vec![how.truncated(self.width).into()];
        }
        let offered = (1..).zip(CHOICES).filter(|(_, choice)| self.dialog.offers(*choice));
        let rows = offered.flat_map(|(number, choice)| {
            let (mark, style) = match self.dialog.focus {
                Focus::Choices if choice == self.dialog.selected => ('❯', theme.accent),
                Focus::Choices => (' ', theme.text),
                _ => (' ', theme.dim),
            };
            let number = Styled::new(&format!("{mark} {number} "), style);
            let wrap = Wrap::words(self.width).hanging(number);
            wrap.text(&self.label(choice), style, Controls::Show).collect::<Vec<_>>()
        });
        rows.collect()
    }

    fn label(&self, choice: Choice) -> String {
        match choice {
            Choice::Once => "Yes".into(),
            Choice::Always => {
                let rules: Vec<_> = self.approval.always.iter().map(ToString::to_string).collect();
                format!("Always, until wych exits: {}", rules.join(", "))
            }
            Choice::No => "No (Esc)".into(),
            Choice::Instead => "No, do this instead…".into(),
        }
    }
}
