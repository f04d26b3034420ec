//! The hooks that a turn waits for: at its prompts, around a compaction, and where it would stop.

use std::mem;

use serde_json::{Value, json};

use super::{Firing, Occasion};
use crate::agent::{Agent, Context, Ending, Event, Phase, Stage, Turn, prompt};
use crate::domain::hooks::Moment;
use crate::domain::{Block, Compaction, Role, Trigger};

/// How often in one turn hooks may keep it from ending.
const MAX_BLOCKED_STOPS: u32 = 8;

/// What a turn knows of its hooks.
#[derive(Debug, Default)]
pub struct OnTurn {
    /// Whether any prompt of this turn has reached the history.
    pub has_delivered: bool,
    has_begun: bool,
    blocked_stops: u32,
    may_stop: bool,
}

#[derive(Debug)]
pub struct TurnWait {
    firing: Firing,
    about: About,
}

#[derive(Debug)]
enum About {
    /// They can only add to what the model is told.
    News,
    /// It stays in the inbox meanwhile, where the user can take it back.
    Prompt(String),
    Stop,
}

impl Agent {
    /// Has the turn wait for hooks that must be heard before a request. False if there are none.
    pub(in crate::agent) fn wait_for_news(&mut self, turn: &mut Turn, cx: &mut Context) -> bool {
        if let Some(child) = cx.child.filter(|_| !mem::replace(&mut turn.hooks.has_begun, true)) {
            let flat = json!({"subagentPrompt": self.inbox.first().map(|it| &it.text)});
            self.announce(
                Occasion::new(Moment::SubagentStart, Some(&child.kind), json!({}), flat),
                cx,
            );
        }
        if let Some((trigger, instructions)) = turn.compacting.take_opening() {
            let trigger = name(trigger);
            let claude = json!({"trigger": trigger, "custom_instructions": instructions});
            let flat = json!({"messageCount": self.history.len(), "trigger": trigger});
            self.announce(Occasion::new(Moment::PreCompact, Some(trigger), claude, flat), cx);
        }
        self.firings.pop_front().map(|firing| wait(turn, firing, About::News)).is_some()
    }

    /// Shows hooks a prompt of the user's. False if there are none for that.
    pub(in crate::agent) fn wait_for_prompt(
        &self,
        text: &str,
        turn: &mut Turn,
        cx: &mut Context,
    ) -> bool {
        if cx.child.is_some() || !cx.shared.hooks.has(Moment::UserPromptSubmit) {
            return false;
        }
        let (claude, flat) = (json!({"prompt": text}), json!({"userPrompt": text}));
        let occasion = Occasion::new(Moment::UserPromptSubmit, None, claude, flat);
        wait(turn, Firing::start(&[occasion], &self.memory.dir, cx), About::Prompt(text.into()));
        true
    }

    /// Takes back the end of a turn, until the hooks have agreed to it.
    pub(in crate::agent) fn wait_for_stop(&mut self, turn: &mut Turn, cx: &mut Context) {
        turn.ending = None;
        wait(turn, self.fire_stop(turn, true, cx), About::Stop);
    }

    /// Hooks hear of a subagent's end also when they can do nothing about it.
    pub(in crate::agent) fn announce_end(&self, turn: &Turn, cx: &mut Context) {
        let is_news = !turn.hooks.may_stop && cx.shared.hooks.has(Moment::SubagentStop);
        if cx.child.is_some() && is_news {
            self.fire_stop(turn, false, cx);
        }
    }

    pub(in crate::agent) fn announce_compaction(&mut self, record: &Compaction, cx: &mut Context) {
        let trigger = name(record.trigger);
        let summary = self.history.first().and_then(|message| message.summary());
        let claude = json!({"trigger": trigger, "compact_summary": summary});
        let flat = json!({
            "messageCount": record.messages_after,
            "collapsedMessageCount": record.messages_before + 1 - record.messages_after,
            "truncatedTokens": record.tokens_before.saturating_sub(record.tokens_after),
        });
        self.announce(Occasion::new(Moment::PostCompact, Some(trigger), claude, flat), cx);
        if cx.child.is_none() {
            self.announce(self.session_start("compact", Value::Null), cx);
        }
    }

