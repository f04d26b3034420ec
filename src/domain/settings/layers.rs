//! Where each value comes from, and how the sources add up to one [`Settings`].

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::{self, Document};
use super::schema::{self, SCHEMA};
use super::{Change, Edit, Settings};

/// Under these keys the lists of all files add up. Elsewhere a later list replaces an earlier one.
const ADDITIVE: [&str; 2] = ["permissions", "hooks"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    User,
    Project,
    Local,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    /// An object, empty if there is no file.
    pub values: Value,
}

impl Layer {
    /// Reads a file's text. A key that is unknown, and may be a later release's, only warns.
    pub fn parse(
        scope: Scope,
        path: PathBuf,
        text: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let document = Document::parse(&path, text)?;
        let values = document.values();
        if values != json!({}) {
            file::settings(&values).map_err(|(keys, why)| document.fault(&keys, &why))?;
            let unknown = schema::unknown(&SCHEMA, &values).into_iter();
            warnings.extend(unknown.map(|(keys, why)| document.fault(&keys, &why)));
        }
        Ok(Self { scope, path, values })
    }

    /// Takes out the keys that count only in a trusted folder, and returns them with their values.
    pub fn withhold(&mut self) -> Vec<(String, Value)> {
        let Some(values) = self.values.as_object_mut().filter(|it| !it.is_empty()) else {
            return Vec::new();
        };
        let risky = schema::keys(&SCHEMA).filter(|(_, schema)| !schema::is_harmless(schema));
        risky.filter_map(|(key, _)| values.shift_remove_entry(key)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    /// A later one wins.
    pub files: Vec<Layer>,
    /// Wins over all files: variables, flags, and what the user has changed during this run.
    pub run: Value,
}

impl Default for Layers {
    fn default() -> Self {
        Self { files: Vec::new(), run: json!({}) }
    }
}

impl Layers {
    pub fn settings(&self) -> Result<Settings, String> {
        let mut all = json!({});
        for values in self.files.iter().map(|layer| &layer.values).chain([&self.run]) {
            merge(&mut all, values, false);
        }
        file::settings(&all).map_err(|(keys, why)| format!("{}: {why}", keys.join(".")))
    }

    /// These layers after a change to the file of `scope`, or with none to this run alone.
    pub fn changed(&self, scope: Option<Scope>, change: &Change) -> Result<Self, String> {
        let mut next = self.clone();
        let file = next.files.iter_mut().rfind(|layer| Some(layer.scope) == scope);
        let is_saved = file.map(|file| change.apply_to(&mut file.values)).transpose()?.is_some();
        // What the user has just chosen must win over flags and later files.
        if !is_saved || !matches!(change.edit, Edit::Add(_)) {
            change.apply_to(&mut next.run)?;
        }
        Ok(next)
    }
}

fn merge(base: &mut Value, over: &Value, lists_add_up: bool) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                let adds_up = lists_add_up || ADDITIVE.contains(&key.as_str());
                merge(base.entry(key).or_insert(Value::Null), value, adds_up);
            }
        }
        (Value::Array(base), Value::Array(more)) if lists_add_up => base.extend_from_slice(more),
        (base, over) => *base = over.clone(),
    }
}
