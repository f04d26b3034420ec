//! A request in flight: the reply so far, and how long it may stay silent.

use std::sync::Arc;
use std::time::Duration;

use super::{Context, Purpose, Report};
use crate::domain::{
    Block, Cmd, Delta, Model, ModelError, ModelRequest, OpId, Reply, Stamp, Usage,
};

#[derive(Debug)]
pub struct Request {
    pub op: OpId,
    /// The reply so far. Only the last part grows.
    pub parts: Vec<Part>,
    pub(super) started: Stamp,
    /// Failed tries before this one.
    pub(super) retries: u32,
    pub(super) usage: Usage,
    result: Option<Result<Reply, ModelError>>,
    pub(super) model: Arc<Model>,
    heard_at: Stamp,
    patience: Duration,
}

#[derive(Debug, PartialEq)]
pub enum Part {
    Text(String),
    Thinking(String),
    /// The name of a tool whose arguments are being written.
    Calling(String),
}

impl Request {
    pub(super) fn send(request: ModelRequest, retries: u32, cx: &mut Context) -> Self {
        Self::send_as(cx.shared.ops.fresh(), request, retries, cx)
    }

    pub(super) fn send_as(op: OpId, request: ModelRequest, retries: u32, cx: &mut Context) -> Self {
        let model = Arc::clone(&request.model);
        cx.run(Cmd::Request { op, request });
        Self {
            model,
            op,
            parts: Vec::new(),
            started: cx.at,
            retries,
            usage: Usage::default(),
            result: None,
            heard_at: cx.at,
            patience: cx.shared.settings.first_token_timeout.0,
        }
    }

    pub(super) fn receive(&mut self, report: Report, cx: &Context) {
        match report {
            Report::Streamed(deltas) => self.absorb(deltas, cx),
            Report::Replied(result) => self.result = Some(result),
            _ => {}
        }
    }

    pub(super) fn is_answered(&self) -> bool {
        self.result.is_some()
    }

    /// Whether it has replied, failed or stalled.
    pub(super) fn is_over(&self, cx: &Context) -> bool {
        self.is_answered() || cx.at >= self.deadline()
    }

    /// Cancels it if it is still running, and pays for it. `purpose` is `None` for a turn's step.
    pub(super) fn close(
        &mut self,
        purpose: Option<Purpose>,
        cx: &mut Context,
    ) -> Result<Reply, ModelError> {
        let result = self.result.take().unwrap_or_else(|| {
            cx.run(Cmd::Cancel(self.op));
            Err(self.stalled())
        });
        self.usage = result.as_ref().map_or(self.usage, |reply| reply.usage);
        let purpose = purpose.or(cx.child.map(|child| child.purpose));
        cx.shared.ledger.charge(purpose, &self.model, self.usage, cx.at.since(self.started));
        result
    }

    fn absorb(&mut self, deltas: Vec<Delta>, cx: &Context) {
        for delta in deltas {
            match (delta, self.parts.last_mut()) {
                (Delta::Text(more), Some(Part::Text(text)))
                | (Delta::Thinking(more), Some(Part::Thinking(text))) => text.push_str(&more),
                (Delta::Text(text), _) => self.parts.push(Part::Text(text)),
                (Delta::Thinking(text), _) => self.parts.push(Part::Thinking(text)),
                (Delta::Calling(name), _) => self.parts.push(Part::Calling(name)),
                (Delta::Usage(usage), _) => self.usage = usage,
                (Delta::Learned(model), _) => self.model = model,
                (Delta::Warning(_), _) => {}
            }
        }
        self.heard_at = cx.at;
        if !self.parts.is_empty() {
            self.patience = cx.shared.settings.idle_timeout.0;
        }
    }

    pub(super) fn deadline(&self) -> Stamp {
        self.heard_at + self.patience
    }

    fn stalled(&self) -> ModelError {
        let seconds = self.patience.as_secs_f64();
        ModelError::transient(format!("The model sent nothing for {seconds} s"))
    }

    /// What is worth keeping of a reply that was cut short: its prose. Reasoning has no signature
    /// yet, and a call must never run on half its arguments.
    pub(super) fn into_prose(self) -> Vec<Block> {
        let prose = self.parts.into_iter().filter_map(|part| match part {
            Part::Text(text) if !text.trim().is_empty() => Some(Block::text(text)),
            _ => None,
        });
        prose.collect()
    }
}
