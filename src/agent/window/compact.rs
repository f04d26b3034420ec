//! Compaction as part of a turn. Its requests take the place of the turn's own, so they pass the
//! same budget check and are retried and interrupted alike. The history changes only at its end.

use std::sync::Arc;

use uuid::Builder;
use xxhash_rust::xxh3::xxh3_128;

use super::carry::Carried;
use super::cut::{Cut, Room};
use super::size;
use super::stall::Stall;
use super::summarise::Summariser;
use crate::agent::{Agent, Context, Ending, Event, Purpose, Request, SideCall, Turn};
use crate::domain::{
    Block, Compaction, Entry, ErrorKind, Message, Outcome, Reply, Stop, ToolCall, Trigger,
};

/// After an overflow the real window is not known, and there is only one retry, so little is kept.
const TOKENS_KEPT_AFTER_OVERFLOW: u64 = 2000;
/// However short the refused request was, a summary is first tried in pieces for this window.
const SMALL_WINDOW_TOKENS: u64 = 8000;

/// What a turn knows of its compactions.
#[derive(Debug, Default)]
pub struct Compacting {
    job: Option<Job>,
    /// What led to the latest compaction, until the model has replied after it.
    latest: Option<Trigger>,
    /// No summary could be had, so the rest of the turn goes on until the provider refuses it.
    has_failed: bool,
    stall: Stall,
}

#[derive(Debug)]
struct Job {
    trigger: Trigger,
    cut: Cut,
    summariser: Summariser,
    /// The user's instructions, until hooks have been told that it begins.
    opening: Option<String>,
}

impl Compacting {
    pub fn is_under_way(&self) -> bool {
        self.job.is_some()
    }

    pub fn is_manual(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.trigger == Trigger::Manual)
    }

    /// What to ask the model next, during a compaction.
    pub fn call(&self) -> Option<SideCall> {
        self.job.as_ref().map(|job| job.summariser.call())
    }

    /// Once for each compaction: what led to it, and the user's instructions.
    pub fn take_opening(&mut self) -> Option<(Trigger, String)> {
        self.job.as_mut().and_then(|job| Some((job.trigger, job.opening.take()?)))
    }

    pub fn note_reply(&mut self) {
        self.latest = None;
    }

    pub fn note_results<'a>(&mut self, step: impl Iterator<Item = (&'a ToolCall, &'a Outcome)>) {
        step.for_each(|(call, outcome)| self.stall.observe(call, outcome));
    }
}

impl Agent {
    /// Compacts an idle conversation now. `instructions` steer the summary.
    pub fn compact(&mut self, instructions: &str, cx: &Context) -> Result<(), String> {
        self.require_idle()?;
        let mut turn = Turn::new(cx);
        turn.compacting.job = self.plan(Trigger::Manual, instructions, cx);
        if !turn.compacting.is_under_way() {
            return Err("There is nothing to compact yet.".into());
        }
        self.turn = Some(turn);
        Ok(())
    }

    /// Begins a compaction if the next request would reach the threshold.
    pub(in crate::agent) fn make_room(&self, turn: &mut Turn, cx: &Context) {
        let (compacting, settings) = (&mut turn.compacting, &cx.shared.settings);
        let may = settings.auto_compact && compacting.latest.is_none() && !compacting.has_failed;
        if may && self.fill().tokens >= self.setup.threshold(settings) {
            compacting.job = self.plan(Trigger::Threshold, "", cx);
        }
    }

    /// Answers the provider's refusal of a request as too long: once, by compacting.
    pub(in crate::agent) fn overflowed(&self, turn: &mut Turn, message: &str, cx: &Context) {
        let is_on = cx.shared.settings.auto_compact;
        if is_on && turn.compacting.latest != Some(Trigger::Overflow) {
            turn.compacting.job = self.plan(Trigger::Overflow, "", cx);
        }
        if !turn.compacting.is_under_way() {
            let advice = match is_on {
                true => {
                    "Compacting cannot make it fit: drop or unpin items in /context, or use a model with a larger window."
                }
                false => "Automatic compaction is off: use /compact, or drop items in /context.",
            };
            turn.stop(Ending::Failed(format!("{message} {advice}")));
        }
    }

