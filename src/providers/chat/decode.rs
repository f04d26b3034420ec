//! Reads a Chat Completions stream, in every variation that compatible servers are known to send.

use serde_json::Value;

use super::calls::Calls;
use super::extras::Extras;
use super::think_tags::ThinkTags;
use crate::domain::{Stop, Usage};
use crate::providers::draft::{Draft, Kind};
use crate::providers::{Events, Fault, Flow, filled, number};

#[derive(Default)]
pub struct Stream {
    prose: Prose,
    tags: ThinkTags,
    calls: Calls,
    extras: Extras,
    refused: bool,
}

/// The draft's one part for text and one for thinking, each opened by its first piece.
#[derive(Default)]
struct Prose {
    text: Option<usize>,
    thinking: Option<usize>,
}

impl Prose {
    fn write(&mut self, kind: Kind, piece: &str, draft: &mut Draft) -> Result<(), Fault> {
        let slot = if kind == Kind::Thinking { &mut self.thinking } else { &mut self.text };
        let part = match *slot {
            _ if piece.is_empty() => return Ok(()),
            Some(part) => part,
            None => *slot.insert(draft.open(kind)?),
        };
        draft.append(part, piece)
    }
}

impl Events for Stream {
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault> {
        if data.trim() == "[DONE]" {
            self.flush(draft)?;
            if draft.stop.is_none() && !draft.parts().is_empty() {
                draft.stop = Some(self.stop("stop")?);
            }
            return Ok(Flow::Done);
        }
        let chunk: Value = serde_json::from_str(data).map_err(Fault::Malformed)?;
        let choice = &chunk["choices"][0];
        let holders = [&chunk, choice, &chunk["x_groq"]];
        if let Some(usage) =
            holders.iter().map(|holder| &holder["usage"]).find(|usage| usage.is_object())
        {
            draft.set_usage(count(usage));
        }
        let failed = holders.into_iter().find(|holder| !holder["error"].is_null());
        if let Some(report) = failed.or((chunk["object"] == "error").then_some(&chunk)) {
            return Err(Fault::Reported(report.clone()));
        }
        if draft.id.is_empty() {
            draft.id = filled(&chunk["id"]).unwrap_or_default().to_owned();
        }
        self.delta(&choice["delta"], draft)?;
        if let Some(reason) = filled(&choice["finish_reason"]) {
            self.flush(draft)?;
            // A second reason, sent with the usage, must not hide that the reply was cut short.
            if matches!(draft.stop, None | Some(Stop::Finished)) {
                draft.stop = Some(self.stop(reason)?);
            }
        }
        Ok(Flow::More)
    }

    fn end(self: Box<Self>, draft: &mut Draft) -> Result<(), Fault> {
        self.extras.store(draft)
    }
}

impl Stream {
    fn delta(&mut self, delta: &Value, draft: &mut Draft) -> Result<(), Fault> {
        // A server that sends both fields sends the same words in each.
        if let Some(piece) = filled(&delta["reasoning_content"]).or(filled(&delta["reasoning"])) {
            self.prose.write(Kind::Thinking, piece, draft)?;
        }
        self.extras.read_details(delta, draft)?;
        match &delta["content"] {
            Value::String(piece) => {
                self.tags.split(piece, &mut |kind, piece| self.prose.write(kind, piece, draft))?;
            }
            Value::Array(chunks) => self.chunks(Kind::Text, chunks, draft)?,
            _ => {}
        }
        if let Some(piece) = filled(&delta["refusal"]) {
            self.refused = true;
            self.prose.write(Kind::Text, piece, draft)?;
        }
        for fragment in delta["tool_calls"].as_array().into_iter().flatten() {
            self.flush(draft)?;
            if let Some(place) = self.calls.read(fragment, draft)? {
                self.extras.read_call(place, fragment);
            }
        }
        Ok(())
    }

    /// Content as a list of typed chunks, in which thinking is a nested list.
    fn chunks(&mut self, kind: Kind, chunks: &[Value], draft: &mut Draft) -> Result<(), Fault> {
        chunks.iter().try_for_each(|chunk| match chunk["thinking"].as_array() {
            Some(thoughts) => self.chunks(Kind::Thinking, thoughts, draft),
            None => self.prose.write(kind, filled(&chunk["text"]).unwrap_or_default(), draft),
        })
    }

    fn flush(&mut self, draft: &mut Draft) -> Result<(), Fault> {
        self.tags.flush(&mut |kind, piece| self.prose.write(kind, piece, draft))
    }

    fn stop(&self, reason: &str) -> Result<Stop, Fault> {
        Ok(match reason {
            "length" | "model_length" | "max_tokens" => Stop::OutputLimit,
            "content_filter" => Stop::Refused("a content filter stopped the reply".to_owned()),
            "error" | "abort" | "insufficient_system_resource" => return Err(Fault::Withdrawn),
            _ if self.refused => Stop::Refused("the model declined".to_owned()),
            _ => Stop::Finished,
        })
    }
}

fn count(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    let read = details["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64());
    Usage::from_inclusive(
        number(&usage["prompt_tokens"]),
        read.unwrap_or(0),
        number(&details["cache_write_tokens"]),
        number(&usage["completion_tokens"]),
    )
}
