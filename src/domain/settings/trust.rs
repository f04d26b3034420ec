//! What in a project's files needs the user's trust. Trust is given to each such thing as it is
//! written, so a change to one asks again, and any other change to the file does not.

use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::schema::{self, SCHEMA};
use super::{Layer, PERMISSIONS};

/// The keys of `permissions` that can only take access away.
const NARROWING: [&str; 2] = ["ask", "deny"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub file: PathBuf,
    pub key: String,
    /// The value, as it may be shown.
    pub shown: String,
    /// Of the file's path, the key and the value.
    pub digest: String,
}

impl Grant {
    /// Stands among the digests for the folder's own code, which language servers run. Only an
    /// answer to the question sets it: adding a rule or a server through wych does not.
    pub const FOLDER: &str = "folder";

    pub fn new(file: &Path, key: &str, value: &Value) -> Self {
        let whole = json!([file.to_string_lossy(), key, value]).to_string();
        let hash = digest(&SHA256, whole.as_bytes());
        Self {
            file: file.into(),
            key: key.into(),
            shown: value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            digest: HEXLOWER.encode(hash.as_ref()),
        }
    }

    /// One line for each file: its name under `project`, and its keys.
    pub fn summary(grants: &[Self], project: &Path) -> Vec<String> {
        let line = |grants: &[Self]| {
            let keys = grants.chunk_by(|a, b| a.key == b.key).map(|same| match same {
                [one] => one.key.clone(),
                _ => format!("{} ({})", same[0].key, same.len()),
            });
            let file = grants[0].file.strip_prefix(project).unwrap_or(&grants[0].file);
            format!("{}: {}", file.display(), keys.collect::<Vec<_>>().join(", "))
        };
        grants.chunk_by(|a, b| a.file == b.file).map(line).collect()
    }
}

impl Layer {
    /// Takes out what needs trust and does not have it, and returns that.
    pub fn withhold(&mut self, is_trusted: impl Fn(&Grant) -> bool) -> Vec<Grant> {
        let Self { path, values, .. } = self;
        let mut withheld = Vec::new();
        let mut keeps = |key: &str, value: &Value| {
            let grant = Grant::new(path, key, value);
            let keeps = is_trusted(&grant);
            withheld.extend((!keeps).then_some(grant));
            keeps
        };
        let Some(values) = values.as_object_mut() else { return withheld };
        values.retain(|key, value| match (SCHEMA["properties"].get(key), value) {
            (None, _) => false,
            (Some(schema), _) if schema::is_harmless(schema) => true,
            (_, Value::Object(permissions)) if key == PERMISSIONS => {
                permissions.retain(|key, value| {
                    let name = format!("{PERMISSIONS}.{key}");
                    match value {
                        _ if NARROWING.contains(&key.as_str()) => {}
                        Value::Array(items) => items.retain(|item| keeps(&name, item)),
                        _ => return keeps(&name, value),
                    }
                    true
                });
                true
            }
            (_, value) => keeps(key, value),
        });
        withheld
    }

    /// All in it that needs trust.
    pub fn grants(&self) -> Vec<Grant> {
        if self.project.is_some() { self.clone().withhold(|_| false) } else { Vec::new() }
    }
}
