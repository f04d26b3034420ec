//! One turn, from a prompt to an [`Ending`], and the function that picks each step of it.

use std::mem;
use std::sync::Arc;

use super::batch::Batch;
use super::hooks::{OnTurn, TurnWait};
use super::repeats::{self, Repeats};
use super::skills::Skills;
use super::window::{self, Compacting};
use super::{Agent, Context, Ending, Event, Request, Retry, goal, prompt};
use crate::domain::{Block, Message, Model, ModelError, ModelRequest, Prompt, Stamp};

#[derive(Debug)]
pub struct Turn {
    pub started: Stamp,
    pub phase: Phase,
    /// Replies so far.
    pub(super) steps: u32,
    /// Replies in a row that stopped at the output limit.
    pub(super) cutoffs: u32,
    /// Set once the turn is to end. It does as soon as nothing is in flight.
    pub(super) ending: Option<Ending>,
    pub(super) compacting: Compacting,
    /// The user's model, while the fallback or a skill's stands in for it.
    pub(super) displaced: Option<Arc<Model>>,
    checking: Option<goal::Checking>,
    pub(super) skills: Skills,
    /// A line with a slash that has just been taken up, and may name an MCP prompt.
    pub(super) command: Option<String>,
    /// The line whose MCP prompt the batch is fetching.
    pub(super) fetching: Option<String>,
    pub(super) hooks: OnTurn,
    /// The output style that a prompt has asked for, in place of the setting.
    pub(super) style: Option<&'static str>,
    is_told_to_wrap_up: bool,
    expires: Option<Stamp>,
    repeats: Repeats,
}

#[derive(Debug)]
pub enum Phase {
    /// Between steps. Never lasts beyond an update.
    Ready,
    Requesting(Request),
    Waiting(Retry),
    Working(Batch),
    Hooking(TurnWait),
    /// The turn is a tournament's, which ends it.
    Held,
}

impl Turn {
    pub(super) fn new(cx: &Context) -> Self {
        Self {
            started: cx.at,
            phase: Phase::Ready,
            steps: 0,
            cutoffs: 0,
            ending: None,
            compacting: Compacting::default(),
            displaced: None,
            checking: None,
            skills: Skills::default(),
            command: None,
            fetching: None,
            hooks: OnTurn::default(),
            style: None,
            is_told_to_wrap_up: false,
            expires: cx.shared.limits.max_time.map(|time| cx.at + time),
            repeats: Repeats::default(),
        }
    }

    /// The first reason to stop is the one reported.
    pub(super) fn stop(&mut self, ending: Ending) {
        self.ending.get_or_insert(ending);
    }

    pub fn is_stopping(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether its requests are for a summary, for now.
    pub fn is_compacting(&self) -> bool {
        self.compacting.is_under_way()
    }

    /// Waits to send a failed request again, or gives the message to give up with.
    pub(super) fn retry(
        &mut self,
        error: ModelError,
        retries: u32,
        cx: &mut Context,
    ) -> Result<(), String> {
        let retry = Retry::plan(error, retries, cx.at, cx.shared.seed)?;
        cx.emit(Event::Retrying(retry.clone()));
        self.phase = Phase::Waiting(retry);
        Ok(())
    }

    pub(super) fn deadline(&self) -> Option<Stamp> {
        let phase = match &self.phase {
            Phase::Ready | Phase::Hooking(_) | Phase::Held => None,
            Phase::Requesting(request) => Some(request.deadline()),
            Phase::Waiting(retry) => Some(retry.due),
            Phase::Working(batch) => batch.deadline(),
        };
        phase.into_iter().chain(self.expires.filter(|_| !self.is_stopping())).min()
    }

    /// Whether the turn cap is used up, which leaves one reply without tools.
    pub(super) fn is_wrapping_up(&self, cx: &Context) -> bool {
        cx.shared.limits.max_turns.is_some_and(|max| self.steps >= max)
    }
}

impl Agent {
    /// Takes every step that is possible now, and leaves the agent waiting or idle.
    pub fn advance(&mut self, cx: &mut Context) {
        self.settle_side_calls(cx);
        if self.is_idle() {
            return;
        }
        let mut turn = self.turn.take().unwrap_or_else(|| Turn::new(cx));
        if turn.expires.is_some_and(|expires| cx.at >= expires) {
            turn.stop(Ending::MaxTime);
        }
        loop {
            let stopping = turn.is_stopping();
            match mem::replace(&mut turn.phase, Phase::Ready) {
                Phase::Ready if turn.is_due_stop_hooks(cx) => self.wait_for_stop(&mut turn, cx),
                Phase::Hooking(waited) if stopping || waited.is_over(cx) => {
                    self.resume(waited, &mut turn, cx);
                }
                Phase::Ready | Phase::Waiting(_) if stopping => return self.end(turn, cx),
                Phase::Ready => self.ask_model(&mut turn, 0, cx),
                Phase::Waiting(retry) if cx.at >= retry.due => {
                    self.ask_model(&mut turn, retry.attempt, cx);
                }
                Phase::Requesting(request) if stopping || request.is_over(cx) => {
                    match turn.is_compacting() {
                        true => self.close_piece(&mut turn, request, cx),
                        false => self.close_request(&mut turn, request, cx),
                    }
                }
                Phase::Working(mut batch) => {
                    if stopping {
                        batch.abandon(cx);
                    }
                    batch.advance(&self.setup.tools, &mut self.memory, cx);
                    if !batch.is_done() {
                        turn.phase = Phase::Working(batch);
                        break;
                    }
                    match self.audit(&mut batch, &mut turn.checking, cx) {
                        true => self.close_batch(&mut turn, batch, cx),
                        false => turn.phase = Phase::Working(batch),
                    }
                }
                waiting => {
                    turn.phase = waiting;
                    break;
                }
            }
        }
        self.turn = Some(turn);
    }

