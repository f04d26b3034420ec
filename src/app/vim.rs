//! In vim mode, decides which input is the machine's, and carries out what it asks for.
//!
//! Esc is never passed on to where it would interrupt, decline or reject.

use std::collections::BTreeMap;

use wych_widgets::text::printable;

use super::draft::{draft, is_busy};
use super::{Msg, tui};
use crate::agent::{Core, Output};
use crate::domain::{Clipboard, Clipped, Cmd, Code, Key};
use crate::slash;
use crate::ui::Screen;
use crate::ui::approval::{Focus, Response};
use crate::ui::composer::{self, Edit};
use crate::ui::keymap::Action;
use crate::ui::overlay::{self, Canvas, Input};
use crate::ui::vim::stroke::{self, *};
use crate::ui::vim::tui::{ListKeys, Modal};
use crate::ui::vim::{Effect, Pane, View, Way};

/// The rows below the transcript when the draft has one.
const ROWS_BELOW_TRANSCRIPT: u16 = 4;

/// False if the message is left to the layers below.
pub fn take(core: &mut Core, screen: &mut Screen, msg: &Msg) -> bool {
    let Some(modal) = screen.vim.as_mut().filter(|_| !screen.transcript.is_aside) else {
        return false;
    };
    match msg {
        // A terminal sends Alt+X as Esc and X, so that is what a quick Esc and X arrive as.
        Msg::Key(
            key @ Key {
                alt: true,
                code: Code::Char(_) | Code::Enter | Code::Tab | Code::Backspace,
                ..
            },
        ) => {
            tui::handle(core, screen, Msg::Key(Key::plain(Code::Esc)));
            tui::handle(core, screen, Msg::Key(Key { alt: false, ..*key }));
        }
        Msg::Key(key) if !screen.overlays.is_empty() => return cover(core, screen, *key),
        Msg::Key(key) => press(core, screen, *key),
        Msg::Clipboard(Clipped::Read(read)) if let Some(strokes) = modal.waiting.take() => {
            // Where the clipboard cannot be read, the register still has what was last copied.
            read.iter().for_each(|text| modal.machine.set_clipboard(&printable(text)));
            feed_now(core, screen, &strokes);
        }
        _ if !screen.overlays.is_empty() => return false,
        Msg::Paste(text) if modal.machine.line().is_some() => {
            feed(core, screen, &text.replace(|c| !stroke::is_text(c), " "));
        }
        Msg::Paste(_) => {
            if modal.reader.is_some() {
                modal.focus(Pane::Prompt, &screen.transcript);
            }
            release(core, screen);
            return false;
        }
        Msg::Wheel(rows) if modal.reader.is_some() && modal.machine.pending().is_empty() => {
            let key = if *rows < 0 { 'k' } else { 'j' };
            feed(core, screen, &format!("{}g{key}", rows.unsigned_abs().max(1)));
        }
        // What is under the pointer is not the transcript that it would select in.
        Msg::Mouse(_) if modal.reader.is_some() => {}
        Msg::Tick if modal.remapper.deadline.is_some_and(|due| core.now >= due) => {
            release(core, screen)
        }
        _ => return false,
    }
    true
}

/// Follows the setting, and what others have done to the draft.
pub fn sync(core: &Core, screen: &mut Screen) {
    screen.keymap.is_modal = core.shared.settings.vim && screen.plain.is_none();
    if !screen.keymap.is_modal {
        screen.vim = None;
        return;
    }
    let modal = screen.vim.get_or_insert_default();
    if modal.reader.is_none() {
        modal.machine.follow(&mut screen.composer.buffer);
    }
    if screen.overlays.is_empty() {
        modal.list = ListKeys::default();
    }
}

/// An overlay with a line of text starts in Insert mode. In one without, its own keys come first.
fn cover(core: &mut Core, screen: &mut Screen, key: Key) -> bool {
    let has_line = screen.overlays.view(Canvas::of(screen)).is_some_and(|it| it.caret.is_some());
    let Some(Modal { list, .. }) = &mut screen.vim else { return false };
    let is_scroll = |&stroke: &char| matches!(stroke, CTRL_D | CTRL_U | CTRL_F | CTRL_B);
    let Some(stroke) =
        key.typed().or(stroke::of(key).filter(is_scroll)).filter(|_| list.is_normal || !has_line)
    else {
        let leaves_line = has_line && !list.is_normal && key.code == Code::Esc;
        list.is_normal = leaves_line || (list.is_normal && key.code != Code::Enter);
        return leaves_line;
    };
    let meaning = list.press(stroke);
    let is_own = (!has_line || (key.ctrl && meaning.is_none()))
        && overlay::offer(&Input::Key(key), core, screen);
    let is_taken = is_own || meaning.is_some_and(|input| overlay::offer(&input, core, screen));
    draft(core, screen, |_| ());
    is_taken || has_line
}

