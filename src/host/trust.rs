//! The user's answers on what each project's files ask for. Everything here blocks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::{self, Access};

/// Whether each grant, by its digest, is trusted.
pub type Answers = BTreeMap<String, bool>;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    #[serde(default)]
    folders: BTreeMap<String, Answers>,
    /// A later release's.
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
}

pub struct Trust {
    path: PathBuf,
    folder: String,
}

impl Trust {
    pub fn new(wych_home: &Path, project: &Path) -> Self {
        Self { path: wych_home.join("trust.json"), folder: project.to_string_lossy().into() }
    }

    pub fn answers(&self) -> Result<Answers, String> {
        let mut stored = self.parse(&settings::read(&self.path)?)?;
        Ok(stored.folders.remove(&self.folder).unwrap_or_default())
    }

    pub fn record(&self, digests: Vec<String>, is_trusted: bool) -> Result<(), String> {
        settings::update(&self.path, Access::OwnerOnly, |text| {
            let mut stored = self.parse(text)?;
            let answers = stored.folders.entry(self.folder.clone()).or_default();
            answers.extend(digests.into_iter().map(|digest| (digest, is_trusted)));
            serde_json::to_string_pretty(&stored).map_err(|error| error.to_string())
        })
    }

    fn parse(&self, text: &str) -> Result<Stored, String> {
        let values = crate::domain::settings::parse(&self.path, text)?;
        serde_json::from_value(values).map_err(|error| format!("{}: {error}", self.path.display()))
    }
}
