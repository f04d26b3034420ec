//! The data that every layer shares. Plain values: comparable, serialisable, without handles.

pub mod agents;
pub mod amounts;
mod clipboard;
mod cmd;
pub mod composer;
mod conversation;
pub mod desktop;
pub mod equipment;
mod goal;
mod guest;
pub mod hooks;
mod ids;
mod image;
mod instructions;
mod journal;
mod key;
pub mod library;
pub mod lsp;
mod marks;
pub mod mcp;
mod model;
mod mouse;
pub mod personal;
pub mod platform;
mod prompt;
mod question;
pub mod reach;
pub mod remote;
mod request;
pub mod sandbox;
pub mod sessions;
pub mod settings;
pub mod setup;
pub mod shell;
pub mod spelling;
pub mod ssh;
pub mod tasks;
mod time;
mod tool;
pub mod tool_names;
pub mod undo;
pub mod voice;
pub mod worktree;

pub use clipboard::{Clipboard, Clipped, Route};
pub use cmd::{Cmd, Stream};
pub use conversation::{Block, Message, Origin, Role, ToolCall, ToolResult};
pub use equipment::Equipment;
pub use goal::{Goal, GoalStatus};
pub use guest::{Editable, Guest};
pub use ids::{OpId, OpIds, SessionId};
pub use image::Image;
pub use instructions::{Bucket, InstructionFile, Instructions, Layer, Note, Refresh, Refreshed};
pub use journal::{Compacted, Compaction, Entry, FORMAT, Meta, Session, System, Trigger};
pub use key::{Code, Key};
pub use marks::{Mark, Marks};
pub use model::{
    ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, Api, Effort, Endpoint, KEY_NAMES, LongPrice, Model,
    OPENAI_API_KEY, OPENROUTER_API_KEY, Price, Thinking, ThinkingOff, Usage, WHISPER_API_KEY,
    is_local,
};
pub use mouse::{Gesture, Mouse};
pub use prompt::Prompt;
pub use question::{Offer, Question};
pub use reach::Reach;
pub use request::{Delta, ErrorKind, ModelError, ModelRequest, Reply, Stop};
pub use settings::Settings;
pub use time::{Stamp, parse_seconds};
pub use tool::{
    Effect, Fact, FileChange, Fingerprint, Outcome, Target, Terms, Todo, TodoStatus, ToolJob,
    ToolSpec,
};
