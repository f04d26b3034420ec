//! Reads a Gemini stream. No event ends it: the last one has a reason, and the response closes.

use serde_json::{Value, json};

use super::SIGNATURE;
use crate::domain::{Api, Stop, Usage};
use crate::providers::draft::{Draft, Kind};
use crate::providers::{Events, Fault, Flow, filled, list, number, string};

pub struct Stream;

impl Events for Stream {
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault> {
        let chunk: Value = serde_json::from_str(data).map_err(Fault::Malformed)?;
        if !chunk["error"].is_null() {
            return Err(Fault::Reported(chunk));
        }
        if draft.id.is_empty() {
            draft.id = string(&chunk["responseId"]).to_owned();
        }
        let candidate = &chunk["candidates"][0];
        list(&candidate["content"]["parts"]).iter().try_for_each(|part| take(part, draft))?;
        let usage = &chunk["usageMetadata"];
        if let Some(prompt) = usage["promptTokenCount"].as_u64() {
            let output = number(&usage["candidatesTokenCount"]);
            let output = output.saturating_add(number(&usage["thoughtsTokenCount"]));
            let cached = number(&usage["cachedContentTokenCount"]);
            draft.set_usage(Usage::from_inclusive(prompt, cached, 0, output));
        }
        if let Some(reason) = filled(&chunk["promptFeedback"]["blockReason"]) {
            draft.stop = Some(Stop::Refused(format!("the prompt was blocked ({reason})")));
        } else if let Some(reason) = filled(&candidate["finishReason"]) {
            draft.stop = Some(stop(reason)?);
        }
        Ok(Flow::More)
    }
}

fn take(part: &Value, draft: &mut Draft) -> Result<(), Fault> {
    let (text, call) = (string(&part["text"]), &part["functionCall"]);
    let kind = if part["thought"] == true { Kind::Thinking } else { Kind::Text };
    if let Some(signature) = filled(&part[SIGNATURE]) {
        let opens_text = kind == Kind::Text && !text.is_empty() && draft.current(kind).is_none();
        // A signature that comes in the middle of a text must not split it in two.
        let kept = match kind {
            _ if call.is_object() || opens_text => json!({SIGNATURE: signature}),
            Kind::Thinking => part.clone(),
            _ => json!({"text": "", SIGNATURE: signature}),
        };
        draft.keep(Api::Gemini, &kept)?;
    }
    if call.is_object() {
        draft.whole_call(filled(&call["id"]), filled(&call["name"]), &call["args"])
    } else {
        draft.write(kind, text)
    }
}

fn stop(reason: &str) -> Result<Stop, Fault> {
    Ok(match reason {
        "MAX_TOKENS" | "CONTINUATION" => Stop::OutputLimit,
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII"
        | "IMAGE_SAFETY" => Stop::Refused(format!("a filter stopped the reply ({reason})")),
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS"
        | "OTHER" => return Err(Fault::Withdrawn),
        _ => Stop::Finished,
    })
}
