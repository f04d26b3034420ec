//! The hooks around one tool call: before the gate, in place of a question, and after the result.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::{Firing, Occasion, Ruling};
use crate::agent::{Call, Context, Event, Memory, Stage, prompt};
use crate::domain::hooks::{Job, Moment};
use crate::domain::undo::Scope;
use crate::domain::{Cmd, Effect, Fact, OpId, Outcome};
use crate::policy::Verdict;
use crate::tools::{Plan, Toolset};

const AFTER: [Moment; 3] = [Moment::PostToolUse, Moment::PostToolUseFailure, Moment::PostEdit];

/// What a call knows of its hooks.
#[derive(Debug, Default)]
pub struct OnCall {
    /// For the policy.
    pub verdict: Option<Verdict>,
    /// For the model, with the results.
    pub notices: Vec<String>,
    /// Why the turn is to end.
    pub halt: Option<String>,
    /// Whether it got as far as its runner.
    pub has_run: bool,
    is_screened: bool,
    is_petitioned: bool,
    is_announced: bool,
    is_reviewed: bool,
}

#[derive(Debug)]
pub struct CallWait {
    firing: Firing,
    step: Step,
}

#[derive(Debug)]
enum Step {
    Before,
    Formatting(Outcome),
    /// With whether anything may have touched the files since the tool.
    After(Outcome, bool),
}

impl Call {
    pub(in crate::agent) fn is_due_screening(&self, cx: &Context) -> bool {
        !self.hooks.is_screened && cx.shared.hooks.has(Moment::PreToolUse)
    }

    /// `None` while the call has to wait for its turn, as a hook must see what earlier calls did.
    pub(in crate::agent) fn screen(
        &mut self,
        may_mutate: bool,
        tools: &Toolset,
        memory: &Memory,
        cx: &mut Context,
    ) -> Option<Stage> {
        match self.plan(tools, memory, cx.shared) {
            Plan::Answer(outcome) if outcome.is_error => return Some(Stage::Done(outcome)),
            Plan::Run(effects) if !may_mutate && !effects.iter().all(Effect::only_reads) => {
                return None;
            }
            Plan::Run(effects) => self.effects = effects,
            _ => {}
        }
        self.hooks.is_screened = true;
        Some(wait(self.fire(&[Moment::PreToolUse], None, &memory.dir, cx), Step::Before))
    }

    /// Lets hooks answer a question before the user is asked it.
    pub(in crate::agent) fn petition(&mut self, dir: &Path, cx: &mut Context) -> Option<Stage> {
        let moment = Moment::PermissionRequest;
        if cx.shared.hooks.has(moment) && !mem::replace(&mut self.hooks.is_petitioned, true) {
            return Some(wait(self.fire(&[moment], None, dir, cx), Step::Before));
        }
        if cx.shared.may_ask() && !mem::replace(&mut self.hooks.is_announced, true) {
            let (kind, message) =
                ("permission_prompt", format!("wych asks to use {}", self.call.name));
            let fields = json!({"message": message, "notification_type": kind});
            let occasion = Occasion::new(Moment::Notification, Some(kind), fields.clone(), fields);
            Firing::start(&[occasion], dir, cx);
        }
        None
    }

    pub(in crate::agent) fn is_due_review(&self, outcome: &Outcome, cx: &Context) -> bool {
        let (hooks, formatters) = (&cx.shared.hooks, &cx.shared.settings.formatter);
        !self.hooks.is_reviewed
            && (self.hooks.has_run || !outcome.is_error)
            && (!formatters.is_empty() || AFTER.into_iter().any(|moment| hooks.has(moment)))
    }

    /// Formatters go first, so that a linter sees what they leave.
    pub(in crate::agent) fn review(
        &mut self,
        outcome: Outcome,
        dir: &Path,
        cx: &mut Context,
    ) -> Stage {
        self.hooks.is_reviewed = true;
        let formatters = &cx.shared.settings.formatter;
        let hooks =
            written(&outcome).filter_map(|file| formatters.values().find_map(|it| it.hook(file)));
        let (hooks, mut firing) = (hooks.map(Arc::new).collect(), Firing::default());
        firing.add(hooks, &Occasion::new(Moment::PostEdit, None, json!({}), json!({})), dir, cx);
        wait(firing, Step::Formatting(outcome))
    }

