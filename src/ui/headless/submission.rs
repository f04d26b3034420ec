//! A prompt as a program sends it.

use serde::Deserialize;
use serde_json::Value;

use crate::domain::{Prompt, Role};

/// As many as the strictest provider takes in one request.
const MAX_IMAGES: usize = 20;
const SHAPE: &str = "`content` must be a string, or a list of text blocks and base64 images";

#[derive(Debug, Default, PartialEq)]
pub struct Submission {
    /// The id of the request that it came in, if it did.
    pub id: Value,
    pub prompt: Prompt,
    /// In base64, until they have been loaded as attachments.
    pub images: Vec<String>,
}

impl Submission {
    pub fn of(text: String) -> Self {
        Self { prompt: text.into(), ..Self::default() }
    }

    /// Reads a line of stream-json, with or without its envelope.
    pub(super) fn read(line: &Value) -> Result<(Role, Self), String> {
        let message = line.get("message").unwrap_or(line);
        let role = Role::deserialize(&message["role"])
            .map_err(|_| r#"`role` must be "user" or "assistant""#)?;
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        match &message["content"] {
            Value::String(text) => texts.push(text.as_str()),
            Value::Array(blocks) => {
                for block in blocks {
                    match (block["text"].as_str(), block["source"]["data"].as_str()) {
                        (Some(text), _) => texts.push(text),
                        (_, Some(data)) if block["type"] == "image" => images.push(data.into()),
                        _ => return Err(SHAPE.into()),
                    }
                }
            }
            _ => return Err(SHAPE.into()),
        }
        let is_verbatim = line["client_composed"] == true;
        let prompt = Prompt { is_verbatim, ..texts.join("\n\n").into() };
        Ok((role, Self { id: Value::Null, prompt, images }.checked()?))
    }

    pub fn checked(mut self) -> Result<Self, String> {
        match (self.prompt.text.trim(), self.images.len()) {
            ("", 0) => return Err("the message is empty".into()),
            (_, count) if count > MAX_IMAGES => {
                return Err(format!("a message can hold {MAX_IMAGES} images at most"));
            }
            ("", _) => self.prompt.text = "[image]".into(),
            _ => {}
        }
        Ok(self)
    }
}
