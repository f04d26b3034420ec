//! The tools of MCP servers. They come and go, so none is in a request's list of tools: a
//! [`notice`] names them, and the relay describes, searches and calls them.

pub mod notice;
mod search;

use serde_json::json;

use super::{Args, Plan, Toolset, relay, skill};
use crate::domain::mcp::{Offer, PREFIX, READ_RESOURCE, Server, Servers, Skill, Tool};
use crate::domain::{Effect, Outcome, Reach, ToolCall, ToolSpec};
use crate::policy::{Policy, Rule};

const READ_RESOURCE_DESCRIPTION: &str =
    "Read a resource of an MCP server. Without `uri`, list that server's resources.";

/// Narrows which servers' tools an agent has.
#[derive(Clone, Debug, Default)]
pub struct Limit {
    /// `None` admits all.
    pub only: Option<Vec<Rule>>,
    pub except: Vec<Rule>,
}

impl Limit {
    fn admits(&self, name: &str) -> bool {
        let covers = |rules: &Vec<Rule>| rules.iter().any(|rule| rule.covers_tool(name));
        self.only.as_ref().is_none_or(covers) && !covers(&self.except)
    }
}

/// Whether a call by this name goes to a server. With a slash, it gets a prompt for the user.
pub fn is_ours(name: &str) -> bool {
    name.trim_start_matches('/').starts_with(PREFIX) || name == READ_RESOURCE
}

/// The servers as one agent may see them.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub servers: &'a Servers,
    pub toolset: &'a Toolset,
    pub policy: &'a Policy,
}

