//! The screen, from the bottom up: footer, input box or approval, status, transcript.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use wych_widgets::editor;
use wych_widgets::text::{Row, paint_rows};
use wych_widgets::theme::Theme;

use super::{Front, Msg, Scrolls, State};
use crate::agent::Core;
use crate::ui::approval::{self, Focus};
use crate::ui::overlay::{Canvas, Panel};
use crate::ui::transcript::links::Hyperlink;
use crate::ui::vim::tui::view as vim;
use crate::ui::{Screen, composer, footer, status, transcript};

/// On a screen with more rows than this to spare, an approval leaves some to the transcript.
const APPROVAL_ROWS: usize = 16;

/// What drawing remembers between frames. The runtime owns it, and it decides nothing.
#[derive(Default)]
pub struct RenderCache {
    transcript: transcript::view::Cache,
    approval: approval::view::Cache,
    draft: editor::Scroll,
    reader: Option<editor::Scroll>,
    /// What the approval's rows are drawn in.
    theme: Option<Theme>,
    /// The kind of the next frame.
    pub frame: Frame,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Frame {
    #[default]
    Whole,
    /// Shows a key's effect as soon as can be, and so may leave the transcript undrawn.
    Echo,
}

#[derive(Debug, Default)]
pub struct Drawn {
    /// Where the terminal's own cursor belongs, if it is to be shown.
    pub cursor: Option<Position>,
    /// What the reducer should hear about the layout.
    pub feedback: Option<Msg>,
    pub links: Vec<Hyperlink>,
    /// Lines at the top that were not drawn, and are to stay as they are.
    pub kept: u16,
}

pub fn view(state: &State, cache: &mut RenderCache, buffer: &mut Buffer) -> Drawn {
    let State { core, front: Front::Tui(screen) } = state else { return Drawn::default() };
    let theme = &screen.theme;
    if cache.theme.as_ref() != Some(theme) {
        (cache.theme, cache.approval) = (Some(theme.clone()), Default::default());
    }
    let mut page = Stack { free: buffer.area, buffer };

    let can_discard = super::voice::can_discard(core, screen);
    let voice =
        crate::ui::voice::view::rows(screen, can_discard, core.shared.settings.voice.hands_free);
    if let Some(panel) = screen.overlays.view(Canvas::of(screen)) {
        let cursor = page.push_panel(&panel);
        page.push(&footer::over_overlay(screen));
        page.push(&voice);
        let scroll = screen.dialog.as_ref().map_or(0, |dialog| dialog.scroll);
        return Drawn { cursor, ..draw_transcript(core, screen, scroll, cache, page) };
    }

    let line = page.push_panel(&vim::line(screen).unwrap_or_else(|| {
        let row = footer::row(screen, core);
        Panel { rows: vec![row], caret: None }
    }));
    let cursor = draw_draft(screen, &mut cache.draft, &mut page);
    let dialog = screen.dialog.as_ref();
    let mut dialog_scroll = dialog.map_or(0, |it| it.scroll);
    if let Some(dialog) = dialog {
        let spare = usize::from(page.free.height);
        let height = spare.min((spare * 3 / 4).max(APPROVAL_ROWS));
        let canvas = Canvas { height, ..Canvas::of(screen) };
        let is_dictating = screen.voice.is_dictating();
        let view = approval::view::View { dialog, core, canvas, is_dictating };
        let (rows, scroll) = view.rows(&mut cache.approval);
        dialog_scroll = scroll;
        page.push(&rows);
    } else {
        page.push(&[footer::rule(screen, core)]);
    }
    page.push(&voice);
    page.push(&status::rows(core, screen));
    page.take(1);
    match vim::draw_reader(screen, page.free, page.buffer, &mut cache.reader) {
        Some(cursor) => Drawn { cursor: line.or(Some(cursor)), ..Drawn::default() },
        None => Drawn {
            cursor: line.or(cursor),
            ..draw_transcript(core, screen, dialog_scroll, cache, page)
        },
    }
}

/// Hands out the rows of the transcript that have not been printed before.
pub fn print(state: &State, cache: &mut RenderCache, each: impl FnMut(&Row)) {
    if let State { core, front: Front::Tui(screen) } = state {
        let view = transcript::view::View::of(core, screen);
        view.print(&mut cache.transcript, screen.look.columns.into(), each);
    }
}

/// Fills what is left of the page. `dialog` is where an approval was found to be scrolled to.
fn draw_transcript(
    core: &Core,
    screen: &Screen,
    dialog: usize,
    cache: &mut RenderCache,
    page: Stack,
) -> Drawn {
    let (view, scroll) = (transcript::view::View::of(core, screen), screen.transcript.scroll);
    let is_kept = cache.frame == Frame::Echo && view.is_in_place(&cache.transcript, page.free);
    let (found, mut links) = match is_kept {
        true => (scroll.into(), Vec::new()),
        false => view.draw(&mut cache.transcript, page.free, page.buffer),
    };
    links.retain(|_| core.shared.settings.hyperlinks);
    let has_moved =
        found != scroll.into() || screen.dialog.as_ref().is_some_and(|it| it.scroll != dialog);
    let feedback = has_moved.then_some(Msg::Scrolled(Scrolls { transcript: found, dialog }));
    Drawn { feedback, links, kept: if is_kept { page.free.height } else { 0 }, ..Drawn::default() }
}

/// Returns the caret's cell, or `None` if an approval has the keys or the draft's place.
fn draw_draft(screen: &Screen, scroll: &mut editor::Scroll, page: &mut Stack) -> Option<Position> {
    let invitation = composer::view::invitation(&screen.keymap, page.free.width);
    let placeholder = match screen.dialog.as_ref().map(|dialog| (dialog.focus, dialog)) {
        Some((focus, _)) if focus != Focus::Instead && screen.composer.is_empty() => return None,
        Some((_, dialog)) => dialog.placeholder(),
        None => &invitation,
    };
    let selections = &vim::selections(screen);
    let editor =
        editor::Editor { selections, ..composer::view::editor(&screen.composer, placeholder) };
    let width = composer::view::text_width(page.free.width);
    let area = page.take(editor.height(width, page.free.height / 3));
    let caret = composer::view::draw(&editor, area, page.buffer, scroll, &screen.theme);
    screen.dialog.as_ref().is_none_or(|dialog| dialog.focus != Focus::Choices).then_some(caret)
}

/// Hands out the screen's rows from the bottom.
struct Stack<'a> {
    free: Rect,
    buffer: &'a mut Buffer,
}

impl Stack<'_> {
    fn take(&mut self, height: u16) -> Rect {
        let height = height.min(self.free.height);
        self.free.height -= height;
        Rect { y: self.free.bottom(), height, ..self.free }
    }

    /// Returns the caret's cell.
    fn push_panel(&mut self, panel: &Panel) -> Option<Position> {
        self.push(&panel.rows);
        let (row, column) = panel.caret?;
        Some(Position::new(column as u16, self.free.bottom() + row as u16))
    }

    fn push(&mut self, rows: &[Row]) {
        let area = self.take(rows.len().try_into().unwrap_or(u16::MAX));
        paint_rows(rows, area, self.buffer);
    }
}
