//! The flags that say which session to work in.

use clap::Args;

use crate::domain::SessionId;
use crate::runtime::{Launch, Resume};

#[derive(Debug, Args)]
#[command(next_help_heading = "Session")]
#[group(multiple = false)]
pub struct SessionFlags {
    /// Continue this folder's latest session
    #[arg(short, long)]
    r#continue: bool,
    /// Continue the session ID; without an ID, as -c
    #[arg(short, long, value_name = "ID")]
    resume: Option<Option<SessionId>>,
    /// Continue the session ID, or create it
    #[arg(long, value_name = "ID")]
    session_id: Option<SessionId>,
    /// Start a new session, even if `auto_resume` is set
    #[arg(long)]
    new: bool,
}

impl SessionFlags {
    pub fn apply(self, launch: &mut Launch) {
        launch.resume = match self {
            Self { session_id: Some(id), .. } => Resume::OrCreate(id),
            Self { resume: Some(Some(id)), .. } => Resume::Existing(id),
            Self { resume: Some(None), .. } | Self { r#continue: true, .. } => Resume::Newest,
            Self { new: true, .. } => Resume::Nothing,
            _ => Resume::Unspecified,
        };
    }
}
