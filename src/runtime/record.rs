//! Writes a run's trace, without credentials.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use crate::agent::Report;
use crate::app::replay::{Line, MAGIC, mark};
use crate::app::{Boot, Msg};
use crate::domain::{Cmd, Code, Delta, OpId, Stamp};
use crate::host::credentials::Credentials;
use crate::host::private;
use crate::ui::headless::Piped;

/// The settings whose values may be anyone's secrets.
const SECRET_TABLES: [&str; 2] = ["env", "headers"];

pub struct Recorder {
    path: PathBuf,
    /// Or why nothing more is written.
    file: io::Result<File>,
    /// The run's keys, the settings that are named like keys, and those that merely may be secret.
    secrets: [Credentials; 3],
    url_password: Regex,
    /// For the keyboard and for each stream: its end, if a key starts so.
    tails: HashMap<Option<OpId>, String>,
}

impl Recorder {
    /// Replaces an earlier trace, and no other file.
    pub fn start(path: &Path, boot: &Boot, at: Stamp, keys: Credentials) -> Result<Self, String> {
        let failed = |error: io::Error| format!("--record: {}: {error}", path.display());
        let mut start = [0; MAGIC.len()];
        let is_trace = path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == MAGIC.as_bytes();
        if is_trace {
            fs::remove_file(path).map_err(failed)?;
        }
        let mut this = Self {
            path: path.into(),
            file: Ok(private::create_new(path).map_err(failed)?),
            secrets: [keys, Credentials::default(), Credentials::default()],
            url_password: Regex::new(r#"://[^\s/@"\\]*:[^\s/@"\\]+@"#).expect("it is valid"),
            tails: HashMap::new(),
        };
        this.learn(&boot.config);
        this.write(&Line::first());
        this.write(&Line::Boot(at, Box::new(boot.clone())));
        Ok(this)
    }

    pub fn message(&mut self, at: Stamp, msg: &Msg) {
        let mut msg = msg.clone();
        match &mut msg {
            Msg::Key(key) if let Some(typed) = key.typed() => {
                let mut text = typed.to_string();
                self.mask(None, &mut text);
                key.code = Code::Char(text.pop().unwrap_or(typed));
            }
            Msg::Report(op, Report::Streamed(deltas)) => {
                for delta in deltas {
                    if let Delta::Text(text) | Delta::Thinking(text) = delta {
                        self.mask(Some(*op), text);
                    }
                }
            }
            Msg::Report(op, Report::Progress(text)) => self.mask(Some(*op), text),
            Msg::Report(op, _) => drop(self.tails.remove(&Some(*op))),
            Msg::Key(_) | Msg::Tick | Msg::Mouse(_) | Msg::Scrolled(_) => {}
            // A program's request may configure servers.
            Msg::Stdin(Piped::Text(line)) => {
                self.conceal("", &line.parse().unwrap_or_default(), false);
            }
            other => self.learn(other),
        }
        self.write(&Line::Msg(at, msg));
    }

    pub fn commands(&mut self, cmds: &[Cmd]) {
        if !cmds.is_empty() {
            let marks = cmds.iter().map(|cmd| mark(&self.json(cmd).unwrap_or_default()));
            self.write(&Line::Cmds(marks.collect()));
        }
    }

    /// Hides a key that comes in pieces, which no one line would show whole.
    fn mask(&mut self, source: Option<OpId>, text: &mut String) {
        let tail = self.tails.entry(source).or_default();
        *text = Credentials::mask_onward(&self.secrets[..2], tail, text);
    }

    fn learn(&self, from: &impl Serialize) {
        self.conceal("", &serde_json::to_value(from).unwrap_or_default(), false);
    }

    /// Finds the secrets in the setting `name`. A path is none, and is needed elsewhere.
    fn conceal(&self, name: &str, value: &Value, is_in_table: bool) {
        let hide = |rank: usize, text: &str| {
            let json = Value::from(text.trim_start_matches("Bearer ")).to_string();
            self.secrets[rank].conceal([&json[1..json.len() - 1].to_owned()].into_iter());
        };
        let hide_named = |words: &[&str]| {
            let words: Vec<_> = words.iter().flat_map(|it| it.split(['?', '&', '='])).collect();
            words.windows(2).filter(|it| is_named_like_a_key(it[0])).for_each(|it| hide(1, it[1]));
        };
        match value {
            Value::Object(table) => table.iter().for_each(|(key, value)| {
                self.conceal(key, value, is_in_table || SECRET_TABLES.contains(&name));
            }),
            Value::Array(items) if name == "args" => {
                hide_named(&items.iter().filter_map(Value::as_str).collect::<Vec<_>>());
            }
            Value::Array(items) => items.iter().for_each(|it| self.conceal(name, it, is_in_table)),
            Value::String(text) if is_in_table && is_named_like_a_key(name) => hide(1, text),
            Value::String(text) if is_in_table && !text.starts_with('/') => hide(2, text),
            Value::String(text) if name.ends_with("url") => hide_named(&[text]),
            _ => {}
        }
    }

    fn json(&self, value: &impl Serialize) -> io::Result<String> {
        let json = serde_json::to_string(value)?;
        let json = self.secrets.iter().fold(json, |json, secrets| secrets.redact(&json));
        Ok(self.url_password.replace_all(&json, "://redacted@").into_owned())
    }

    fn write(&mut self, line: &Line) {
        let json = self.json(line);
        if let Ok(file) = &mut self.file
            && let Err(error) = json.and_then(|json| file.write_all((json + "\n").as_bytes()))
        {
            self.file = Err(error);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Err(error) = &self.file {
            let _ = writeln!(io::stderr(), "wych: {} is incomplete: {error}", self.path.display());
        }
    }
}

fn is_named_like_a_key(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "token", "secret", "pass", "auth"].iter().any(|word| name.contains(word))
}
