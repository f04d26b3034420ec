//! The terminal's title, bell, notifications and echo.

use std::io::{self, Write};

use wych_widgets::text::printable;

use super::launch::var;
use crate::domain::personal::Window;

/// Turns echo back on when it is dropped.
#[derive(Default)]
pub struct Frame {
    is_echo_off: bool,
}

impl Frame {
    /// A terminal that has gone is noticed by whatever next draws or reads.
    pub fn run(&mut self, request: Window) {
        let bytes = match request {
            Window::Title(title) => format!("\x1b]2;{}\x1b\\", one_line(&title)),
            Window::Bell => "\x07".into(),
            Window::Notify(text) => notification(&one_line(&text)),
            Window::Echo(is_on) => return drop(self.echo(is_on)),
        };
        let mut stdout = io::stdout().lock();
        drop(stdout.write_all(bytes.as_bytes()).and_then(|()| stdout.flush()));
    }

    fn echo(&mut self, is_on: bool) -> io::Result<()> {
        self.is_echo_off = !is_on;
        super::terminal::set_echo(is_on)
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if self.is_echo_off {
            drop(self.echo(true));
        }
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// iTerm2 and kitty take OSC 9, and most others OSC 777. One that takes both must get only one.
fn notification(text: &str) -> String {
    let names = ["TERM_PROGRAM", "LC_TERMINAL", "TERM"].map(|name| var(name).unwrap_or_default());
    let sequence = if names.iter().any(|name| name.contains("iTerm") || name.contains("kitty")) {
        format!("\x1b]9;wych: {text}\x1b\\")
    } else {
        format!("\x1b]777;notify;wych;{}\x1b\\", text.replace(';', ","))
    };
    match var("TMUX") {
        Some(_) => format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b")),
        None => sequence,
    }
}
