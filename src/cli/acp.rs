//! `wych acp`.

use clap::{Arg, Args};

use super::options::Options;
use crate::runtime::{Resume, acp};

#[derive(Debug, Args)]
pub struct AcpCommand {
    /// How the connection starts each session
    #[arg(long, hide = true)]
    one_session: bool,
    #[command(flatten)]
    options: Options,
}

impl AcpCommand {
    pub fn run(self) -> Result<u8, String> {
        let launch = self.options.resolve()?;
        if launch.headless.is_some() || launch.resume != Resume::Unspecified {
            return Err("acp takes no prompt, format or session: the editor gives those.".into());
        }
        if self.one_session { acp::session(launch) } else { acp::serve() }
    }
}

/// Leaves out of the help what the editor gives.
pub fn hide_the_editors(arg: Arg) -> Arg {
    let is_editors = arg.is_positional()
        || arg.get_id() == "plain"
        || matches!(arg.get_help_heading(), Some("Session" | "Headless" | "Agent SDK"));
    if is_editors { arg.hide(true) } else { arg }
}
