//! The event loop and the executor: runs the reducer's commands and feeds back what came of them.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

pub mod acp;
mod agents;
mod clipboard;
mod clock;
pub mod composer;
mod event_loop;
mod executor;
mod hooks;
pub mod instructions;
mod launch;
mod mcp;
pub mod model;
mod pace;
mod personal;
mod record;
mod remote;
mod replay;
pub mod sdk;
mod sessions;
mod setup;
mod signals;
pub mod skills;
mod stdin;
pub mod terminal;
mod undo;
mod url_passwords;
pub mod voice;
mod window;

pub use launch::{Headless, Launch, launch, print};
pub use mcp::{Mcp, McpScope, mcp};
pub use remote::relay;
pub use replay::replay;
pub use sessions::{Fork, Resume};
pub use setup::{Auth, Ssh, auth, doctor, ssh};
