//! The settings of dictation.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::voice::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct VoiceSettings {
    /// Whether Alt+V dictates.
    pub enabled: bool,
    /// What transcribes. `auto` takes the first there is of `url`, OpenAI, Groq and the device.
    pub engine: Transcriber,
    /// The address of a Whisper-compatible server.
    pub url: Option<String>,
    /// The model to ask a server for.
    pub server_model: Option<String>,
    /// The model on the device: tiny, base, small, or a folder.
    pub model: Option<String>,
    /// A language's code, such as `de`. It is detected if this is unset or `auto`.
    pub language: Option<String>,
    /// The microphone, as `/voice device` saves it.
    pub device: Option<String>,
    /// A shell command that writes WAV to standard output, in place of a microphone.
    pub command: Option<String>,
    /// Whether a silence ends the recording and sends the draft.
    pub hands_free: bool,
    /// Whether names from the project's files and the conversation guide the transcription.
    pub repository_words: bool,
    /// Words to expect, spelled as they should be written.
    pub glossary: Vec<String>,
    /// What to write in place of what is heard, such as `{"cube control": "kubectl"}`.
    pub replacements: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transcriber {
    Auto,
    Device,
    Server,
    Openai,
    Groq,
}

impl Default for VoiceSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            engine: Transcriber::Auto,
            url: None,
            server_model: None,
            model: None,
            language: None,
            device: None,
            command: None,
            hands_free: false,
            repository_words: true,
            glossary: Vec::new(),
            replacements: BTreeMap::new(),
        }
    }
}

impl VoiceSettings {
    pub fn source(&self) -> Source {
        self.command.clone().map_or_else(|| Source::Device(self.device.clone()), Source::Command)
    }

    /// In lower case and without a region, so `de-AT` is `de`.
    pub fn language(&self) -> Result<Option<String>, String> {
        let given = self.language.as_deref().unwrap_or_default().trim();
        let code = given.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        match code.len() {
            _ if code.is_empty() || code == "auto" => Ok(None),
            2 | 3 if code.bytes().all(|byte| byte.is_ascii_lowercase()) => Ok(Some(code)),
            _ => Err(format!("voice.language takes a code such as en or de, not {given}.")),
        }
    }
}
