//! The real binary without a terminal.

mod commands;
mod endings;
mod input;
mod output;
mod sessions;

const JSON: &str = "--output-format=json";
const STREAM: &str = "--output-format=stream-json";
