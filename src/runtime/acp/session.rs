//! The start of one session's process.

use std::io::{BufRead, stdin};

use agent_client_protocol_schema::v1::{McpServer, NewSessionRequest};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::saved;
use crate::domain::{SessionId, mcp};
use crate::runtime::{Headless, Launch, Resume, launch};
use crate::ui::acp::Abilities;
use crate::ui::acp::rpc::{self, Fault};
use crate::ui::headless::{Format, Source};

/// The first line of its input. Other users could read it among a process's arguments.
#[derive(Serialize, Deserialize)]
pub(super) struct Opening {
    session: SessionId,
    is_new: bool,
    /// The id of the editor's request.
    request: Value,
    folders: Vec<String>,
    /// As `mcpServers` has them in a file.
    servers: Map<String, Value>,
    abilities: Abilities,
}

impl Opening {
    pub(super) fn new(
        session: &SessionId,
        frame: &Value,
        request: NewSessionRequest,
        abilities: &Abilities,
    ) -> Result<Self, String> {
        if request.system_prompt.is_some() {
            return Err("Give wych a system prompt with --append-system-prompt.".into());
        }
        let folders = request.additional_directories.iter().map(|it| saved::folder(it));
        let folders = folders.map(|it| Ok(it?.to_string_lossy().into_owned()));
        Ok(Self {
            session: session.clone(),
            is_new: frame["method"] == "session/new",
            request: frame["id"].clone(),
            folders: folders.collect::<Result<_, String>>()?,
            servers: request.mcp_servers.into_iter().map(server).collect::<Result<_, _>>()?,
            abilities: abilities.clone(),
        })
    }
}

fn server(server: McpServer) -> Result<(String, Value), String> {
    match server {
        McpServer::Stdio(it) => {
            let env: Value = it.env.into_iter().map(|it| (it.name, it.value)).collect();
            Ok((it.name, json!({ "command": it.command, "args": it.args, "env": env })))
        }
        McpServer::Http(it) => {
            let headers: Value = it.headers.into_iter().map(|it| (it.name, it.value)).collect();
            Ok((it.name, json!({ "url": it.url, "headers": headers })))
        }
        _ => Err("wych reaches MCP servers only over stdio and HTTP.".into()),
    }
}

/// Runs the session that the connection describes, with the flags of `wych acp`.
pub fn session(mut flags: Launch) -> Result<u8, String> {
    let line = stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
    let Opening { session, is_new, request, folders, servers, abilities } =
        serde_json::from_str(&line).map_err(|_| "--one-session is for wych's own use.")?;
    let (prompt, source, format) = (String::new(), Source::StreamJson, Format::Json);
    flags.headless = Some(Headless { prompt, source, format });
    flags.record = flags.record.map(|path| path.with_added_extension(session.as_str()));
    flags.resume = if is_new { Resume::New(session) } else { Resume::Existing(session) };
    flags.folders.extend(folders);
    flags.mcp_configs.push(json!({ mcp::KEY: servers }).to_string());
    flags.config.client.editor = Some(abilities);
    launch(flags).inspect_err(|why| {
        crate::runtime::sdk::write(&rpc::response(&request, Err(Fault::internal(why))));
    })
}
