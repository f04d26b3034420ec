//! What must be true after every message, judged from the commands that the reducer gives.

use std::collections::{BTreeMap, BTreeSet};

use wych::agent::{Phase, Report};
use wych::app::{Boot, Front, Msg, State};
use wych::domain::{Cmd, Entry, Mark, ModelRequest, OpId, Session, ToolJob, Trigger};
use wych::policy::Mode;

use super::run::Checks;

/// Situations that some seed must reach, or the simulation has gone blind to them.
pub const LANDMARKS: [&str; 15] = [
    "approval",
    "approved run",
    "cancelled tool",
    "compaction after an overflow",
    "compaction at the threshold",
    "compaction by hand",
    "dropped item",
    "exit",
    "parallel tools",
    "resume",
    "retry",
    "trimmed output",
    "undone compaction",
    "unsummarised compaction",
    "wrap-up",
];

pub struct Invariants {
    pub reached: BTreeSet<&'static str>,
    journal: Session,
    /// Those of this life's last message. A crash may have left earlier ones unanswered.
    open_calls: Vec<String>,
    messages_journalled: usize,
    ops: BTreeSet<OpId>,
    /// Jobs that have not reported back or been cancelled.
    running: BTreeMap<OpId, ToolJob>,
    /// By the number of messages journalled, and id.
    started_calls: BTreeSet<(usize, String)>,
    last_request: Option<ModelRequest>,
    /// The call that the user was being asked about, if this message is a key.
    asked: Option<String>,
}

impl Checks for Invariants {
    fn before(&mut self, state: &State, msg: &Msg) {
        if let Msg::Report(op, Report::Finished(_)) = msg {
            self.running.remove(op);
        }
        let approval = state.core.pending().next().filter(|_| matches!(msg, Msg::Key(_)));
        self.asked = approval.map(|pending| pending.call.call.id.clone());
    }

    fn after(&mut self, state: &State, cmds: &[Cmd]) {
        for (index, cmd) in cmds.iter().enumerate() {
            if let Cmd::Request { op, .. } | Cmd::Resolve { op, .. } | Cmd::RunTool { op, .. } = cmd
            {
                assert!(self.ops.insert(*op), "an id was used twice");
            }
            match cmd {
                Cmd::Journal(entry) => self.journalled(entry),
                Cmd::Request { request, .. } => self.requested(state, request),
                Cmd::RunTool { op, job } if !job.dry_run => self.ran(state, *op, job),
                Cmd::Cancel(op) => {
                    self.reached.extend(self.running.remove(op).map(|_| "cancelled tool"));
                }
                Cmd::Exit(_) => {
                    assert!(index + 1 == cmds.len() && self.running.is_empty());
                    self.reached.insert("exit");
                }
                _ => {}
            }
        }
        let agent = &state.core.agent;
        assert_eq!(self.journal.messages, agent.history(), "the journal is behind");
        assert!(state.deadline().is_none_or(|deadline| deadline > state.core.now), "a busy loop");
        let phase = agent.turn().map(|turn| &turn.phase);
        self.reached.extend(matches!(phase, Some(Phase::Waiting(_))).then_some("retry"));
        if state.core.pending().next().is_some() {
            assert!(matches!(state.front, Front::Tui(_)), "a headless run is asking");
            self.reached.insert("approval");
        }
    }
}

impl Invariants {
    pub fn new(boot: &Boot) -> Self {
        let inherited = boot.session.messages.len();
        Self {
            reached: (inherited > 0).then_some("resume").into_iter().collect(),
            journal: boot.session.clone(),
            open_calls: Vec::new(),
            messages_journalled: 0,
            ops: BTreeSet::new(),
            running: BTreeMap::new(),
            started_calls: BTreeSet::new(),
            last_request: None,
            asked: None,
        }
    }

    pub fn at_rest(&self, state: &State) {
        assert!(self.running.is_empty() && state.core.agent.is_idle());
        assert_eq!(self.open_calls, Vec::<String>::new());
    }

    fn journalled(&mut self, entry: &Entry) {
        match entry {
            Entry::Message { message } => {
                let answered: Vec<_> = message.results().map(|it| it.call_id.clone()).collect();
                assert_eq!(answered, self.open_calls, "every call gets exactly one result");
                assert!(!message.content.is_empty());
                self.open_calls = message.calls().map(|call| call.id.clone()).collect();
                self.messages_journalled += 1;
            }
            Entry::Compaction { record, .. } => {
                assert_eq!(record.messages_before, self.journal.messages.len());
                self.reached.extend((!record.summarised).then_some("unsummarised compaction"));
                self.edited(match record.trigger {
                    Trigger::Threshold => "compaction at the threshold",
                    Trigger::Overflow => "compaction after an overflow",
                    Trigger::Manual => "compaction by hand",
                });
            }
            Entry::UndoCompaction => self.edited("undone compaction"),
            Entry::Mark { mark: Mark::Dropped, .. } => self.edited("dropped item"),
            Entry::Mark { mark: Mark::Trimmed(_), .. } => self.edited("trimmed output"),
            _ => {}
        }
        self.journal.apply(entry.clone());
    }

    /// Only this excuses a request from starting with the one before.
    fn edited(&mut self, landmark: &'static str) {
        assert!(self.open_calls.is_empty(), "the history was edited under a running call");
        self.last_request = None;
        self.reached.insert(landmark);
    }

    fn requested(&mut self, state: &State, request: &ModelRequest) {
        let shared = &state.core.shared;
        assert!(shared.limits.max_budget_usd.is_none_or(|cap| shared.ledger.cost_usd < cap));
        assert!(self.running.is_empty() && self.open_calls.is_empty());
        // A side call, such as one for a title, is no part of the conversation.
        if request.tools.is_empty() {
            let is_compacting = state.core.agent.turn().is_some_and(|turn| turn.is_compacting());
            return assert!(is_compacting || (shared.can_ask && state.core.agent.is_idle()));
        }
        for (earlier, message) in request.messages.iter().zip(&request.messages[1..]) {
            let is_asked = |id: &str| earlier.calls().any(|call| call.id == id);
            assert!(message.results().all(|it| is_asked(&it.call_id)), "a result lost its call");
        }
        if let Some(last) = self.last_request.replace(request.clone()) {
            assert_eq!((&last.system, &last.tools), (&request.system, &request.tools));
            assert!(request.messages.starts_with(&last.messages), "the history was rewritten");
        }
        self.reached.extend((!request.may_call_tools).then_some("wrap-up"));
    }

    fn ran(&mut self, state: &State, op: OpId, job: &ToolJob) {
        let id = &job.call.id;
        assert!(job.call.input.is_object(), "truncated arguments ran");
        assert!(self.open_calls.contains(id), "a call ran before it was journalled");
        assert!(self.started_calls.insert((self.messages_journalled, id.clone())), "a rerun");
        let alone = self.running.is_empty();
        assert!(alone || self.running.values().chain([job]).all(|job| !mutates(job)));
        self.reached.extend((!alone).then_some("parallel tools"));
        self.running.insert(op, job.clone());

        let policy = &state.core.shared.policy;
        assert!(!mutates(job) || policy.mode != Mode::Plan, "plan mode changed something");
        if mutates(job) && policy.mode == Mode::Default && policy.allow.is_empty() {
            assert_eq!(self.asked.as_ref(), Some(id), "a change ran without a yes");
            self.reached.insert("approved run");
        }
    }
}

fn mutates(job: &ToolJob) -> bool {
    ["Write", "Edit", "Bash"].contains(&job.call.name.as_str())
}
