//! The events of a headless run, with the names and fields that the SDK knows them by.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Sdk, ids};
use crate::agent::Core;
use crate::domain::{Cmd, Message};
use crate::ui::headless::json;

/// The release of Claude Code whose protocol this is. The SDK warns if it is not told one.
pub(super) const PROTOCOL_RELEASE: &str = "2.1.358";

impl Sdk {
    /// `None` if the program has not asked for this event.
    pub fn translate(&mut self, mut event: Value, core: &Core) -> Option<Cmd> {
        if !self.is_connected {
            return Some(json::line(event, core));
        }
        let more = match event["type"].as_str().unwrap_or_default() {
            "system" if event["subtype"] == "init" => self.init(core),
            "assistant"
                if event["parent_tool_use_id"].is_string() && !self.forwards_subagent_text =>
            {
                let blocks = event["message"]["content"].as_array_mut()?;
                blocks.retain(|block| block["type"] == "tool_use");
                blocks.first().map(|_| json!({}))?
            }
            "retry" => json!({
                "type": "system",
                "subtype": "api_retry",
                "max_retries": event["max_attempts"],
                "retry_delay_ms": event["delay_ms"],
                "error": event["reason"],
            }),
            "compacted" => json!({
                "type": "system",
                "subtype": "compact_boundary",
                "compact_metadata": {
                    "trigger": if event["trigger"] == "manual" { "manual" } else { "auto" },
                    "pre_tokens": event["tokens_before"],
                },
            }),
            "result" => result(&event, core),
            _ => json!({}),
        };
        if let (Some(event), Value::Object(more)) = (event.as_object_mut(), more) {
            event.extend(more);
        }
        Some(self.ids.event(event, core))
    }

    fn init(&self, core: &Core) -> Value {
        let commands = (self.offers)(core).into_iter().map(|offer| offer.name);
        json!({
            "claude_code_version": PROTOCOL_RELEASE,
            "wych_version": env!("CARGO_PKG_VERSION"),
            "apiKeySource": key_source(core),
            "agents": core.kinds().iter().map(|kind| kind.name.clone()).collect::<Vec<_>>(),
            "slash_commands": commands.collect::<Vec<_>>(),
            "output_style": core.shared.settings.output_style,
            "skills": core.shared.skills().map(|skill| skill.name.clone()).collect::<Vec<_>>(),
            "plugins": [],
        })
    }
}

pub(super) fn key_source(core: &Core) -> &str {
    core.agent.setup.model.endpoint.key_name.as_deref().unwrap_or("none")
}

fn result(event: &Value, core: &Core) -> Value {
    let subtype = event["subtype"].as_str().unwrap_or_default();
    let is_known = ["success", "error_max_turns", "error_max_budget_usd"].contains(&subtype);
    let reason = match subtype {
        "success" => "completed",
        "cancelled" => "aborted_streaming",
        _ => event["stop_reason"].as_str().unwrap_or_default(),
    };
    let mut more = json!({
        "subtype": if is_known { subtype } else { "error_during_execution" },
        "terminal_reason": reason,
        "modelUsage": usage_by_model(core),
    });
    if let Some(error) = event.get("error") {
        more["errors"] = json!([error]);
    }
    more
}

fn usage_by_model(core: &Core) -> Value {
    let models = core.shared.ledger.models.iter().map(|(id, (model, spend))| {
        let usage = json!({
            "inputTokens": spend.usage.input_tokens,
            "outputTokens": spend.usage.output_tokens,
            "cacheReadInputTokens": spend.usage.cache_read_input_tokens,
            "cacheCreationInputTokens": spend.usage.cache_creation_input_tokens,
            "webSearchRequests": 0,
            "costUSD": spend.cost_usd,
            "contextWindow": model.window,
            "maxOutputTokens": model.max_output.unwrap_or(model.window),
        });
        (id.clone(), usage)
    });
    models.collect()
}

/// A prompt as an event, for its `uuid`. Its images are left out: the SDK reads lines of 1 MiB.
pub(super) fn echo(prompt: &Arc<Message>, core: &Core) -> Option<Value> {
    let text = Some(prompt.text()).filter(|text| !text.is_empty())?;
    Some(json!({
        "type": "user",
        "message": { "role": "user", "content": text },
        "parent_tool_use_id": null,
        "isReplay": true,
        "uuid": ids::of(prompt, core),
    }))
}
