//! Reads Ollama's stream, in which a call arrives whole.

use serde_json::Value;

use crate::domain::{Stop, Usage};
use crate::providers::draft::{Draft, Kind};
use crate::providers::{Events, Fault, Flow, filled, list, number, string};

pub struct Stream;

impl Events for Stream {
    fn read(&mut self, data: &str, draft: &mut Draft) -> Result<Flow, Fault> {
        let line: Value = serde_json::from_str(data).map_err(Fault::Malformed)?;
        if !line["error"].is_null() {
            return Err(Fault::Reported(line));
        }
        let message = &line["message"];
        draft.write(Kind::Thinking, string(&message["thinking"]))?;
        draft.write(Kind::Text, string(&message["content"]))?;
        for call in list(&message["tool_calls"]) {
            let function = &call["function"];
            draft.whole_call(
                filled(&call["id"]),
                filled(&function["name"]),
                &function["arguments"],
            )?;
        }
        if line["done"] != true {
            return Ok(Flow::More);
        }
        let (prompt, output) = (number(&line["prompt_eval_count"]), number(&line["eval_count"]));
        draft.set_usage(Usage::from_inclusive(prompt, 0, 0, output));
        let is_cut = line["done_reason"] == "length";
        draft.stop = Some(if is_cut { Stop::OutputLimit } else { Stop::Finished });
        Ok(Flow::Done)
    }
}
