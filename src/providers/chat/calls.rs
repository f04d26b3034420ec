//! Sorts streamed fragments into tool calls. Neither `index` nor `id` can be trusted alone:
//! servers leave out either, send the same index for every call, and repeat ids and names.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::providers::draft::{Draft, Kind, Part};
use crate::providers::{Fault, filled};

/// For each call, the index that the server gave it and its part in the draft.
#[derive(Default)]
pub struct Calls(Vec<(Option<u64>, usize)>);

struct Fragment<'a> {
    index: Option<u64>,
    id: Option<&'a str>,
    name: Option<&'a str>,
    arguments: Cow<'a, str>,
}

impl Calls {
    /// Returns which of the calls the fragment belongs to, counting from 0.
    pub fn read(&mut self, fragment: &Value, draft: &mut Draft) -> Result<Option<usize>, Fault> {
        let fragment = Fragment {
            index: fragment["index"].as_u64(),
            id: filled(&fragment["id"]),
            name: filled(&fragment["function"]["name"]),
            arguments: match &fragment["function"]["arguments"] {
                Value::Null => "".into(),
                Value::String(piece) => piece.into(),
                whole => whole.to_string().into(),
            },
        };
        let part = match self.continued_by(&fragment, draft.parts()) {
            Some(part) => part,
            None if fragment.id.or(fragment.name).is_none() && fragment.arguments.is_empty() => {
                return Ok(None);
            }
            None => {
                let part = draft.open(Kind::Call)?;
                self.0.push((fragment.index, part));
                part
            }
        };
        draft.label(part, fragment.id, fragment.name)?;
        draft.append(part, &fragment.arguments)?;
        Ok(self.0.iter().rposition(|call| call.1 == part))
    }

    fn continued_by(&self, fragment: &Fragment, parts: &[Part]) -> Option<usize> {
        let in_slot = |index| fragment.index.is_none() || fragment.index == index;
        let mut calls = self.0.iter().rev().filter(|call| in_slot(call.0)).map(|call| call.1);
        let same_id = fragment.id.and_then(|id| calls.clone().find(|&part| parts[part].id == id));
        same_id.or_else(|| calls.next()).filter(|&part| !fragment.follows(&parts[part]))
    }
}

impl Fragment<'_> {
    /// Whether this begins a new call after `call`, rather than adding to it.
    fn follows(&self, call: &Part) -> bool {
        let Some(name) = self.name.filter(|_| !call.name.is_empty()) else { return false };
        let opens = self.arguments.trim_start().starts_with('{');
        match self.id {
            _ if name != call.name => true,
            Some(id) if id != call.id => true,
            Some(_) => opens && is_whole(&call.body),
            None => is_whole(&call.body),
        }
    }
}

fn is_whole(arguments: &str) -> bool {
    arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(arguments).is_ok()
}
