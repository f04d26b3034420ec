//! What must be true after every message, judged from the commands that the reducer gives.

use std::collections::{BTreeMap, BTreeSet};

use wych::agent::{Phase, Report};
use wych::app::{Boot, Front, Msg, State};
use wych::domain::{Cmd, Entry, ModelRequest, OpId, Session, ToolJob};
use wych::policy::Mode;

/// Situations that some seed must reach, or the simulation has gone blind to them.
pub const LANDMARKS: [&str; 8] = [
    "approval",
    "approved run",
    "cancelled tool",
    "exit",
    "parallel tools",
    "resume",
    "retry",
    "wrap-up",
];

pub struct Invariants {
    pub reached: BTreeSet<&'static str>,
    journal: Session,
    /// Messages from earlier lives, whose last calls a crash may have left unanswered.
    inherited: usize,
    ops: BTreeSet<OpId>,
    /// Jobs that have not reported back or been cancelled.
    running: BTreeMap<OpId, ToolJob>,
    /// By the length of the history, and id.
    started_calls: BTreeSet<(usize, String)>,
    last_request: Option<ModelRequest>,
    /// The call that the user was being asked about, if this message is a key.
    asked: Option<String>,
}

impl Invariants {
    pub fn new(boot: &Boot) -> Self {
        let inherited = boot.session.messages.len();
        Self {
            reached: (inherited > 0).then_some("resume").into_iter().collect(),
            journal: boot.session.clone(),
            inherited,
            ops: BTreeSet::new(),
            running: BTreeMap::new(),
            started_calls: BTreeSet::new(),
            last_request: None,
            asked: None,
        }
    }

    pub fn before(&mut self, state: &State, msg: &Msg) {
        if let Msg::Report(op, Report::Finished(_)) = msg {
            self.running.remove(op);
        }
        let approval = state.core.agent.approval().filter(|_| matches!(msg, Msg::Key(_)));
        self.asked = approval.map(|(call, _)| call.call.id.clone());
    }

    pub fn after(&mut self, state: &State, cmds: &[Cmd]) {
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
        if agent.approval().is_some() {
            assert!(matches!(state.front, Front::Tui(_)), "a headless run is asking");
            self.reached.insert("approval");
        }
    }

    pub fn at_rest(&self, state: &State) {
        assert!(self.running.is_empty() && state.core.agent.is_idle());
        assert_eq!(self.open_calls(), Vec::<&str>::new());
    }

    fn open_calls(&self) -> Vec<&str> {
        let last = self.journal.messages[self.inherited.min(self.journal.messages.len())..].last();
        last.into_iter().flat_map(|last| last.calls()).map(|call| call.id.as_str()).collect()
    }

    fn journalled(&mut self, entry: &Entry) {
        if let Entry::Message { message } = entry {
            let answered: Vec<_> =
                message.results().map(|result| result.call_id.as_str()).collect();
            assert_eq!(answered, self.open_calls(), "every call gets exactly one result");
            assert!(!message.content.is_empty());
        }
        self.journal.apply(entry.clone());
    }

    fn requested(&mut self, state: &State, request: &ModelRequest) {
        // A side call, such as one for a title, is no part of the conversation.
        if request.tools.is_empty() {
            return;
        }
        let shared = &state.core.shared;
        assert!(shared.limits.max_budget_usd.is_none_or(|cap| shared.ledger.cost_usd < cap));
        assert!(self.running.is_empty() && self.open_calls().is_empty());
        if let Some(last) = self.last_request.replace(request.clone()) {
            assert_eq!((&last.system, &last.tools), (&request.system, &request.tools));
            assert!(request.messages.starts_with(&last.messages), "the history was rewritten");
        }
        self.reached.extend((!request.may_call_tools).then_some("wrap-up"));
    }

    fn ran(&mut self, state: &State, op: OpId, job: &ToolJob) {
        let id = &job.call.id;
        assert!(job.call.input.is_object(), "truncated arguments ran");
        assert!(self.open_calls().contains(&id.as_str()), "a call ran before it was journalled");
        assert!(self.started_calls.insert((self.journal.messages.len(), id.clone())), "a rerun");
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
