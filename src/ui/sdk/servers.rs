//! MCP servers: those that live in the program, and the state of them all.

use serde_json::{Map, Value, json};

use super::{GONE, Owed, Sdk, request};
use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::mcp::{Config, Job, Origin, Server, Status};
use crate::ui::client::frame::items;

/// By name, each in the form of an entry of `mcpServers`.
type Given = Map<String, Value>;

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

pub(super) fn in_initialize(request: &Value) -> Result<Given, String> {
    let mut given = request["mcpServers"].as_object().cloned().unwrap_or_default();
    for name in items(&request["sdkMcpServers"]) {
        let name = name.as_str().ok_or("`sdkMcpServers` must be a list of names.")?;
        let more = request["sdkMcpServerConfigs"][name].as_object().cloned();
        let mut config = Value::Object(more.unwrap_or_default());
        (config["type"], config["name"]) = ("sdk".into(), name.into());
        given.insert(name.into(), config);
    }
    for (name, config) in &given {
        check(config).map_err(|why| format!("mcpServers.{name}: {why}."))?;
    }
    Ok(given)
}

fn check(config: &Value) -> Result<(), String> {
    if !items(&config["tools"]).is_empty() {
        return Err("wych does not support a policy in `tools`; use disallowedTools".into());
    }
    Config::read(config)?.transport().map(drop)
}

pub(super) fn add(given: Given, core: &mut Core) {
    for (name, config) in given {
        core.agent.setup.tools = core.agent.setup.tools.clone().with_relay();
        core.add_server(&name, config);
    }
}

/// Puts `given` in the place of the servers that the program has added before.
pub(super) fn replace(given: &Value, core: &mut Core) -> Result<Value, String> {
    let mut given = given.as_object().cloned().ok_or("`servers` must be an object.")?;
    let faults =
        given.iter().filter_map(|(name, it)| Some((name.clone(), check(it).err()?.into())));
    let errors: Map<_, _> = faults.collect();
    given.retain(|name, _| !errors.contains_key(name));

    let entries = core.shared.mcp.all.iter().map(|server| &server.entry);
    let own = entries.filter(|entry| matches!(entry.origin, Origin::Given(_)));
    let (kept, removed): (Vec<_>, Vec<_>) =
        own.map(|entry| entry.name.clone()).partition(|name| given.contains_key(name));
    let added: Vec<_> = given.keys().filter(|name| !kept.contains(name)).cloned().collect();
    removed.iter().for_each(|name| core.remove_server(name));
    add(given, core);
    Ok(json!({ "added": added, "removed": removed, "errors": errors }))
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
