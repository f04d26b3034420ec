//! What has to happen before a request can be sent: hooks are heard, and skills are expanded.

use super::{Agent, Context, Turn};

impl Agent {
    /// False if the turn has to wait, and its phase says for what.
    pub(super) fn prepare(&mut self, turn: &mut Turn, cx: &mut Context) -> bool {
        if self.wait_for_news(turn, cx) {
            return false;
        }
        while !turn.is_compacting() {
            if self.expand_skills(turn, cx) || self.fetch_prompt(turn, cx) {
                return false;
            }
            let Some(next) = self.inbox.iter().position(|it| !it.is_prepared) else { break };
            if self.wait_for_prompt(&self.inbox[next].text, turn, cx) {
                return false;
            }
            self.accept_prompt(next, turn, cx);
        }
        true
    }

    /// Accepts the prompt at this place in the inbox.
    pub(super) fn accept_prompt(&mut self, at: usize, turn: &mut Turn, cx: &mut Context) {
        let prompt = &mut self.inbox[at];
        prompt.is_prepared = true;
        if cx.child.is_none() && !prompt.is_verbatim && prompt.text.trim_start().starts_with('/') {
            let line = prompt.text.clone();
            self.invoke_typed(&line, turn, cx);
            turn.command = Some(line);
        }
    }
}
