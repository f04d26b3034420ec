//! Routes all that concerns the input box: its keys, its sending, and the answers to its jobs.

mod attach;
mod complete;
mod keep;
mod queue;
mod send;
mod shell;
mod suggest;

pub use send::{interrupt, is_busy, submit, turn_ended};
pub use shell::report;
pub use suggest::suggested;

use crate::agent::{Core, Output};
use crate::domain::composer::{Done, Job};
use crate::domain::{Cmd, Editable};
use crate::ui::Screen;
use crate::ui::composer::{Composer, Edit, Request, mentions};
use crate::ui::external::{self, AfterGuest};
use crate::ui::keymap::Action;
use crate::ui::transcript::Level;

/// Several times what the largest window holds.
pub const MAX_PASTE_BYTES: usize = 16 << 20;

/// Every change to the draft goes through here, which keeps an approval from taking the next key.
pub fn draft<T>(core: &Core, screen: &mut Screen, change: impl FnOnce(&mut Composer) -> T) -> T {
    // What earlier keys were waiting to do would now land on other text.
    (screen.composer.history.owed, screen.composer.popup.is_owed) = (0, false);
    let result = change(&mut screen.composer);
    if let Some(dialog) = &mut screen.dialog {
        dialog.defer(!screen.composer.is_empty(), core.now);
    }
    result
}

/// False if `action` is not for the input box.
pub fn act(core: &mut Core, screen: &mut Screen, action: Action) -> bool {
    if complete::act(core, screen, action) {
        return true;
    }
    // Even a key that changes nothing yet shows that the user is at the draft.
    if let Action::Draft(_) = action {
        draft(core, screen, |_| ());
    }
    match action {
        Action::Submit => send::enter(core, screen),
        Action::Edit(edit) => self::edit(core, screen, edit),
        Action::Draft(Request::Advance) if is_busy(core, screen) => send::queue(core, screen),
        Action::Draft(Request::Advance) => suggest::accept(core, screen),
        Action::Draft(Request::OpenEditor) => {
            let text = screen.composer.pastes.unfold(screen.composer.text());
            external::edit(Editable::Text(text), Redraft, core, screen);
        }
        Action::Draft(Request::Expand) => draft(core, screen, Composer::expand),
        Action::Draft(Request::Paste) => attach::paste_image(core),
        Action::Draft(Request::SearchHistory) => keep::search(core, screen),
        Action::Draft(Request::ShowQueue) => queue::open(core, screen),
        _ => return false,
    }
    true
}

pub fn paste(core: &Core, screen: &mut Screen, text: &str) {
    if text.len() > MAX_PASTE_BYTES {
        let limit = MAX_PASTE_BYTES >> 20;
        let why = format!("Not pasted: it is over {limit} MB. Save it as a file, and use @.");
        return screen.transcript.note(Level::Error, why);
    }
    let is_command = screen.composer.text().starts_with(['!', '/']);
    if let Some(images) = mentions::dropped(text).filter(|_| !is_command) {
        return draft(core, screen, |composer| composer.add_word(&images));
    }
    if draft(core, screen, |composer| composer.paste(text)) {
        let key = screen.keymap.label(Action::Draft(Request::Expand));
        screen.hint(format!("{key} expands the paste"), core.now);
    }
}

/// Empties the box. The text is kept both for undo and in the history.
pub fn discard(core: &mut Core, screen: &mut Screen) {
    keep::remember(screen.composer.text().into(), core, screen);
    screen.composer.outbox.behind = 0;
    draft(core, screen, Composer::clear);
}

pub fn receive(core: &mut Core, screen: &mut Screen, done: Done) {
    match done {
        // Plain mode has no key to recall it with.
        Done::Recovered if screen.plain.is_some() => {}
        Done::Recovered => keep::recovered(screen),
        Done::History(entries) => keep::loaded(entries, core, screen),
        Done::NotKept(why) => keep::failed(&why, screen),
        Done::Indexed => complete::indexed(screen),
        Done::Found(paths) => complete::found(paths, core, screen),
        Done::Attached(op, files) => attach::attached(op, files, core, screen),
        Done::PastedImage(name) => attach::pasted_image(name, core, screen),
    }
}

/// Follows up on whatever has changed the draft or the agent. True if it moved an entry on.
pub fn step(core: &mut Core, screen: &mut Screen) -> bool {
    if core.exit.is_none() && send::step(core, screen) {
        return true;
    }
    complete::step(core, screen);
    suggest::step(core, screen);
    keep::step(core, screen);
    false
}

/// At the edges of the draft, some moves reach past it.
fn edit(core: &mut Core, screen: &mut Screen, edit: Edit) {
    let (composer, columns) = (&screen.composer, screen.look.columns);
    let owed = composer.history.owed;
    match edit {
        Edit::Right | Edit::LineEnd if !composer.ghost.is_empty() => {
            suggest::accept(core, screen);
        }
        Edit::Up if composer.row_beside(true, columns).is_none() => {
            if !queue::edit_last(core, screen) {
                draft(core, screen, |composer| {
                    composer.history.owed = owed;
                    composer.show_older();
                });
                complete::dismiss(screen);
            }
        }
        Edit::Down if composer.row_beside(false, columns).is_none() => {
            draft(core, screen, Composer::show_newer);
            complete::dismiss(screen);
        }
        _ => draft(core, screen, |composer| composer.edit(edit, columns)),
    }
}

fn run(job: Job, core: &mut Core) {
    core.outputs.push(Output::Cmd(Cmd::Composer(job)));
}

#[derive(Debug)]
struct Redraft;

impl AfterGuest for Redraft {
    fn finish(&self, text: String, _: &mut Core, screen: &mut Screen) {
        let composer = &mut screen.composer;
        composer.set(&composer.pastes.refold(&text));
    }
}
