//! Everything that can happen to the program.

use serde::{Deserialize, Serialize};

use crate::agent::Report;
use crate::domain::{Clipped, Key, Mouse, OpId, Refreshed};
use crate::ui::headless::Piped;
use crate::ui::transcript::Found;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Msg {
    Key(Key),
    /// Some key has come up. Terminals that can tell are asked to only during a recording.
    KeyUp,
    Paste(String),
    /// Rows to scroll by; up is negative.
    Wheel(isize),
    Mouse(Mouse),
    /// The terminal's window has gained or lost the keyboard.
    Focus(bool),
    Resize {
        columns: u16,
        rows: u16,
    },
    /// The view found that a scroll position was not quite where the state had it.
    Scrolled(Scrolls),
    Report(OpId, Report),
    Clipboard(Clipped),
    Composer(crate::domain::composer::Done),
    Voice(crate::domain::voice::Done),
    /// The program that had the terminal has ended, with this answer.
    Returned(Result<String, String>),
    Instructions(Result<Refreshed, String>),
    Personal(crate::domain::personal::Done),
    Mcp(crate::domain::mcp::Done),
    Stdin(Piped),
    Images(Result<Vec<crate::domain::Image>, String>),
    /// A subagent's, from its file.
    Transcript(Result<Box<crate::domain::Session>, String>),
    Sessions(crate::domain::sessions::Done),
    Undo(crate::domain::undo::Done),
    Setup(crate::domain::setup::Done),
    Shell(crate::domain::shell::News),
    Remote(crate::domain::remote::Done),
    Signal(Signal),
    /// The state's deadline has come.
    Tick,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scrolls {
    pub transcript: Found,
    pub dialog: usize,
}

/// Each is its POSIX number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Signal {
    Hangup = 1,
    Interrupt = 2,
    Quit = 3,
    /// Nobody reads the output any more.
    BrokenPipe = 13,
    Terminate = 15,
}

impl Signal {
    pub fn exit_code(self) -> u8 {
        128 + self as u8
    }
}

impl Msg {
    /// Whether the user is waiting to see its effect.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Self::Key(_) | Self::Paste(_) | Self::Wheel(_) | Self::Mouse(_) | Self::Scrolled(_)
        )
    }

    /// Whether its effect can wait for the next frame, to be drawn together with others.
    pub fn is_trickle(&self) -> bool {
        matches!(self, Self::Report(_, Report::Streamed(_) | Report::Progress(_)) | Self::Tick)
    }
}
