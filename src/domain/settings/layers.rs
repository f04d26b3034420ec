//! Where each value comes from, and how the sources add up to one [`Settings`].

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::{self, Document};
use super::schema::{self, SCHEMA};
use super::{Change, Edit, PERMISSIONS, Settings};
use crate::domain::hooks;

/// Under these keys the lists of all files add up. Elsewhere a later list replaces an earlier one.
const ADDITIVE: [&str; 3] = [PERMISSIONS, hooks::KEY, "glossary"];

/// Takes a key of `permissions` and one string under it, and says what is wrong with that.
type Check = fn(&str, &str) -> Result<(), String>;

/// The way to a value, and what is wrong with it.
type Fault = (Vec<String>, String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    User,
    Project,
    Local,
    /// One of Claude Code's files. Only some keys are read, and it is never written.
    Claude,
    /// From `--settings`. It is never written.
    Given,
    /// A `hooks.json`, which holds nothing else.
    Hooks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub scope: Scope,
    pub path: PathBuf,
    /// The project that the file came with. `None` if it is the user's own.
    pub project: Option<PathBuf>,
    /// An object, empty if there is no file.
    pub values: Value,
}

impl Layer {
    pub fn new(scope: Scope, path: PathBuf, project: Option<PathBuf>) -> Self {
        Self { scope, path, project, values: json!({}) }
    }

    /// Takes its values from the file's text, and returns warnings. An unknown key, which may be a
    /// later release's, is one. So is a bad rule in a file that is another program's.
    pub fn read(&mut self, text: &str, check: Check) -> Result<Vec<String>, String> {
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let document = Document::parse(&self.path, text)?;
        let mut values = document.values();
        let is_foreign = self.scope == Scope::Claude;
        if is_foreign {
            values = from_claude(&values);
        } else if self.scope == Scope::Hooks {
            values = only_hooks(&values);
        }
        let fault = |(keys, why): (Vec<String>, String)| document.fault(&keys, &why);
        file::settings(&values).map_err(fault)?;
        let mut faults = drop_bad_permissions(&mut values, check).into_iter().map(fault);
        if !is_foreign && let Some(first) = faults.next() {
            return Err(first);
        }
        let (mistakes, unsupported) = bad_hooks(&values, check);
        if !is_foreign && let Some(first) = mistakes.first() {
            return Err(fault(first.clone()));
        }
        let unknown = [mistakes, unsupported, schema::unknown(&SCHEMA, &values)].concat();
        let unknown = unknown.into_iter().map(fault);
        let warnings = faults.chain(unknown).collect();
        self.values = values;
        Ok(warnings)
    }

    /// The strings in one of the lists of `permissions`.
    pub fn permissions(&self, list: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.values[PERMISSIONS][list].as_array().into_iter().flatten().filter_map(Value::as_str)
    }
}

/// Prompts that were switched off for another program stay on here.
fn from_claude(values: &Value) -> Value {
    let mut kept = values[PERMISSIONS].as_object().cloned().unwrap_or_default();
    kept.retain(|key, value| match key.as_str() {
        "defaultMode" => {
            let asking = ["default", "manual", "acceptEdits", "plan", "dontAsk"];
            value.as_str().is_some_and(|mode| asking.contains(&mode))
        }
        _ => SCHEMA["properties"][PERMISSIONS]["properties"].get(key).is_some(),
    });
    let mut ours = only_hooks(values);
    ours[PERMISSIONS] = kept.into();
    if let Some(style) = values["outputStyle"].as_str() {
        ours["output_style"] = style.into();
    }
    // A key there is for that program itself, and not for the commands that a model runs.
    let variables = values["env"].as_object().into_iter().flatten();
    for (name, value) in variables.filter(|it| !crate::domain::KEY_NAMES.contains(&it.0.as_str())) {
        ours["env"][name] = value.as_str().map_or_else(|| value.to_string(), Into::into).into();
    }
    if let Some(is_off) = values["disableAllHooks"].as_bool() {
        ours["disable_hooks"] = is_off.into();
    }
    ours
}

