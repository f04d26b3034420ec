//! wych, a terminal coding agent that is one pure state machine.
//!
//! A module imports only from those listed before it; `tests/suite/architecture.rs` enforces
//! the order and keeps I/O out of the pure ones. See `docs/architecture.md`.

pub mod domain;

pub mod host;

pub mod providers;

pub mod policy;

pub mod tools;

pub mod agent;

pub mod ui;

pub mod slash;

pub mod app;

pub mod runtime;

pub mod cli;
