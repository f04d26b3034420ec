//! The text of one settings file: JSON with comments and trailing commas. Reading it names the
//! line of each fault, and changing it leaves the rest of the text alone.

use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_path_to_error::Segment;

use super::Settings;
use super::schema;

const BOM: &str = "\u{feff}";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// Such as `model`, or `permissions.allow`.
    pub key: String,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Set(Value),
    Unset,
    /// To a list.
    Add(Value),
    /// From a list.
    Remove(Value),
}

/// A file's text, with its syntax checked.
pub(super) struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    root: Option<ast::Value<'a>>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(path: &'a Path, text: &'a str) -> Result<Self, String> {
        let text = text.trim_start_matches(BOM);
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options());
        let root = parsed.map_err(|error| syntax_error(path, &error))?.value;
        let this = Self { path, text, root };
        match &this.root {
            None | Some(ast::Value::Object(_)) => Ok(this),
            Some(_) => Err(format!("{}:1: expected an object in {{ }}", path.display())),
        }
    }

    pub(super) fn values(&self) -> Value {
        self.root.clone().map_or_else(|| json!({}), Value::from)
    }

    /// `message` after the file, line and name of the key at `keys`.
    pub(super) fn fault(&self, keys: &[String], message: &str) -> String {
        let (mut node, mut offset) = (self.root.as_ref(), 0);
        for key in keys {
            let found = match node {
                Some(ast::Value::Object(object)) => {
                    let last = object.properties.iter().rfind(|it| it.name.as_str() == key);
                    last.map(|property| (property.start(), &property.value))
                }
                Some(ast::Value::Array(list)) => {
                    let item = key.parse().ok().and_then(|index: usize| list.elements.get(index));
                    item.map(|item| (item.start(), item))
                }
                _ => None,
            };
            let Some((start, value)) = found else { break };
            (node, offset) = (Some(value), start);
        }
        let line = self.text[..offset].matches('\n').count() + 1;
        format!("{}:{line}: {}: {message}", self.path.display(), keys.join("."))
    }
}

/// Fails with the path of the first value that is wrong, and why it is.
pub(super) fn settings(values: &Value) -> Result<Settings, (Vec<String>, String)> {
    // serde would take a list for the fields in order.
    if values[super::PERMISSIONS].is_array() {
        return Err((vec![super::PERMISSIONS.into()], "expected an object, not a list".into()));
    }
    serde_path_to_error::deserialize(values).map_err(|error| {
        let name = |segment: &Segment| match segment {
            Segment::Seq { index } => index.to_string(),
            other => other.to_string(),
        };
        (error.path().iter().map(name).collect(), error.inner().to_string())
    })
}

/// The values in `text`, the content of `path`.
pub fn parse(path: &Path, text: &str) -> Result<Value, String> {
    Ok(Document::parse(path, text)?.values())
}

/// The value at a key such as `permissions.allow`.
pub fn lookup<'a>(values: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(values, |value, key| value.get(key))
}

impl Change {
    pub fn set(key: &str, value: impl Into<Value>) -> Self {
        Self { key: key.into(), edit: Edit::Set(value.into()) }
    }

    /// `text`, the content of `path`, after this change. Fails if it does not parse.
    pub fn apply(&self, path: &Path, text: &str) -> Result<String, String> {
        if lookup(&parse(path, text)?, &self.key).is_none() && self.edit == Edit::Unset {
            return Ok(text.into());
        }
        let (bom, text) = text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest));
        let root = CstRootNode::parse(text, &options()).map_err(|it| syntax_error(path, &it))?;
        let wrong = |key, kind| format!("{}: `{key}` is not {kind}", path.display());
        let mut keys = self.key.split('.');
        let last = keys.next_back().unwrap_or_default();
        let object = keys.try_fold(root.object_value_or_set(), |object, key| {
            object.object_value_or_create(key).ok_or_else(|| wrong(key, "an object"))
        })?;
        let list = || object.array_value_or_create(last).ok_or_else(|| wrong(last, "a list"));
        let equal_to = |value: &Value| {
            let items = list()?.elements().into_iter();
            let equal = items.filter(|item| item.to_serde_value().as_ref() == Some(value));
            Ok::<_, String>(equal.collect::<Vec<_>>())
        };
        // A key may be there twice, and then the last one counts.
        let mut same = object.properties();
        same.retain(|property| property.decoded_name().as_deref() == Some(last));
        match (&self.edit, same.last()) {
            (Edit::Set(value), Some(property)) => property.set_value(input(value)),
            (Edit::Set(value), None) => drop(object.append(last, input(value))),
            (Edit::Unset, _) => same.into_iter().for_each(|property| property.remove()),
            (Edit::Add(item), _) if equal_to(item)?.is_empty() => drop(list()?.append(input(item))),
            (Edit::Add(_), _) => {}
            (Edit::Remove(item), _) => equal_to(item)?.into_iter().for_each(|it| it.remove()),
        }
        Ok(format!("{bom}{root}"))
    }

    /// Makes the same change to parsed `values`.
    pub(super) fn apply_to(&self, values: &mut Value) -> Result<(), String> {
        schema::check_key(&self.key)?;
        let path = Path::new("settings");
        *values = parse(path, &self.apply(path, &values.to_string())?)?;
        Ok(())
    }
}

fn options() -> ParseOptions {
    ParseOptions { allow_non_finite_numbers: false, ..ParseOptions::default() }
}

fn syntax_error(path: &Path, error: &ParseError) -> String {
    format!("{}:{}: {}", path.display(), error.line_display(), error.kind())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
