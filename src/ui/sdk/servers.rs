//! MCP servers: those that live in the program, and the state of them all.

use serde_json::{Value, json};

use super::{GONE, Owed, Sdk, request};
use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::mcp::{Job, Server, Status};

impl Sdk {
    /// Passes a JSON-RPC message on to one of the program's own servers.
    pub fn relay(&mut self, server: String, message: Value, core: &mut Core, cmds: &mut Vec<Cmd>) {
        // The program answers a notification too, with a message that no server has sent.
        let id = message.get("method").and(message.get("id")).cloned();
        if self.has_left {
            return id.into_iter().for_each(|id| deliver(&server, id, Err(GONE.into()), core));
        }
        let name = self.ids.request();
        let asked = json!({ "subtype": "mcp_message", "server_name": server, "message": message });
        cmds.push(request(&name, asked));
        self.owed.extend(id.map(|id| (name, Owed::Server(server, id))));
    }
}

/// Gives the answer to the server's request `id`.
pub(super) fn deliver(server: &str, id: Value, answer: Result<&Value, String>, core: &mut Core) {
    let message = match answer.map(|answer| &answer["mcp_response"]) {
        Ok(message) if message["id"] == id => message.clone(),
        other => {
            let why = other.err().unwrap_or_else(|| "The program's answer is not to this.".into());
            json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32603, "message": why } })
        }
    };
    core.tend(Job::Deliver { server: server.into(), message });
}

pub(super) fn status(core: &Core) -> Value {
    let describe = |Server { entry, status, offer, .. }: &Server| {
        let tools = offer.iter().flat_map(|offer| &offer.tools).map(|tool| {
            json!({
                "name": tool.own_name,
                "description": tool.spec.description,
                "annotations": { "readOnly": tool.only_reads },
            })
        });
        let tools: Vec<_> = tools.collect();
        let mut server = json!({ "name": entry.name, "status": status.word(), "tools": tools });
        if let Status::Failed(why) | Status::NeedsSignIn(why) = status {
            server["error"] = why.as_str().into();
        }
        server
    };
    json!({ "mcpServers": core.shared.mcp.all.iter().map(describe).collect::<Vec<_>>() })
}
