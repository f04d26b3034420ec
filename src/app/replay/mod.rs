//! A run as a file: how it started, every message, and a mark for each command that followed.

mod player;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use self::player::Player;
use super::{Boot, Msg, State, init, update};
use crate::domain::{Cmd, Stamp};

/// How every trace begins.
pub const MAGIC: &str = r#"{"wych_trace":"#;
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One line of the file. A message is written before it is handled, so that a crash is on record.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// The version of wych.
    WychTrace(String),
    Boot(Stamp, Box<Boot>),
    Msg(Stamp, Msg),
    /// What the line before led to, if anything.
    Cmds(Vec<String>),
}

impl Line {
    pub fn first() -> Self {
        Self::WychTrace(VERSION.into())
    }
}

/// A command's kind and a hash of it, from its JSON. Whole requests would make a trace quadratic.
pub fn mark(json: &str) -> String {
    let kind = json.split('"').nth(1).unwrap_or_default();
    format!("{kind} {:016x}", xxh3_64(json.as_bytes()))
}

#[derive(Debug)]
pub struct Trace {
    boot: Step<Boot>,
    steps: Vec<Step<Msg>>,
}

#[derive(Debug)]
struct Step<T> {
    line: usize,
    at: Stamp,
    what: T,
    marks: Vec<String>,
}

impl Trace {
    /// Leaves out a last line that was cut short.
    pub fn parse(text: &str) -> Result<Self, String> {
        if !text.trim_start().starts_with(MAGIC) {
            return Err("it is not a trace. `wych --record FILE` writes one.".into());
        }
        let (mut version, mut boot, mut steps) = (String::new(), None, Vec::<Step<Msg>>::new());
        for (text, line) in text.split_inclusive('\n').zip(1..) {
            match (serde_json::from_str(text), &mut boot) {
                (Err(_), _) if text.trim().is_empty() || !text.ends_with('\n') => {}
                (Err(_), _) if !version.is_empty() && version != VERSION => {
                    return Err(format!("wych {version} recorded it, and is needed to play it."));
                }
                (Err(error), _) => return Err(format!("line {line} is damaged: {error}")),
                (Ok(Line::WychTrace(by)), None) => version = by,
                (Ok(Line::Boot(at, what)), None) => boot = Some(Step::new(line, at, *what)),
                (Ok(Line::Msg(at, what)), Some(_)) => steps.push(Step::new(line, at, what)),
                (Ok(Line::Cmds(marks)), Some(boot)) => {
                    *steps.last_mut().map_or(&mut boot.marks, |step| &mut step.marks) = marks;
                }
                (Ok(_), _) => return Err(format!("line {line} is out of place.")),
            }
        }
        Ok(Self { boot: boot.ok_or("it ends before the run began.")?, steps })
    }

    /// Runs it all. Gives the last state and a summary, or the first difference.
    pub fn verify(&self) -> Result<(State, String), String> {
        let (mut state, mut cmds) = self.start()?;
        self.boot.check(&cmds)?;
        for (step, left) in self.steps.iter().zip((0..self.steps.len()).rev()) {
            (state, cmds) = update(state, step.at, step.what.clone());
            // The process may have been killed between a message and its commands.
            if left > 0 || !step.marks.is_empty() {
                step.check(&cmds)?;
            }
        }
        let count = self.steps.iter().fold(self.boot.marks.len(), |sum, it| sum + it.marks.len());
        Ok((state, format!("{} messages gave the same {count} commands.", self.steps.len())))
    }

    fn start(&self) -> Result<(State, Vec<Cmd>), String> {
        init(self.boot.what.clone(), self.boot.at)
    }
}

impl<T> Step<T> {
    fn new(line: usize, at: Stamp, what: T) -> Self {
        Self { line, at, what, marks: Vec::new() }
    }

    fn check(&self, cmds: &[Cmd]) -> Result<(), String> {
        let json = |cmd| serde_json::to_string(cmd).unwrap_or_default();
        let marks: Vec<_> = cmds.iter().map(|cmd| mark(&json(cmd))).collect();
        let length = marks.len().max(self.marks.len());
        let Some(at) = (0..length).find(|at| marks.get(*at) != self.marks.get(*at)) else {
            return Ok(());
        };
        let then = self.marks.get(at).map_or("nothing", |it| it.split(' ').next().unwrap_or(it));
        let now = cmds.get(at).map_or("nothing".into(), json);
        let now = &now[..now.floor_char_boundary(400)];
        Err(format!(
            "Command {} after line {} differs.\nThen: {then}\nNow: {now}",
            at + 1,
            self.line
        ))
    }
}
