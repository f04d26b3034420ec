//! Vim mode: against a real Vim, against a recording of one, at its limits, and in the TUI.

mod corners;
mod differential;
mod generate;
mod limits;
mod oracle;
mod tui;