fn press(core: &mut Core, screen: &mut Screen, key: Key) {
    screen.transcript.scroll.deselect();
    let Some(stroke) = claim(core, screen, key) else {
        release(core, screen);
        return pass(core, screen, key);
    };
    if !hold(core, screen, stroke) {
        release(core, screen);
        // What was released may have changed the mode, and with it the remaps.
        if !hold(core, screen, stroke) {
            feed(core, screen, stroke.encode_utf8(&mut [0; 4]));
        }
    }
}

/// The key as a stroke, if it is the machine's.
fn claim(core: &Core, screen: &Screen, key: Key) -> Option<char> {
    let modal = screen.vim.as_ref()?;
    let (is_typing, is_engaged) = (modal.is_typing(), modal.is_engaged());
    let (action, has_draft) = (screen.keymap.action(key), !screen.composer.is_empty());
    let stroke = match action {
        Some(Action::Edit(Edit::Newline)) => '\n',
        Some(Action::PageUp) if modal.reader.is_some() => CTRL_B,
        Some(Action::PageDown) if modal.reader.is_some() => CTRL_F,
        Some(Action::Cancel) if is_engaged && !is_busy(core, screen) => ESC,
        _ => stroke::of(key)?,
    };
    let focus = screen.dialog.as_ref().map(|dialog| dialog.focus).filter(|_| !is_engaged);
    let caret = screen.composer.buffer.caret();
    let is_claimed = match stroke {
        ESC => is_typing || focus != Some(Focus::Instead),
        ENTER | '\t' | UP | DOWN | LEFT if focus == Some(Focus::Choices) => false,
        '1'..='9' | ' ' if focus == Some(Focus::Choices) && !has_draft => false,
        'j' | 'k' if focus == Some(Focus::Choices) && !has_draft && !is_typing => false,
        ENTER => is_engaged || (is_typing && !core.shared.settings.vim_enter_sends),
        '\t' => is_engaged,
        // These also walk the history and take a suggestion.
        UP | DOWN => !is_typing,
        RIGHT | END => !is_typing || caret < screen.composer.text().len(),
        // The input box deletes a folded paste whole.
        BACKSPACE if is_typing => screen.composer.token_at(caret.saturating_sub(1)).is_none(),
        CTRL_O => is_typing || !modal.machine.pending().is_empty(),
        '\n' | BACKSPACE | DELETE | LEFT | HOME | CTRL_R | CTRL_U | CTRL_W => true,
        CTRL_A | CTRL_B | CTRL_D | CTRL_F | CTRL_V | CTRL_X => !is_typing,
        _ if action == Some(Action::Help) && is_typing => has_draft,
        _ => stroke::is_text(stroke),
    };
    is_claimed.then_some(stroke)
}

/// Hands on a key that is not the machine's.
fn pass(core: &mut Core, screen: &mut Screen, key: Key) {
    let Some(modal) = &screen.vim else { return };
    let (is_typing, is_reading) = (modal.is_typing(), modal.reader.is_some());
    if let Some(dialog) = screen.dialog.as_mut().filter(|_| !modal.is_engaged()) {
        let key = match key.typed() {
            Some('j') => Key::plain(Code::Down),
            Some('k') => Key::plain(Code::Up),
            // It may have been meant as a count, so it must not answer.
            Some(digit @ '1'..='9') if !is_typing => {
                dialog.select(digit as usize - '1' as usize);
                return;
            }
            _ => key,
        };
        let was_answering = dialog.focus == Focus::Instead;
        let response = dialog.press(key, !screen.composer.is_empty());
        if let (Some(modal), false, Focus::Instead) = (&mut screen.vim, was_answering, dialog.focus)
        {
            modal.machine.start_prompt();
        }
        if response != Response::Ignored {
            return tui::respond(core, screen, response);
        }
    }
    match (key.typed(), screen.keymap.action(key)) {
        (_, Some(Action::Edit(Edit::Up | Edit::Down | Edit::Undo))) if !is_reading => {
            tui::press(core, screen, key)
        }
        (_, Some(Action::Edit(_))) if !is_typing => {}
        (Some(c), None) => feed(core, screen, c.encode_utf8(&mut [0; 4])),
        _ => tui::press(core, screen, key),
    }
}

