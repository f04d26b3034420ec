//! Draws the draft after a prompt mark.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use wych_widgets::editor::{Editor, Scroll};
use wych_widgets::text::{Row, Styled, width};
use wych_widgets::theme::Theme;

use super::{Composer, Edit};
use crate::ui::keymap::{Action, Keymap};

pub const MARK: &str = "❯ ";
const MARK_WIDTH: u16 = 2;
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

pub fn editor<'a>(composer: &'a Composer, placeholder: &'a str) -> Editor<'a> {
    Editor {
        text: composer.text(),
        caret: composer.buffer.caret(),
        placeholder,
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
