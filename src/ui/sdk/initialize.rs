//! A program's first request. The TypeScript SDK sends here much that the Python SDK passes as flags.

use serde_json::{Value, json};

use super::{Sdk, agents, events, hooks, servers};
use crate::agent::{Core, MAX_TITLE_CHARS};
use crate::tools::STRUCTURED_OUTPUT;
use crate::ui::client::frame::text;
use crate::ui::setup::models;

/// Keys that change what a program may rely on, and that wych has nothing for.
const UNSUPPORTED: [&str; 10] = [
    "planModeInstructions",
    "appendSubagentSystemPrompt",
    "toolAliases",
    "promptSuggestions",
    "agentProgressSummaries",
    "plugins",
    "managedSettings",
    "settings",
    "disallowedTools",
    "additionalDirectories",
];
/// An item of `systemPrompt` that only marks where a cache may end.
const CACHE_BOUNDARY: &str = "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__";

#[derive(Debug, PartialEq)]
pub(super) enum Handshake {
    Open,
    /// The TypeScript SDK sends its prompt without waiting, and it must not run on other terms.
    Refused(String),
    Done,
}

impl Sdk {
    /// Once it has succeeded, a repeated request is only answered.
    pub(super) fn initialize(&mut self, request: &Value, core: &mut Core) -> Result<Value, String> {
        if self.handshake != Handshake::Done {
            let taken = take_options(request, core);
            self.handshake = taken.clone().map_or_else(Handshake::Refused, |()| Handshake::Done);
            taken?;
            self.forwards_subagent_text = request["forwardSubagentText"] == true;
        }
        Ok(self.describe(core))
    }

    fn describe(&self, core: &Core) -> Value {
        let commands = (self.offers)(core).into_iter().map(|offer| {
            json!({ "name": offer.name, "description": offer.help, "argumentHint": offer.arguments })
        });
        let models = models::items(&[], core).into_iter().map(
            |it| json!({ "value": it.value, "displayName": it.label, "description": it.detail }),
        );
        let kinds = core.kinds().into_iter();
        let kinds = kinds.map(|it| json!({ "name": it.name, "description": it.description }));
        let styles = core.shared.styles().map(|style| style.name.clone());
        json!({
            "commands": commands.collect::<Vec<_>>(),
            "models": models.collect::<Vec<_>>(),
            "agents": kinds.collect::<Vec<_>>(),
            "output_style": core.shared.settings.output_style,
            "available_output_styles": styles.collect::<Vec<_>>(),
            "account": { "apiKeySource": events::key_source(core) },
            "claude_code_version": events::PROTOCOL_RELEASE,
            "hook_on_failure_supported": true,
            "mcp_servers_applied": true,
        })
    }
}

/// Takes all of them, or none.
fn take_options(request: &Value, core: &mut Core) -> Result<(), String> {
    let is_given = |key: &str| !request[key].is_null() && request[key] != false;
    if let Some(key) = UNSUPPORTED.into_iter().find(|key| is_given(key)) {
        return Err(format!("wych does not support `{key}` in the request initialize."));
    }
    if is_given("jsonSchema") && !core.agent.setup.tools.offers(STRUCTURED_OUTPUT) {
        return Err("`jsonSchema` needs the same schema in --json-schema.".into());
    }
    let optional = |key| is_given(key).then(|| text(request, key)).transpose();
    let (more, title) = (optional("appendSystemPrompt")?, optional("title")?);
    let prompt = is_given("systemPrompt").then(|| joined(&request["systemPrompt"])).transpose()?;
    let (agents, hooks) = (agents::read(&request["agents"])?, hooks::read(&request["hooks"])?);
    let servers = servers::in_initialize(request)?;

    if prompt.is_some() || more.is_some() {
        if !core.is_idle() {
            return Err("The system prompt cannot change during a turn.".into());
        }
        core.agent.rebrief(prompt.as_deref(), more, request["systemPromptSnapshot"] == false);
    }
    if let Some(title) = title.filter(|_| !core.record.is_started()) {
        let line = title.trim().lines().next().unwrap_or_default();
        core.record.meta.title = line.chars().take(MAX_TITLE_CHARS).collect();
    }
    for agent in agents {
        let known = &mut core.shared.library.agents;
        known.retain(|it| !it.name.eq_ignore_ascii_case(&agent.name));
        known.insert(known.partition_point(|it| it.name < agent.name), agent);
    }
    hooks.into_iter().for_each(|hook| core.shared.hooks.register(hook));
    servers::add(servers, core);
    Ok(())
}

fn joined(parts: &Value) -> Result<String, String> {
    let parts = parts.as_array().map_or(std::slice::from_ref(parts), Vec::as_slice);
    let parts: Option<Vec<_>> = parts.iter().map(Value::as_str).collect();
    let mut parts = parts.ok_or("`systemPrompt` must be a list of strings.")?;
    parts.retain(|part| !part.is_empty() && *part != CACHE_BOUNDARY);
    Ok(parts.join("\n\n"))
}
