//! Writes a run's trace, without credentials.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Serialize;
use serde_json::Value;

use super::url_passwords::{Finder, Trail};
use crate::agent::Report;
use crate::app::replay::{Line, MAGIC, mark};
use crate::app::{Boot, Msg};
use crate::domain::{Cmd, Code, Delta, Key, OpId, Stamp};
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
    passwords: Finder,
    /// The keyboard, and each stream.
    sources: HashMap<Option<OpId>, Source>,
    written: u64,
}

#[derive(Default)]
struct Source {
    /// Its end, if a key starts so.
    tail: String,
    /// Each piece is placed by its message, and its number among that message's pieces.
    trail: Trail<(Rc<RefCell<Entry>>, usize)>,
}

/// A message, and the bytes that it has in the file.
struct Entry {
    at: Stamp,
    msg: Msg,
    span: Range<u64>,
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
            passwords: Finder::new(),
            sources: HashMap::new(),
            written: 0,
        };
        this.learn(&boot.config);
        this.write(&Line::first());
        this.write(&Line::Boot(at, Box::new(boot.clone())));
        Ok(this)
    }

    pub fn message(&mut self, at: Stamp, msg: &Msg) {
        let msg = msg.clone();
        match &msg {
            Msg::Key(Key { code: Code::Enter, .. }) => drop(self.sources.remove(&None)),
            Msg::Key(_) | Msg::Paste(_) => return self.in_pieces(None, at, msg),
            &Msg::Report(op, Report::Streamed(_) | Report::Progress(_)) => {
                return self.in_pieces(Some(op), at, msg);
            }
            Msg::Report(op, _) => drop(self.sources.remove(&Some(*op))),
            Msg::Tick | Msg::Mouse(_) | Msg::Scrolled(_) => {}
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

    /// Hides a key or a password that comes in pieces, which no one line would show whole.
    fn in_pieces(&mut self, source: Option<OpId>, at: Stamp, mut msg: Msg) {
        let Source { tail, trail } = self.sources.entry(source).or_default();
        // `json` removes a key that was pasted whole.
        let (is_paste, mut pieces) = (matches!(msg, Msg::Paste(_)), Vec::new());
        edit_pieces(&mut msg, |_, piece| {
            if !is_paste {
                *piece = Credentials::mask_onward(&self.secrets[..2], tail, piece);
            }
            pieces.push(piece.clone());
        });
        let entry = Rc::new(RefCell::new(Entry { at, msg, span: 0..0 }));
        let mut found = Vec::new();
        for (number, piece) in pieces.iter().enumerate() {
            found.extend(self.passwords.follow(trail, (Rc::clone(&entry), number), piece));
        }
        for ((holder, number), clean) in found {
            let mut held = holder.borrow_mut();
            edit_pieces(&mut held.msg, |at, piece| {
                if at == number {
                    piece.clone_from(&clean);
                }
            });
            if !Rc::ptr_eq(&holder, &entry) {
                self.rewrite(&held);
            }
        }
        let (start, mut entry) = (self.written, entry.borrow_mut());
        self.write(&Line::Msg(at, entry.msg.clone()));
        entry.span = start..self.written;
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
        Ok(self.passwords.redact(&json))
    }

    fn write(&mut self, line: &Line) {
        let json = self.json(line).map(|json| json + "\n");
        self.written += json.as_ref().map_or(0, |json| json.len() as u64);
        self.change_file(|file| file.write_all(json?.as_bytes()));
    }

    /// Over its earlier self. That is the shorter only if the password was removed from it already.
    fn rewrite(&mut self, Entry { at, msg, span }: &Entry) {
        let (json, end) = (self.json(&Line::Msg(*at, msg.clone())), self.written);
        self.change_file(|file| {
            let mut bytes = json?.into_bytes();
            let room = (span.end - span.start) as usize - 1;
            if bytes.len() > room {
                return Ok(());
            }
            bytes.resize(room, b' ');
            file.seek(SeekFrom::Start(span.start))?;
            file.write_all(&bytes)?;
            file.seek(SeekFrom::Start(end)).map(drop)
        });
    }

    fn change_file(&mut self, change: impl FnOnce(&mut File) -> io::Result<()>) {
        if let Ok(file) = &mut self.file
            && let Err(error) = change(file)
        {
            self.file = Err(error);
        }
    }
}

/// Calls `edit` on each piece of running text that `msg` carries, with its number.
fn edit_pieces(msg: &mut Msg, mut edit: impl FnMut(usize, &mut String)) {
    match msg {
        Msg::Key(key) if let Some(typed) = key.typed() => {
            let mut text = typed.to_string();
            edit(0, &mut text);
            key.code = Code::Char(text.pop().unwrap_or(typed));
        }
        Msg::Paste(text) | Msg::Report(_, Report::Progress(text)) => edit(0, text),
        Msg::Report(_, Report::Streamed(deltas)) => {
            let texts = deltas.iter_mut().filter_map(|delta| match delta {
                Delta::Text(text) | Delta::Thinking(text) => Some(text),
                _ => None,
            });
            texts.enumerate().for_each(|(number, text)| edit(number, text));
        }
        _ => {}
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
