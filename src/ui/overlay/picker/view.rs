//! Draws a picker. Its height depends on its items and not on the query, so typing moves nothing.

use wych_widgets::list::{self, Entry};
use wych_widgets::text::{Row, Styled};

use super::{Kind, Picker};
use crate::ui::overlay::fuzzy::Query;
use crate::ui::overlay::{Canvas, Panel, Text};

const MAX_LIST_ROWS: usize = 12;
/// An introduction is cut short rather than leave the list fewer rows than this.
const MIN_LIST_ROWS: usize = 3;
/// From this width the preview is beside the list, and otherwise below it.
const SIDE_BY_SIDE_COLUMNS: usize = 100;
/// Up to this many previews are measured, so that the panel is no taller than the tallest.
const FEW_ITEMS: usize = 8;
const DIVIDER: &str = " │ ";

impl<T> Picker<T> {
    pub(super) fn panel(&self, canvas: Canvas) -> Panel {
        let mut body = self.top(canvas);
        let room = canvas.body_height().saturating_sub(body.rows.len());
        let height = self.list_height(canvas);
        let preview = self.selected().map_or(&Text::None, |item| &item.preview);
        if !self.is_previewing() {
            body.rows.extend(self.list(canvas, height));
        } else if canvas.width >= SIDE_BY_SIDE_COLUMNS {
            let (left, right) = halves(canvas);
            body.rows.extend(beside(self.list(left, height), preview.head(right, room), left));
        } else {
            body.rows.extend(self.list(canvas, height));
            let mut rows = vec![Styled::new(&"┄".repeat(canvas.width), canvas.theme.border).into()];
            rows.extend(preview.head(canvas, room));
            rows.resize(room.saturating_sub(height), Row::default());
            body.rows.extend(rows);
        }
        let place = format!("{}/{}", self.selected + 1, self.shown.len());
        let note = if self.shown.len() > height { &place } else { "" };
        let keys = [&[("Enter", self.accept)], &self.keys[..], &[("Esc", "closes")]].concat();
        canvas.frame(&self.title, note, body, &keys)
    }

    pub(super) fn list_height(&self, canvas: Canvas) -> usize {
        let room = canvas.body_height().saturating_sub(self.top(canvas).rows.len());
        let wanted = if self.kind == Kind::Search { MAX_LIST_ROWS } else { self.items.len() };
        match self.is_previewing() {
            true if canvas.width >= SIDE_BY_SIDE_COLUMNS && wanted <= FEW_ITEMS => {
                let heights =
                    self.items.iter().map(|it| it.preview.head(halves(canvas).1, room).len());
                heights.fold(wanted.max(MIN_LIST_ROWS), usize::max).min(room)
            }
            true if canvas.width >= SIDE_BY_SIDE_COLUMNS => room,
            true => wanted.clamp(1, (room / 2).max(MIN_LIST_ROWS)).min(room),
            false => wanted.clamp(1, MAX_LIST_ROWS).min(room),
        }
    }

    fn is_previewing(&self) -> bool {
        self.has_previews || self.selected().is_some_and(|item| item.preview != Text::None)
    }

    /// The introduction and the query.
    fn top(&self, canvas: Canvas) -> Panel {
        let has_query = self.kind != Kind::Menu;
        let kept = self.items.len().clamp(1, MIN_LIST_ROWS) + usize::from(has_query);
        let room = canvas.body_height().saturating_sub(kept);
        let mut rows = self.intro.head(canvas, room + 1);
        if rows.len() > room {
            rows.truncate(room.saturating_sub(1));
            let more = Styled::new("… a taller window shows more", canvas.theme.warning);
            rows.extend((room > 0).then(|| more.truncated(canvas.width).into()));
        } else if !rows.is_empty() && rows.len() + self.items.len() < room + kept {
            rows.push(Row::default());
        }
        let caret = has_query.then(|| {
            let (line, column) = self.query.view(canvas);
            rows.push(line);
            (rows.len() - 1, column)
        });
        Panel { rows, caret }
    }

    /// Exactly `height` rows.
    fn list(&self, canvas: Canvas, height: usize) -> Vec<Row> {
        let mut query = (!self.query().is_empty()).then(|| Query::new(self.query()));
        let has_ticks = self.items.iter().any(|item| item.is_current);
        let entries = list::window(self.shown.len(), self.selected, height).map(|at| {
            let item = &self.items[self.shown[at]];
            let number = match at + 1 {
                _ if self.kind != Kind::Menu => String::new(),
                number @ ..=9 => format!("{number} "),
                _ => "  ".into(),
            };
            let tick =
                [["", ""], ["  ", "✓ "]][usize::from(has_ticks)][usize::from(item.is_current)];
            Entry {
                lead: number + tick,
                label: &item.label,
                detail: &item.detail,
                matched: query.as_mut().map(|query| query.matched(&item.label)).unwrap_or_default(),
                is_selected: at == self.selected,
            }
        });
        let mut rows = list::rows(&entries.collect::<Vec<_>>(), canvas.width, canvas.theme);
        if rows.is_empty() {
            let empty = Styled::new("  ", canvas.theme.dim).with(&self.empty, canvas.theme.dim);
            rows.push(empty.truncated(canvas.width).into());
        }
        rows.resize(height, Row::default());
        rows
    }
}

fn halves(canvas: Canvas) -> (Canvas, Canvas) {
    let left = Canvas { width: canvas.width / 2, ..canvas };
    (left, Canvas { width: canvas.width - left.width - DIVIDER.chars().count(), ..canvas })
}

fn beside(list: Vec<Row>, mut preview: Vec<Row>, left: Canvas) -> Vec<Row> {
    preview.resize(list.len(), Row::default());
    let rows = list.into_iter().zip(preview).map(|(entry, preview)| {
        let gap = " ".repeat(left.width.saturating_sub(entry.width()));
        let mut line = entry.styled().clone().with(&(gap + DIVIDER), left.theme.border);
        line.append(preview.styled());
        line.into()
    });
    rows.collect()
}
