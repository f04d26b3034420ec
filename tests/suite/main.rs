//! Every integration test, in one binary so that it is linked once.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

mod agents;
mod architecture;
mod clients;
mod composer;
mod context;
mod fleet;
mod goals;
mod harness;
mod headless;
mod hooks;
mod instructions;
mod library;
mod llama;
mod mcp;
mod mock;
mod ollama;
mod overlays;
mod plans;
mod policy;
mod providers;
mod relay;
mod remote;
mod replay;
mod sandbox;
mod sessions;
mod setup;
mod simulation;
mod tasks;
mod tools;
mod transcript;
mod tui;
mod undo;
mod vim;
mod voice;
