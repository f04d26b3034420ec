//! Headless mode: prompts from the command line and stdin, events to stdout, an exit code.

mod input;
mod json;
mod run;

use serde::{Deserialize, Serialize};
use wych_widgets::text::printable;

pub use input::{Input, Piped, Source, Step};
use run::Run;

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
    format: Format,
    /// A terminal must not be sent a model's control sequences; a pipe gets its exact text.
    stdout_is_terminal: bool,
    run: Option<Run>,
    /// That of the first run that did not succeed. `None` before any result.
    exit_code: Option<u8>,
}

impl Headless {
    pub fn new(input: Input, format: Format, stdout_is_terminal: bool) -> Self {
        Self { input, format, stdout_is_terminal, run: None, exit_code: None }
    }

    pub fn exit_code(&self) -> u8 {
        self.exit_code.unwrap_or(0)
    }

    pub fn has_reported(&self) -> bool {
        self.exit_code.is_some()
    }

    /// Opens the run that answers one prompt.
    pub fn begin(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        self.run = Some(Run::new(core));
        self.stream(|| Some(json::init(core)), core, cmds);
    }

    pub fn observe(&mut self, event: &Event, core: &Core, cmds: &mut Vec<Cmd>) {
        let Some(run) = &mut self.run else { return };
        run.observe(event);
        match event {
            Event::Appended(message) if self.format == Format::Text => {
                self.print_message(message, cmds);
            }
            Event::Appended(message) => self.stream(|| json::message(message, None), core, cmds),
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
            Event::Ended { ending, .. } => self.end(ending, core, cmds),
        }
    }

    /// Takes a slash command's answer, which is the run's result unless it set the agent to work.
    pub fn tell(&mut self, told: String, core: &Core, cmds: &mut Vec<Cmd>) {
        let is_result = core.agent.is_idle();
        match self.format {
            _ if told.is_empty() => {}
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
        if self.exit_code() == 0 {
            self.exit_code = Some(run::Verdict::of(ending).exit_code);
        }
        if self.format != Format::Text {
            return cmds.push(json::line(json::result(run, ending, core), core));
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
            return;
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

    fn stream(
        &self,
        event: impl FnOnce() -> Option<serde_json::Value>,
        core: &Core,
        cmds: &mut Vec<Cmd>,
    ) {
        if self.format == Format::StreamJson {
            cmds.extend(event().map(|event| json::line(event, core)));
        }
    }
}

/// A line on stderr.
pub fn warn(text: impl std::fmt::Display) -> Cmd {
    Cmd::Print(Stream::Stderr, format!("{}\n", printable(&text.to_string())))
}
