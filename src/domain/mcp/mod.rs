//! MCP servers as the reducer knows them. What a file says of a server may hold tokens, so it stays
//! in `host`, under its digest.

mod config;
mod form;
mod prompt;
mod skill;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use config::{Config, IdentityProvider, KEY, OAuth, Transport, expand, list_key, servers_in};
pub use form::{Field, Kind};
pub use prompt::Prompt;
pub use skill::Skill;

use super::settings::Grant;
use super::{OpId, Stamp, ToolCall, ToolJob, ToolSpec};

/// Starts the name of every server's tools and prompts.
pub const PREFIX: &str = "mcp__";
/// The built-in tool that lists and reads resources.
pub const READ_RESOURCE: &str = "ReadMcpResource";
/// Where OAuth tokens are kept, in wych's home.
pub const TOKENS_FILE: &str = "mcp-credentials.json";

/// A server that is configured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub origin: Origin,
    pub is_disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    File {
        path: PathBuf,
        digest: String,
    },
    /// From the program that drives wych, in the form of an entry of `mcpServers`.
    Given(Value),
}

impl Entry {
    /// `value` is what `path` says of the server.
    pub fn in_file(name: &str, path: &Path, value: &Value) -> (Self, Grant) {
        let grant = Grant::new(path, &format!("{KEY}.{name}"), value);
        let origin = Origin::File { path: path.into(), digest: grant.digest.clone() };
        let is_disabled = Config::read(value).is_ok_and(|config| config.disabled);
        (Self { name: name.into(), origin, is_disabled }, grant)
    }

    pub fn prefix(&self) -> String {
        prefix(&self.name)
    }

    /// Whether `name` is its own, or the one in its tools' names.
    pub fn answers_to(&self, name: &str) -> bool {
        let prefix = self.prefix();
        [&self.name, &prefix, &prefix[PREFIX.len()..]].contains(&name)
    }
}

/// `mcp__server`, as rules name it. With no `__` inside, no other server's rules can cover it.
pub fn prefix(server: &str) -> String {
    let plain = plain(server);
    let words: Vec<_> = plain.split('_').filter(|word| !word.is_empty()).collect();
    format!("{PREFIX}{}", words.join("_"))
}

impl ToolJob {
    /// For a tool or a prompt of a server's that the user has asked for, and not the model.
    pub fn for_server(name: String, input: Value, dir: PathBuf) -> Self {
        let call = ToolCall { id: name.clone(), name, input };
        let (targets, hidden, terms, equipment) = Default::default();
        Self { call, dir, targets, hidden, dry_run: false, terms, equipment }
    }
}

/// `name` in the characters that every provider and the rules take.
pub fn plain(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

#[derive(Debug, Default)]
pub struct Servers {
    /// In the order of their names.
    pub all: Vec<Server>,
    /// Until when a headless run waits for those that are connecting.
    pub wait_until: Option<Stamp>,
    /// Questions for the user, oldest first.
    pub asking: Vec<Elicitation>,
}

#[derive(Debug)]
pub struct Server {
    pub entry: Entry,
    /// Names the latest attempt to connect. News of any other is dropped.
    pub link: OpId,
    pub status: Status,
    /// Kept after a failure, since the next call starts the server again.
    pub offer: Option<Arc<Offer>>,
}

impl Servers {
    pub fn find(&self, name: &str) -> Option<&Server> {
        self.all.iter().find(|server| server.entry.answers_to(name))
    }

    /// The servers that have said what they offer.
    pub fn offers(&self) -> impl Iterator<Item = (&Server, &Offer)> {
        self.all.iter().filter_map(|server| Some((server, server.offer.as_deref()?)))
    }

    /// With the commands for their skills.
    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.offers().flat_map(|(_, offer)| offer.commands())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Disabled,
    Connecting,
    Connected,
    /// Waits for the user at this page, which a browser has been given if `is_open`.
    SigningIn {
        page: String,
        is_open: bool,
    },
    NeedsSignIn(String),
    Failed(String),
}

impl Status {
    /// Whether it should change soon.
    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Connecting | Self::SigningIn { is_open: true, .. })
    }

    /// One of the words that Claude Code's SDK knows.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Connecting => "pending",
            Self::Connected => "connected",
            Self::SigningIn { .. } | Self::NeedsSignIn(_) => "needs-auth",
            Self::Failed(_) => "failed",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Connecting => f.write_str("connecting"),
            Self::Disabled | Self::Connected => f.write_str(self.word()),
            Self::SigningIn { page, .. } => write!(f, "waits for you to sign in at {page}"),
            Self::NeedsSignIn(why) => write!(f, "needs a sign-in: {why}"),
            Self::Failed(why) => write!(f, "failed: {why}"),
        }
    }
}

/// What a server has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Of the protocol.
    pub version: String,
    pub instructions: String,
    pub tools: Vec<Tool>,
    pub prompts: Vec<Prompt>,
    pub skills: Vec<Skill>,
    pub has_resources: bool,
    /// What was left out, and why.
    pub skipped: Vec<String>,
}

impl Offer {
    pub fn commands(&self) -> impl Iterator<Item = &Prompt> {
        self.prompts.iter().chain(self.skills.iter().map(|skill| &skill.command))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// Under its full name, `mcp__server__tool`.
    pub spec: ToolSpec,
    /// The server's own name for it.
    pub own_name: String,
    /// As the server claims.
    pub only_reads: bool,
}

/// A server's question to the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elicitation {
    pub id: u64,
    pub server: String,
    pub message: String,
    pub wants: Wants,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wants {
    /// An object that fits this schema.
    Form(Value),
    /// A visit to this page.
    Visit(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// With the form's values. A page is opened in the browser.
    Accept(Option<Value>),
    Decline,
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Ends any connection under the same name, and makes a new one.
    Connect {
        link: OpId,
        entry: Entry,
        limits: Limits,
        signs_in_anew: bool,
    },
    Disconnect(String),
    /// The project and the added folders, for servers that ask.
    Roots(Vec<PathBuf>),
    Answer {
        id: u64,
        reply: Reply,
    },
    /// A JSON-RPC message from a server of the type `sdk`, which lives in the program that drives
    /// wych.
    Deliver {
        server: String,
        message: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub connect: Duration,
    /// For a request that makes no progress.
    pub silence: Duration,
}

impl From<&super::Settings> for Limits {
    fn from(settings: &super::Settings) -> Self {
        Self { connect: settings.mcp_timeout.0, silence: settings.mcp_tool_timeout.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    Status(OpId, Status),
    Offered(OpId, Arc<Offer>),
    Asked(Elicitation),
    /// The server no longer waits for that answer.
    Withdrawn(u64),
    /// A JSON-RPC message for a server of the type `sdk`. [`Job::Deliver`] takes its answer.
    Outgoing {
        server: String,
        message: Value,
    },
}