    pub(super) fn session_start(&self, source: &'static str, flat: Value) -> Occasion<'static> {
        let claude = json!({"source": source, "model": self.setup.model.id});
        Occasion::new(Moment::SessionStart, Some(source), claude, flat)
    }

    /// Starts hooks that the next request waits for.
    pub(super) fn announce(&mut self, occasion: Occasion, cx: &mut Context) {
        let firing = Firing::start(&[occasion], &self.memory.dir, cx);
        if firing.ops().next().is_some() {
            self.firings.push_back(firing);
        }
    }

    /// Acts on what the hooks that the turn waited for have said.
    pub(in crate::agent) fn resume(&mut self, waited: TurnWait, turn: &mut Turn, cx: &mut Context) {
        if turn.is_stopping() {
            return waited.firing.cancel(cx);
        }
        let ruling = waited.firing.close(cx);
        let block = ruling.block().map(str::to_owned);
        match waited.about {
            About::News => self.notices.extend(ruling.context),
            About::Prompt(text) => {
                self.admit(&text, block.or(ruling.halt), ruling.context, turn, cx)
            }
            About::Stop => {
                self.notices.extend(ruling.context);
                let block = block.filter(|_| ruling.halt.is_none());
                ruling
                    .halt
                    .into_iter()
                    .chain(block.clone())
                    .for_each(|it| cx.emit(Event::Warned(it)));
                self.stop_unless(block, turn, cx);
            }
        }
    }

    fn admit(
        &mut self,
        text: &str,
        block: Option<String>,
        context: Vec<String>,
        turn: &mut Turn,
        cx: &mut Context,
    ) {
        let at = self.inbox.iter().position(|it| !it.is_prepared && it.text == text);
        let has_replied = self.history.last().is_some_and(|last| last.role == Role::Assistant);
        let is_at_rest = !turn.hooks.has_delivered || (has_replied && self.notices.is_empty());
        match (at, block) {
            (Some(at), None) => {
                self.inbox[at].attachments.extend(context.into_iter().map(Block::notice));
                return self.accept_prompt(at, turn, cx);
            }
            // The turn's end gives the prompt back.
            (Some(_), Some(why)) if is_at_rest => {
                return turn.stop(Ending::Failed(format!("Not sent. {why}")));
            }
            (Some(at), Some(why)) => {
                self.inbox.remove(at);
                cx.emit(Event::Warned(format!("Not sent. {why}")));
            }
            (None, _) => {}
        }
        if is_at_rest && self.inbox.is_empty() {
            turn.stop(Ending::Cancelled);
        }
    }

    fn stop_unless(&mut self, block: Option<String>, turn: &mut Turn, cx: &mut Context) {
        if let Some(reason) = block {
            if turn.hooks.blocked_stops < MAX_BLOCKED_STOPS {
                turn.hooks.blocked_stops += 1;
                return self.notify(prompt::not_done(&reason));
            }
            let why =
                format!("Stopping, as hooks have kept the turn going {MAX_BLOCKED_STOPS} times.");
            cx.emit(Event::Warned(why));
        }
        if self.inbox.is_empty() {
            turn.hooks.may_stop = true;
            turn.stop(Ending::Finished);
        }
    }

    fn fire_stop(&self, turn: &Turn, is_success: bool, cx: &mut Context) -> Firing {
        let last = self.history.iter().rfind(|message| message.role == Role::Assistant);
        let (last, is_active) =
            (last.map(|it| it.text()).unwrap_or_default(), turn.hooks.blocked_stops > 0);
        let claude = json!({"stop_hook_active": is_active, "last_assistant_message": last});
        let flat = json!({"finalMessage": last, "subagentSuccess": cx.child.map(|_| is_success)});
        let kind = cx.child.map(|child| child.kind.as_str());
        Firing::start(&[Occasion::new(stop_moment(cx), kind, claude, flat)], &self.memory.dir, cx)
    }
}

impl Turn {
    pub fn is_waiting_for_hooks(&self) -> bool {
        match &self.phase {
            Phase::Working(batch) => {
                batch.calls().iter().any(|it| matches!(it.stage, Stage::Hooking(_)))
            }
            phase => matches!(phase, Phase::Hooking(_)),
        }
    }

    pub(in crate::agent) fn is_due_stop_hooks(&self, cx: &Context) -> bool {
        self.ending == Some(Ending::Finished)
            && !self.hooks.may_stop
            && cx.shared.hooks.has(stop_moment(cx))
    }
}

impl TurnWait {
    pub(in crate::agent) fn is_over(&self, cx: &Context) -> bool {
        self.firing.is_over(cx)
    }
}

fn wait(turn: &mut Turn, firing: Firing, about: About) {
    turn.phase = Phase::Hooking(TurnWait { firing, about });
}

fn stop_moment(cx: &Context) -> Moment {
    if cx.child.is_some() { Moment::SubagentStop } else { Moment::Stop }
}

fn name(trigger: Trigger) -> &'static str {
    if trigger == Trigger::Manual { "manual" } else { "auto" }
}
