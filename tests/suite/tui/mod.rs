//! The TUI's main job.

mod approval;
mod screens;
mod terminal;
mod turn;
