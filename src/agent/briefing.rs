//! Puts instruction files into the system prompt, which is frozen by the first message, and tells
//! the model in new messages of files that have changed since.
//!
//! What the model has been told is read from the history itself, so it stays right through a
//! resume, a fork or a compaction.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Agent, prompt};
use crate::domain::{Block, InstructionFile, Instructions, Layer, System};

/// Starts the first line of a file's block, and of every notice about that file.
const FROM: &str = "Instructions from: ";

#[derive(Clone, Debug)]
pub struct Briefing {
    /// The system prompt of a new conversation, without the files.
    base: String,
    /// The names of the files in the system prompt.
    frozen: Vec<String>,
    found: Instructions,
}

impl Briefing {
    pub fn new(base: String, found: Instructions) -> Self {
        Self { base, frozen: Vec::new(), found }
    }

    /// For a subagent: the same files, after its own `base` or else this one, and then `more`.
    pub(super) fn for_child(&self, base: Option<&str>, more: &str) -> Self {
        let base = format!("{}\n\n{more}", base.unwrap_or(&self.base));
        Self::new(base.trim_start().into(), self.found.clone())
    }

    /// Puts `custom` in the place of the base and `more` after it, and gives the system prompt.
    /// Only they may change the one that was `saved` with a conversation.
    pub fn customise(
        &mut self,
        custom: Option<&str>,
        more: Option<&str>,
        saved: Option<System>,
    ) -> Arc<str> {
        let parts = [Some(custom.unwrap_or(&self.base)), more].into_iter().flatten();
        self.base = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        let is_custom = custom.is_some() || more.is_some();
        let saved = saved.filter(|saved| !is_custom || self.agrees_with(saved));
        self.freeze(saved)
    }

    /// Whether `system` was made from the same base.
    fn agrees_with(&self, system: &System) -> bool {
        let rest = system.text.strip_prefix(&self.base).map(str::trim_start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(prompt::INSTRUCTIONS))
    }

    /// The system prompt: the saved one, or else one made of the files as they are now.
    pub fn freeze(&mut self, saved: Option<System>) -> Arc<str> {
        let System { text, files } = saved.unwrap_or_else(|| self.compose());
        self.frozen = files;
        text
    }

    fn compose(&self) -> System {
        let files = &self.found.files;
        let preface = (!files.is_empty()).then(|| prompt::INSTRUCTIONS.to_owned());
        let base = (!self.base.is_empty()).then(|| self.base.clone());
        let parts: Vec<_> =
            base.into_iter().chain(preface).chain(files.iter().map(block)).collect();
        System { text: parts.join("\n\n").into(), files: files.iter().map(name).collect() }
    }
}

impl Agent {
    pub fn instructions(&self) -> &Instructions {
        &self.setup.briefing.found
    }

    /// The system prompt as a session stores it.
    pub fn system(&self) -> System {
        System { text: Arc::clone(&self.setup.system), files: self.setup.briefing.frozen.clone() }
    }

    /// As [`Briefing::customise`], for an agent that has been made already. Unless it `replaces`,
    /// a conversation that has begun keeps its prompt, and only subagents get the new one.
    pub fn rebrief(&mut self, custom: Option<&str>, more: Option<&str>, replaces: bool) {
        let saved = (!self.history.is_empty()).then(|| self.system());
        self.setup.system = self.setup.briefing.customise(custom, more, saved.clone());
        if saved.is_some() && !replaces {
            self.setup.system = self.setup.briefing.freeze(saved);
        }
    }

    /// Takes note of what is on disk now.
    pub fn instruct(&mut self, found: Instructions) {
        self.setup.briefing.found = found;
        if self.history.is_empty() {
            self.setup.system = self.setup.briefing.freeze(None);
        }
    }

    /// A notice for each file that is not as the model last saw it.
    pub(super) fn instruction_changes(&self) -> Vec<String> {
        let Briefing { frozen, found, .. } = &self.setup.briefing;
        let mut told: BTreeMap<&str, &str> = BTreeMap::new();
        told.extend(frozen.iter().map(|name| (name.as_str(), &*self.setup.system)));
        let blocks = self.history.iter().flat_map(|message| &message.content);
        told.extend(blocks.filter_map(|block| match block {
            Block::Notice { text } => Some((text.strip_prefix(FROM)?.lines().next()?, &**text)),
            _ => None,
        }));
        let mut notices = Vec::new();
        for file in &found.files {
            let block = block(file);
            if !told.remove(name(file).as_str()).is_some_and(|known| known.contains(&block)) {
                notices.push(format!("{block}\n{}", prompt::INSTRUCTIONS_CHANGED));
            }
        }
        for (name, known) in told {
            let notice = format!("{FROM}{name}\n{}", prompt::INSTRUCTIONS_GONE);
            notices.extend((known != notice).then_some(notice));
        }
        notices
    }
}

fn name(file: &InstructionFile) -> String {
    file.path.to_string_lossy().replace(['\n', '\r'], " ")
}

fn block(file: &InstructionFile) -> String {
    let about = if matches!(file.layer, Layer::Notes(_)) { prompt::NOTES } else { "" };
    format!("{FROM}{}\n{about}{}\n[End of file]", name(file), file.text)
}
