//! Routes the TUI's input down its layers (overlay, dialog, keymap, draft) and the agent's events up.

use super::draft::{self, draft};
use super::{Msg, instructions, personal, plain, vim};
use crate::agent::{Core, Ending, Event, Output, Purpose};
use crate::domain::{Cmd, Key, Role, Stream};
use crate::slash::{self, help::Glance};
use crate::ui::approval::{Dialog, Focus, Response, plan};
use crate::ui::composer::Edit;
use crate::ui::context;
use crate::ui::keymap::Action;
use crate::ui::overlay::{self, Input, Move};
use crate::ui::transcript::{Level, Scroll, copy, find_bar};
use crate::ui::vim::tui::Modal;
use crate::ui::window::Hold;
use crate::ui::{Screen, external, sessions};

pub fn handle(core: &mut Core, screen: &mut Screen, msg: Msg) {
    if let Msg::Key(_) | Msg::Paste(_) = msg {
        screen.window.touched = core.now;
    }
    let Some(msg) = super::voice::handle(core, screen, msg) else { return };
    if vim::take(core, screen, &msg) {
        return;
    }
    let Some(msg) = super::transcript::handle(core, screen, msg) else { return };
    if !screen.overlays.is_empty() && cover(core, screen, &msg) {
        return;
    }
    match msg {
        Msg::Key(key) => press(core, screen, key),
        Msg::Paste(text) => draft::paste(core, screen, &text),
        Msg::Composer(done) => draft::receive(core, screen, done),
        Msg::Returned(result) => {
            external::closed(result, core, screen);
            draft(core, screen, |_| ());
        }
        Msg::Remote(done) => super::remote::receive(done, core, screen),
        Msg::Wheel(rows) => scroll(screen, rows),
        Msg::Personal(done) => personal::receive(core, screen, done),
        Msg::Transcript(read) => crate::ui::agents::watch::open_saved(read, core, screen),
        Msg::Stdin(piped) => plain::receive(core, screen, piped),
        Msg::Focus(is_focused) => screen.window.is_focused = Some(is_focused),
        Msg::Resize { columns, rows } => {
            (screen.look.columns, screen.look.rows) = (columns, rows);
            // This also follows a spell in the shell or an editor, which had their own titles.
            screen.window.title.clear();
        }
        _ => {}
    }
}

/// Lets the TUI's parts move after the agent has. True if the agent may now have more to do.
pub fn step(core: &mut Core, screen: &mut Screen, cmds: &mut Vec<Cmd>) -> bool {
    instructions::sync(screen, cmds);
    super::voice::step(core, screen);
    if draft::step(core, screen) || super::shell::wake(core, screen) {
        return true;
    }
    plain::sync(core, screen, cmds);
    crate::ui::agents::sync(core, screen);
    sync(core, screen);
    personal::sync(core, screen, cmds);
    let hold = Hold::of(screen);
    cmds.extend(screen.window.sync(core, screen.dialog.as_ref(), hold));
    plain::step(core, screen, cmds)
}

/// Brings the screen into line with the agent and the clock.
fn sync(core: &Core, screen: &mut Screen) {
    let has_draft = !screen.composer.is_empty();
    Dialog::follow(&mut screen.dialog, core, has_draft);
    crate::ui::mcp::form::sync(core, screen);
    vim::sync(core, screen);
    if let Some(dialog) = screen.dialog.as_mut().filter(|_| screen.plain.is_none()) {
        let is_engaged = screen.vim.as_ref().is_some_and(Modal::is_engaged);
        let is_composing = screen.composer.popup.is_open() || screen.voice.is_dictating();
        dialog.hold(is_engaged || is_composing, has_draft, core.now);
    }
    screen.look.animations = core.shared.settings.animations;
    screen.hint.take_if(|(_, until)| core.now >= *until);
}

pub fn observe(core: &Core, screen: &mut Screen, event: Event) {
    plain::observe(core, screen, &event);
    let transcript = &mut screen.transcript;
    match event {
        Event::Appended(message) => transcript.append(&message),
        Event::Retrying(retry) => transcript.note(Level::Warning, retry.to_string()),
        // The call's own result says so.
        Event::Denied { .. } => {}
        Event::Edited(entry) => context::observe(&entry, core, screen),
        Event::Warned(text) => transcript.note(Level::Warning, text),
        Event::Aside { purpose: Purpose::Suggestion, text } => draft::suggested(&text, screen),
        Event::Aside { .. } => {}
        Event::Undone(undone) => crate::ui::undo::observe(*undone, core, screen),
        Event::Ended { ending, unsent } => {
            screen.window.turn_ended(&ending);
            let last = core.agent.history().last();
            match ending {
                Ending::Finished if last.is_some_and(|last| last.role == Role::User) => {
                    transcript.note(Level::Info, "The model ended without a word.");
                }
                Ending::Finished | Ending::Compacted | Ending::Declined => {}
                Ending::Cancelled => transcript.note(Level::Info, ending.to_string()),
                _ => transcript.note(Level::Error, ending.to_string()),
            }
            draft::turn_ended(&ending, &unsent, core, screen);
        }
    }
}

pub fn farewell(core: &Core) -> Option<Cmd> {
    let how = format!("Continue with: wych --resume {}\n", core.record.meta.id);
    core.record.is_started().then_some(Cmd::Print(Stream::Stdout, how))
}

