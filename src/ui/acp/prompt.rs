//! An editor's prompt, with the files and images in it.

use agent_client_protocol_schema::v1::{ContentBlock, EmbeddedResourceResource, PromptRequest};
use serde_json::Value;
use url::Url;

use super::rpc::{self, Fault};
use crate::agent::prompt;
use crate::domain::Block;
use crate::ui::headless::Submission;

pub fn read(frame: &Value) -> Result<Submission, Fault> {
    let request: PromptRequest = rpc::params(frame)?;
    let mut sent = Submission { id: frame["id"].clone(), ..Submission::default() };
    for block in request.prompt {
        let words = match block {
            ContentBlock::Text(block) => block.text,
            ContentBlock::ResourceLink(link) => place(&link.uri),
            ContentBlock::Image(image) => {
                sent.images.push(image.data);
                continue;
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                EmbeddedResourceResource::TextResourceContents(file) => {
                    let place = place(&file.uri);
                    sent.prompt.attachments.push(Block::notice(prompt::shared(&place, &file.text)));
                    place
                }
                EmbeddedResourceResource::BlobResourceContents(file)
                    if file.mime_type.as_ref().is_some_and(|it| it.starts_with("image/")) =>
                {
                    sent.images.push(file.blob);
                    place(&file.uri)
                }
                _ => return Err("An attachment must be text or an image.".to_owned().into()),
            },
            _ => return Err("A prompt can hold text, images and files.".to_owned().into()),
        };
        // An editor splits a sentence at each mention, and may or may not keep the spaces.
        let text = &mut sent.prompt.text;
        let touch = |edge: Option<char>| edge.is_some_and(|it| !it.is_whitespace());
        if touch(text.chars().next_back()) && touch(words.chars().next()) {
            text.push(' ');
        }
        text.push_str(&words);
    }
    Ok(sent.checked()?)
}

/// A file by its path, which tools take, with any lines that the address names.
fn place(uri: &str) -> String {
    let file = Url::parse(uri).ok().filter(|url| url.scheme() == "file");
    let path = file.and_then(|url| {
        let lines = url.fragment().map(|lines| format!("#{lines}")).unwrap_or_default();
        Some(format!("{}{lines}", url.to_file_path().ok()?.display()))
    });
    path.unwrap_or_else(|| uri.into())
}
