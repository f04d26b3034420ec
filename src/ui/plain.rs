//! Plain mode's words and memory. Its output only ever grows by whole lines of text, with no
//! colour, decoration or cursor movement, and the terminal's own line editor reads its input.

use std::mem;
use std::time::Duration;

use wych_widgets::text::{printable, visible};

use super::approval::{Dialog, Focus, Kind, plan, words};
use super::transcript::{Transcript, short_path, source};
use crate::agent::prompt::without_advice;
use crate::agent::{Agent, Core};
use crate::domain::{Block, Cmd, Message, SessionId, Stamp, Stream};
use crate::tools;

/// Lines that come closer together than this were pasted, and are one input.
const PASTE_GAP: Duration = Duration::from_millis(30);
/// A Windows console edits a line only during a read, which then cannot be given up.
pub const CAN_STOP_READING: bool = cfg!(unix);
const PROMPT: &str = "> ";
const ERROR_LINES: usize = 4;

#[derive(Debug, Default)]
pub struct Plain {
    /// What has yet to be printed.
    output: String,
    /// Whether the cursor stands after the prompt.
    is_prompting: bool,
    input: String,
    /// When `input` is complete.
    pub due: Option<Stamp>,
    /// The conversation, and how many of its entries have been told.
    told: Option<(SessionId, usize)>,
    /// The menu or question that was last put, so that it is put only once.
    pub asked: String,
    /// Whether it had been put when `input` came.
    pub was_asked: bool,
    pub hinted: Option<Stamp>,
    pub is_working: bool,
    pub is_echo_off: bool,
}

impl Plain {
    /// A line that ends in a backslash goes on in the next.
    pub fn hear(&mut self, line: &str, at: Stamp) {
        let line = line.trim_end_matches(['\r', '\n']);
        let continued = line.strip_suffix('\\');
        self.input += continued.unwrap_or(line);
        self.input.push('\n');
        self.due = continued.is_none().then_some(at + PASTE_GAP);
        (self.is_prompting, self.was_asked) = (false, !self.asked.is_empty());
    }

    pub fn take_input(&mut self, at: Stamp) -> Option<String> {
        self.due.take_if(|due| at >= *due)?;
        Some(mem::take(&mut self.input).trim_end().into())
    }

    /// The terminal has dropped the line that was being typed.
    pub fn forget_input(&mut self) {
        (self.input, self.due, self.is_prompting) = (String::new(), None, false);
        self.output.push('\n');
    }

    pub fn say(&mut self, text: &str) {
        if mem::take(&mut self.is_prompting) {
            self.output.push('\n');
        }
        self.output += printable(text).trim_end();
        self.output.push('\n');
    }

    /// What has been said since the last time, ending in a prompt if a line `is_wanted`.
    pub fn flush(&mut self, is_wanted: bool) -> Option<Cmd> {
        if is_wanted && !self.is_prompting && self.input.is_empty() {
            self.output += PROMPT;
            self.is_prompting = true;
        }
        (!self.output.is_empty()).then(|| Cmd::Print(Stream::Stdout, mem::take(&mut self.output)))
    }

    /// Tells the entries that are new. The terminal has echoed the prompts, unless they are from
    /// an earlier run.
    pub fn catch_up(&mut self, session: &SessionId, transcript: &Transcript) {
        let from = self.told.as_ref().filter(|(id, _)| id == session).map(|(_, count)| *count);
        let (count, entries) = transcript.sources_from(from.unwrap_or(0));
        for (kind, text) in entries {
            match kind {
                source::Kind::Prompt if from.is_none() => self.say(&format!("You: {text}")),
                source::Kind::Prompt | source::Kind::Thinking => {}
                source::Kind::Answer => self.say(&format!("wych: {text}")),
                source::Kind::Tool => {
                    self.say(&format!("Tool: {}", text.lines().next().unwrap_or_default()));
                }
                _ => self.say(&text),
            }
        }
        self.told = Some((session.clone(), count));
    }

    /// Takes all of a transcript that has replaced the conversation's as told.
    pub fn pass_over(&mut self, session: &SessionId, transcript: &Transcript) {
        self.told = Some((session.clone(), transcript.sources_from(0).0));
    }

    /// Tells how the calls went that `message` answers.
    pub fn results(&mut self, message: &Message, agent: &Agent) {
        for block in &message.content {
            let Block::ToolResult(result) = block else { continue };
            let mut blocks = agent.history().iter().rev().flat_map(|message| &message.content);
            let call = blocks.find_map(|block| match block {
                Block::ToolCall(call) if call.id == result.call_id => Some(call),
                _ => None,
            });
            let Some(call) = call else { continue };
            if result.outcome.is_error {
                let text = without_advice(&result.outcome.text);
                let lines: Vec<_> = text.trim_end().lines().collect();
                let last = &lines[lines.len().saturating_sub(ERROR_LINES)..];
                self.say(&format!("{} failed: {}", call.name, last.join("\n")));
            } else if let Some((label, text)) = tools::presented(call) {
                self.say(&format!("{label}\n{text}"));
            } else {
                self.say(&format!("{} done. {}", call.name, tools::gist(call, &result.outcome)));
            }
        }
    }
}

/// Who asks, the title, and what else is said of the question, apart from diffs.
pub fn question(dialog: &Dialog, core: &Core) -> Vec<String> {
    let Some(pending) = dialog.pending(core) else { return Vec::new() };
    let (call, project) = (pending.call, &words::project(pending, core));
    let mut lines = Vec::from_iter(words::asker(pending));
    match (&dialog.kind, pending.approval()) {
        (Kind::Questions(quiz), _) => {
            lines.push(format!("{}: {}", quiz.title(), quiz.question().text));
        }
        (Kind::Approval(_), Some(approval)) => {
            lines.push(words::title(call, approval, project));
            lines.extend(words::reason(call, approval));
            lines.extend(words::subjects(call, approval).into_iter().map(String::from));
        }
        (Kind::Plan(_), _) => lines.push(plan::TITLE.into()),
        (Kind::Approval(_), None) => {}
    }
    lines
}

/// The paths and hunks of the changes that a dialog asks about.
pub fn diffs<'a>(dialog: &Dialog, core: &'a Core) -> Vec<(String, &'a str)> {
    let Some(pending) = dialog.pending(core) else { return Vec::new() };
    let project = &words::project(pending, core);
    let changes = pending.approval().into_iter().flat_map(|approval| &approval.changes);
    changes.map(|it| (short_path(&it.path.to_string_lossy(), project).into(), &*it.diff)).collect()
}

/// A dialog in full, as a numbered menu.
pub fn menu(dialog: &Dialog, core: &Core) -> String {
    if dialog.focus == Focus::Instead {
        return dialog.placeholder().into();
    }
    let how = match &dialog.kind {
        Kind::Questions(quiz) if quiz.question().allows_many => "Type one or more numbers.",
        _ => "Type a number.",
    };
    let mut lines = question(dialog, core);
    let diffs = diffs(dialog, core).into_iter();
    lines.extend(diffs.map(|(path, hunks)| format!("{path}\n{}", hunks.trim_end())));
    lines.extend(dialog.choices().iter().map(|choice| {
        let label = choice.label.trim_end_matches(" (Esc)").trim_end_matches('…');
        let detail = if choice.detail.is_empty() { "" } else { ": " };
        format!("{}. {label}{detail}{}", choice.slot + 1, choice.detail)
    }));
    lines.push(how.into());
    visible(&lines.join("\n")).into()
}
