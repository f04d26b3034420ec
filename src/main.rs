//! Dispatches, and picks the exit code.
#![allow(clippy::disallowed_methods)]

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::Parser;
use wych::cli::Cli;
use wych_widgets::text::printable;

#[cfg(unix)]
fn main() -> ExitCode {
    run()
}

/// The limits on nesting assume the 8 MiB of stack that Unix gives. Windows gives 1.
#[cfg(windows)]
fn main() -> std::io::Result<ExitCode> {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(8 << 20).spawn(run)?;
    Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn run() -> ExitCode {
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
