//! Everything that the reducer can ask of the outside world.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Clipboard, Entry, Guest, ModelRequest, OpId, Refresh, ToolJob};

/// Commands start in the order given, and a `Journal` is written before the next one starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cmd {
    Request {
        op: OpId,
        request: ModelRequest,
    },
    /// Resolves the symlinks in each path, as far as the path exists.
    Resolve {
        op: OpId,
        paths: Vec<PathBuf>,
    },
    RunTool {
        op: OpId,
        job: ToolJob,
    },
    /// Asks an operation to end early. It still sends its final message.
    Cancel(OpId),
    Journal(Entry),
    Agents(super::agents::Job),
    Sessions(super::sessions::Job),
    Undo(super::undo::Job),
    Hooks(super::hooks::Job),
    Instructions(Refresh),
    Clipboard(Clipboard),
    Mcp(super::mcp::Job),
    Setup(super::setup::Job),
    Shell(super::shell::Job),
    Remote(super::remote::Job),
    Composer(super::composer::Job),
    Voice(super::voice::Job),
    /// Lends the terminal to another program until that ends.
    Lend(Guest),
    /// Takes the terminal's lines, for plain mode, or else its keys and its screen.
    Plain(bool),
    /// Reads standard input to its end, in one piece or line by line.
    ReadStdin {
        by_line: bool,
    },
    /// Checks and shrinks the images of a prompt, which are in base64.
    LoadImages(Vec<String>),
    /// In the TUI, the text appears once the screen has been given back.
    Print(Stream, String),
    Personal(super::personal::Job),
    Window(super::personal::Window),
    /// Stops the process as Ctrl+Z does.
    Suspend,
    Exit(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}