fn only_hooks(values: &Value) -> Value {
    let fields = values.as_object().into_iter().flatten();
    let hooks =
        fields.filter(|(key, value)| key.eq_ignore_ascii_case(hooks::KEY) && !value.is_null());
    hooks.map(|(_, value)| (hooks::KEY, value.clone())).collect()
}

/// The hooks that are mistakes, and those that wych does not support.
fn bad_hooks(values: &Value, check: Check) -> (Vec<Fault>, Vec<Fault>) {
    let faults = hooks::faults(&values[hooks::KEY], &|rule| check("ask", rule));
    let of_kind = |is_mistake| {
        let faults = faults.iter().filter(|it| it.is_mistake == is_mistake);
        faults.map(|it| (it.keys.clone(), it.why.clone())).collect()
    };
    (of_kind(true), of_kind(false))
}

fn drop_bad_permissions(values: &mut Value, check: Check) -> Vec<(Vec<String>, String)> {
    let mut faults = Vec::new();
    let permissions = values.get_mut(PERMISSIONS).and_then(Value::as_object_mut);
    for (key, value) in permissions.into_iter().flatten() {
        let mut passes = |item: &Value, index: Option<usize>| {
            let why = item.as_str().and_then(|text| check(key, text).err());
            let keys = [PERMISSIONS.into(), key.clone()].into_iter();
            let keys = keys.chain(index.map(|index| index.to_string())).collect();
            why.map(|why| faults.push((keys, why))).is_none()
        };
        let mut indices = 0..;
        match value {
            Value::Array(items) => items.retain(|item| passes(item, indices.next())),
            _ if passes(value, None) => {}
            _ => *value = Value::Null,
        }
    }
    faults
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    /// A later one wins.
    pub files: Vec<Layer>,
    /// Wins over all files: variables, flags, and what the user has chosen for this run.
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
        // The hooks are taken from each file by itself, as their two shapes do not add up.
        let files = self.files.iter().filter(|layer| layer.scope != Scope::Hooks);
        for values in files.map(|layer| &layer.values).chain([&self.run]) {
            merge(&mut all, values, false);
        }
        file::settings(&all).map_err(|(keys, why)| format!("{}: {why}", keys.join(".")))
    }

    pub fn file(&self, scope: Scope) -> Option<&Layer> {
        self.files.iter().find(|layer| layer.scope == scope)
    }

    /// The last file that sets `key`.
    pub fn source(&self, key: &str) -> Option<&Layer> {
        self.files.iter().rfind(|layer| super::lookup(&layer.values, key).is_some())
    }

    /// Fails if a file could not be read back with `check`.
    pub fn check(&self, check: Check) -> Result<(), String> {
        self.files.iter().try_for_each(|layer| {
            let mut values = layer.values.clone();
            let wrong = file::settings(&values).err();
            let wrong = wrong.or_else(|| drop_bad_permissions(&mut values, check).pop());
            let mistake = || bad_hooks(&values, check).0.pop();
            let wrong = wrong.or_else(|| (layer.scope != Scope::Claude).then(mistake)?);
            wrong.map_or(Ok(()), |(keys, why)| Err(format!("{}: {why}", keys.join("."))))
        })
    }

    /// These layers after a change to the file of `scope`, or with none to this run alone.
    pub fn changed(&self, scope: Option<Scope>, change: &Change) -> Result<Self, String> {
        let mut next = self.clone();
        let Some(file) = next.files.iter_mut().find(|layer| Some(layer.scope) == scope) else {
            change.apply_to(&mut next.run)?;
            return Ok(next);
        };
        change.apply_to(&mut file.values)?;
        // What the user has just chosen must win over flags and later files.
        let is_overridden = next.source(&change.key).map(|layer| layer.scope) != scope;
        let edit = match &change.edit {
            Edit::Set(value) if is_overridden => Edit::Set(value.clone()),
            Edit::Set(_) | Edit::Unset => Edit::Unset,
            Edit::Add(_) | Edit::Remove(_) => return Ok(next),
        };
        Change { edit, ..change.clone() }.apply_to(&mut next.run)?;
        Ok(next)
    }
}

pub fn merge(base: &mut Value, over: &Value, lists_add_up: bool) {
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
