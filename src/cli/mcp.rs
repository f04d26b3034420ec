//! `wych mcp`, and the flags that name servers for one run.

use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};

use crate::runtime::{self, Launch, Mcp, McpScope};

#[derive(Debug, Args)]
#[command(next_help_heading = "MCP")]
pub struct McpFlags {
    /// Add the servers in this file, or in this JSON
    #[arg(long, value_name = "CONFIG")]
    mcp_config: Vec<String>,
    /// Use only the servers of --mcp-config
    #[arg(long)]
    strict_mcp_config: bool,
}

impl McpFlags {
    pub fn apply(self, launch: &mut Launch) {
        (launch.mcp_configs, launch.is_mcp_strict) = (self.mcp_config, self.strict_mcp_config);
    }
}

#[derive(Debug, Subcommand)]
pub enum McpCommand {
    /// Add a server: `add NAME -- COMMAND ARGS…` or `add NAME URL`
    Add(Box<Add>),
    /// Connect to each server, and say how it stands
    List {
        /// Count the project's files as trusted
        #[arg(long)]
        trust: bool,
    },
    /// Remove a server, and its tokens
    Remove {
        /// As `list` shows it
        name: String,
        /// Only from there: user, project or local
        #[arg(short, long)]
        scope: Option<Scope>,
    },
    /// Sign in to a server in the browser
    Login {
        /// As `list` shows it
        name: String,
        /// Count the project's files as trusted
        #[arg(long)]
        trust: bool,
    },
    /// Remove a server's tokens
    Logout {
        /// As `list` shows it
        name: String,
    },
}

#[derive(Debug, Args)]
pub struct Add {
    /// What its tools are named after
    name: String,
    /// The program to start, or the server's address
    #[arg(value_name = "COMMAND_OR_URL")]
    target: String,
    /// The program's arguments, after `--` if any starts with a dash
    args: Vec<String>,
    /// Where it is saved: user, project or local
    #[arg(short, long, default_value = "user")]
    scope: Scope,
    /// stdio or http; an address implies http
    #[arg(short, long)]
    transport: Option<String>,
    /// A variable for the program
    #[arg(short, long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// A header for each request
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// An OAuth client that you have registered
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The port that it is registered with, in http://localhost:PORT/callback
    #[arg(long, value_name = "PORT")]
    callback_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Scope {
    /// In every project
    User,
    /// In this project, for everyone
    Project,
    /// In this project, for you
    Local,
}

impl From<Scope> for McpScope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::User => Self::User,
            Scope::Project => Self::Project,
            Scope::Local => Self::Local,
        }
    }
}

impl McpCommand {
    pub fn run(self) -> Result<u8, String> {
        runtime::mcp(match self {
            Self::Add(add) => {
                Mcp::Add { config: add.config()?, scope: add.scope.into(), name: add.name }
            }
            Self::List { trust } => Mcp::List { trust },
            Self::Remove { name, scope } => Mcp::Remove { name, scope: scope.map(Into::into) },
            Self::Login { name, trust } => Mcp::Login { name, trust },
            Self::Logout { name } => Mcp::Logout { name },
        })
    }
}

impl Add {
    fn config(&self) -> Result<Value, String> {
        let implied = if self.target.contains("://") { "http" } else { "stdio" };
        let kind = self.transport.as_deref().unwrap_or(implied);
        let mut oauth = json!({ "clientId": self.client_id, "callbackPort": self.callback_port });
        drop_empty(&mut oauth);
        let (env, headers) =
            (pairs(&self.env, '=', "--env")?, pairs(&self.header, ':', "--header")?);
        let mut program = json!({ "args": self.args, "env": env });
        let mut remote = json!({ "headers": headers, "oauth": oauth });
        [&mut program, &mut remote].into_iter().for_each(drop_empty);
        let (target, own, other) = match kind {
            "stdio" => ("command", program, remote),
            _ => ("url", remote, program),
        };
        if let Some(key) = other.as_object().and_then(|other| other.keys().next()) {
            return Err(format!("A server of the type {kind} takes no `{key}`."));
        }
        let mut config = json!({ "type": kind, target: self.target });
        own.as_object().into_iter().flatten().for_each(|(key, value)| config[key] = value.clone());
        Ok(config)
    }
}

fn drop_empty(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
    }
}

fn pairs(texts: &[String], separator: char, flag: &str) -> Result<Value, String> {
    let pair = |text: &String| {
        let pair = text.split_once(separator).filter(|(name, _)| !name.trim().is_empty());
        let (name, value) = pair.ok_or_else(|| format!("{flag} takes NAME{separator}VALUE."))?;
        Ok((name.trim().to_owned(), Value::from(value.trim_start())))
    };
    texts.iter().map(pair).collect::<Result<_, _>>().map(Value::Object)
}
