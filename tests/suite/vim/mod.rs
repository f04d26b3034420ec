//! Vim mode: against a real Vim, against a recording of one, and in the TUI.

mod generate;
mod oracle;
