//! Draws a review from the hunk with the cursor on. Only the lines in view are highlighted.

use wych_widgets::diff;
use wych_widgets::text::{Controls, Row, Styled, Wrap};

use super::{Review, Verdict};
use crate::agent::undo::Reach;
use crate::ui::overlay::{Canvas, Panel};

const CURSOR: &str = "❯ ";
const MARGIN: &str = "  ";
const LOSES: &str = "Your reverts and comments are not applied yet. The same again drops them.";

impl Review {
    pub(super) fn panel(&self, canvas: Canvas) -> Panel {
        let (title, other) = match self.reach {
            Reach::Turn => ("Changes in this turn", "shows all"),
            Reach::Conversation => ("Changes in this conversation", "shows this turn"),
        };
        if self.hunks.is_empty() {
            let rows = vec![Styled::new("No changes.", canvas.theme.dim).into()];
            let keys = [("Tab", other), ("Esc", "closes")];
            return canvas.frame(title, "", Panel { rows, caret: None }, &keys);
        }
        let height = canvas.body_height().saturating_sub(1);
        let mut rows = Vec::new();
        for hunk in self.at.0..self.hunks.len() {
            if rows.len() >= height {
                break;
            }
            rows.push(self.heading(hunk, canvas));
            rows.extend(self.lines(hunk, canvas, height.saturating_sub(1)));
        }
        // As tall for the last hunk as for the first, so that nothing jumps.
        let tallest = self.hunks.iter().map(|hunk| hunk.lines.len() + 1).sum::<usize>();
        rows.resize(height.min(rows.len().max(tallest + self.comments.len())), Row::default());
        rows.push(match self.warning {
            Some(_) => Styled::new(LOSES, canvas.theme.warning).truncated(canvas.width).into(),
            None => canvas.keys(&[
                ("y", "keeps"),
                ("r", "reverts"),
                ("c", "comments"),
                ("u", "unmarks"),
                ("n p", "hunks"),
                ("] [", "files"),
                ("Y R", "mark a file"),
            ]),
        });
        let keys = [("Enter", &*self.pending()), ("Tab", other), ("Esc", "closes")];
        let place = format!("{}/{}", self.at.0 + 1, self.hunks.len());
        canvas.frame(title, &place, Panel { rows, caret: None }, &keys)
    }

    /// What Enter does.
    fn pending(&self) -> String {
        let count = |verb, count, noun| match count {
            0 => None,
            1 => Some(format!("{verb} 1 {noun}")),
            _ => Some(format!("{verb} {count} {noun}s")),
        };
        let reverts = count("reverts", self.marked(Verdict::Revert).count(), "hunk");
        let deeds = [reverts, count("sends", self.comments.len(), "comment")];
        let deeds: Vec<_> = deeds.into_iter().flatten().collect();
        if deeds.is_empty() { "finishes".into() } else { deeds.join(" and ") }
    }

    fn verdict(&self, hunk: usize) -> &'static str {
        match self.verdicts[hunk] {
            Some(Verdict::Keep) => " (kept)",
            Some(Verdict::Revert) => " (to revert)",
            None => "",
        }
    }

    fn heading(&self, hunk: usize, Canvas { width, theme, .. }: Canvas) -> Row {
        let file = self.file(hunk);
        let place = format!("  {} of {}", hunk - file.start + 1, file.len());
        let style =
            if self.verdicts[hunk] == Some(Verdict::Keep) { theme.dim } else { theme.warning };
        let tail = Styled::new(&place, theme.dim).with(self.verdict(hunk), style);
        let name = Styled::new(&self.hunks[hunk].name, theme.heading);
        let mut line = name.truncated(width.saturating_sub(tail.width()));
        line.append(&tail);
        line.truncated(width).into()
    }

    /// At most `height` rows, which hold the cursor if the hunk does.
    fn lines(&self, index: usize, Canvas { width, theme, .. }: Canvas, height: usize) -> Vec<Row> {
        let hunk = &self.hunks[index];
        let cursor = if index == self.at.0 { self.at.1 } else { 0 };
        let top = cursor.saturating_sub(height / 2).min(hunk.lines.len().saturating_sub(height));
        let shown = top..hunk.lines.len().min(top + height);
        let text = hunk.unified(shown.clone());
        let painted = diff::rows(&hunk.name, &text, width.saturating_sub(MARGIN.len()), theme);
        // A line can be long enough to wrap over thousands of rows.
        let painted: Vec<_> = painted.take(height * height).collect();

        let (mut rows, mut cursor_row) = (Vec::new(), 0);
        for (line, parts) in shown.zip(painted.chunk_by(|a, b| a.source == b.source)) {
            let has_cursor = (index, line) == self.at;
            cursor_row = if has_cursor { rows.len() } else { cursor_row };
            rows.extend(parts.iter().enumerate().map(|(part, row)| {
                let margin = if has_cursor && part == 0 { CURSOR } else { MARGIN };
                row.clone().indented(&Styled::new(margin, theme.accent))
            }));
            if let Some(comment) = self.comments.get(&(index, line)) {
                let wrap = Wrap::words(width).hanging(Styled::new("  ✎ ", theme.accent));
                rows.extend(wrap.text(comment, theme.accent, Controls::Strip));
            }
        }
        let first = cursor_row.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
        rows.into_iter().skip(first).take(height).collect()
    }

    pub(super) fn read_out(&self) -> String {
        let Some(hunk) = self.hunks.get(self.at.0) else {
            return "No changes. Type nothing to close.".into();
        };
        if self.warning.is_some() {
            return LOSES.into();
        }
        let lines = (1..).zip(&hunk.lines).map(|(number, line)| format!("{number}. {line}\n"));
        format!(
            "Hunk {} of {}, in {}{}\n{}Type y to keep it, r to revert it, a line's number to \
             comment, n or p to move on or back, or nothing to close. \"done\" {}.",
            self.at.0 + 1,
            self.hunks.len(),
            hunk.name,
            self.verdict(self.at.0),
            lines.collect::<String>(),
            self.pending(),
        )
    }
}
