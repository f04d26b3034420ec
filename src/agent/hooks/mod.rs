//! The one engine for hooks of every shape: starts those that an occasion is for, keeps their
//! time, and adds up what they say.

mod calls;
mod occasion;
mod opinion;
mod ruling;
mod session;
mod turns;

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

pub use calls::CallWait;
pub(super) use calls::OnCall;
use occasion::Occasion;
use ruling::Ruling;
pub(super) use turns::OnTurn;
pub use turns::TurnWait;

use super::Context;
use crate::domain::hooks::{Action, Dialect, Hook, Job, Moment, Ran, fill_input};
use crate::domain::{Cmd, OpId, Stamp, ToolJob, mcp};
use crate::policy::Verdict;

const MAX_LOGGED_RUNS: usize = 20;

#[derive(Debug, Default)]
pub struct Hooks {
    /// From the settings and `hooks.json`.
    files: Vec<Arc<Hook>>,
    registered: Vec<Arc<Hook>>,
    running: BTreeMap<OpId, Running>,
    /// Kept for as long as a [`Firing`] wants them.
    rulings: BTreeMap<OpId, (Ruling, Weak<()>)>,
    pub(super) opinions: opinion::Opinions,
    log: VecDeque<Run>,
    /// What the user has yet to be told.
    pub news: Vec<String>,
    /// The session that `SessionStart` has fired for.
    started: Option<String>,
    has_ended: bool,
}

#[derive(Debug)]
struct Running {
    hook: Arc<Hook>,
    started: Stamp,
    deadline: Stamp,
    waiter: Weak<()>,
}

/// A run that has ended.
#[derive(Debug)]
pub struct Run {
    pub hook: Arc<Hook>,
    pub took: Duration,
    /// One line on how it went.
    pub result: String,
}

/// The hooks that something waits for. If it is dropped they run on, unheard.
#[derive(Debug, Default)]
pub struct Firing {
    /// For each occasion.
    ops: Vec<Vec<OpId>>,
    token: Arc<()>,
}

impl Hooks {
    pub fn all(&self) -> impl Iterator<Item = &Arc<Hook>> {
        self.files.iter().chain(&self.registered)
    }

    /// Adds a hook for the rest of the run, such as an [`Action::Callback`].
    pub fn register(&mut self, hook: Hook) {
        self.registered.push(Arc::new(hook));
    }

    /// The latest first.
    pub fn log(&self) -> impl Iterator<Item = &Run> {
        self.log.iter()
    }

    pub fn deadline(&self) -> Option<Stamp> {
        self.running.values().map(|it| it.deadline).min()
    }

    /// Gives those that are running no longer than this.
    pub fn hurry(&mut self, deadline: Stamp) {
        self.running.values_mut().for_each(|it| it.deadline = it.deadline.min(deadline));
    }

    fn has(&self, moment: Moment) -> bool {
        self.all().any(|hook| hook.moment == moment)
    }

    pub(super) fn receive(&mut self, op: OpId, ran: &Ran, now: Stamp) {
        let Some(Running { hook, started, waiter, .. }) = self.running.remove(&op) else { return };
        let mut has_objected = false;
        if !hook.is_detached {
            let ruling = Ruling::of(&hook, ran, &mut self.news);
            has_objected = ruling.block().is_some();
            self.rulings.insert(op, (ruling, waiter));
            self.rulings.retain(|_, (_, waiter)| waiter.strong_count() > 0);
        }
        // These have no exit code to show.
        let result = match (&hook.action, ran.code) {
            (Action::Post(_) | Action::Ask(_) | Action::Tool { .. }, Some(0)) => {
                if has_objected { "objected" } else { "passed" }.into()
            }
            _ => ruling::summary(ran),
        };
        self.record(hook, now.since(started), result);
    }

    fn record(&mut self, hook: Arc<Hook>, took: Duration, result: String) {
        self.log.push_front(Run { hook, took, result });
        self.log.truncate(MAX_LOGGED_RUNS);
    }
}

impl Firing {
    /// Starts the hooks that are for each occasion, side by side. `dir` is where the agent is.
    fn start(occasions: &[Occasion], dir: &Path, cx: &mut Context) -> Self {
        let mut firing = Self::default();
        for occasion in occasions {
            let mut chosen: Vec<Arc<Hook>> = Vec::new();
            for hook in cx.shared.hooks.all().filter(|hook| occasion.is_for(hook, dir, cx)) {
                // The same command is often in both the user's file and the project's.
                let key = |it: &Hook| (it.action.clone(), it.dialect, it.is_detached);
                if !chosen.iter().any(|it| key(it) == key(hook)) {
                    chosen.push(Arc::clone(hook));
                }
            }
            firing.add(chosen, occasion, dir, cx);
        }
        firing
    }

    fn add(&mut self, hooks: Vec<Arc<Hook>>, occasion: &Occasion, dir: &Path, cx: &mut Context) {
        let ops = hooks.into_iter().filter_map(|hook| {
            let payload = occasion.payload(&hook, dir, cx);
            let project = cx.shared.policy.workspace.first().cloned().unwrap_or_default();
            let dir = if hook.dialect == Dialect::Claude { dir } else { occasion::root(cx) }.into();
            let action = match &hook.action {
                Action::Program(words) if hook.dialect == Dialect::Claude => {
                    let fill = |it: &String| {
                        it.replace("${CLAUDE_PROJECT_DIR}", &project.to_string_lossy())
                    };
                    Action::Program(words.iter().map(fill).collect())
                }
                action => action.clone(),
            };
            let op = cx.start(|op| match action {
                // The user has set it up, so it passes no gate.
                Action::Tool { server, tool, input } => {
                    let name = format!("{}__{}", mcp::prefix(&server), mcp::plain(&tool));
                    Cmd::RunTool {
                        op,
                        job: ToolJob::for_server(name, fill_input(&input, &payload), dir),
                    }
                }
                action => Cmd::Hooks(Job::Run { op, action, payload, dir, project }),
            });
            let (is_detached, deadline) = (hook.is_detached, cx.at + hook.timeout);
            let waiter = Arc::downgrade(&self.token);
            cx.shared.hooks.running.insert(op, Running { hook, started: cx.at, deadline, waiter });
            (!is_detached).then_some(op)
        });
        self.ops.push(ops.collect());
    }

    fn ops(&self) -> impl Iterator<Item = &OpId> {
        self.ops.iter().flatten()
    }

    fn is_over(&self, cx: &Context) -> bool {
        !self.ops().any(|op| cx.shared.hooks.running.contains_key(op))
    }

    /// What they have said, in the order of their files. An allow must cover every occasion.
    fn close(self, cx: &mut Context) -> Ruling {
        let rulings = &mut cx.shared.hooks.rulings;
        let of_each = self.ops.iter().map(|ops| {
            ops.iter()
                .filter_map(|op| Some(rulings.remove(op)?.0))
                .fold(Ruling::default(), Ruling::and)
        });
        let of_each: Vec<_> = of_each.collect();
        let is_covered = of_each.iter().all(|it| it.verdict.is_some());
        let mut ruling = of_each.into_iter().fold(Ruling::default(), Ruling::and);
        ruling.verdict.take_if(|verdict| *verdict == Verdict::Allow && !is_covered);
        ruling
    }

    fn cancel(&self, cx: &mut Context) {
        for op in self.ops() {
            if let Some(Running { hook, started, .. }) = cx.shared.hooks.running.remove(op) {
                cx.run(Cmd::Cancel(*op));
                cx.shared.hooks.record(hook, cx.at.since(started), "interrupted".into());
            }
        }
    }
}
