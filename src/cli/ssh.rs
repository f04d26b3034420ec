//! `wych ssh`.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::domain::ssh::SshHost;
use crate::runtime::{self, Ssh};

#[derive(Debug, Args)]
pub struct SshCommand {
    #[command(subcommand)]
    action: Action,
    /// Count the project's hosts as trusted
    #[arg(long, global = true)]
    trust: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Make a key without a passphrase, and say how to install it
    Keygen {
        /// The name of its file, under ssh/ in wych's home
        name: String,
        /// RSA with 4096 bits, in place of Ed25519
        #[arg(long)]
        rsa: bool,
    },
    /// Enrol a host under a name
    Add {
        /// What you and the model call it
        name: String,
        /// A host name, an address, or an alias from your ssh_config
        host: String,
        /// The user to log in as
        #[arg(long)]
        user: Option<String>,
        /// The port of its SSH server
        #[arg(long)]
        port: Option<NonZeroU16>,
        /// The private key to use, and no other
        #[arg(long)]
        key: Option<PathBuf>,
        /// What the host is for, which the model is told
        #[arg(long)]
        description: Option<String>,
    },
    /// Check that a command can be run on a host
    Test {
        /// As `list` shows it
        name: String,
    },
    /// List the enrolled hosts
    #[command(visible_alias = "ls")]
    List,
    /// Remove a host
    #[command(visible_alias = "remove")]
    Rm {
        /// As `list` shows it
        name: String,
    },
}

impl SshCommand {
    pub fn run(self) -> Result<u8, String> {
        let action = match self.action {
            Action::Keygen { name, rsa } => Ssh::Keygen { name, rsa },
            Action::Add { name, host, user, port, key, description } => {
                Ssh::Add(SshHost { name, host, user, port, identity_file: key, description })
            }
            Action::Test { name } => Ssh::Test(name),
            Action::List => Ssh::List,
            Action::Rm { name } => Ssh::Remove(name),
        };
        runtime::ssh(action, self.trust)
    }
}
