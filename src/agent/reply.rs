//! What follows from the end of a request: a retry, tools to run, more to ask, or the turn's end.

use super::batch::Batch;
use super::{Agent, Context, Ending, Phase, Request, Turn, prompt};
use crate::domain::{Block, ErrorKind, Mark, Message, ModelError, Origin, Reply, Stop};
use crate::tools::relay;

/// Replies in a row that may stop at the output limit and still be carried on.
const MAX_CUTOFFS: u32 = 3;

impl Agent {
    /// Settles a request that has replied, failed, stalled or been cancelled.
    pub(super) fn close_request(
        &mut self,
        turn: &mut Turn,
        mut request: Request,
        cx: &mut Context,
    ) {
        // The user may have switched models since it was sent.
        let model = request.model.name();
        match request.close(None, cx) {
            Ok(reply) => {
                self.cache.observe(&self.setup, reply.usage, request.started, cx);
                self.accept(turn, reply, model, cx);
            }
            Err(_) if turn.is_stopping() => {
                let usage = request.usage;
                let (id, content) = (format!("interrupted-{}", cx.at.0), request.into_prose());
                self.append_reply(Reply { id, content, stop: Stop::Finished, usage }, model, cx);
            }
            Err(ModelError { kind: ErrorKind::Overflow, message }) => {
                self.overflowed(turn, &message, cx)
            }
            Err(error) => {
                if !self.fall_back(turn, &error, request.retries, cx)
                    && let Err(message) = turn.retry(error, request.retries, cx)
                {
                    turn.stop(Ending::Failed(message));
                }
            }
        }
    }

    fn accept(&mut self, turn: &mut Turn, mut reply: Reply, model: String, cx: &mut Context) {
        let stop = reply.stop.clone();
        let wrapping_up = turn.is_wrapping_up(cx);
        if wrapping_up || matches!(stop, Stop::Refused(_)) {
            // Some servers ignore `tool_choice`, and a refused reply's calls are not to be trusted.
            reply.content.retain(|block| !matches!(block, Block::ToolCall(_)));
        }
        let cut_off = stop == Stop::OutputLimit;
        turn.steps += 1;
        turn.compacting.note_reply();
        turn.cutoffs = if cut_off { turn.cutoffs + 1 } else { 0 };
        let batch = self.append_reply(reply, model, cx);

        match stop {
            Stop::Refused(why) => turn.stop(Ending::Failed(format!("The model declined: {why}"))),
            _ if wrapping_up => turn.stop(Ending::MaxTurns),
            _ if turn.cutoffs > MAX_CUTOFFS => turn.stop(Ending::MaxTokens),
            _ if batch.is_some() => {}
            Stop::OutputLimit => self.notify(prompt::CARRY_ON.into()),
            Stop::Finished if self.inbox.is_empty() && self.go_on_with_goal(turn, cx) => {}
            Stop::Finished if self.inbox.is_empty() => turn.stop(Ending::Finished),
            Stop::Finished | Stop::Paused => {}
        }
        if let Some(batch) = batch {
            turn.phase = Phase::Working(batch);
        }
    }

    /// Returns the reply's calls.
    fn append_reply(&mut self, reply: Reply, model: String, cx: &mut Context) -> Option<Batch> {
        let Reply { id, content, stop, usage } = reply;
        if content.is_empty() {
            return None;
        }
        let cut_off = stop == Stop::OutputLimit;
        let origin = Some(Origin { model, id, usage, cut_off });
        let mut message = Message { origin, ..Message::assistant(content) };
        unwrap_calls(&mut message);
        let batch = Batch::new(&message.content, cut_off);
        self.append(message, cx);
        batch
    }
}

/// Stores each relayed call as the call that it stands for, so that only requests know of the relay.
fn unwrap_calls(reply: &mut Message) {
    for (index, block) in reply.content.iter_mut().enumerate() {
        if let Block::ToolCall(call) = block
            && let Some(real) = relay::unwrap(call)
        {
            *call = real;
            reply.marks.set(index, Mark::Relayed, true);
        }
    }
}
