//! What the doctor says of dictation. Nothing is recorded, and no speech server is contacted.

use crate::domain::Settings;
use crate::domain::setup::Health::{Good, Note, Warning};
use crate::domain::setup::{Check, Found};
use crate::domain::voice::Engine;
use crate::host::speech::{capture, download};
use crate::providers::speech::{self, Places};
use crate::runtime::setup::load::Sources;

/// Blocks.
pub fn checks(sources: &Sources, settings: &Settings, found: &Found) -> [Check; 2] {
    let (voice, Sources { project, home, wych_home, .. }) = (&settings.voice, sources);
    let engine = speech::engine(settings, &|it| found.var(it), Places { project, home, wych_home });
    let engine = voice.language().and(engine).and_then(|engine| match &engine {
        Engine::Device(weights) if download::missing(&weights.folder).is_some() => {
            Err(format!("The model is not in {} yet. /voice fetches it.", weights.folder.display()))
        }
        _ => Ok(format!("Audio {engine}")),
    });
    let check = |subject, finding: Result<String, String>| match finding {
        Ok(finding) if voice.enabled => Good.of(subject, finding),
        Err(why) if voice.enabled => Warning.of(subject, why),
        Ok(finding) | Err(finding) => Note.of(subject, finding),
    };
    let engine = if voice.enabled { engine } else { Ok("Off. /voice turns it on".into()) };
    [check("Voice", engine), check("Microphone", capture::describe(&voice.source()))]
}