    /// `None` if there is nothing to gain.
    fn plan(&self, trigger: Trigger, instructions: &str, cx: &Context) -> Option<Job> {
        let settings = &cx.shared.settings;
        let free = self.setup.threshold(settings).saturating_sub(self.setup.fixed_tokens());
        let recent = settings.compact_keep_tokens.min(free / 4);
        let little = TOKENS_KEPT_AFTER_OVERFLOW.min(free / 4);
        let (room, limit) = match (trigger, self.fill()) {
            (Trigger::Manual, fill) => (Room { recent, step: None }, fill.window),
            (Trigger::Threshold, fill) => (Room { recent, step: Some(free / 2) }, fill.window),
            (Trigger::Overflow, fill) => {
                let room = Room { recent: recent.min(little), step: Some(little) };
                let refused = fill.tokens.max(size::messages(&self.history));
                (room, fill.window.min(refused.max(SMALL_WINDOW_TOKENS)))
            }
        };
        let cut = Cut::choose(&self.history, room);
        let head = &self.history[..cut.at];
        let is_summarised = head.iter().all(|message| message.summary().is_some());
        // A summary that was written for a larger window may itself be too long.
        if head.is_empty()
            || (is_summarised && cut.trims.is_empty() && trigger != Trigger::Overflow)
        {
            return None;
        }
        let summariser = Summariser::new(head, limit, instructions.into());
        Some(Job { trigger, cut, summariser, opening: Some(instructions.into()) })
    }

    /// Settles the request for one piece of the summary.
    pub(in crate::agent) fn close_piece(
        &mut self,
        turn: &mut Turn,
        mut request: Request,
        cx: &mut Context,
    ) {
        let result = request.close(Some(Purpose::Compaction), cx);
        let Some(mut job) = turn.compacting.job.take() else { return };
        let outcome = match result {
            _ if turn.is_stopping() => Ok(()),
            Ok(reply) => summary_in(reply).map(|summary| job.summariser.accept(&summary)),
            Err(error) if error.kind == ErrorKind::Overflow && job.summariser.shrink() => Ok(()),
            Err(error) => turn.retry(error, request.retries, cx),
        };
        match (outcome, job.trigger) {
            (Ok(()), _) if turn.is_stopping() || !job.summariser.is_done() => {
                turn.compacting.job = Some(job);
            }
            // After an overflow the only other way on is none.
            (Ok(()), _) | (Err(_), Trigger::Overflow) => self.finish(turn, job, cx),
            (Err(why), Trigger::Threshold) => {
                turn.compacting.has_failed = true;
                cx.emit(Event::Warned(format!("Going on without compacting. {why}")));
            }
            (Err(why), Trigger::Manual) => {
                turn.stop(Ending::Failed(format!("Not compacted. {why}")))
            }
        }
    }

    fn finish(&mut self, turn: &mut Turn, job: Job, cx: &mut Context) {
        let Job { trigger, cut, summariser, .. } = job;
        let tokens_before = self.fill().tokens;
        cut.trims.into_iter().for_each(|trim| self.commit(trim, cx));
        let (replaced, kept) = self.history.split_at(cut.at);
        let earlier = || Some(summariser.fit(replaced.first()?.summary()?));
        let summary = summariser.summary.clone().or_else(earlier);
        let standing = self.standing_notices(kept);
        let (memory, limit) = (&self.memory, summariser.limit);
        let summary = Carried { replaced, summary: summary.as_deref(), memory, standing, limit };
        let summary = Arc::new(summary.into_message());

        let noise = xxh3_128(format!("{} {:?}", cx.shared.seed, cx.shared.ops.fresh()).as_bytes());
        let record = Compaction {
            at: cx.at,
            trigger,
            summary_uuid: Builder::from_random_bytes(noise.to_le_bytes()).into_uuid().to_string(),
            messages_before: self.history.len(),
            messages_after: kept.len() + 1,
            tokens_before,
            tokens_after: self.setup.fixed_tokens()
                + size::message(&summary)
                + size::messages(kept),
            summarised: summariser.is_done(),
        };
        let made_room = record.tokens_after < self.setup.threshold(&cx.shared.settings);
        self.commit(Entry::Compaction { record: record.clone(), summary }, cx);
        self.announce_compaction(&record, cx);
        turn.compacting.latest = Some(trigger);
        if trigger == Trigger::Manual && self.inbox.is_empty() {
            turn.stop(Ending::Compacted);
        } else if let Err(why) = turn.compacting.stall.compacted(made_room) {
            turn.stop(Ending::Failed(why));
        }
    }

    /// The standing notices that the model would no longer see once only `kept` is left.
    fn standing_notices(&self, kept: &[Arc<Message>]) -> Vec<&str> {
        let blocks = || kept.iter().flat_map(|message| &message.content);
        let is_kept =
            |text: &str| blocks().any(|it| matches!(it, Block::Notice { text: it } if it == text));
        let texts = self.standing.iter().map(|(_, text)| text);
        texts
            .filter(|text| !is_kept(text) && !self.notices.contains(text))
            .map(String::as_str)
            .collect()
    }
}

/// A summary that reached the output limit is still far better than none.
fn summary_in(reply: Reply) -> Result<String, String> {
    if let Stop::Refused(why) = reply.stop {
        return Err(format!("The model declined to summarise: {why}"));
    }
    let text = Message::assistant(reply.content).text();
    match text.trim() {
        "" => Err("The model wrote no summary.".into()),
        text => Ok(text.to_owned()),
    }
}
