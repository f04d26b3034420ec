//! The tool calls of one reply. Reads run side by side; anything else runs alone, in order.

use std::time::Duration;

use super::call::{Answer, Call, Stage};
use super::{Context, Memory, Report, prompt};
use crate::domain::{Block, Message, OpId, Outcome, Stamp, ToolCall, ToolResult};
use crate::tools::Toolset;

const MAX_PARALLEL_READS: usize = 16;
/// How long a cancelled tool has to report before it is given up on.
const CANCEL_GRACE: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub struct Batch {
    calls: Vec<Call>,
    /// How many calls at the front are done, and their facts learned.
    learned: usize,
    give_up_at: Option<Stamp>,
}

impl Batch {
    /// `None` if the reply holds no call.
    pub(super) fn new(reply: &[Block], cut_off: bool) -> Option<Self> {
        let calls = reply.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(Call::new(call.clone(), cut_off)),
            _ => None,
        });
        let calls: Vec<_> = calls.collect();
        (!calls.is_empty()).then_some(Self { calls, learned: 0, give_up_at: None })
    }

    /// One call that is running already, as `op`.
    pub(super) fn running(call: ToolCall, op: OpId) -> Self {
        let mut call = Call::new(call, false);
        call.stage = Stage::Running { op, output: String::new() };
        Self { calls: vec![call], learned: 0, give_up_at: None }
    }

    pub(super) fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(super) fn calls_mut(&mut self) -> &mut [Call] {
        &mut self.calls
    }

    pub(super) fn deadline(&self) -> Option<Stamp> {
        self.give_up_at
    }

    pub(super) fn is_done(&self) -> bool {
        self.calls.iter().all(|call| call.outcome().is_some())
    }

    pub(super) fn receive(&mut self, op: OpId, report: Report) {
        if let Some(call) = self.calls.iter_mut().find(|call| call.op() == Some(op)) {
            call.receive(report);
        }
    }

    /// False if no call waits under that id.
    pub(super) fn answer(&mut self, id: OpId, answer: &Answer, cx: &mut Context) -> bool {
        self.calls.iter_mut().any(|call| call.answer(id, answer, cx))
    }

    pub(super) fn reconsider(&mut self) {
        for call in &mut self.calls {
            // A dry run changes nothing, and its report is dropped.
            if let Stage::Asking(_) | Stage::Previewing(_) = call.stage {
                call.stage = Stage::Queued;
            }
        }
    }

    /// Starts nothing more. Running tools are cancelled but still heard, because only they know
    /// what they have already done.
    pub(super) fn abandon(&mut self, cx: &mut Context) {
        if self.give_up_at.is_none() {
            self.give_up_at = Some(cx.at + CANCEL_GRACE);
            self.calls.iter_mut().for_each(|call| call.abandon(cx));
        }
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.give_up_at.is_some()
    }

    pub(super) fn advance(&mut self, tools: &Toolset, memory: &mut Memory, cx: &mut Context) {
        let given_up = self.give_up_at.is_some_and(|deadline| cx.at >= deadline);
        let mut reads = 0;
        for (at, call) in self.calls.iter_mut().enumerate() {
            if given_up && call.outcome().is_none() {
                call.stage = Stage::Done(Outcome::error(prompt::UNKNOWN_OUTCOME));
            }
            let may_mutate = reads == 0;
            call.advance(may_mutate, tools, memory, cx);
            if call.hooks.halt.is_some() && call.outcome().is_some() && self.give_up_at.is_none() {
                return self.abandon(cx);
            }
            match call.outcome() {
                Some(_) if at < self.learned => {}
                // At once, as the next call may edit the file that this one read.
                Some(outcome) => {
                    memory.learn(&outcome.facts);
                    self.learned += usize::from(at == self.learned);
                }
                None if call.is_reading() && reads + 1 < MAX_PARALLEL_READS => reads += 1,
                None => break,
            }
        }
    }

    pub(super) fn outcomes(&self) -> impl Iterator<Item = (&ToolCall, &Outcome)> {
        self.calls.iter().filter_map(|call| Some((&call.call, call.outcome()?)))
    }

    pub(super) fn into_results(self) -> Message {
        let results = self.calls.into_iter().map(|Call { call, stage, .. }| {
            let Stage::Done(outcome) = stage else { unreachable!("the batch is done") };
            Block::ToolResult(ToolResult { call_id: call.id, outcome })
        });
        Message::user(results.collect())
    }
}
