//! Plain mode: the TUI's own state, driven by lines and told in lines instead of being drawn.

use super::{draft, tui};
use crate::agent::{Core, Event};
use crate::domain::Cmd;
use crate::domain::personal::Window;
use crate::ui::Screen;
use crate::ui::approval::{Dialog, Focus, Kind, Response};
use crate::ui::headless::Piped;
use crate::ui::keymap::Action;
use crate::ui::overlay::{self, Canvas, Input, Wants};
use crate::ui::plain::{self, Plain};

/// Follows the setting.
pub fn sync(core: &Core, screen: &mut Screen, cmds: &mut Vec<Cmd>) {
    let is_wanted = core.shared.settings.plain;
    let is_free = screen.guest.is_none() && (is_wanted || plain::CAN_STOP_READING);
    if is_wanted != screen.plain.is_some() && is_free {
        screen.plain = is_wanted.then(|| open(&core.agent.setup.model.name()));
        cmds.push(Cmd::Plain(is_wanted));
    }
}

pub fn open(model: &str) -> Plain {
    let (mut plain, version) = (Plain::default(), env!("CARGO_PKG_VERSION"));
    plain.say(&format!("wych {version} with {model}. /help lists commands. Ctrl+D quits."));
    plain
}

pub fn receive(core: &mut Core, screen: &mut Screen, piped: Piped) {
    let Some(plain) = &mut screen.plain else { return };
    screen.window.touched = core.now;
    match piped {
        Piped::Began | Piped::Image(_) => {}
        Piped::Text(line) => plain.hear(&line, core.now),
        Piped::Ended => {
            plain.forget_input();
            core.exit = Some(0);
        }
        Piped::Skipped { cause, .. } | Piped::Failed(cause) => {
            plain.say(&format!("Cannot read the terminal: {cause}"));
            core.exit = Some(1);
        }
    }
}

/// Ctrl+C, which a terminal that edits lines turns into a signal.
pub fn interrupt(core: &mut Core, screen: &mut Screen) {
    screen.plain.iter_mut().for_each(Plain::forget_input);
    if !overlay::offer(&Input::Cancel, core, screen) {
        tui::act(core, screen, Action::Cancel);
    }
}

pub fn observe(core: &Core, screen: &mut Screen, event: &Event) {
    if let (Some(plain), Event::Appended(message)) = (&mut screen.plain, event) {
        plain.catch_up(&core.record.meta.id, &screen.transcript);
        plain.results(message, &core.agent);
    }
}

/// Acts on a finished line, or else prints what is new. True if the state may have moved on.
pub fn step(core: &mut Core, screen: &mut Screen, cmds: &mut Vec<Cmd>) -> bool {
    let Some(mut plain) = screen.plain.take_if(|_| screen.guest.is_none()) else { return false };
    let input = plain.take_input(core.now);
    let Some(line) = input else {
        let wants = tell(core, screen, &mut plain, cmds);
        screen.plain = Some(plain);
        return wants == Wants::Nothing && overlay::offer(&Input::Accept, core, screen);
    };
    // Whatever still waits for an answer after this line is put again.
    plain.asked.clear();
    let was_asked = plain.was_asked;
    screen.plain = Some(plain);
    act(core, screen, line, was_asked);
    true
}

fn tell(core: &Core, screen: &mut Screen, plain: &mut Plain, cmds: &mut Vec<Cmd>) -> Wants {
    plain.catch_up(&core.record.meta.id, &screen.transcript);
    if let Some((hint, until)) = screen.hint.as_ref().filter(|(_, it)| plain.hinted != Some(*it)) {
        plain.hinted = Some(*until);
        plain.say(hint);
    }
    if !screen.composer.is_empty() {
        plain.say(&format!("Not sent: {}", screen.composer.text()));
        screen.composer.clear();
    }
    let is_working = draft::is_busy(core, screen);
    if is_working && !plain.is_working {
        plain.say("Working. Ctrl+C interrupts.");
    }
    plain.is_working = is_working;

    let menu = |dialog| (plain::menu(dialog, core), Wants::Line);
    let question = screen.overlays.spoken(Canvas::of(screen));
    // Like the screen, a dialog takes no answer until it has been there for a moment.
    let dialog = screen.dialog.as_ref().filter(|dialog| dialog.deadline().is_none());
    let (text, wants) =
        question.or_else(|| dialog.map(menu)).unwrap_or((String::new(), Wants::Line));
    if !text.is_empty() && (text != plain.asked || wants == Wants::Nothing) {
        plain.say(&text);
    }
    if plain.is_echo_off != (wants == Wants::Secret) {
        plain.is_echo_off ^= true;
        cmds.push(Cmd::Window(Window::Echo(!plain.is_echo_off)));
    }
    let is_wanted = (!is_working || !text.is_empty()) && wants != Wants::Nothing;
    plain.asked = text;
    cmds.extend(plain.flush(is_wanted && core.exit.is_none()));
    wants
}

fn act(core: &mut Core, screen: &mut Screen, line: String, was_asked: bool) {
    if !screen.overlays.is_empty() {
        overlay::offer(&Input::Line(line), core, screen);
        return;
    }
    let slot = |word: &str| word.trim_end_matches('.').parse::<usize>().ok()?.checked_sub(1);
    let words = line.split([' ', ',']).filter(|word| !word.is_empty());
    match (&mut screen.dialog, words.map(slot).collect::<Option<Vec<_>>>()) {
        (Some(dialog), Some(slots)) if was_asked && dialog.focus == Focus::Choices => {
            let response = choose(dialog, slots);
            tui::respond(core, screen, response);
        }
        // Typed before the menu was shown, so it cannot be an answer to it.
        (Some(dialog), Some(_)) if dialog.focus != Focus::Instead => {}
        _ => {
            screen.composer.restore(&[line]);
            tui::act(core, screen, Action::Submit);
        }
    }
}

fn choose(dialog: &mut Dialog, mut slots: Vec<usize>) -> Response {
    let last = dialog.choices().last().map_or(0, |choice| choice.slot);
    let allows_many = matches!(&dialog.kind, Kind::Questions(quiz) if quiz.question().allows_many);
    slots.sort_unstable();
    slots.dedup();
    match slots[..] {
        [slot] if !allows_many => dialog.choose(slot),
        // The last two rows are for the user's own words and for finishing; either ends the list.
        [.., highest] if allows_many && highest <= last => {
            let end = if slots.contains(&(last - 1)) { last - 1 } else { last };
            for slot in slots.into_iter().filter(|slot| *slot < last - 1) {
                dialog.choose(slot);
            }
            dialog.choose(end)
        }
        _ => Response::Handled,
    }
}
