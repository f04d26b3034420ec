//! Switches the terminal into the modes that the TUI needs, and back on every way out.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::{panic, thread};

use super::os::{disable_raw_mode, discard_input, enable_raw_mode};
use crate::ui::vim::tui::view::Cursor;

/// Mouse buttons, drags and wheel, in SGR encoding.
pub(super) const MOUSE_ON: &str = "\x1b[?1002h\x1b[?1006h";
pub(super) const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l";

/// Changes the flags of the kitty keyboard protocol that [`MODES`] has pushed, so that keys are also
/// reported as they come up, or no longer.
pub(super) const KEY_UP_ON: &str = "\x1b[=3;1u";
pub(super) const KEY_UP_OFF: &str = "\x1b[=1;1u";

/// How to turn each mode on and off. They are turned off in reverse order.
const MODES: [(&str, &str); 9] = [
    // The alternate screen.
    ("\x1b[?1049h", "\x1b[?1049l"),
    // Saves the window's title, and puts it back.
    ("\x1b[22;2t", "\x1b[23;2t"),
    // Bracketed paste.
    ("\x1b[?2004h", "\x1b[?2004l"),
    // No wrapping, so that a line which the terminal finds wider than wych does spoils no other.
    ("\x1b[?7l", "\x1b[?7h"),
    // A frame turns the mouse on, if the user wants it.
    ("", MOUSE_OFF),
    // Reports of the window gaining and losing focus.
    ("\x1b[?1004h", "\x1b[?1004l"),
    // Unambiguous keys, such as Shift+Enter, where the terminal has them.
    ("\x1b[>1u", "\x1b[<u"),
    // The same for xterm and tmux.
    ("\x1b[>4;1m", "\x1b[>4m"),
    // A frame leaves the cursor hidden when there is no caret.
    ("", "\x1b[0m\x1b[?25h"),
];

static IS_ENTERED: AtomicBool = AtomicBool::new(false);
static CURSOR: AtomicU8 = AtomicU8::new(Cursor::Usual as u8);

pub fn enter() -> io::Result<()> {
    static HOOK: Once = Once::new();
    HOOK.call_once(leave_before_a_panic_is_printed);
    enable_raw_mode()?;
    IS_ENTERED.store(true, Ordering::SeqCst);
    write(MODES.map(|(on, _)| on).concat().as_bytes())
}

/// Does as much as it can, since the terminal may already be gone.
pub fn leave() {
    if IS_ENTERED.swap(false, Ordering::SeqCst) {
        let _ = step_aside();
        // Unread keys and mouse reports would otherwise reach the shell.
        let _ = discard_input();
        let _ = disable_raw_mode();
    }
}

/// Shows the terminal's own screen, and still takes keys one by one.
pub(super) fn step_aside() -> io::Result<()> {
    shape_cursor(Cursor::Usual)?;
    write(MODES.iter().rev().map(|(_, off)| *off).collect::<String>().as_bytes())
}

/// Writes nothing unless the shape changes, so a cursor that was never shaped is never reset.
pub fn shape_cursor(cursor: Cursor) -> io::Result<()> {
    let shape = cursor as u8;
    if CURSOR.swap(shape, Ordering::SeqCst) == shape {
        return Ok(());
    }
    write(format!("\x1b[{shape} q").as_bytes())
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// An operation that panics is caught and reported as its result, so only the loop's own panic
/// gives up the screen.
fn leave_before_a_panic_is_printed() {
    let (print, owner) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |info| {
        tracing::error!("{info}");
        if thread::current().id() == owner && tokio::task::try_id().is_none() {
            leave();
            print(info);
        }
    }));
}
