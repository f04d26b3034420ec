//! Dispatches, and picks the exit code.
#![allow(clippy::disallowed_methods)]

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::Parser;
use wych::cli::Cli;
use wych_widgets::text::printable;

fn main() -> ExitCode {
    if let Some(code) = wych::host::shell::sandbox::run_helper() {
        return ExitCode::from(code);
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // Not clap's usual 2, which here means that a run reached a limit.
        Err(error) => {
            return ExitCode::from(u8::from(error.print().is_err() || error.use_stderr()));
        }
    };
    match cli.run() {
        Ok(code) => ExitCode::from(code),
        Err(message) => {
            let _ = writeln!(stderr(), "wych: {}", printable(&message));
            ExitCode::FAILURE
        }
    }
}
