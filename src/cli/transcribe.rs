//! `wych transcribe`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::runtime::voice::{self, Transcribe};

#[derive(Debug, Args)]
pub struct TranscribeCommand {
    /// WAV, FLAC, MP3 or Ogg Vorbis; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What transcribes
    #[arg(long, value_parser = ["auto", "device", "server", "openai", "groq"])]
    engine: Option<String>,
    /// Transcribe on the device, with this model: tiny, base, small or a folder
    #[arg(long, conflicts_with = "engine")]
    model: Option<String>,
    /// The language's code, such as de; detected if left out
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Take no names from this folder's files
    #[arg(long)]
    no_repository_words: bool,
    /// Download the model if it is not here yet
    #[arg(long)]
    download: bool,
    /// Count the project's files as trusted
    #[arg(long)]
    trust: bool,
}

impl TranscribeCommand {
    pub fn run(self) -> Result<u8, String> {
        let engine = self.engine.or(self.model.as_ref().map(|_| "device".into()));
        let words = self.no_repository_words.then_some(false);
        let mut voice = json!({
            "engine": engine,
            "model": self.model,
            "language": self.language,
            "repository_words": words,
        });
        voice.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        let Self { files, download: may_download, trust, .. } = self;
        let settings = json!({ "voice": voice });
        voice::transcribe(Transcribe { files, settings, may_download, trust })
    }
}
