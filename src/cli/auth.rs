//! `wych auth`.

use clap::Subcommand;

use crate::runtime::{self, Auth};

#[derive(Debug, Subcommand)]
pub enum AuthCommand {
    /// Store a key, typed or piped in; for openrouter, sign in with a browser
    Login {
        /// Such as anthropic or openai
        provider: Option<String>,
        /// Ask for the key instead of opening a browser
        #[arg(long)]
        paste: bool,
    },
    /// Remove a stored key
    Logout {
        /// Whose key it is
        provider: Option<String>,
    },
    /// Say which keys there are, and where each comes from
    Status,
}

impl AuthCommand {
    pub fn run(self) -> Result<u8, String> {
        runtime::auth(match self {
            Self::Login { provider, paste } => Auth::Login { provider, paste },
            Self::Logout { provider } => Auth::Logout { provider },
            Self::Status => Auth::Status,
        })
    }
}
