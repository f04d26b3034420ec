//! `/mcp`.

use super::{Command, Completion, first_word, say};
use crate::agent::Core;
use crate::domain::mcp::Server;
use crate::domain::setup::Job;
use crate::ui::{Screen, mcp};

const VERBS: [(&str, &str); 4] = [
    ("reconnect", "Start it again"),
    ("login", "Sign in anew"),
    ("enable", "Turn it on for this run"),
    ("disable", "Turn it off for this run"),
];

pub static COMMAND: Command = Command {
    name: "mcp",
    arguments: "[action]",
    help: "See MCP servers; reconnect, login, enable or disable one; reload",
    complete,
    run: Some(run),
    show: Some(|arguments, core, screen| {
        match arguments {
            "" if !core.shared.mcp.all.is_empty() => mcp::open(core, screen),
            "reload" => core.start(Job::Load),
            _ => say(run(arguments, core)?, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

fn run(arguments: &str, core: &mut Core) -> Result<String, String> {
    let (verb, name) = first_word(arguments);
    match verb {
        "" if core.shared.mcp.all.is_empty() => Ok(mcp::NONE.into()),
        "" => {
            let line = |Server { entry, status, offer, .. }: &Server| {
                format!("{}: {}", entry.name, mcp::summary(status, offer.as_deref()))
            };
            Ok(core.shared.mcp.all.iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        "reconnect" | "login" if !name.is_empty() => {
            core.reconnect_server(name, verb == "login").map(|()| format!("Connecting to {name}."))
        }
        "enable" | "disable" if !name.is_empty() => {
            let done = core.enable_server(name, verb == "enable");
            done.map(|()| format!("{name} is {verb}d for this run."))
        }
        _ => Err("Write reconnect, login, enable or disable, and then a server's name.".into()),
    }
}

fn complete(_: &str, core: &Core, _: &Screen) -> Vec<Completion> {
    let actions = VERBS.iter().flat_map(|(verb, help)| {
        let names = core.shared.mcp.all.iter().map(|server| &server.entry.name);
        names.map(move |name| Completion::new(format!("{verb} {name}"), *help))
    });
    actions.chain([Completion::new("reload", "Read the files again")]).collect()
}
