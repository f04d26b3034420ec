//! Reads `keybindings.json`: an object, comments allowed, from an action's name to its key or keys.
//! A faulty entry is reported and skipped, and the others still apply.

use serde_json::Value;

use super::{Action, BINDINGS, Binding, Keymap};
use crate::domain::personal::File;
use crate::domain::{Code, Key};

/// Without a key for each of these there would be no way to use wych, or to leave it.
const ESSENTIAL: [Action; 2] = [Action::Submit, Action::Cancel];

#[rustfmt::skip]
const NAMED: [(&str, Code); 19] = [
    ("enter", Code::Enter), ("return", Code::Enter), ("tab", Code::Tab), ("esc", Code::Esc),
    ("escape", Code::Esc), ("backspace", Code::Backspace), ("delete", Code::Delete),
    ("del", Code::Delete), ("left", Code::Left), ("right", Code::Right), ("up", Code::Up),
    ("down", Code::Down), ("home", Code::Home), ("end", Code::End), ("pageup", Code::PageUp),
    ("pgup", Code::PageUp), ("pagedown", Code::PageDown), ("pgdn", Code::PageDown),
    ("space", Code::Char(' ')),
];

impl Keymap {
    pub fn read(files: &[File], faults: &mut Vec<String>) -> Self {
        let mut keymap = Self::default();
        for file in files {
            match file.parse(|json| keymap.with_file(json)) {
                Ok((remapped, skipped)) => {
                    keymap = remapped;
                    faults.extend(skipped.iter().map(|cause| file.fault(cause)));
                }
                Err(fault) => faults.push(fault),
            }
        }
        keymap
    }

    /// Also returns why each entry that was skipped was.
    fn with_file(&self, json: Value) -> Result<(Self, Vec<String>), String> {
        let Value::Object(entries) = json else {
            return Err(r#"expected an object, as in {"newline": "Ctrl+J"}"#.into());
        };
        let (mut keymap, mut skipped) = (self.clone(), Vec::new());
        let mut taken: Vec<(String, &str)> = Vec::new();
        for (name, keys) in &entries {
            let entry = entry(name, keys).and_then(|(binding, keys)| {
                match taken.iter().find(|(key, _)| keys.contains(key)) {
                    Some((key, other)) => Err(format!("{key} is already given to `{other}`")),
                    None => Ok((binding, keys)),
                }
            });
            match entry {
                Ok((binding, keys)) => {
                    taken.extend(keys.iter().map(|key| (key.clone(), binding.name)));
                    keymap.rebind(binding.action, keys);
                }
                Err(cause) => skipped.push(format!("`{name}`: {cause}")),
            }
        }
        let mut essential = BINDINGS.iter().filter(|it| ESSENTIAL.contains(&it.action));
        match essential.find(|binding| keymap.keys(binding.action).is_empty()) {
            Some(lost) => Err(format!("not used, as it leaves `{}` without a key", lost.name)),
            None => Ok((keymap, skipped)),
        }
    }

    fn rebind(&mut self, action: Action, keys: Vec<String>) {
        let old: Vec<_> = self.keys(action).into_iter().map(String::from).collect();
        let freed = old.into_iter().map(|key| (key, None));
        for (key, action) in freed.chain(keys.into_iter().map(|key| (key, Some(action)))) {
            self.own.retain(|(own, _)| *own != key);
            self.own.push((key, action));
        }
    }
}

fn entry(name: &str, keys: &Value) -> Result<(&'static Binding, Vec<String>), String> {
    let name = name.to_lowercase().replace('-', "_");
    let binding = BINDINGS.iter().find(|it| it.name == name).ok_or_else(|| no_such(&name))?;
    let keys = match keys {
        Value::Null => &[],
        Value::Array(keys) => &keys[..],
        one => std::slice::from_ref(one),
    };
    let keys = keys.iter().map(|written| {
        let key = key(written.as_str().ok_or("expected a key or a list of keys, in quotes")?)?;
        match key.typed() {
            Some(c) if binding.action != Action::Help => {
                Err(format!("`{c}` is for typing; add Ctrl+ or Alt+"))
            }
            _ => Ok(key.to_string()),
        }
    });
    Ok((binding, keys.collect::<Result<_, String>>()?))
}

fn no_such(name: &str) -> String {
    match crate::domain::spelling::nearest(name, BINDINGS.iter().map(|it| it.name)) {
        Some(known) => format!("no such action; did you mean `{known}`?"),
        None => "no such action; `/help keys` lists them".into(),
    }
}

fn key(written: &str) -> Result<Key, String> {
    let lower = written.trim().to_lowercase();
    let (mut key, mut rest) = (Key::plain(Code::Esc), lower.as_str());
    while let Some((modifier, after)) = rest.split_once(['+', '-']).filter(|it| !it.1.is_empty()) {
        match modifier.trim() {
            "ctrl" | "control" => key.ctrl = true,
            "alt" | "meta" | "option" => key.alt = true,
            "shift" => key.shift = true,
            other => return Err(format!("`{other}` in `{written}` is not Ctrl, Alt or Shift")),
        }
        rest = after.trim_start();
    }
    let named = NAMED.iter().find(|(name, _)| *name == rest).map(|(_, code)| *code);
    key.code = named.or(rest.parse().ok().map(Code::Char)).ok_or_else(|| {
        format!("`{written}` is not a key; write them as in Ctrl+G, Alt+Enter or PageUp")
    })?;
    if key.shift && matches!(key.code, Code::Char(_)) {
        return Err(format!("terminals do not report Shift with a character, as in `{written}`"));
    }
    Ok(key)
}