    fn ask_model(&mut self, turn: &mut Turn, retries: u32, cx: &mut Context) {
        if let Some(ending) = cx.shared.overspent() {
            return turn.stop(ending);
        }
        if !self.setup.model.is_set() {
            return turn.stop(Ending::Failed("No model is set up. /login connects one.".into()));
        }
        if !self.prepare(turn, cx) {
            return;
        }
        if let Some(why) = cx.shared.bounds.refusal(&self.setup.model) {
            return turn.stop(Ending::Failed(why));
        }
        let level = turn.skills.effort.or(cx.shared.settings.effort);
        self.setup.effort = cx.shared.settings.effort_at(level, &self.setup.model);
        if !turn.is_compacting() {
            self.deliver(turn, cx);
            self.make_room(turn, cx);
            if self.wait_for_news(turn, cx) {
                return;
            }
        }
        let request = match turn.compacting.call() {
            Some(call) => self.side_request(call),
            None => self.next_request(!turn.is_wrapping_up(cx), cx),
        };
        turn.phase = Phase::Requesting(Request::send(request, retries, cx));
    }

    /// Puts the words that wait into the history.
    fn deliver(&mut self, turn: &mut Turn, cx: &mut Context) {
        if turn.is_wrapping_up(cx) && !mem::replace(&mut turn.is_told_to_wrap_up, true) {
            self.notify(prompt::WRAP_UP.into());
        }
        self.notices.extend(self.instruction_changes());
        self.announce_servers(cx);
        self.tell_of_library(turn, cx);
        self.tell_of_agents(cx);
        turn.hooks.has_delivered = true;
        let mut message = Message::user(self.notices.drain(..).map(Block::notice).collect());
        message.marks.sent = (!self.inbox.is_empty()).then(|| self.next_sent(cx.at));
        for Prompt { text, attachments, facts, .. } in self.inbox.drain(..) {
            message.content.extend([Block::text(text)].into_iter().chain(attachments));
            message.marks.facts.extend(facts);
        }
        if !message.content.is_empty() {
            self.append(message, cx);
        }
    }

    fn next_request(&self, may_call_tools: bool, cx: &Context) -> ModelRequest {
        ModelRequest {
            model: Arc::clone(&self.setup.model),
            system: Arc::clone(&self.setup.system),
            tools: self.setup.tools.specs(&self.setup.model),
            may_call_tools,
            messages: self.history.iter().map(window::sent).collect(),
            max_tokens: self.setup.max_tokens,
            effort: self.setup.effort,
            thinking_tokens: cx.shared.settings.thinking_tokens(),
        }
    }

    fn close_batch(&mut self, turn: &mut Turn, batch: Batch, cx: &mut Context) {
        for call in batch.calls() {
            self.notices.extend_from_slice(&call.hooks.notices);
            call.hooks.halt.iter().for_each(|why| turn.stop(Ending::Failed(why.clone())));
        }
        if self.take_prompt(turn, &batch) || !turn.skills.close(&batch, cx) {
            return;
        }
        turn.compacting.note_results(batch.outcomes());
        self.note_progress(&batch, cx);
        match turn.repeats.observe(batch.outcomes()) {
            Some((call, repeats::STOP_AT..)) => turn.stop(Ending::Looping(call.name.clone())),
            Some((call, count @ repeats::WARN_AT..)) => {
                self.notify(prompt::repeating(&call.name, count));
            }
            _ => {}
        }
        self.append(batch.into_results(), cx);
    }

    fn end(&mut self, mut turn: Turn, cx: &mut Context) {
        self.announce_end(&turn, cx);
        turn.skills.end(cx);
        self.end_fallback(&mut turn);
        let ending = self.end_goal(turn.ending.unwrap_or(Ending::Finished), cx);
        if ending == Ending::Cancelled && !turn.compacting.is_manual() {
            self.notify(prompt::INTERRUPTED.into());
        }
        let unsent = self.inbox.drain(..).map(|prompt| prompt.text).collect();
        cx.emit(Event::Ended { ending, unsent });
    }
}
