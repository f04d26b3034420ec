//! `/config`: every setting with its value and source. Changes go to the user's file.

use serde_json::Value;

use crate::agent::Core;
use crate::domain::settings::schema::{self, SCHEMA};
use crate::domain::settings::{Change, Edit, Scope, lookup};
use crate::domain::setup::Job;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Entered, Field, Flow, Handler, Item, Picked, Picker};

pub fn open(core: &Core, screen: &mut Screen) {
    let picker = Picker::new("Settings", items(core)).accept("changes").key("Ctrl+D", "resets");
    screen.overlays.open(picker, Choose);
}

pub fn help(key: &str) -> String {
    SCHEMA["properties"][key]["description"].as_str().unwrap_or_default().replace('\n', " ")
}

fn items(core: &Core) -> Vec<Item<&'static str>> {
    let all = values(core);
    let item = |(key, _)| {
        let preview = format!("{}\n{}", help(key), source(key, core));
        Item::new(key, key).detail(shown(&all[key])).preview(preview)
    };
    schema::keys(&SCHEMA).map(item).collect()
}

fn values(core: &Core) -> Value {
    serde_json::to_value(&core.shared.settings).unwrap_or_default()
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        _ => value.to_string(),
    }
}

fn source(key: &str, core: &Core) -> String {
    match core.layers.source(key) {
        _ if lookup(&core.layers.run, key).is_some() => "Set for this run.".into(),
        Some(file) => format!("Set in {}.", file.path.display()),
        None => "The default.".into(),
    }
}

pub fn describe(key: &str, core: &Core) -> Result<String, String> {
    schema::check_key(key)?;
    let value = lookup(&values(core), key).map(Value::to_string);
    Ok(format!("{key} is {}. {}", value.as_deref().unwrap_or("null"), source(key, core)))
}

/// Takes `text` as JSON, or else as a string.
pub fn set(key: &str, text: &str, core: &mut Core) -> Result<String, String> {
    let value = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    change(Change::set(key, value), core)
}

pub fn reset(key: &str, core: &mut Core) -> Result<String, String> {
    change(Change { key: key.into(), edit: Edit::Unset }, core)
}

fn change(change: Change, core: &mut Core) -> Result<String, String> {
    let key = change.key.clone();
    core.change_setting(Some(Scope::User), change)?;
    // These name folders and keys, which have to be looked for.
    if key.starts_with("permissions") || key.starts_with("providers") {
        core.start(Job::Load);
    }
    let later = core.layers.source(&key).filter(|file| file.project.is_some());
    let later = later.map(|file| format!(" At the next start, {} wins.", file.path.display()));
    Ok(describe(&key, core)? + &later.unwrap_or_default())
}

#[derive(Debug)]
struct Choose;

impl Handler for Choose {
    type Widget = Picker<&'static str>;

    fn handle(&mut self, picked: Picked<&'static str>, cx: Cx<Self>) -> Flow {
        let Cx { widget, core, screen } = cx;
        let result = match picked {
            Picked::Chosen(key) => match &values(core)[key] {
                Value::Bool(is_on) => change(Change::set(key, !is_on), core),
                Value::Object(_) => Err(format!("Use /config {key}.KEY VALUE, or edit the file.")),
                value => {
                    let field = Field::new(key).intro(help(key)).text(&shown(value));
                    screen.overlays.open(field, Enter(key));
                    return Flow::Stay;
                }
            },
            // One key must not wipe out a list of rules.
            Picked::Pressed(_, key) if values(core)[key].is_object() => {
                Err(format!("To remove all of it, use /config unset {key}."))
            }
            Picked::Pressed(_, key) => reset(key, core),
            Picked::Cancelled => return Flow::Close,
            _ => return Flow::Stay,
        };
        super::report(result, screen);
        widget.set_items(items(core));
        Flow::Stay
    }
}

#[derive(Debug)]
struct Enter(&'static str);

impl Handler for Enter {
    type Widget = Field;

    fn handle(&mut self, entered: Entered, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        let Entered::Text(text) = entered else { return Flow::Close };
        let result = if text.is_empty() { reset(self.0, core) } else { set(self.0, &text, core) };
        if let Err(why) = result {
            widget.error = Some(why);
            return Flow::Stay;
        }
        super::report(result, screen);
        if let Some((_, picker)) = screen.overlays.find::<Choose>() {
            picker.set_items(items(core));
        }
        Flow::Close
    }
}
