//! Turns the prompt argument and standard input into things to do.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Submission, warn};
use crate::agent::Ending;
use crate::domain::{Block, Cmd, Image, Role, Stamp};

/// A pipe that a parent process left open looks just like one that is slow, and only this wait
/// keeps the first kind from hanging a run.
const STDIN_PATIENCE: Duration = Duration::from_secs(3);
/// For bare messages together. Several times what the largest window holds.
const MAX_CONVERSATION_BYTES: usize = 16 << 20;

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
    /// All of the input, which is an image, in base64.
    Image(String),
    /// A line that cannot be used, by its start. The next one is read as usual.
    Skipped {
        head: String,
        cause: String,
    },
    Ended,
    Failed(String),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    /// Earlier conversation, which gets no answer.
    Seed(Role, String),
    Prompt(Submission),
    /// The prompt with this id ends before it has begun.
    Reject(Value, Ending),
    Finish,
}

#[derive(Debug)]
pub struct Input {
    source: Source,
    argument: String,
    give_up_at: Option<Stamp>,
    /// Text, or bare messages, that are acted on together when the input ends.
    gathered: Vec<(Role, String)>,
    gathered_bytes: usize,
    /// That was piped in, for the prompt argument.
    image: Option<String>,
    lines: usize,
    needs_prompt: bool,
    /// The images of the first step are being loaded.
    is_loading: bool,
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
            gathered_bytes: 0,
            image: None,
            lines: 0,
            needs_prompt: true,
            is_loading: false,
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
            Piped::Image(image) => self.image = Some(image),
            Piped::Ended => self.close(),
            Piped::Skipped { cause, .. } | Piped::Failed(cause) => {
                self.reject(format!("Cannot read standard input: {cause}"));
            }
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
        if let Some(Step::Prompt(first)) = self.steps.front_mut()
            && !first.images.is_empty()
        {
            self.is_loading = true;
            cmds.push(Cmd::LoadImages(mem::take(&mut first.images)));
        }
        self.steps.pop_front_if(|_| !self.is_loading)
    }

    pub fn attach(&mut self, images: Result<Vec<Image>, String>) {
        self.is_loading = false;
        match (self.steps.front_mut(), images) {
            (Some(Step::Prompt(first)), Ok(images)) => {
                first.prompt.attachments.extend(images.into_iter().map(Block::Image));
            }
            (Some(step), Err(why)) => step.forestall(Ending::Failed(why)),
            _ => {}
        }
    }

    pub fn is_by_line(&self) -> bool {
        self.source == Source::StreamJson
    }

    /// A client may leave without having sent a prompt.
    pub fn expect_no_prompt(&mut self) {
        self.needs_prompt = false;
    }

    pub fn submit(&mut self, prompt: Submission) {
        let seeds = self.gathered.drain(..).map(|(role, text)| Step::Seed(role, text));
        self.steps.extend(seeds.chain([Step::Prompt(prompt)]));
        (self.needs_prompt, self.gathered_bytes) = (false, 0);
    }

    /// Takes one message of stream-json. A prompt in an envelope is answered without waiting.
    pub fn accept(&mut self, line: &Value) -> Result<(), String> {
        match Submission::read(line)? {
            (Role::User, prompt) if line.get("message").is_some() => self.submit(prompt),
            (role, said) if said.images.is_empty() => self.gather(role, said.prompt.text)?,
            _ => return Err(r#"only a message in {"type":"user",…} can hold images"#.into()),
        }
        Ok(())
    }

    fn gather(&mut self, role: Role, text: String) -> Result<(), String> {
        let bytes = self.gathered_bytes + size_of::<(Role, String)>() + text.len();
        if bytes > MAX_CONVERSATION_BYTES {
            return Err(format!("the conversation is over {} MiB", MAX_CONVERSATION_BYTES >> 20));
        }
        self.gathered_bytes = bytes;
        self.gathered.push((role, text));
        Ok(())
    }

    /// Gives a prompt that cannot be used its result, in its turn.
    pub fn refuse(&mut self, why: String) {
        self.steps.push_back(Step::Reject(Value::Null, Ending::Failed(why)));
    }

    /// Cancels the prompts that wait, if `is_meant` accepts their ids.
    pub fn cancel(&mut self, mut is_meant: impl FnMut(&Value) -> bool) {
        for step in &mut self.steps {
            if matches!(step, Step::Prompt(prompt) if is_meant(&prompt.id)) {
                step.forestall(Ending::Cancelled);
            }
        }
    }

    pub fn cancel_next(&mut self) {
        let mut is_first = true;
        self.cancel(|_| mem::take(&mut is_first));
    }

    fn read_line(&mut self, line: &str) {
        self.lines += 1;
        if line.trim().is_empty() {
            return;
        }
        let parsed = line.parse::<Value>().map_err(|error| error.to_string());
        if let Err(cause) = parsed.and_then(|line| self.accept(&line)) {
            self.reject(format!("Line {} of standard input: {cause}", self.lines));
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
        if let Some((_, text)) = self.gathered.pop_if(|(role, _)| *role == Role::User) {
            let images = self.image.take().into_iter().collect();
            self.submit(Submission { images, ..Submission::of(text) });
        } else if self.image.is_some() {
            return self.reject("Standard input is an image. Give a prompt with it.".into());
        } else if !self.gathered.is_empty() {
            return self.reject("The last message on standard input must be the user's.".into());
        } else if self.needs_prompt {
            return self.reject("No prompt: give one as an argument or on standard input.".into());
        }
        self.is_closed = true;
        self.steps.push_back(Step::Finish);
    }

    fn reject(&mut self, why: String) {
        self.is_closed = true;
        self.refuse(why);
        self.steps.push_back(Step::Finish);
    }
}

impl Step {
    fn forestall(&mut self, ending: Ending) {
        if let Self::Prompt(prompt) = self {
            *self = Self::Reject(prompt.id.take(), ending);
        }
    }
}
