//! Reads a Messages stream. Blocks are followed by index, as some servers let them overlap.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::domain::{Stop, Usage};
use crate::providers::draft::{Draft, Kind};
use crate::providers::{Events, Fault, Flow, filled, string};

#[derive(Default)]
pub struct Stream {
    /// The draft's part for each of the server's indexes.
    parts: BTreeMap<Option<u64>, usize>,
    stop: Option<Stop>,
}

impl Events for Stream {
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault> {
        let event: Value = serde_json::from_str(data).map_err(Fault::Malformed)?;
        let index = event["index"].as_u64();
        match event["type"].as_str().unwrap_or_default() {
            "content_block_delta" => self.extend(index, &event["delta"], draft)?,
            "content_block_start" => self.start(index, &event["content_block"], draft)?,
            "message_start" => {
                draft.id = string(&event["message"]["id"]).to_owned();
                count(&event["message"]["usage"], draft);
            }
            "message_delta" => {
                count(&event["usage"], draft);
                if let Some(reason) = filled(&event["delta"]["stop_reason"]) {
                    self.stop = Some(stop(reason, &event["delta"]["stop_details"])?);
                }
            }
            "message_stop" => {
                draft.stop = Some(self.stop.take().unwrap_or(Stop::Finished));
                return Ok(Flow::Done);
            }
            kind if kind == "error" || !event["error"].is_null() => {
                return Err(Fault::Reported(event));
            }
            _ => {}
        }
        Ok(Flow::More)
    }
}

impl Stream {
    fn start(&mut self, index: Option<u64>, block: &Value, draft: &mut Draft) -> Result<(), Fault> {
        let (kind, field) = match string(&block["type"]) {
            "text" => (Kind::Text, "text"),
            "thinking" => (Kind::Thinking, "thinking"),
            "redacted_thinking" => (Kind::RedactedThinking, "data"),
            "tool_use" => (Kind::Call, "input"),
            _ => {
                self.parts.remove(&index);
                return Ok(());
            }
        };
        let part = draft.open(kind)?;
        self.parts.insert(index, part);
        draft.label(part, filled(&block["id"]), filled(&block["name"]))?;
        draft.sign(part, string(&block["signature"]))?;
        match &block[field] {
            // Gateways that do not stream arguments put them here whole.
            whole @ Value::Object(input) if !input.is_empty() => {
                draft.append(part, &whole.to_string())
            }
            opening => draft.append(part, string(opening)),
        }
    }

    fn extend(&self, index: Option<u64>, delta: &Value, draft: &mut Draft) -> Result<(), Fault> {
        let Some(&part) = self.parts.get(&index) else { return Ok(()) };
        match string(&delta["type"]) {
            "text_delta" => draft.append(part, string(&delta["text"])),
            "thinking_delta" => draft.append(part, string(&delta["thinking"])),
            "input_json_delta" => draft.append(part, string(&delta["partial_json"])),
            "signature_delta" => draft.sign(part, string(&delta["signature"])),
            _ => Ok(()),
        }
    }
}

fn stop(reason: &str, details: &Value) -> Result<Stop, Fault> {
    Ok(match reason {
        "max_tokens" | "model_context_window_exceeded" => Stop::OutputLimit,
        "pause_turn" => Stop::Paused,
        "refusal" => {
            let why = filled(&details["explanation"]).or(filled(&details["category"]));
            Stop::Refused(why.unwrap_or("no reason was given").to_owned())
        }
        "schema_enforcement_failed" => return Err(Fault::Withdrawn),
        _ => Stop::Finished,
    })
}

/// Counts are cumulative, and a later event may leave some out or send them as zero.
fn count(usage: &Value, draft: &mut Draft) {
    let known = draft.usage();
    let latest = |name: &str, known| usage[name].as_u64().filter(|&n| n > 0).unwrap_or(known);
    draft.set_usage(Usage {
        input_tokens: latest("input_tokens", known.input_tokens),
        output_tokens: latest("output_tokens", known.output_tokens),
        cache_creation_input_tokens: latest(
            "cache_creation_input_tokens",
            known.cache_creation_input_tokens,
        ),
        cache_read_input_tokens: latest("cache_read_input_tokens", known.cache_read_input_tokens),
    });
}
