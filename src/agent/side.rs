//! Side calls: small questions to the user's own model, outside the conversation and without tools.
//!
//! They run only while the agent is idle and somebody is watching. A prompt cancels them, so that a
//! server with one slot is free for it, and they are never retried.

use std::mem;
use std::sync::Arc;

use super::{Agent, Context, Event, Request};
use crate::domain::{Block, Effort, Message, Model, ModelRequest, Reply, Stop};

/// Added to the cap of a model that cannot be told not to think.
const THINKING_TOKENS: u64 = 1024;

/// Why a model is called, when it is not for the conversation's next reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Subagent,
    Judge,
    Hook,
    Compaction,
    Title,
    Memory,
    Suggestion,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SideCall {
    pub purpose: Purpose,
    pub system: &'static str,
    /// All that the model is shown. None of it is cached, so keep it short.
    pub prompt: String,
    /// For the answer alone.
    pub max_tokens: u64,
}

impl Agent {
    /// Starts `call` in place of any other for its purpose. The answer is an [`Event::Aside`].
    /// False if side calls may not be made now.
    pub fn ask_aside(&mut self, call: SideCall, cx: &mut Context) -> bool {
        let shared = &cx.shared;
        if !(self.is_idle() && shared.can_ask && shared.settings.side_calls && shared.may_spend()) {
            return false;
        }
        self.cancel_aside(call.purpose, cx);
        self.side_calls.push((call.purpose, Request::send(self.side_request(call), 0, cx)));
        true
    }

    pub fn cancel_aside(&mut self, purpose: Purpose, cx: &mut Context) {
        for (_, mut request) in self.side_calls.extract_if(.., |(it, _)| *it == purpose) {
            drop(request.close(Some(purpose), cx));
        }
    }

    pub(super) fn settle_side_calls(&mut self, cx: &mut Context) {
        for (purpose, mut request) in mem::take(&mut self.side_calls) {
            if self.is_idle() && !request.is_over(cx) {
                self.side_calls.push((purpose, request));
            } else if let Ok(Reply { content, stop: Stop::Finished, .. }) =
                request.close(Some(purpose), cx)
            {
                let text = Message::assistant(content).text().trim().to_owned();
                cx.emit(Event::Aside { purpose, text });
            }
        }
    }

    pub(super) fn side_request(&self, call: SideCall) -> ModelRequest {
        call.request(Arc::clone(&self.setup.model))
    }
}

impl SideCall {
    pub(super) fn request(self, model: Arc<Model>) -> ModelRequest {
        // A server whose levels are not known may refuse to be sent one.
        let effort = (!model.efforts.is_empty()).then_some(Effort::None);
        let may_think = !model.efforts.contains(&Effort::None);
        let max_tokens = self.max_tokens + if may_think { THINKING_TOKENS } else { 0 };
        ModelRequest {
            system: self.system.into(),
            tools: Arc::default(),
            may_call_tools: false,
            messages: vec![Arc::new(Message::user(vec![Block::text(self.prompt)]))],
            max_tokens: Some(max_tokens.min(model.max_output.unwrap_or(u64::MAX))),
            effort,
            thinking_tokens: None,
            model,
        }
    }
}
