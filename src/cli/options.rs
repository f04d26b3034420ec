//! The flags of a conversation. Each group adds its part to the [`Launch`].

use std::path::PathBuf;

use clap::Args;

use super::headless::HeadlessFlags;
use super::limits::LimitFlags;
use super::model::ModelFlags;
use super::permissions::PermissionFlags;
use super::sdk::SdkFlags;
use super::session::SessionFlags;
use crate::runtime::{self, Launch};

#[derive(Debug, Args)]
pub struct Options {
    /// What to do. Piped input is attached to it; `-` waits for that input however long it takes
    prompt: Vec<String>,
    /// Print only lines of text, for screen readers and dumb terminals
    #[arg(long)]
    plain: bool,
    /// Write a detailed log
    #[arg(long)]
    verbose: bool,
    /// The same, and in a headless run to standard error too
    #[arg(long)]
    debug: bool,
    /// Write that log to this file
    #[arg(long, value_name = "FILE")]
    debug_file: Option<PathBuf>,
    /// Write a trace of the run, for `wych replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    session: SessionFlags,
    #[command(flatten)]
    permissions: PermissionFlags,
    #[command(flatten)]
    mcp: super::mcp::McpFlags,
    #[command(flatten)]
    pub headless: HeadlessFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    sdk: SdkFlags,
}

impl Options {
    pub fn run(self) -> Result<u8, String> {
        let is_duplex = self.headless.is_duplex();
        let result = self.resolve().and_then(runtime::launch);
        if is_duplex && let Err(why) = &result {
            runtime::sdk::decline(why);
        }
        result
    }

    /// The prompt, unless a flag has made it plain that it is one.
    pub fn bare_words(&self) -> &[String] {
        if self.headless.is_named() { &[] } else { &self.prompt }
    }

    pub fn resolve(self) -> Result<Launch, String> {
        let mut launch = Launch { verbose: self.verbose, record: self.record, ..Launch::default() };
        (launch.debug, launch.log_file) = (self.debug, self.debug_file);
        launch.set("plain", self.plain.then_some(true));
        self.model.apply(&mut launch)?;
        self.session.apply(&mut launch)?;
        self.permissions.apply(&mut launch)?;
        self.mcp.apply(&mut launch);
        self.headless.apply(self.prompt, &mut launch);
        self.limits.apply(&mut launch);
        self.sdk.apply(&mut launch)?;
        Ok(launch)
    }
}
