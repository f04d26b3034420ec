//! Draws the draft after a prompt mark.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use wych_widgets::editor::{Editor, Scroll};
use wych_widgets::list::{self, Entry};
use wych_widgets::text::{Row, Styled, truncate_start, width};
use wych_widgets::theme::Theme;

use super::popup::{Completion, Popup};
use super::{Composer, Edit};
use crate::ui::keymap::{Action, Keymap};
use crate::ui::overlay::fuzzy::Query;

pub const MARK: &str = "❯ ";
const MARK_WIDTH: u16 = 2;
/// Enough of a prompt to know it by, and to find it.
const MAX_LINE_BYTES: usize = 2000;
const INVITATION: &str = "Ask for anything, or /help";

pub fn text_width(columns: u16) -> u16 {
    columns.saturating_sub(MARK_WIDTH)
}

/// What the empty box says. The first key for a new line is one that every terminal can send.
pub fn invitation(keymap: &Keymap, columns: u16) -> String {
    let keys = keymap.keys(Action::Edit(Edit::Newline));
    let newline = keys.first().map(|key| format!(" · {key} for a new line"));
    let room = usize::from(text_width(columns)).saturating_sub(INVITATION.len());
    INVITATION.to_owned() + &newline.filter(|hint| width(hint) <= room).unwrap_or_default()
}

/// The start of `text`, with its lines joined.
pub fn one_line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The completions for what is being typed, in at most `height` rows.
pub fn popup(popup: &Popup, columns: usize, height: usize, theme: &Theme) -> Vec<Row> {
    if !popup.is_open() {
        return Vec::new();
    }
    let mut query = Query::new(popup.typed());
    let shown = list::window(popup.items.len(), popup.selected.unwrap_or(0), height);
    let entries = shown.map(|at| {
        let Completion { text, help } = &popup.items[at];
        // The end of a path says the most.
        let label = truncate_start(text, columns.saturating_sub(MARK_WIDTH.into()));
        (label, help, popup.selected == Some(at))
    });
    let entries: Vec<_> = entries.collect();
    let entries = entries.iter().map(|(label, detail, is_selected)| {
        let matched = query.matched(label);
        Entry { label, detail, matched, is_selected: *is_selected, ..Entry::default() }
    });
    list::rows(&entries.collect::<Vec<_>>(), columns, theme)
}

pub fn editor<'a>(composer: &'a Composer, placeholder: &'a str) -> Editor<'a> {
    Editor {
        text: composer.text(),
        caret: composer.buffer.caret(),
        placeholder,
        ghost: &composer.ghost,
        ..Editor::default()
    }
}

/// Returns the caret's cell.
pub fn draw(
    editor: &Editor,
    area: Rect,
    buffer: &mut Buffer,
    scroll: &mut Scroll,
    theme: &Theme,
) -> Position {
    Row::from(Styled::new(MARK, theme.accent)).paint(area, buffer);
    let text = Rect { x: area.x + MARK_WIDTH, width: text_width(area.width), ..area };
    editor.render(text, buffer, scroll, theme)
}