fn remaps<'a>(core: &'a Core, modal: &Modal) -> &'a BTreeMap<String, String> {
    let settings = &core.shared.settings;
    if modal.is_typing() { &settings.vim_insert_map } else { &settings.vim_normal_map }
}

/// False unless the stroke is part of a remap. The character after `f` or `r` never is.
fn hold(core: &mut Core, screen: &mut Screen, stroke: char) -> bool {
    let Some(modal) = &mut screen.vim else { return false };
    let (map, is_free) =
        (remaps(core, modal), modal.machine.pending().chars().all(|c| c.is_ascii_digit()));
    if !is_free || !modal.remapper.hold(stroke, map, core.now) {
        return false;
    }
    match modal.remapper.deadline == Some(core.now) {
        true => release(core, screen),
        false => draft(core, screen, |_| ()),
    }
    true
}

fn release(core: &mut Core, screen: &mut Screen) {
    if let Some(modal) = &mut screen.vim {
        let map = remaps(core, modal);
        let strokes = modal.remapper.release(map);
        feed(core, screen, &strokes);
    }
}

/// A stroke that puts from the clipboard waits, with all after it, until that has been read.
fn feed(core: &mut Core, screen: &mut Screen, strokes: &str) {
    for stroke in strokes.chars() {
        let Some(modal) = &mut screen.vim else { return };
        if modal.waiting.is_none() && modal.machine.reads_clipboard(stroke) {
            modal.waiting = Some(String::new());
            core.outputs.push(Output::Cmd(Cmd::Clipboard(Clipboard::Read)));
        }
        match &mut modal.waiting {
            Some(waiting) => waiting.push(stroke),
            None => strike(core, screen, stroke),
        }
    }
}

/// Like [`feed`], once the clipboard has been read for the first stroke.
fn feed_now(core: &mut Core, screen: &mut Screen, strokes: &str) {
    let mut strokes = strokes.chars();
    strokes.next().into_iter().for_each(|first| strike(core, screen, first));
    feed(core, screen, strokes.as_str());
}

fn strike(core: &mut Core, screen: &mut Screen, stroke: char) {
    let Some(mut modal) = screen.vim.take() else { return };
    let (columns, rows) = (screen.look.columns, screen.look.rows);
    let height = rows.saturating_sub(ROWS_BELOW_TRANSCRIPT).into();
    let view = View { width: columns.into(), height, ..View::default() };
    let width = composer::view::text_width(columns).into();
    let effects = draft(core, screen, |it| modal.press(stroke, &mut it.buffer, width, view));
    screen.vim = Some(modal);
    for effect in effects {
        perform(core, screen, effect);
    }
}

fn perform(core: &mut Core, screen: &mut Screen, effect: Effect) {
    let is_reading = screen.vim.as_ref().is_some_and(|modal| modal.reader.is_some());
    match effect {
        Effect::Tell(text) => screen.hint(text, core.now),
        Effect::Copy(text) => core.outputs.push(Output::Cmd(Cmd::Clipboard(Clipboard::Copy(text)))),
        Effect::Submit => tui::act(core, screen, Action::Submit),
        Effect::Quit => core.exit = Some(0),
        Effect::Slash(line) => {
            perform(core, screen, Effect::Focus(Pane::Prompt, String::new()));
            let unknown = || Err(format!("Not a command: {}", &line[1..]));
            if let Err(why) = slash::run(&line, core, screen).unwrap_or_else(unknown) {
                screen.hint(why, core.now);
            }
        }
        Effect::Overrun(_) if is_reading => {}
        Effect::Overrun(Way::Back) => tui::act(core, screen, Action::Edit(Edit::Up)),
        Effect::Overrun(Way::Forward) => tui::act(core, screen, Action::Edit(Edit::Down)),
        Effect::Scroll(halves) => {
            let action = if halves < 0 { Action::PageUp } else { Action::PageDown };
            (0..halves.abs()).for_each(|_| tui::act(core, screen, action));
        }
        Effect::Focus(pane, strokes) => {
            let has_moved =
                screen.vim.as_mut().is_some_and(|it| it.focus(pane, &screen.transcript));
            match pane {
                Pane::Prompt => feed(core, screen, &strokes),
                Pane::Transcript if has_moved => {
                    screen.hint("]] messages · ]c code · y yanks · p puts · q leaves", core.now)
                }
                Pane::Transcript => screen.hint("The transcript is empty", core.now),
            }
        }
    }
}
