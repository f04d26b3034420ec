//! What a program can ask of wych. Each request is answered, if only with why it is not supported.

use serde_json::{Value, json};

use super::{Sdk, servers};
use crate::agent::Core;
use crate::domain::settings::Change;
use crate::ui::client::Cx;
use crate::ui::client::frame::text;
use crate::ui::context;

pub fn response(request_id: &Value, answer: Result<Value, String>) -> Value {
    let response = match answer {
        Ok(answer) => json!({ "subtype": "success", "request_id": request_id, "response": answer }),
        Err(why) => json!({ "subtype": "error", "request_id": request_id, "error": why }),
    };
    json!({ "type": "control_response", "response": response })
}

impl Sdk {
    pub(super) fn control(&mut self, request: &Value, cx: &mut Cx) -> Result<Value, String> {
        let core = &mut *cx.core;
        match text(request, "subtype")? {
            "initialize" => return self.initialize(request, core),
            "stop_task" => core.stop_task(text(request, "task_id")?.parse()?)?,
            "get_context_usage" => return Ok(context_usage(core)),
            "mcp_status" => return Ok(servers::status(core)),
            "mcp_set_servers" => return servers::replace(&request["servers"], core),
            "mcp_reconnect" => core.reconnect_server(text(request, "serverName")?, false)?,
            "mcp_toggle" => {
                let is_enabled =
                    request["enabled"].as_bool().ok_or("`enabled` must be a boolean.")?;
                core.enable_server(text(request, "serverName")?, is_enabled)?;
            }
            "interrupt" if core.is_idle() => cx.input.cancel_next(),
            "interrupt" => core.interrupt(),
            "set_model" => {
                let name = match &request["model"] {
                    name if name.is_null() || name == "default" => &self.first_model,
                    _ => text(request, "model")?,
                };
                core.change_setting(None, Change::set("model", name))?;
            }
            "set_max_thinking_tokens" => {
                let tokens = request["max_thinking_tokens"].clone();
                core.change_setting(None, Change::set("thinking_budget", tokens))?;
                core.change_setting(None, Change::set("thinking", ()))?;
            }
            "set_permission_mode" => {
                core.set_mode(text(request, "mode")?.parse()?);
                return Ok(json!({ "mode": core.shared.policy.mode }));
            }
            other => return Err(format!("wych does not support the request {other}.")),
        }
        Ok(json!({}))
    }
}

fn context_usage(core: &Core) -> Value {
    let (agent, settings) = (&core.agent, &core.shared.settings);
    let categories = context::categories(agent)
        .map(|(name, tokens)| json!({ "name": name, "tokens": tokens, "color": "" }));
    let files = agent.instructions().files.iter().map(|file| {
        let tokens = crate::agent::window::size::text(&file.text);
        json!({ "path": file.path.to_string_lossy(), "type": file.layer.to_string(), "tokens": tokens })
    });
    let fill = agent.fill();
    json!({
        "categories": categories,
        "totalTokens": fill.tokens,
        "maxTokens": fill.window,
        "rawMaxTokens": fill.window,
        "percentage": fill.percent(),
        "model": agent.setup.model.id,
        "isAutoCompactEnabled": settings.auto_compact,
        "autoCompactThreshold": agent.setup.threshold(settings),
        "memoryFiles": files.collect::<Vec<_>>(),
        "mcpTools": [],
        "agents": [],
        "gridRows": [],
    })
}
