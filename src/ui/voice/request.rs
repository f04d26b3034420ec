//! How to transcribe, as the settings and the conversation now stand.

use std::path::Path;

use super::words;
use crate::agent::Core;
use crate::domain::Settings;
use crate::domain::setup::Found;
use crate::domain::voice::{Repository, Request};
use crate::policy::Policy;
use crate::providers::speech::{self, Places};

pub fn of(
    settings: &Settings,
    found: &Found,
    policy: &Policy,
    project: &Path,
) -> Result<Request, String> {
    let voice = &settings.voice;
    let places = Places { project, home: &policy.home, wych_home: &policy.wych_home };
    let repository = || Repository { root: project.into(), hidden: policy.hidden() };
    Ok(Request {
        engine: speech::engine(settings, &|name| found.var(name), places)?,
        language: voice.language()?,
        repository: voice.repository_words.then(repository),
        glossary: voice.glossary.clone(),
        replacements: voice.replacements.clone().into_iter().collect(),
        recent: Vec::new(),
    })
}

/// With the names in the conversation and in `draft`.
pub fn in_session(core: &Core, draft: &str) -> Result<Request, String> {
    let Core { shared, found, record, agent, .. } = core;
    let mut request = of(&shared.settings, found, &shared.policy, &record.meta.cwd)?;
    if request.repository.is_some() {
        request.recent = words::recent(draft, agent.history().iter().map(|message| &**message));
    }
    Ok(request)
}
