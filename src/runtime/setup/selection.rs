//! `--setting-sources` and `--settings`: which of the usual files count, and one more beside them.

use std::path::Path;

use crate::domain::settings::{Layer, Scope};
use crate::host::settings;
use crate::policy::settings::check;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Of `User`, `Project` and `Local`. `None` takes them all.
    pub scopes: Option<Vec<Scope>>,
    /// Inline JSON, or the path of a file.
    pub given: Option<String>,
}

impl Selection {
    pub fn has(&self, scope: Scope) -> bool {
        self.scopes.as_ref().is_none_or(|scopes| scopes.contains(&scope))
    }

    /// Claude Code's files go with wych's own of the same place and name.
    pub(super) fn has_file(&self, file: &Layer) -> bool {
        self.has(match file.project {
            None => Scope::User,
            Some(_) if file.path.ends_with(super::LOCAL_FILE) => Scope::Local,
            Some(_) => Scope::Project,
        })
    }

    /// A key that wych does not know is an error: the program that gave it relies on it.
    pub(super) fn given(&self, project: &Path) -> Result<Option<Layer>, String> {
        let Some(source) = &self.given else { return Ok(None) };
        let is_inline = source.trim_start().starts_with('{');
        let path = project.join(if is_inline { "--settings" } else { source });
        let text = match is_inline {
            true => source.clone(),
            false if path.exists() => settings::read(&path)?,
            false => return Err(format!("--settings: there is no file {source}.")),
        };
        let mut layer = Layer::new(Scope::Given, path, None);
        layer.read(&text, check)?.into_iter().next().map_or(Ok(Some(layer)), Err)
    }
}
