//! `SshExec`: runs a command on a host that the user has enrolled.

mod run;

use std::time::Duration;

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool, bash};
use crate::domain::ssh::SshHost;
use crate::domain::{Effect, Equipment, Outcome, Reach};

pub const TOOL: Tool = Tool {
    name: "SshExec",
    description: "Run a command on an enrolled host. `host` is the name under which the user \
        enrolled it, never an address; call with no arguments to list the hosts. Each command starts \
        in the remote home folder, with no terminal or stdin. You get stdout and stderr together, \
        and the exit code if it is not 0.",
    schema,
    plan,
    subject: Some("command"),
    gist: bash::TOOL.gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "host": {"type": "string"},
            "command": {"type": "string"},
            "timeout": (bash::TOOL.schema)()["properties"]["timeout"],
        },
    })
}

struct Request<'a> {
    host: &'a SshHost,
    command: &'a str,
    timeout: Duration,
}

impl<'a> Request<'a> {
    fn parse(args: Args<'a>, equipment: &'a Equipment) -> Result<Self, String> {
        let missing = |why: String| format!("{why} {}", listing(equipment));
        let name = args.required("host").map_err(missing)?;
        let host = equipment.hosts.iter().find(|it| it.name.eq_ignore_ascii_case(name.trim()));
        Ok(Self {
            host: host.ok_or_else(|| missing(format!("`{name}` is not enrolled.")))?,
            command: args.required("command")?,
            timeout: bash::timeout(args)?,
        })
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    if args.optional("host")?.or(args.optional("command")?).is_none() {
        return Ok(Plan::Answer(Outcome::ok(listing(place.equipment))));
    }
    let Request { host, command, .. } = Request::parse(args, place.equipment)?;
    let reach = Reach::Remote { host: host.name.clone(), command: command.into() };
    Ok(Plan::Run(vec![Effect::Reach(reach)]))
}

fn listing(equipment: &Equipment) -> String {
    let mut text = "Only the user can enrol a host, with `wych ssh add`. Enrolled:".to_owned();
    for SshHost { name, description, .. } in &equipment.hosts {
        let description = description.as_ref().map(|it| format!(": {it}"));
        text += &format!("\n{name}{}", description.unwrap_or_default());
    }
    if equipment.hosts.is_empty() { text + " none." } else { text }
}
