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
use crate::ui::{Screen, composer, footer, status, transcript};

/// On a screen with more rows than this to spare, an approval leaves some to the transcript.
const APPROVAL_ROWS: usize = 16;

/// What drawing remembers between frames. The runtime owns it, and it decides nothing.
#[derive(Default)]
pub struct RenderCache {
    transcript: transcript::view::Cache,
    approval: approval::view::Cache,
    draft: editor::Scroll,
    /// What the cached rows are drawn in.
    theme: Option<Theme>,
}

#[derive(Debug, Default)]
pub struct Drawn {
    /// Where the terminal's own cursor belongs, if it is to be shown.
    pub cursor: Option<Position>,
    /// What the reducer should hear about the layout.
    pub feedback: Option<Msg>,
}

pub fn view(state: &State, cache: &mut RenderCache, buffer: &mut Buffer) -> Drawn {
    let State { core, front: Front::Tui(screen) } = state else { return Drawn::default() };
    let Core { agent, shared, record, now, .. } = &**core;
    let Screen { transcript, theme, .. } = &**screen;
    let project = &record.meta.cwd;
    if cache.theme.as_ref() != Some(theme) {
        *cache = RenderCache { theme: Some(theme.clone()), ..RenderCache::default() };
    }
    let mut page = Stack { free: buffer.area, buffer };

    if let Some(panel) = screen.overlays.view(Canvas::of(screen)) {
        let cursor = page.push_panel(&panel);
        page.push(&footer::over_overlay(screen));
        let view = transcript::view::View { transcript, agent, project, theme };
        view.draw(&mut cache.transcript, page.free, page.buffer);
        return Drawn { cursor, feedback: None };
    }

    page.push(&[footer::row(screen, agent, shared.policy.mode, record.cost_usd(&shared.ledger))]);
    let cursor = draw_draft(screen, &mut cache.draft, &mut page);
    let dialog = screen.dialog.as_ref();
    let asked = Scrolls { transcript: transcript.scroll, dialog: dialog.map_or(0, |it| it.scroll) };
    let mut found = asked;
    if let Some(dialog) = dialog {
        let spare = usize::from(page.free.height);
        let height = spare.min((spare * 3 / 4).max(APPROVAL_ROWS));
        let canvas = Canvas { height, ..Canvas::of(screen) };
        let view = approval::view::View { dialog, agent, project, canvas };
        let (rows, scroll) = view.rows(&mut cache.approval);
        found.dialog = scroll;
        page.push(&rows);
    } else {
        page.push(&[footer::rule(screen, core)]);
    }
    page.push(&status::rows(agent, screen, *now));
    page.take(1);

    let view = transcript::view::View { transcript, agent, project, theme };
    found.transcript = view.draw(&mut cache.transcript, page.free, page.buffer);
    Drawn { cursor, feedback: (found != asked).then_some(Msg::Scrolled(found)) }
}

/// Returns the caret's cell, or `None` if an approval has taken the draft's place.
fn draw_draft(screen: &Screen, scroll: &mut editor::Scroll, page: &mut Stack) -> Option<Position> {
    let invitation = composer::view::invitation(&screen.keymap, page.free.width);
    let placeholder = match screen.dialog.as_ref().map(|dialog| (dialog.focus, dialog)) {
        Some((Focus::Choices, _)) => return None,
        Some((Focus::Draft { .. }, _)) if screen.composer.is_empty() => return None,
        Some((_, dialog)) => dialog.placeholder(),
        None => &invitation,
    };
    let editor = composer::view::editor(&screen.composer, placeholder);
    let width = composer::view::text_width(page.free.width);
    let area = page.take(editor.height(width, page.free.height / 3));
    Some(composer::view::draw(&editor, area, page.buffer, scroll, &screen.theme))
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
