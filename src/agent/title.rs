//! Names a session: at once after its first line, and then through a side call.

use super::window::clip;
use super::{Core, Purpose, SideCall};
use crate::domain::{Message, Role};

const SYSTEM: &str = "Name this coding session for a list of sessions. Reply with the title only: \
three to seven words in the user's language, naming the task, without quotes or a full stop. Do \
not answer or carry out the request.";

pub const MAX_TITLE_CHARS: usize = 80;
const MAX_EXCERPT_BYTES: usize = 1000;
const MAX_ANSWER_TOKENS: u64 = 40;
/// A call that fails or is cancelled is made again, but only after this many first prompts.
const MAX_PROMPTS: usize = 3;

pub(super) fn first_line(text: &str) -> String {
    text.trim_start().lines().next().unwrap_or_default().chars().take(MAX_TITLE_CHARS).collect()
}

impl Core {
    /// After a turn, if the session has no title but its first line.
    pub fn ask_for_title(&mut self) {
        let history = self.agent.history();
        let prompts = history.iter().filter(|it| it.role == Role::User && !it.text().is_empty());
        let is_due =
            self.shared.settings.auto_title && self.is_untitled() && prompts.count() <= MAX_PROMPTS;
        let (true, [first, .., last]) = (is_due, history) else { return };
        let excerpt = |message: &Message| clip(&message.text(), MAX_EXCERPT_BYTES).into_owned();
        let prompt = format!(
            "<request>\n{}\n</request>\n<reply>\n{}\n</reply>",
            excerpt(first),
            excerpt(last)
        );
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
        if is_one && self.is_untitled() {
            self.record.meta.title = title.trim_end_matches('.').into();
        }
    }

    fn is_untitled(&self) -> bool {
        let first = self.agent.history().first();
        first.is_some_and(|first| first_line(&first.text()) == self.record.meta.title)
    }
}
