//! Turns what a server returns into text and pictures, within bounds.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::connection::Request;
use crate::domain::Outcome;
use crate::host::images;
use crate::host::shell::Shell;

/// The rest goes to a file that the model can read or search.
const MAX_TEXT_BYTES: usize = 40_000;
const MAX_IMAGES: usize = 8;

pub async fn result(request: &Request, result: &Value, shell: &Shell) -> Outcome {
    let mut outcome = Outcome { is_error: result["isError"] == true, ..Outcome::ok("") };
    match request {
        Request::Resources => list(result).iter().for_each(|it| add(&mut outcome, &listed(it))),
        Request::Resource(_) => {
            list(&result["contents"]).iter().for_each(|it| part(it, &mut outcome))
        }
        Request::Prompt(..) => prompt(list(&result["messages"]), &mut outcome),
        Request::Tool(..) => {
            let parts = list(&result["content"]);
            parts.iter().for_each(|it| part(it, &mut outcome));
            // Text that comes with it is meant to say the same.
            let has_text = parts.iter().any(|it| it["type"] == "text");
            if let Some(value) = result.get("structuredContent").filter(|_| !has_text) {
                add(&mut outcome, &value.to_string());
            }
        }
    }
    if outcome.text.trim().is_empty() && outcome.images.is_empty() {
        outcome.text = "[The server returned nothing.]".into();
    }
    bounded(outcome, shell).await
}

/// A prompt's messages as one, with their roles if it has both.
fn prompt(messages: &[Value], outcome: &mut Outcome) {
    let has_roles = messages.iter().any(|message| message["role"] != "user");
    for message in messages {
        if has_roles {
            add(outcome, &format!("[{}]", text(&message["role"])));
        }
        part(&message["content"], outcome);
    }
}

/// A content block, or a resource's contents.
fn part(part: &Value, outcome: &mut Outcome) {
    if let Some(resource) = part.get("resource") {
        add(outcome, &format!("[Resource {}]", text(&resource["uri"])));
        return self::part(resource, outcome);
    }
    match (part["text"].as_str(), part["data"].as_str().or(part["blob"].as_str())) {
        (Some(text), _) => add(outcome, text),
        (_, Some(data)) => {
            if let Err(why) = binary(data, outcome) {
                let kind = part["mimeType"].as_str().unwrap_or("Binary content");
                add(outcome, &format!("[{kind} is left out: {why}.]"));
            }
        }
        _ => add(outcome, &format!("[Resource {}]", listed(part))),
    }
}

fn binary(data: &str, outcome: &mut Outcome) -> Result<(), String> {
    let bytes = BASE64_STANDARD.decode(data).map_err(|_| "it is not in base64")?;
    match str::from_utf8(&bytes) {
        _ if images::is_image(&bytes) && outcome.images.len() == MAX_IMAGES => {
            return Err(format!("there are more than {MAX_IMAGES} images"));
        }
        _ if images::is_image(&bytes) => outcome.images.push(images::load(&bytes)?),
        Ok(text) if !text.contains('\0') => add(outcome, text),
        _ => return Err(format!("its {} bytes are neither text nor an image", bytes.len())),
    }
    Ok(())
}

fn listed(resource: &Value) -> String {
    let fields = ["uri", "uriTemplate", "name", "mimeType", "description"];
    let fields: Vec<_> = fields.iter().filter_map(|key| resource[key].as_str()).collect();
    fields.join(" · ")
}

async fn bounded(mut outcome: Outcome, shell: &Shell) -> Outcome {
    let bytes = outcome.text.len();
    if bytes > MAX_TEXT_BYTES {
        let mut spill = shell.spill();
        spill.write(outcome.text.as_bytes()).await;
        outcome.text.truncate(outcome.text.floor_char_boundary(MAX_TEXT_BYTES));
        let rest = spill.path().map(|path| format!(" Read or search {}.", path.display()));
        add(&mut outcome, &format!("[Cut short, of {bytes} bytes.{}]", rest.unwrap_or_default()));
    }
    outcome
}

fn add(outcome: &mut Outcome, text: &str) {
    if !outcome.text.is_empty() {
        outcome.text.push('\n');
    }
    outcome.text.push_str(text);
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
