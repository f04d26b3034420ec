//! Parts of a history that a server has refused to take. They stay in the session, and are left
//! out of what that model is sent for the rest of the run.

use std::collections::HashSet;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::domain::{Block, Image, Message, Model, ModelRequest, Role};

/// What a server says of reasoning that it will not take back: any phrase, or a subject with a
/// complaint. In lower case.
const REASONING_PHRASES: [&str; 5] = [
    "bound to a different conversation",
    "encrypted content",
    "invalid_encrypted_content",
    "items are not persisted",
    "of type 'reasoning'",
];
const REASONING_SUBJECTS: [&str; 2] = ["thinking", "thought"];
const REASONING_COMPLAINTS: [&str; 3] = ["signature", "cannot be modified", "invalid `data`"];
const IMAGE_WORDS: [&str; 5] = ["image", "multimodal", "multi-modal", "vision input", "mmproj"];

/// What a request may pass without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Reasoning,
    Images,
}

impl Blame {
    /// Servers without vision answer 404 or 500 as well as 400.
    pub(super) fn of(status: u16, said: &str) -> Option<Self> {
        let said = said.to_lowercase();
        let any = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let is_reasoning =
            any(&REASONING_PHRASES) || (any(&REASONING_SUBJECTS) && any(&REASONING_COMPLAINTS));
        match status {
            400 | 404 if is_reasoning => Some(Self::Reasoning),
            400 | 404 | 413 | 415 | 422 | 500 if any(&IMAGE_WORDS) => Some(Self::Images),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Refusals(HashSet<u64>);

impl Refusals {
    /// Marks what is to blame in a request. Returns whether there was any left to mark.
    pub fn mark(&mut self, blame: Blame, request: &ModelRequest) -> bool {
        let all = request.messages.iter().map(AsRef::as_ref);
        let model = &request.model;
        match blame {
            // Leaving out only some reasoning can be refused too.
            Blame::Reasoning => self.add(model, all.flat_map(|it| &it.content).filter_map(seal)),
            // The server has most likely taken the images from before its last reply.
            Blame::Images => {
                self.add(model, new_images(request).map(|image| &*image.data))
                    || self.add(model, all.flat_map(images).map(|image| &*image.data))
            }
        }
    }

    fn add<'a>(&mut self, model: &Model, parts: impl Iterator<Item = &'a str>) -> bool {
        let before = self.0.len();
        self.0.extend(parts.map(|part| key(model, part)));
        self.0.len() > before
    }

    pub(super) fn holds(&self, model: &Model, part: &str) -> bool {
        !self.0.is_empty() && self.0.contains(&key(model, part))
    }
}

fn key(model: &Model, part: &str) -> u64 {
    xxh3_64_with_seed(part.as_bytes(), xxh3_64(model.name().as_bytes()))
}

/// What a server checks a block of reasoning by.
pub(super) fn seal(block: &Block) -> Option<&str> {
    let seal = match block {
        Block::Thinking { signature, .. } => signature.as_deref(),
        Block::RedactedThinking { data } | Block::Opaque { data, .. } => Some(data.as_str()),
        _ => None,
    };
    seal.filter(|seal| !seal.is_empty())
}

/// What to tell the user when a new image goes to a model that is known not to take any.
pub fn unseen_images(request: &ModelRequest) -> Option<String> {
    let is_lost = !request.model.sees_images && new_images(request).next().is_some();
    is_lost
        .then(|| format!("Going on without the image. {} does not take images.", request.model.id))
}

/// Those that came after the last reply.
fn new_images(request: &ModelRequest) -> impl Iterator<Item = &Image> {
    let newest = request.messages.iter().rev().take_while(|message| message.role == Role::User);
    newest.flat_map(|message| images(message))
}

fn images(message: &Message) -> impl Iterator<Item = &Image> {
    message.content.iter().flat_map(|block| match block {
        Block::Image(image) => std::slice::from_ref(image),
        Block::ToolResult(result) => &result.outcome.images,
        _ => &[],
    })
}
