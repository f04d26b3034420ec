//! Reads a Responses stream. Deltas show progress, and a finished item makes up for any that a
//! server left out.

use serde_json::{Map, Value};

use crate::domain::{Api, Stop, Usage};
use crate::providers::draft::{Draft, Kind};
use crate::providers::{Events, Fault, Flow, filled, list, number, string};

/// What goes back with a message or a call, besides its content.
const LABELS: [&str; 4] = ["type", "id", "status", "phase"];

#[derive(Default)]
pub struct Stream {
    items: Vec<Item>,
    refused: bool,
}

struct Item {
    kind: Kind,
    index: Option<u64>,
    id: String,
    /// Its places in the draft.
    opaque: usize,
    part: usize,
    is_done: bool,
}

impl Events for Stream {
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault> {
        if data.trim() == "[DONE]" {
            return Ok(Flow::Done);
        }
        let event: Value = serde_json::from_str(data).map_err(Fault::Malformed)?;
        let (index, response) = (event["output_index"].as_u64(), &event["response"]);
        let mut extend = |kind, piece| {
            let item = self.item(kind, index, &event["item_id"], draft)?;
            draft.append(item.part, piece)
        };
        match string(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" => extend(Kind::Text, string(&event["delta"]))?,
            "function_call_arguments.delta" => extend(Kind::Call, string(&event["delta"]))?,
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                extend(Kind::Thinking, string(&event["delta"]))?;
            }
            "reasoning_summary_part.added" if number(&event["summary_index"]) > 0 => {
                extend(Kind::Thinking, "\n\n")?;
            }
            "refusal.delta" => {
                extend(Kind::Text, string(&event["delta"]))?;
                self.refused = true;
            }
            "output_item.added" => self.take(&event["item"], index, false, draft)?,
            "output_item.done" => self.take(&event["item"], index, true, draft)?,
            "completed" | "incomplete" => return self.close(response, draft),
            "failed" => return Err(Fault::Reported(response.clone())),
            kind if kind == "error" || !event["error"].is_null() => {
                return Err(Fault::Reported(event));
            }
            _ => {}
        }
        Ok(Flow::More)
    }
}

impl Stream {
    /// The unfinished item that an event is about, opened if it is new. Some servers give no index.
    fn item(
        &mut self,
        kind: Kind,
        index: Option<u64>,
        id: &Value,
        draft: &mut Draft,
    ) -> Result<&mut Item, Fault> {
        let id = string(id);
        let found = self.items.iter().rposition(|item| {
            let is_named = match index.zip(item.index) {
                Some((wanted, own)) => wanted == own,
                None => id.is_empty() || item.id.is_empty() || item.id == id,
            };
            item.kind == kind && !item.is_done && is_named
        });
        let place = found.unwrap_or(self.items.len());
        if found.is_none() {
            let (opaque, part) = (draft.open(Kind::Opaque(Api::Responses))?, draft.open(kind)?);
            self.items.push(Item { kind, index, id: id.to_owned(), opaque, part, is_done: false });
        }
        Ok(&mut self.items[place])
    }

    fn take(
        &mut self,
        output: &Value,
        index: Option<u64>,
        is_done: bool,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let kind = match string(&output["type"]) {
            "message" => Kind::Text,
            "reasoning" => Kind::Thinking,
            "function_call" => Kind::Call,
            _ => return Ok(()),
        };
        let id = output.get("id").unwrap_or(&output["call_id"]);
        let item = self.item(kind, index, id, draft)?;
        draft.label(item.part, filled(&output["call_id"]), filled(&output["name"]))?;
        if !is_done {
            return Ok(());
        }
        item.is_done = true;
        let texts = |field: &str| list(&output[field]).iter().map(|part| string(&part["text"]));
        let whole = match kind {
            Kind::Call => string(&output["arguments"]).to_owned(),
            _ => texts("summary").chain(texts("content")).collect(),
        };
        let missing = whole.strip_prefix(&draft.parts()[item.part].body).unwrap_or_default();
        draft.append(item.part, missing)?;
        let fields = output.as_object().into_iter().flatten();
        let kept =
            fields.filter(|(key, _)| kind == Kind::Thinking || LABELS.contains(&key.as_str()));
        let kept: Map<_, _> = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        draft.append(item.opaque, &Value::from(kept).to_string())
    }

    fn close(&mut self, response: &Value, draft: &mut Draft) -> Result<Flow, Fault> {
        if self.items.iter().all(|item| !item.is_done) {
            for (index, output) in (0..).zip(list(&response["output"])) {
                self.take(output, Some(index), true, draft)?;
            }
        }
        draft.id = string(&response["id"]).to_owned();
        let (usage, details) = (&response["usage"], &response["usage"]["input_tokens_details"]);
        draft.set_usage(Usage::from_inclusive(
            number(&usage["input_tokens"]),
            number(&details["cached_tokens"]),
            number(&details["cache_write_tokens"]),
            number(&usage["output_tokens"]),
        ));
        draft.stop = Some(match filled(&response["incomplete_details"]["reason"]) {
            Some("content_filter") => {
                Stop::Refused("a content filter stopped the reply".to_owned())
            }
            Some(_) => Stop::OutputLimit,
            None if self.refused => Stop::Refused("the model declined".to_owned()),
            None if response["status"] == "incomplete" => Stop::OutputLimit,
            None => Stop::Finished,
        });
        Ok(Flow::Done)
    }
}
