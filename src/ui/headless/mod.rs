//! Headless mode: prompts from the command line and stdin, events to stdout, an exit code.

mod input;
pub(super) mod json;
mod run;
mod submission;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wych_widgets::text::printable;

pub use input::{Input, Piped, Source, Step};
use run::Run;
pub use submission::Submission;

use super::client::{Client, Cx};
use super::sdk::ids;
use crate::agent::tree::Charter;
use crate::agent::{Core, Ending, Event};
use crate::domain::{Cmd, Entry, Message, Role, Stream};
use crate::tools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Text,
    Json,
    StreamJson,
}

#[derive(Debug)]
pub struct Headless {
    pub input: Input,
    pub client: Option<Client>,
    format: Format,
    /// A terminal must not be sent a model's control sequences; a pipe gets its exact text.
    stdout_is_terminal: bool,
    run: Option<Run>,
    /// That of the first run that did not succeed. `None` before any result.
    exit_code: Option<u8>,
}

impl Headless {
    pub fn new(input: Input, format: Format, stdout_is_terminal: bool) -> Self {
        Self { input, client: None, format, stdout_is_terminal, run: None, exit_code: None }
    }

    pub fn exit_code(&self) -> u8 {
        self.exit_code.unwrap_or(0)
    }

    pub fn has_reported(&self) -> bool {
        self.exit_code.is_some()
    }

    pub fn receive(&mut self, piped: Piped, core: &mut Core, cmds: &mut Vec<Cmd>) {
        match &mut self.client {
            Some(client) => client.receive(piped, Cx { core, input: &mut self.input, cmds }),
            None => self.input.receive(piped),
        }
    }

    /// Whether a program has taken charge, and decides what the user is shown.
    pub fn is_driven(&self) -> bool {
        match &self.client {
            Some(Client::Sdk(sdk)) => sdk.is_connected(),
            client => client.is_some(),
        }
    }

    pub fn warn(&mut self, text: String, cmds: &mut Vec<Cmd>) {
        match &mut self.client {
            Some(Client::Editor(editor)) => editor.updates.warn(text),
            _ => cmds.push(warn(text)),
        }
    }

    /// Gives the prompt with this id its result, without a run.
    pub fn reject(&mut self, id: Value, ending: &Ending, core: &Core, cmds: &mut Vec<Cmd>) {
        if let Some(Client::Editor(editor)) = &mut self.client {
            editor.begin(id);
        }
        self.end(ending, core, cmds);
    }

    /// Opens the run that answers the prompt with this id.
    pub fn begin(&mut self, id: Value, core: &Core, cmds: &mut Vec<Cmd>) {
        if let Some(Client::Editor(editor)) = &mut self.client {
            editor.begin(id);
        }
        self.run = Some(Run::new(core));
        self.stream(|| Some(json::init(core)), core, cmds);
    }

    pub fn observe(&mut self, event: &Event, core: &Core, cmds: &mut Vec<Cmd>) {
        match &mut self.client {
            Some(Client::Sdk(sdk)) => sdk.observe(event, core, cmds),
            Some(Client::Editor(editor))
                if !matches!(event, Event::Ended { .. } | Event::Undone(_)) =>
            {
                return editor.updates.observe(event, core, cmds);
            }
            _ => {}
        }
        let Some(run) = &mut self.run else { return };
        run.observe(event);
        match event {
            Event::Appended(message) if self.format == Format::Text => {
                self.print_message(message, cmds);
            }
            Event::Appended(message) => {
                let is_named = self.is_driven();
                let event = || {
                    let mut event = json::message(message, None)?;
                    if is_named {
                        event["uuid"] = ids::of(message, core).into();
                    }
                    Some(event)
                };
                self.stream(event, core, cmds);
            }
            Event::Retrying(retry) if self.format == Format::Text => cmds.push(warn(retry)),
            Event::Retrying(retry) => self.stream(|| Some(json::retry(retry)), core, cmds),
            Event::Denied { call, reason } => {
                cmds.push(warn(format_args!("Denied {}: {reason}", call.name)));
            }
            Event::Edited(Entry::Compaction { record, .. }) => match self.format {
                Format::Text => cmds.push(warn(super::context::compacted(record))),
                _ => self.stream(|| Some(json::compacted(record)), core, cmds),
            },
            Event::Warned(text) => cmds.push(warn(text)),
            Event::Edited(_) | Event::Aside { .. } => {}
            Event::Undone(undone) => match super::undo::words::told(undone) {
                Ok(told) => self.tell(told, core, cmds),
                Err(why) => self.end(&Ending::Failed(why), core, cmds),
            },
            Event::Ended { ending, .. } => self.end(ending, core, cmds),
        }
    }

