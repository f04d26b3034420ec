//! The JSON Schema of the settings files, and what it says of each key.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::Settings;

const HARMLESS: &str = "x-applies-untrusted";

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Settings>().to_value()
});

/// Marks a key whose value a project may set without being trusted.
pub(super) fn harmless(schema: &mut Schema) {
    schema.insert(HARMLESS.into(), true.into());
}

pub fn is_harmless(schema: &Value) -> bool {
    schema[HARMLESS] == true
}

/// The named keys of an object's schema, each with its own.
pub fn keys(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(key, schema)| (key.as_str(), schema))
}

/// Fails if there is no such key as `key`, which may be a path such as `permissions.allow`.
pub fn check_key(key: &str) -> Result<(), String> {
    let nested = key.rsplit('.').fold(Value::Null, |inner, key| json!({ key: inner }));
    unknown(&SCHEMA, &nested).pop().map_or(Ok(()), |(_, why)| Err(format!("{key}: {why}")))
}

/// The keys in `values` that `schema` does not have, as paths, with what to tell the user.
pub(super) fn unknown(schema: &Value, values: &Value) -> Vec<(Vec<String>, String)> {
    let mut found = Vec::new();
    for (key, value) in values.as_object().into_iter().flatten() {
        let inner = schema["properties"].get(key).or(schema.get("additionalProperties"));
        if let Some(inner) = inner {
            let below = unknown(inner, value).into_iter();
            found.extend(below.map(|(path, why)| ([vec![key.clone()], path].concat(), why)));
        } else if schema["properties"].is_object() && key != "$schema" {
            found.push((vec![key.clone()], no_such_key(schema, key)));
        }
    }
    found
}

fn no_such_key(schema: &Value, key: &str) -> String {
    match crate::domain::spelling::nearest(key, keys(schema).map(|(known, _)| known)) {
        Some(known) => format!("no such setting; did you mean `{known}`?"),
        None => "no such setting".into(),
    }
}
