//! Takes in what MCP servers report, and says what the user should hear of it.

use super::Front;
use crate::agent::Core;
use crate::domain::mcp::{Done, Reply, Server, Status};
use crate::domain::{Cmd, Stamp};
use crate::ui::client::Client;
use crate::ui::transcript::Level;

pub fn receive(done: Done, core: &mut Core, front: &mut Front, cmds: &mut Vec<Cmd>) {
    let servers = &mut core.shared.mcp;
    match done {
        Done::Status(link, status) => {
            let Some(server) = servers.all.iter_mut().find(|it| it.link == link) else { return };
            let before = std::mem::replace(&mut server.status, status);
            let news = format!("MCP server {} {}", server.entry.name, server.status);
            match (&server.status, &mut *front) {
                (Status::Connected, Front::Tui(screen)) if before != Status::Connecting => {
                    screen.transcript.note(Level::Info, news);
                }
                (Status::Connected, _) => {}
                (status, _) if *status == before => {}
                _ => front.warn(news, cmds),
            }
        }
        Done::Offered(link, offer) => {
            let Some(server) = servers.all.iter_mut().find(|it| it.link == link) else { return };
            let known = server.offer.as_ref().map_or(&[][..], |offer| &offer.skipped);
            let new: Vec<_> =
                offer.skipped.iter().filter(|it| !known.contains(it)).cloned().collect();
            if !new.is_empty() {
                let name = &server.entry.name;
                front.warn(format!("MCP server {name}: left out {}", new.join("; ")), cmds);
            }
            server.offer = Some(offer);
        }
        Done::Asked(question) if matches!(front, Front::Tui(_)) => servers.asking.push(question),
        Done::Asked(question) => {
            let (name, message) = (&question.server, &question.message);
            front.warn(format!("Declined a question of the MCP server {name}: {message}"), cmds);
            core.reply_to_server(question.id, Reply::Decline);
        }
        Done::Withdrawn(id) => servers.asking.retain(|question| question.id != id),
        Done::Outgoing { server, message }
            if let Front::Headless(headless) = front
                && headless.input.is_by_line()
                && let Some(Client::Sdk(sdk)) = &mut headless.client =>
        {
            sdk.relay(server, message, core, cmds);
        }
        // Only a program that drives wych through the SDK has such servers.
        Done::Outgoing { server, message } => {
            let error = serde_json::json!({"code": -32601, "message": "no SDK is connected"});
            let message =
                serde_json::json!({"jsonrpc": "2.0", "id": message["id"], "error": error});
            core.tend(crate::domain::mcp::Job::Deliver { server, message });
        }
    }
    if let Front::Tui(screen) = front {
        crate::ui::mcp::refresh(core, screen);
    }
}

/// Until when a headless prompt waits for servers, if it does.
pub fn awaited(core: &Core) -> Option<Stamp> {
    let servers = &core.shared.mcp;
    let is_pending = servers.all.iter().any(|server| server.status.is_pending());
    servers.wait_until.filter(|until| is_pending && core.now < *until)
}

/// Once the wait is over, names those that are left behind: the run may end before they fail.
pub fn give_up(core: &mut Core) -> Vec<String> {
    let servers = &mut core.shared.mcp;
    let late = servers.all.iter().filter(|it| it.status == Status::Connecting);
    let news = |it: &Server| format!("Going on without the MCP server {}.", it.entry.name);
    let news: Vec<_> = late.map(news).collect();
    if !news.is_empty() && servers.wait_until.take().is_some() { news } else { Vec::new() }
}
