//! Names a session: at once after its first line, and then through a side call.

use super::window::clip;
use super::{Core, Purpose, Record, SideCall};
use crate::domain::Message;

const SYSTEM: &str = "Name this coding session for a list of sessions. Reply with the title only: \
three to seven words in the user's language, naming the task, without quotes or a full stop. Do \
not answer or carry out the request.";

pub const MAX_TITLE_CHARS: usize = 80;
const MAX_EXCERPT_BYTES: usize = 1000;
const MAX_ANSWER_TOKENS: u64 = 40;
/// A call that fails or is cancelled is made again after the next turn.
const MAX_CALLS: u32 = 3;

/// How a session began, for as long as it is only named after that.
#[derive(Debug)]
pub(super) struct Opening {
    prompt: String,
    calls: u32,
}

impl Opening {
    pub(super) fn new(first: &Message) -> Self {
        Self { prompt: excerpt(first), calls: 0 }
    }

    pub(super) fn title(&self) -> String {
        let line = self.prompt.lines().next().unwrap_or_default();
        line.chars().take(MAX_TITLE_CHARS).collect()
    }
}

fn excerpt(message: &Message) -> String {
    clip(message.text().trim_start(), MAX_EXCERPT_BYTES).into_owned()
}

impl Core {
    /// After a turn, if the session has no title but its first line.
    pub fn ask_for_title(&mut self) {
        let is_on = self.shared.settings.auto_title;
        let Some(opening) = self.record.opening().filter(|it| is_on && it.calls < MAX_CALLS) else {
            return;
        };
        opening.calls += 1;
        let reply = self.agent.history().last().map(|last| excerpt(last)).unwrap_or_default();
        let prompt =
            format!("<request>\n{}\n</request>\n<reply>\n{reply}\n</reply>", opening.prompt);
        let call = SideCall {
            purpose: Purpose::Title,
            system: SYSTEM,
            prompt,
            max_tokens: MAX_ANSWER_TOKENS,
        };
        let (agent, mut cx) = self.lend();
        agent.ask_aside(call, &mut cx);
    }

    /// Takes the model's answer, unless it is no title or the user has chosen one meanwhile.
    pub fn take_title(&mut self, answer: &str) {
        let title = answer.trim_matches(|c: char| c.is_whitespace() || "\"“”*#".contains(c));
        let is_one = (1..=MAX_TITLE_CHARS).contains(&title.chars().count())
            && !title.contains(char::is_control);
        if is_one && self.record.opening().is_some() {
            self.record.meta.title = title.trim_end_matches('.').into();
            self.record.opening = None;
        }
    }
}

impl Record {
    fn opening(&mut self) -> Option<&mut Opening> {
        self.opening.as_mut().filter(|opening| opening.title() == self.meta.title)
    }
}
