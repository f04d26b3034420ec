//! The command line. Flags resolve to one [`Launch`](runtime::Launch) before any work starts.
//!
//! This file lists the subcommands. Each group of flags, and each subcommand with arguments of its
//! own, has a file beside it.

mod acp;
mod auth;
mod headless;
mod limits;
mod manual;
mod mcp;
mod model;
mod options;
mod permissions;
mod sdk;
mod session;
mod skills;
mod slips;
mod ssh;
mod transcribe;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;

use auth::AuthCommand;
use options::Options;

use crate::domain::settings::schema::SCHEMA;
use crate::runtime;

/// A coding agent for the terminal. With no prompt it opens the TUI; with one it runs headless.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(after_help = manual::examples())]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run one prompt headless, as -p does
    Run(Box<Options>),
    /// Serve an editor over the Agent Client Protocol, on standard input and output
    #[command(visible_alias = "app-server", mut_args = acp::hide_the_editors)]
    Acp(Box<acp::AcpCommand>),
    /// Store, remove and list providers' keys
    #[command(subcommand)]
    Auth(AuthCommand),
    /// Add, list and remove MCP servers, and sign in to them
    #[command(subcommand)]
    Mcp(mcp::McpCommand),
    /// Install skills
    #[command(subcommand)]
    Skills(skills::SkillsCommand),
    /// Check the set-up, and say what to do about each fault
    Doctor {
        /// Also have the model call a tool, in two small requests
        #[arg(long)]
        live: bool,
        /// Check this model
        #[arg(short, long)]
        model: Option<String>,
        /// Count the project's files as trusted
        #[arg(long)]
        trust: bool,
    },
    /// Pass remote control on between browsers and wych; run it behind your own TLS proxy
    Relay {
        /// The IP address and port to listen on
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8787")]
        listen: String,
    },
    /// Play a run that was recorded with --record, with no model and no side effects
    Replay {
        /// The trace
        file: PathBuf,
        /// Only check that it gives the same commands
        #[arg(long)]
        verify: bool,
    },
    /// Enrol the machines on which the model may run commands
    Ssh(ssh::SshCommand),
    /// Turn recordings of speech into text, spelled as this folder's code spells it
    Transcribe(transcribe::TranscribeCommand),
    /// Print a script that completes wych's flags in a shell
    Completions {
        /// The shell that reads it
        shell: Shell,
    },
    /// Print the manual page, for `man -l -`
    Man,
    /// Print the JSON Schema of the settings files
    Schema,
}

impl Cli {
    /// Returns the exit code.
    pub fn run(self) -> Result<u8, String> {
        match self.command {
            Some(Command::Run(mut options)) => {
                options.headless.print = true;
                options.run()
            }
            Some(Command::Acp(acp)) => acp.run(),
            Some(Command::Auth(action)) => action.run(),
            Some(Command::Mcp(action)) => action.run(),
            Some(Command::Skills(action)) => action.run(),
            Some(Command::Doctor { live, model, trust }) => runtime::doctor(model, live, trust),
            Some(Command::Replay { file, verify }) => runtime::replay(&file, verify),
            Some(Command::Relay { listen }) => runtime::relay(&listen),
            Some(Command::Ssh(action)) => action.run(),
            Some(Command::Transcribe(command)) => command.run(),
            Some(Command::Completions { shell }) => manual::completions(shell),
            Some(Command::Man) => manual::page(),
            Some(Command::Schema) => runtime::print(&format!("{:#}", *SCHEMA)).map(|()| 0),
            None => slips::catch(self.options.bare_words()).unwrap_or_else(|| self.options.run()),
        }
    }
}
