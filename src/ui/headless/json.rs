//! The `json` and `stream-json` events. Programs parse these: add fields, never change them.

use serde_json::{Value, json};

use super::run::{Run, Verdict};
use crate::agent::{Core, Ending, Retry};
use crate::domain::{Block, Cmd, Compaction, Message, Stream};

pub fn line(mut event: Value, core: &Core) -> Cmd {
    event["session_id"] = core.record.meta.id.as_str().into();
    Cmd::Print(Stream::Stdout, format!("{event}\n"))
}

pub fn init(Core { agent, shared, record, .. }: &Core) -> Value {
    let of_servers = agent.servers(shared).tools().map(|tool| tool.spec.name.as_str());
    let servers = shared.mcp.all.iter();
    let servers = servers.map(|it| json!({ "name": it.entry.name, "status": it.status.word() }));
    json!({
        "type": "system",
        "subtype": "init",
        "model": agent.setup.model.id,
        "cwd": record.meta.cwd.to_string_lossy(),
        "tools": agent.setup.tools.callable(&agent.setup.model).chain(of_servers).collect::<Vec<_>>(),
        "mcp_servers": servers.collect::<Vec<_>>(),
        "permissionMode": shared.policy.mode,
    })
}

/// Replies and tool results are events; the caller's own prompts are not. `parent_call` is the
/// call that a subagent answers.
pub fn message(message: &Message, parent_call: Option<&str>) -> Option<Value> {
    let content = || message.content.iter().filter_map(block).collect::<Vec<_>>();
    let (kind, body) = match &message.origin {
        Some(origin) => (
            "assistant",
            json!({
                "id": origin.id,
                "type": "message",
                "role": "assistant",
                "model": origin.model.split_once('/').map_or(&*origin.model, |(_, id)| id),
                "content": content(),
                "usage": origin.usage,
            }),
        ),
        None if message.results().next().is_some() => {
            ("user", json!({ "role": "user", "content": content() }))
        }
        None => return None,
    };
    Some(json!({ "type": kind, "message": body, "parent_tool_use_id": parent_call }))
}

fn block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text { text } => json!({ "type": "text", "text": text }),
        Block::Thinking { text, signature } => json!({
            "type": "thinking",
            "thinking": text,
            "signature": signature.as_deref().unwrap_or_default(),
        }),
        Block::ToolCall(call) => json!({
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": call.input.as_object().cloned().unwrap_or_default(),
        }),
        Block::ToolResult(result) => {
            let mut block = json!({
                "type": "tool_result",
                "tool_use_id": result.call_id,
                "content": result.outcome.text,
            });
            if result.outcome.is_error {
                block["is_error"] = true.into();
            }
            block
        }
        Block::Image(image) => json!({
            "type": "image",
            "source": { "type": "base64", "media_type": image.media_type, "data": image.data },
        }),
        Block::Notice { .. } | Block::RedactedThinking { .. } | Block::Opaque { .. } => {
            return None;
        }
    })
}

pub fn retry(retry: &Retry) -> Value {
    json!({
        "type": "retry",
        "attempt": retry.attempt,
        "max_attempts": retry.max_attempts,
        "delay_ms": retry.delay.as_millis(),
        "reason": retry.reason,
    })
}

pub fn compacted(record: &Compaction) -> Value {
    json!({
        "type": "compacted",
        "at": record.at.instant(),
        "trigger": record.trigger,
        "summary_uuid": record.summary_uuid,
        "messages_before": record.messages_before,
        "messages_after": record.messages_after,
        "tokens_before": record.tokens_before,
        "tokens_after": record.tokens_after,
        "summarised": record.summarised,
    })
}

pub fn result(run: Run, ending: &Ending, core: &Core) -> Value {
    let Verdict { exit_code, subtype, stop_reason } = Verdict::of(ending);
    let ledger = &core.shared.ledger;
    let denials = run.denials.iter().map(
        |call| json!({ "tool_name": call.name, "tool_use_id": call.id, "tool_input": call.input }),
    );
    let mut result = json!({
        "type": "result",
        "subtype": subtype,
        "is_error": exit_code != 0,
        "result": run.answer,
        "stop_reason": stop_reason,
        "num_turns": run.turns,
        "duration_ms": core.now.since(run.started).as_millis(),
        "duration_api_ms": (ledger.api_time - run.ledger_at_start.api_time).as_millis(),
        "total_cost_usd": ledger.cost_usd,
        "usage": ledger.usage,
        "permission_denials": denials.collect::<Vec<_>>(),
    });
    if exit_code != 0 {
        result["error"] = ending.to_string().into();
    }
    if let Some(output) = run.structured_output {
        result["structured_output"] = output;
    }
    result
}
