//! Turns the prompt argument and standard input into things to do.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::warn;
use crate::domain::{Cmd, Role, Stamp};

/// A pipe that a parent process left open looks just like one that is slow, and only this wait
/// keeps the first kind from hanging a run.
const STDIN_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The prompt argument alone.
    Argument,
    /// Whatever is piped in, if it starts soon.
    StdinIfPrompt,
    Stdin,
    StreamJson,
}

/// News from standard input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piped {
    /// The first byte has come.
    Began,
    /// All of the input, or one line of it.
    Text(String),
    Ended,
    Failed(String),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    /// Earlier conversation, which gets no answer.
    Seed(Role, String),
    Prompt(String),
    Reject(String),
    Finish,
}

#[derive(Debug)]
pub struct Input {
    source: Source,
    argument: String,
    give_up_at: Option<Stamp>,
    /// Text, or bare messages, that are acted on together when the input ends.
    gathered: Vec<(Role, String)>,
    lines: usize,
    has_prompted: bool,
    is_closed: bool,
    steps: VecDeque<Step>,
}

impl Input {
    pub fn open(source: Source, argument: String, at: Stamp, cmds: &mut Vec<Cmd>) -> Self {
        let mut input = Self {
            source,
            argument,
            give_up_at: (source == Source::StdinIfPrompt).then_some(at + STDIN_PATIENCE),
            gathered: Vec::new(),
            lines: 0,
            has_prompted: false,
            is_closed: false,
            steps: VecDeque::new(),
        };
        match source {
            Source::Argument => input.close(),
            _ => cmds.push(Cmd::ReadStdin { by_line: source == Source::StreamJson }),
        }
        input
    }

    pub fn deadline(&self) -> Option<Stamp> {
        self.give_up_at
    }

    pub fn receive(&mut self, piped: Piped) {
        if self.is_closed {
            return;
        }
        self.give_up_at = None;
        match piped {
            Piped::Began => {}
            Piped::Text(line) if self.source == Source::StreamJson => self.read_line(&line),
            Piped::Text(text) if text.trim().is_empty() => {}
            Piped::Text(text) => self.gathered.push((Role::User, text)),
            Piped::Ended => self.close(),
            Piped::Failed(cause) => self.reject(format!("Cannot read standard input: {cause}")),
        }
    }

    /// The next thing to do, once the last one is done.
    pub fn next(&mut self, at: Stamp, cmds: &mut Vec<Cmd>) -> Option<Step> {
        if self.give_up_at.take_if(|deadline| at >= *deadline).is_some() {
            cmds.push(warn(format_args!(
                "No input came within {} s, so the run starts without it. Add `-` to wait for \
                 it, or `< /dev/null` to skip the wait.",
                STDIN_PATIENCE.as_secs()
            )));
            self.close();
        }
        self.steps.pop_front()
    }

    fn read_line(&mut self, line: &str) {
        self.lines += 1;
        if line.trim().is_empty() {
            return;
        }
        match parse_line(line) {
            Ok((message, is_enveloped)) => {
                self.gathered.push(message);
                if is_enveloped && self.ends_with_user() {
                    self.release();
                }
            }
            Err(cause) => self.reject(format!("Line {} of standard input: {cause}", self.lines)),
        }
    }

    fn close(&mut self) {
        let argument = mem::take(&mut self.argument);
        match self.gathered.last_mut() {
            _ if argument.trim().is_empty() => {}
            Some((_, piped)) if self.source != Source::StreamJson => {
                *piped = format!("{argument}\n\n<stdin>\n{}\n</stdin>", piped.trim_end());
            }
            _ => self.gathered.push((Role::User, argument)),
        }
        if self.ends_with_user() {
            self.release();
        } else if !self.gathered.is_empty() {
            return self.reject("The last message on standard input must be the user's.".into());
        } else if !self.has_prompted {
            return self.reject("No prompt: give one as an argument or on standard input.".into());
        }
        self.is_closed = true;
        self.steps.push_back(Step::Finish);
    }

    fn ends_with_user(&self) -> bool {
        matches!(self.gathered.last(), Some((Role::User, _)))
    }

    fn release(&mut self) {
        let prompt = self.gathered.pop().map(|(_, text)| Step::Prompt(text));
        let seeds = self.gathered.drain(..).map(|(role, text)| Step::Seed(role, text));
        self.steps.extend(seeds.chain(prompt));
        self.has_prompted = true;
    }

    fn reject(&mut self, why: String) {
        self.is_closed = true;
        self.steps.extend([Step::Reject(why), Step::Finish]);
    }
}

/// A message, and whether it came inside `{"type":…,"message":…}`.
fn parse_line(line: &str) -> Result<((Role, String), bool), String> {
    let value: serde_json::Value = serde_json::from_str(line).map_err(|error| error.to_string())?;
    let enveloped = value.get("message");
    let message = enveloped.unwrap_or(&value);
    let role = Role::deserialize(&message["role"])
        .map_err(|_| r#"`role` must be "user" or "assistant""#)?;
    let content = &message["content"];
    let texts: Option<Vec<_>> = match content.as_array() {
        Some(blocks) => blocks.iter().map(|block| block["text"].as_str()).collect(),
        None => content.as_str().map(|text| vec![text]),
    };
    let text = texts.ok_or("`content` must be a string or a list of text blocks")?.join("\n\n");
    if text.trim().is_empty() {
        return Err("`content` is empty".into());
    }
    Ok(((role, text), enveloped.is_some()))
}