    /// Takes a slash command's answer, which is the run's result unless it set the agent to work.
    pub fn tell(&mut self, told: String, core: &Core, cmds: &mut Vec<Cmd>) {
        let is_result = core.is_idle();
        match self.format {
            _ if told.is_empty() => {}
            _ if let Some(Client::Editor(editor)) = &mut self.client => {
                editor.updates.say(&told, core, cmds);
            }
            _ if !is_result => cmds.push(warn(&told)),
            Format::Text => cmds.push(self.print(&told, true)),
            Format::Json | Format::StreamJson => {}
        }
        if let Some(run) = self.run.as_mut().filter(|_| is_result) {
            run.answer = told;
            self.end(&Ending::Finished, core, cmds);
        }
    }

    /// A subagent's words are never the answer, so as text only its calls show, on stderr.
    pub fn observe_child(
        &mut self,
        child: &Charter,
        event: &Event,
        core: &Core,
        cmds: &mut Vec<Cmd>,
    ) {
        match event {
            _ if let Some(Client::Editor(editor)) = &mut self.client => {
                editor.updates.observe_child(child, event, core, cmds);
            }
            Event::Appended(message) if self.format == Format::Text => {
                cmds.extend(message.calls().map(|call| {
                    warn(format_args!(
                        "[agent {}] [{}] {}",
                        child.id,
                        call.name,
                        tools::subject(call)
                    ))
                }));
            }
            Event::Appended(message) => {
                self.stream(|| json::message(message, Some(&child.tool_use_id())), core, cmds);
            }
            Event::Denied { .. } | Event::Warned(_) => self.observe(event, core, cmds),
            _ => {}
        }
    }

    /// Closes the run with its result.
    pub fn end(&mut self, ending: &Ending, core: &Core, cmds: &mut Vec<Cmd>) {
        let run = self.run.take().unwrap_or_else(|| Run::new(core));
        if let Some(Client::Editor(editor)) = &mut self.client {
            return editor.end(ending, core, cmds);
        }
        // A program has seen each result, and takes a failed exit for a failure of the last one.
        if self.exit_code() == 0 || self.is_driven() {
            self.exit_code = Some(run::Verdict::of(ending).exit_code);
        }
        if self.format != Format::Text {
            return self.emit(json::result(run, ending, core), core, cmds);
        }
        if let Some(output) = run.structured_output {
            cmds.push(self.print(&output.to_string(), true));
        }
        if !matches!(ending, Ending::Finished | Ending::Compacted) {
            cmds.push(warn(ending));
        }
    }

    fn print_message(&self, message: &Message, cmds: &mut Vec<Cmd>) {
        if message.role != Role::Assistant {
            let told = message.results().map(|result| &result.outcome);
            let rejections = told
                .filter(|it| it.is_error && it.text.starts_with(tools::goal_complete::REJECTED));
            return cmds.extend(rejections.map(|it| warn(&it.text)));
        }
        let text = message.text();
        if !text.is_empty() {
            cmds.push(self.print(&text, !message.breaks_off()));
        }
        for call in message.calls() {
            cmds.extend(tools::spoken(call).map(|text| self.print(&text, true)));
            cmds.push(warn(format_args!("[{}] {}", call.name, tools::subject(call))));
        }
    }

    fn print(&self, text: &str, end_line: bool) -> Cmd {
        let text = if self.stdout_is_terminal { printable(text) } else { text.into() };
        let end = if end_line && !text.ends_with('\n') { "\n" } else { "" };
        Cmd::Print(Stream::Stdout, format!("{text}{end}"))
    }

    fn stream(&mut self, event: impl FnOnce() -> Option<Value>, core: &Core, cmds: &mut Vec<Cmd>) {
        if let Some(event) = (self.format == Format::StreamJson).then(event).flatten() {
            self.emit(event, core, cmds);
        }
    }

    fn emit(&mut self, event: Value, core: &Core, cmds: &mut Vec<Cmd>) {
        match &mut self.client {
            Some(Client::Sdk(sdk)) => cmds.extend(sdk.translate(event, core)),
            _ => cmds.push(json::line(event, core)),
        }
    }
}

/// A line on stderr.
pub fn warn(text: impl std::fmt::Display) -> Cmd {
    Cmd::Print(Stream::Stderr, format!("{}\n", printable(&text.to_string())))
}
