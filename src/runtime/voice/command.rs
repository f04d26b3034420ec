//! `wych transcribe`.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use wych_widgets::text::printable;

use super::Transcriber;
use crate::app::Config;
use crate::domain::voice::{Engine, Unready, Weights};
use crate::host::speech::download::{download, missing};
use crate::runtime::launch::{block_on, print};
use crate::runtime::setup::load::Sources;
use crate::ui::voice::{request, view};

pub struct Transcribe {
    /// `-` is standard input.
    pub files: Vec<PathBuf>,
    /// What the flags say of the settings.
    pub settings: Value,
    pub may_download: bool,
    pub trust: bool,
}

/// Prints one line for each file.
pub fn transcribe(
    Transcribe { files, settings, may_download, trust }: Transcribe,
) -> Result<u8, String> {
    let (sources, mut config) = (Sources::locate(trust)?, Config::default());
    config.layers.run = settings;
    let mut warnings = Vec::new();
    let settings = sources.configure(&mut config, false, &mut warnings)?;
    warnings.iter().for_each(|warning| eprintln!("wych: {}", printable(warning)));
    let policy = sources.policy(&config, &settings, Default::default(), &[])?;
    let request = request::of(&settings, &config.found, &policy, &sources.project)?;
    let transcriber = Transcriber::new(sources.credentials);
    block_on(async {
        if let Engine::Device(weights @ Weights { megabytes: Some(_), .. }) = &request.engine
            && may_download
            && missing(&weights.folder).is_some()
        {
            fetch(&transcriber, weights).await?;
        }
        for file in files {
            let text = transcriber.recording(open(&file)?, &request).await;
            print(&text.map_err(|why| match why {
                Unready::Missing(Weights { name, megabytes, .. }) => format!(
                    "{name} has not been downloaded. --download fetches its {} MB from Hugging Face.",
                    megabytes.unwrap_or_default()
                ),
                Unready::Failed(why) => format!("{}: {why}", file.display()),
            })?)?;
        }
        Ok(0)
    })?
}

fn open(file: &Path) -> Result<Box<dyn Read + Send + Sync>, String> {
    if file == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(file).map_err(|error| format!("{}: {error}", file.display()))?))
}

async fn fetch(transcriber: &Transcriber, weights: &Weights) -> Result<(), String> {
    let is_watched = io::stderr().is_terminal();
    let show = |percent| {
        if is_watched {
            eprint!("\r{}", view::progress(&weights.name, percent));
        }
    };
    let result = download(&transcriber.client.http, weights, show).await;
    if is_watched {
        eprint!("\r\x1b[K");
    }
    result
}