    /// Takes the next step, once the hooks that it waited for have ended.
    pub(in crate::agent) fn resume(
        &mut self,
        waited: CallWait,
        dir: &Path,
        cx: &mut Context,
    ) -> Stage {
        let CallWait { firing, step } = waited;
        let has_run_any = firing.ops().next().is_some();
        let mut ruling = firing.close(cx);
        self.hooks.notices.append(&mut ruling.context);
        self.hooks.halt = self.hooks.halt.take().or(ruling.halt.take());
        if let Some(reason) = ruling.block().filter(|_| !matches!(step, Step::Before)) {
            cx.emit(Event::Warned(reason.into()));
            self.hooks.notices.push(prompt::after_call(&self.call.name, reason));
        }
        match step {
            Step::Before => self.obey(ruling, cx),
            Step::Formatting(outcome) => {
                let mut moments = vec![Moment::PostToolUse];
                moments.extend(outcome.is_error.then_some(Moment::PostToolUseFailure));
                let writes = self.effects.iter().any(|it| matches!(it, Effect::Write(_)));
                moments.extend((writes && !outcome.is_error).then_some(Moment::PostEdit));
                wait(
                    self.fire(&moments, Some(&outcome), dir, cx),
                    Step::After(outcome, has_run_any),
                )
            }
            Step::After(outcome, was_formatted)
                if (was_formatted || has_run_any) && written(&outcome).next().is_some() =>
            {
                let op = cx.start(|op| Cmd::Hooks(Job::Recheck { op, outcome }));
                Stage::Running { op, output: String::new() }
            }
            Step::After(outcome, _) => Stage::Done(outcome),
        }
    }

    /// New arguments pass the whole gate, like the model's own.
    fn obey(&mut self, ruling: Ruling, cx: &mut Context) -> Stage {
        if let Some(reason) = ruling.block().map(str::to_owned).or(self.hooks.halt.clone()) {
            return self.deny(prompt::blocked(&reason), reason, cx);
        }
        if let Some(input) = ruling.input.filter(|input| *input != self.call.input) {
            self.call.input = input;
            self.hooks.notices.push(prompt::changed_call(&self.call));
        }
        self.hooks.verdict = ruling.verdict.or(self.hooks.verdict.take());
        Stage::Queued
    }

    /// A call that has run keeps its result, and a formatter is never cut off in mid-file.
    pub(in crate::agent) fn abandon_hooks(&mut self, cx: &mut Context) {
        self.hooks.is_reviewed = true;
        match &self.stage {
            Stage::Hooking(CallWait { firing, step: Step::Before }) => firing.cancel(cx),
            Stage::Hooking(CallWait {
                step: Step::Formatting(it) | Step::After(it, _), ..
            }) => {
                self.stage = Stage::Done(it.clone());
            }
            _ => {}
        }
    }

    /// If `op` may reformat what this call wrote: those files, so that undo takes that back too.
    pub(in crate::agent) fn scope_of_hook(&self, op: OpId) -> Option<Scope> {
        let Stage::Hooking(CallWait { firing, step }) = &self.stage else { return None };
        let (Step::Formatting(outcome) | Step::After(outcome, _)) = step else { return None };
        let files: Vec<_> = written(outcome).map(Into::into).collect();
        let label = format!("After {}", self.scope.as_ref()?.label);
        let is_due = !files.is_empty() && firing.ops().any(|it| *it == op);
        is_due.then_some(Scope { label, folders: Vec::new(), files })
    }

    fn fire(
        &self,
        moments: &[Moment],
        outcome: Option<&Outcome>,
        dir: &Path,
        cx: &mut Context,
    ) -> Firing {
        let moments = moments.iter().filter(|moment| cx.shared.hooks.has(**moment));
        let occasions =
            moments.flat_map(|it| Occasion::of_call(*it, &self.call, &self.effects, outcome));
        Firing::start(&occasions.collect::<Vec<_>>(), dir, cx)
    }
}

impl CallWait {
    pub(in crate::agent) fn is_over(&self, cx: &Context) -> bool {
        self.firing.is_over(cx)
    }
}

fn wait(firing: Firing, step: Step) -> Stage {
    Stage::Hooking(CallWait { firing, step })
}

/// The files that a call has changed and left in place.
fn written(outcome: &Outcome) -> impl Iterator<Item = &Path> {
    let is_changed = |path: &Path| {
        outcome.facts.iter().any(|it| matches!(it, Fact::Changed(change) if change.path == path))
    };
    outcome.facts.iter().filter_map(move |fact| match fact {
        Fact::Saw { path, .. } if is_changed(path) => Some(path.as_path()),
        _ => None,
    })
}
