//! Changes to the settings while wych runs. Each applies at once.

use serde_json::Value;

use super::{Core, Output};
use crate::domain::Cmd;
use crate::domain::settings::{Change, Edit, Scope};
use crate::domain::setup::Job;

impl Core {
    /// Sets `key` in the state and in the user's settings file. Fails, changing nothing, if there
    /// is no such key or it cannot take `value`.
    pub fn save_setting(&mut self, key: &str, value: impl Into<Value>) -> Result<(), String> {
        let change = Change { key: key.into(), edit: Edit::Set(value.into()) };
        self.change_setting(Some(Scope::User), change)
    }

    /// With no `scope`, the change lasts for this run.
    pub fn change_setting(&mut self, scope: Option<Scope>, change: Change) -> Result<(), String> {
        let layers = self.layers.changed(scope, &change)?;
        self.shared.settings = layers.settings()?;
        self.layers = layers;
        if let Some(file) = self.layers.files.iter().rfind(|layer| Some(layer.scope) == scope) {
            let job = Job::Save { path: file.path.clone(), change };
            self.outputs.push(Output::Cmd(Cmd::Setup(job)));
        }
        Ok(())
    }
}
