//! What a gateway attaches to a reply and wants back: OpenRouter's `reasoning_details`, and the
//! `extra_content` in which Gemini signs a call.

use serde_json::{Map, Value};

use crate::domain::Api;
use crate::providers::Fault;
use crate::providers::draft::Draft;

/// The keys of the opaque block. The second holds an object whose keys count the reply's calls.
pub const DETAILS: &str = "reasoning_details";
pub const CALL_EXTRAS: &str = "extra_content";

/// The fields of a detail that arrive in pieces.
const STREAMED: [&str; 2] = ["text", "summary"];

#[derive(Default)]
pub struct Extras {
    details: Vec<Map<String, Value>>,
    calls: Map<String, Value>,
}

impl Extras {
    pub fn read_details(&mut self, delta: &Value, draft: &mut Draft) -> Result<(), Fault> {
        for piece in delta[DETAILS].as_array().into_iter().flatten().filter_map(Value::as_object) {
            draft
                .spend(piece.values().filter_map(Value::as_str).map(str::len).sum::<usize>() + 1)?;
            match self.details.last_mut().filter(|detail| continues(detail, piece)) {
                Some(detail) => merge(detail, piece),
                None => self.details.push(piece.clone()),
            }
        }
        Ok(())
    }

    pub fn read_call(&mut self, place: usize, fragment: &Value) {
        if fragment[CALL_EXTRAS].is_object() {
            self.calls.insert(place.to_string(), fragment[CALL_EXTRAS].clone());
        }
    }

    pub fn store(self, draft: &mut Draft) -> Result<(), Fault> {
        let mut all = Map::new();
        if !self.details.is_empty() {
            all.insert(DETAILS.into(), self.details.into());
        }
        if !self.calls.is_empty() {
            all.insert(CALL_EXTRAS.into(), self.calls.into());
        }
        if all.is_empty() { Ok(()) } else { draft.keep(Api::ChatCompletions, &all.into()) }
    }
}

/// Encrypted details come whole, and a signature ends the text that it signs.
fn continues(detail: &Map<String, Value>, piece: &Map<String, Value>) -> bool {
    let is_signed =
        detail.get("signature").and_then(Value::as_str).is_some_and(|it| !it.is_empty());
    let is_same = ["type", "index"].iter().all(|key| detail.get(*key) == piece.get(*key));
    is_same && !is_signed && !piece.contains_key("data")
}

fn merge(detail: &mut Map<String, Value>, piece: &Map<String, Value>) {
    for (key, value) in piece.iter().filter(|(_, value)| !value.is_null() && *value != "") {
        match (detail.get_mut(key), value) {
            (Some(Value::String(text)), Value::String(more)) if STREAMED.contains(&&**key) => {
                text.push_str(more);
            }
            _ => drop(detail.insert(key.clone(), value.clone())),
        }
    }
}
