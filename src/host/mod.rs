//! I/O with the machine: files, processes, HTTP. Nothing here decides anything.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

pub mod auth;
pub mod browser;
pub mod checkpoints;
pub mod clipboard;
pub mod credentials;
pub mod desktop;
pub mod editor;
pub mod files;
pub mod http;
pub mod images;
pub mod instructions;
pub mod log;
pub mod lsp;
pub mod mcp;
pub mod paths;
pub mod private;
pub mod prompts;
pub mod search;
pub mod sessions;
pub mod settings;
pub mod shell;
pub mod speech;
pub mod trust;
pub mod web;
pub mod worktrees;
