//! Reads the settings files and the variables that stand for settings.

use std::path::Path;

use crate::domain::parse_seconds;
use crate::domain::settings::{Layer, Layers, Scope};
use crate::host::settings;
use crate::runtime::launch::{is_set, var};

/// `flags` are the settings that the command line gives.
pub fn layers(
    flags: serde_json::Value,
    wych_home: &Path,
    project: &Path,
    warnings: &mut Vec<String>,
) -> Result<Layers, String> {
    let mut layers = Layers { run: with_variables(flags)?, ..Layers::default() };
    for (scope, path) in [
        (Scope::User, wych_home.join("settings.json")),
        (Scope::Project, project.join(".wych/settings.json")),
        (Scope::Local, project.join(".wych/settings.local.json")),
    ] {
        let text = settings::read(&path)?;
        let mut layer = Layer::parse(scope, path, &text, warnings)?;
        if scope != Scope::User {
            layer.withhold();
        }
        layers.files.push(layer);
    }
    Ok(layers)
}

fn with_variables(mut values: serde_json::Value) -> Result<serde_json::Value, String> {
    for key in ["first_token_timeout", "idle_timeout"] {
        let name = format!("WYCH_{}", key.to_uppercase());
        if let Some(text) = var(&name) {
            let time = parse_seconds(&text).map_err(|cause| format!("{name}: {cause}"))?;
            values[key] = time.as_secs_f64().into();
        }
    }
    for (name, key) in [
        ("WYCH_FRESH", "auto_resume"),
        ("NO_HYPERLINK", "hyperlinks"),
        ("WYCH_NO_ANIMATION", "animations"),
        ("WYCH_NO_AUTO_MEMORY", "auto_memory"),
        ("WYCH_NO_SIDE_CALLS", "side_calls"),
    ] {
        if is_set(name) {
            values[key] = false.into();
        }
    }
    if is_set("WYCH_NO_SUGGESTIONS") {
        values["suggestions"] = "off".into();
    }
    if is_set("WYCH_NO_NOTIFY") {
        values["notifications"] = false.into();
    }
    if var("TERM").is_some_and(|term| term == "dumb") {
        values["plain"] = true.into();
    }
    Ok(values)
}
