//! The files that keys come from: wych's own `auth.json`, and a project's `.env`. Both block.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::settings::{self, Access};
use crate::domain::settings::{Change, Edit, parse};

/// Stands in for `$` while dotenvy reads a file, or it would copy variables of the user's into it.
const DOLLAR: &str = "\u{0}";

/// `{"keys": {"OPENAI_API_KEY": "…"}}`. Whatever else is in it is kept.
pub struct Store(pub PathBuf);

impl Store {
    pub fn in_home(wych_home: &Path) -> Self {
        Self(wych_home.join("auth.json"))
    }

    pub fn keys(&self) -> Result<BTreeMap<String, String>, String> {
        let values = parse(&self.0, &settings::read(&self.0)?)?;
        let keys = values["keys"].as_object().into_iter().flatten();
        Ok(keys.filter_map(|(name, key)| Some((name.clone(), key.as_str()?.into()))).collect())
    }

    pub fn set(&self, name: &str, key: &str) -> Result<(), String> {
        match key.trim().trim_start_matches('\u{feff}').trim_matches(['"', '\'']) {
            "" => Err("The key is empty.".into()),
            key if key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                self.edit(name, Edit::Set(key.into()))
            }
            _ => Err("That holds a space or another character that no key has.".into()),
        }
    }

    pub fn remove(&self, name: &str) -> Result<(), String> {
        self.edit(name, Edit::Unset)
    }

    fn edit(&self, name: &str, edit: Edit) -> Result<(), String> {
        let change = Change { key: format!("keys.{name}"), edit };
        settings::update(&self.0, Access::OwnerOnly, |text| change.apply(&self.0, text))
    }
}

/// The plain values in a `.env` file. It belongs to the project, which may read it by other rules,
/// so whatever cannot be understood is passed over: a folder of that name, a line, an expansion.
pub fn dotenv(path: &Path) -> BTreeMap<String, String> {
    let text = settings::read(path).unwrap_or_default().replace('$', DOLLAR);
    // Line by line, so that one stray quote cannot swallow the rest.
    let entries = text.lines().flat_map(|line| dotenvy::from_read_iter(line.as_bytes())).flatten();
    entries.filter(|(_, value)| !value.trim().is_empty() && !value.contains(DOLLAR)).collect()
}
