//! What vim mode shows: its mode, its line, the transcript's text and the cursor's shape.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use wych_widgets::editor::{Editor, Scroll};
use wych_widgets::text::{Styled, truncate_start, width};

use super::Modal;
use crate::ui::Screen;
use crate::ui::overlay::Panel;
use crate::ui::vim::{Mode, Shape, stroke};

/// Each is its number in the terminal's DECSCUSR sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// As the user has set up their terminal.
    Usual = 0,
    Block = 2,
    Underline = 4,
    Bar = 6,
}

pub fn cursor(screen: &Screen) -> Cursor {
    let Some(Modal { machine, list, .. }) = &screen.vim else { return Cursor::Usual };
    match machine.mode() {
        _ if list.is_normal => Cursor::Block,
        _ if !screen.overlays.is_empty() || machine.line().is_some() => Cursor::Bar,
        Mode::Insert => Cursor::Bar,
        Mode::Replace => Cursor::Underline,
        Mode::Normal | Mode::Visual(_) => Cursor::Block,
    }
}

/// The start of the footer: the mode, and keys that wait for more.
pub fn label(screen: &Screen) -> Styled {
    let Some(Modal { machine, remapper, reader, .. }) = &screen.vim else {
        return Styled::default();
    };
    let theme = &screen.theme;
    let (name, style) = match machine.mode() {
        Mode::Normal if reader.is_some() => ("TRANSCRIPT", theme.warning),
        Mode::Normal => ("NORMAL", theme.heading),
        Mode::Insert => ("INSERT", theme.accent),
        Mode::Replace => ("REPLACE", theme.error),
        Mode::Visual(Shape::Chars) => ("VISUAL", theme.warning),
        Mode::Visual(Shape::Lines) => ("VISUAL LINE", theme.warning),
        Mode::Visual(Shape::Block) => ("VISUAL BLOCK", theme.warning),
    };
    let mut label = Styled::new(name, style);
    if let Some(register) = machine.recording() {
        label.push(&format!(" recording @{register}"), theme.warning);
    }
    let pending = stroke::shown(&format!("{}{}", machine.pending(), remapper.held));
    if !pending.is_empty() {
        label.push(&format!(" {pending}"), theme.text);
    }
    label.with(" · ", theme.dim)
}

/// What an overlay's keys are, once Esc has changed them.
pub fn list_hint(screen: &Screen) -> Option<&'static str> {
    screen.vim.as_ref()?.list.is_normal.then_some("NORMAL · j k move · i types")
}

/// The `:`, `/` or `?` line, which takes the footer's place while it is typed.
pub fn line(screen: &Screen) -> Option<Panel> {
    let line = stroke::shown(screen.vim.as_ref()?.machine.line()?);
    let line = truncate_start(&line, usize::from(screen.look.columns).saturating_sub(1));
    let rows = vec![Styled::new(&line, screen.theme.text).into()];
    Some(Panel { rows, caret: Some((0, width(&line))) })
}

/// What is selected in the draft.
pub fn selections(screen: &Screen) -> Vec<Range<usize>> {
    let modal = screen.vim.as_ref().filter(|modal| modal.reader.is_none());
    let selected =
        |modal: &Modal| modal.machine.selected(&screen.composer.buffer, screen.look.rows.into());
    modal.map(selected).unwrap_or_default()
}

/// Draws the transcript's text if the cursor is in it, and returns the cursor's cell.
pub fn draw_reader(
    screen: &Screen,
    area: Rect,
    buffer: &mut Buffer,
    scroll: &mut Option<Scroll>,
) -> Option<Position> {
    let Modal { machine, reader, .. } = screen.vim.as_ref()?;
    let Some(text) = reader.as_ref().map(|reader| &reader.buffer) else {
        *scroll = None;
        return None;
    };
    let selections = &machine.selected(text, area.height.into());
    let editor = Editor { text: text.text(), caret: text.caret(), selections, ..Editor::default() };
    let scroll = scroll.get_or_insert_with(|| {
        // Starting from the end shows the text below the cursor, and not only that above it.
        let (mut scroll, end) = (Scroll::default(), Editor { caret: text.text().len(), ..editor });
        end.render(area, &mut Buffer::empty(area), &mut scroll, &screen.theme);
        scroll
    });
    Some(editor.render(area, buffer, scroll, &screen.theme))
}