impl<'a> View<'a> {
    pub fn tools(self) -> impl Iterator<Item = &'a Tool> {
        self.servers.offers().flat_map(move |(_, offer)| self.tools_in(offer))
    }

    /// `None` if the call has nothing to do with a server.
    pub fn plan(self, call: &ToolCall) -> Option<Plan> {
        let plan = match call.name.as_str() {
            _ if self.servers.all.is_empty() || !self.toolset.offers(relay::NAME) => return None,
            READ_RESOURCE => self.read_resource(Args::of(call)),
            relay::NAME => {
                let wanted = relay::wanted(call).ok().filter(|it| !self.toolset.offers(it))?;
                self.describe(wanted).map(|text| Plan::Answer(Outcome::ok(text)))
            }
            name if name.starts_with(PREFIX) => self.call(call),
            _ => return None,
        };
        Some(plan.unwrap_or_else(|problem| Plan::Answer(Outcome::error(problem))))
    }

    fn call(self, call: &ToolCall) -> Result<Plan, String> {
        let mut all = self
            .servers
            .offers()
            .flat_map(|(it, offer)| offer.tools.iter().map(move |tool| (it.entry.prefix(), tool)));
        // One that a rule denies goes on to the gate, which names the rule.
        let found = all.find(|(_, tool)| tool.spec.name == call.name && self.admits(&call.name));
        let (server, tool) = found.ok_or_else(|| self.unknown(&call.name))?;
        let (request, only_reads) = (format!("{:#}", call.input), tool.only_reads);
        Ok(Plan::Run(vec![Effect::Reach(Reach::Server { server, request, only_reads })]))
    }

    fn read_resource(self, args: Args) -> Result<Plan, String> {
        let (name, uri) = (args.required("server")?, args.optional("uri")?);
        let with_any = || self.servers.offers().map(|it| it.0).filter(|it| self.has_resources(it));
        let server = with_any().find(|it| it.entry.answers_to(name)).ok_or_else(|| {
            let names: Vec<_> = with_any().map(|it| it.entry.name.as_str()).collect();
            format!("No server `{name}` has resources. These do: [{}].", names.join(", "))
        })?;
        let (skills, is_hidden) = (server.offer.iter().flat_map(|it| &it.skills), self.hides());
        let mut hidden = skills.filter(|skill| is_hidden(skill));
        if let Some(skill) = hidden.find(|it| uri.is_some_and(|uri| it.holds(uri))) {
            return Err(format!("A rule denies the skill {}.", skill.command.name));
        }
        let read = |uri: &str| {
            let (server, request) = (server.entry.prefix(), format!("{name}: {uri}"));
            Effect::Reach(Reach::Server { server, request, only_reads: true })
        };
        Ok(Plan::Run(uri.map(read).into_iter().collect()))
    }

    /// A tool's manual, a server's tools, or the tools that match some words.
    fn describe(self, wanted: &str) -> Result<String, String> {
        if let Some(tool) = self.tools().find(|tool| tool.spec.name == wanted) {
            return Ok(relay::manual(&tool.spec));
        }
        if wanted == READ_RESOURCE {
            let properties = json!({"server": {"type": "string"}, "uri": {"type": "string"}});
            let schema =
                json!({"type": "object", "properties": properties, "required": ["server"]});
            let (name, description) = (wanted.into(), READ_RESOURCE_DESCRIPTION.into());
            return Ok(relay::manual(&ToolSpec { name, description, schema }));
        }
        let overview = self.servers.find(wanted).and_then(|server| {
            let (offer, skills) = (server.offer.as_deref()?, self.skills_of(server));
            let has_any = self.tools_in(offer).next().is_some() || !skills.is_empty();
            has_any.then(|| search::overview(&offer.instructions, self.tools_in(offer), &skills))
        });
        overview.or_else(|| search::best(wanted, self.tools())).ok_or_else(|| self.unknown(wanted))
    }

    /// They are read as resources.
    fn skills_of(self, server: &'a Server) -> Vec<&'a Skill> {
        let offer = server.offer.iter().filter(|_| self.has_resources(server));
        let is_hidden = self.hides();
        offer.flat_map(|offer| &offer.skills).filter(|skill| !is_hidden(skill)).collect()
    }

    /// The rules that hide the user's own skills hide these too.
    fn hides(self) -> impl Fn(&Skill) -> bool + use<> {
        let (denied, has_any) = (self.policy.denied_skills(), self.policy.offers(skill::NAME));
        move |it| !has_any || denied(&it.command.name) || denied(&it.command.own_name)
    }

    fn unknown(self, name: &str) -> String {
        let is_its = |it: &&Server| format!("{name}__").starts_with(&(it.entry.prefix() + "__"));
        match self.servers.all.iter().find(is_its).filter(|server| server.offer.is_none()) {
            Some(Server { entry, status, .. }) => {
                format!("The MCP server {} has no tools now ({}).", entry.name, status.word())
            }
            None => match search::best(name, self.tools()) {
                Some(near) => format!("There is no tool named `{name}` here. {near}"),
                None => format!("No MCP tool matches. {}", self.toolset.unknown(name)),
            },
        }
    }

    fn tools_in(self, offer: &'a Offer) -> impl Iterator<Item = &'a Tool> {
        offer.tools.iter().filter(move |tool| self.offers(&tool.spec.name))
    }

    fn has_resources(self, server: &Server) -> bool {
        let whole = server.entry.prefix() + "__";
        server.offer.as_ref().is_some_and(|offer| offer.has_resources)
            && (self.admits(&whole) || self.admits(READ_RESOURCE))
            && self.policy.offers(&whole)
            && self.policy.offers(READ_RESOURCE)
    }

    fn offers(self, name: &str) -> bool {
        self.admits(name) && self.policy.offers(name)
    }

    fn admits(self, name: &str) -> bool {
        self.toolset.offers(relay::NAME) && self.toolset.limits.iter().all(|it| it.admits(name))
    }
}

/// The arguments on one line.
pub fn subject(call: &ToolCall) -> String {
    let values = call.input.as_object().into_iter().flatten().map(|(key, value)| match call.name {
        ref name if name == READ_RESOURCE => value.as_str().unwrap_or_default().to_owned(),
        _ => format!("{key}: {value}"),
    });
    values.collect::<Vec<_>>().join(", ")
}

/// The start of `text` on one line, in at most `max_bytes`.
fn line(text: &str, max_bytes: usize) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() > max_bytes {
        line.truncate(line.floor_char_boundary(max_bytes.saturating_sub('…'.len_utf8())));
        line.push('…');
    }
    line
}
