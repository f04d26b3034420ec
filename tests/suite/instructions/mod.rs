//! Instruction files and notes.

mod files;
mod telling;