/// An open overlay hides the draft and any approval, so no input may reach either. False if `msg`
/// is not input.
fn cover(core: &mut Core, screen: &mut Screen, msg: &Msg) -> bool {
    let input = match msg {
        Msg::Key(key) => Input::from(*key),
        Msg::Paste(text) => Input::Paste(text.clone()),
        Msg::Wheel(rows) => Input::Move(Move::Rows(*rows)),
        _ => return false,
    };
    // The page of keys leaves every letter to the draft, even the `q` that other pages take.
    let is_typed = matches!(msg, Msg::Key(key) if key.typed().is_some());
    let is_passed = is_typed && screen.overlays.has_on_top::<Glance>();
    let is_taken = !is_passed && overlay::offer(&input, core, screen);
    draft(core, screen, |_| ());
    match input {
        _ if is_taken => {}
        Input::Key(key) if screen.keymap.action(key) == Some(Action::Suspend) => {
            act(core, screen, Action::Suspend);
        }
        _ if screen.overlays.find::<Glance>().is_none() => {}
        Input::Key(key) => {
            screen.overlays.close::<Glance>();
            match key.typed() {
                Some(c) => draft(core, screen, |composer| composer.type_char(c)),
                None => handle(core, screen, Msg::Key(key)),
            }
        }
        _ => {}
    }
    true
}

pub(super) fn press(core: &mut Core, screen: &mut Screen, key: Key) {
    let has_draft = !screen.composer.is_empty();
    let response = screen.dialog.as_mut().map(|dialog| dialog.press(key, has_draft));
    match (response, key.typed()) {
        (Some(response), _) if response != Response::Ignored => respond(core, screen, response),
        _ if !has_draft && screen.keymap.action(key) == Some(Action::Help) => {
            act(core, screen, Action::Help);
        }
        (_, Some(c)) => {
            if screen.dialog.as_ref().is_some_and(|dialog| dialog.focus == Focus::Choices) {
                screen.hint("That went to your draft. Delete it to answer by number", core.now);
            }
            draft(core, screen, |composer| composer.type_char(c));
        }
        (_, None) => {
            if let Some(action) = screen.keymap.action(key) {
                act(core, screen, action);
            }
        }
    }
}

pub(super) fn act(core: &mut Core, screen: &mut Screen, action: Action) {
    if draft::act(core, screen, action) {
        return;
    }
    // An approval shows only part of the screen's height, and paging must skip none of its body.
    let page = (screen.look.rows / if screen.dialog.is_some() { 5 } else { 2 }).max(1) as isize;
    let has_draft = !screen.composer.is_empty();
    match action {
        Action::Interrupt => draft::interrupt(core, screen),
        Action::Cancel if draft::is_busy(core, screen) => draft::interrupt(core, screen),
        Action::Cancel if has_draft => {
            draft::discard(core, screen);
            let undo = screen.keymap.label(Action::Edit(Edit::Undo));
            screen.hint(format!("{undo} brings the draft back"), core.now);
        }
        Action::Cancel => match format!("{} again quits", screen.keymap.label(action)) {
            hint if screen.is_hinting(&hint) => core.exit = Some(0),
            hint => screen.hint(hint, core.now),
        },
        Action::DeleteOrQuit if has_draft => act(core, screen, Action::Edit(Edit::Delete)),
        Action::DeleteOrQuit => core.exit = Some(0),
        Action::Suspend if cfg!(windows) => {
            screen.hint("Windows cannot suspend a program", core.now)
        }
        Action::Suspend => core.outputs.push(Output::Cmd(Cmd::Suspend)),
        Action::Help => slash::help::glance(screen),
        Action::CycleMode => core.set_mode(core.shared.policy.mode.next()),
        Action::Resume => sessions::press_resume(core, screen),
        Action::ToggleDetail => screen.transcript.toggle_all(),
        Action::Find if screen.composer.buffer.caret() < screen.composer.text().len() => {
            act(core, screen, Action::Edit(Edit::Right));
        }
        Action::Find => find_bar::open(screen),
        Action::Copy => copy::open(core, screen),
        Action::Scrollback => screen.transcript.is_aside = true,
        Action::Dictate => screen.hint(crate::ui::voice::view::OFF, core.now),
        Action::Top => screen.transcript.scroll = Scroll::top(),
        Action::PageUp => scroll(screen, -page),
        Action::PageDown => scroll(screen, page),
        Action::Follow => screen.transcript.scroll = Scroll::default(),
        Action::Submit | Action::Edit(_) | Action::Draft(_) => {}
    }
}

pub(super) fn respond(core: &mut Core, screen: &mut Screen, response: Response) {
    let Some(id) = screen.dialog.as_ref().map(|dialog| dialog.id) else { return };
    match response {
        Response::Answered(answer) => core.answer(id, answer),
        Response::EditPlan => plan::edit(id, core, screen),
        Response::EditRules => crate::ui::approval::rules::open(core, screen),
        Response::Handled | Response::Ignored => {}
    }
}

/// The transcript and an approval's body scroll as if the body came after the transcript's end.
fn scroll(screen: &mut Screen, rows: isize) {
    let transcript = &mut screen.transcript.scroll;
    match &mut screen.dialog {
        Some(dialog) if dialog.scroll > 0 || (rows > 0 && transcript.anchor.is_none()) => {
            dialog.scroll = dialog.scroll.saturating_add_signed(rows);
        }
        _ => transcript.nudge = transcript.nudge.saturating_add(rows),
    }
}
