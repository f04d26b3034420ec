//! Reads one line of a client's as a JSON object, or as much of it as tells whom to answer.

use serde_json::Value;

use crate::ui::headless::Piped;

/// Clients put a message's kind and id first.
pub const HEAD_BYTES: usize = 512;

pub enum Frame {
    Whole(Value),
    /// With the fields at its start that could be read.
    Broken(Value, String),
    Ended,
}

impl Frame {
    /// `None` for what needs no answer, such as a blank line.
    pub fn read(piped: &Piped) -> Option<Self> {
        Some(match piped {
            Piped::Began | Piped::Image(_) => return None,
            Piped::Text(line) if line.trim().is_empty() => return None,
            Piped::Text(line) => match line.parse() {
                Ok(object @ Value::Object(_)) => Self::Whole(object),
                Ok(_) => Self::broken("", "it is not a JSON object"),
                Err(error) => Self::broken(line, &format!("it is not valid JSON: {error}")),
            },
            Piped::Skipped { head, cause } => Self::broken(head, cause),
            Piped::Ended | Piped::Failed(_) => Self::Ended,
        })
    }

    fn broken(line: &str, cause: &str) -> Self {
        let head = &line[..line.floor_char_boundary(HEAD_BYTES)];
        let cuts = head.rmatch_indices(',').map(|(at, _)| &head[..at]);
        let mut mended = cuts.flat_map(|start| ["}", "}}"].map(|end| format!("{start}{end}")));
        let fields = mended.find_map(|text| text.parse().ok()).unwrap_or_default();
        Self::Broken(fields, format!("A message was refused, as {cause}."))
    }
}

/// The string under `key`, or an error that names it.
pub fn text<'a>(object: &'a Value, key: &str) -> Result<&'a str, String> {
    object[key].as_str().ok_or_else(|| format!("`{key}` must be a string."))
}

/// The items of a list. Anything else has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
