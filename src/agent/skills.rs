//! A skill on its way to the model, whether the user or the model has called it.
//!
//! Its commands, and the subagent that it may run in, are calls like the model's own. So they pass
//! the same gate: rules, mode, hooks and approvals.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use serde_json::{Value, json};

use super::batch::Batch;
use super::{Agent, Context, Event, Phase, Shared, Turn, prompt};
use crate::domain::library::{Filled, Skill};
use crate::domain::settings::Level;
use crate::domain::{Block, Outcome, ToolCall};
use crate::policy::Rule;
use crate::policy::settings::remove_last;
use crate::providers;
use crate::tools::{agent, skill};

/// What a turn knows of its skills.
#[derive(Debug, Default)]
pub(super) struct Skills {
    waiting: VecDeque<Use>,
    /// The one whose calls are the turn's batch.
    running: Option<Use>,
    /// Added to the policy until the turn ends.
    rules: Vec<Rule>,
    pub effort: Option<Level>,
}

#[derive(Debug)]
struct Use {
    skill: Arc<Skill>,
    filled: Filled,
    /// The prompt that called it. `None` if the model did.
    typed: Option<String>,
    /// Whether `filled` is now the report of its subagent.
    has_forked: bool,
    /// Those that it mentions and that are still to be read, after its commands.
    files: Vec<String>,
    /// Those that could be read, each by its name.
    attached: Vec<(String, Outcome)>,
}

impl Shared {
    /// Each name once: a file's skill wins over an entry of the `commands` setting.
    pub fn skills(&self) -> impl Iterator<Item = Arc<Skill>> {
        let files = &self.library.skills;
        let templates = self.settings.commands.iter().map(|(name, it)| Arc::new(it.to_skill(name)));
        let templates = templates.filter(|it| !files.iter().any(|file| file.is_called(&it.name)));
        files.iter().cloned().chain(templates)
    }

    /// Those that the model is told of, and may call.
    pub(super) fn offered_skills(&self) -> impl Iterator<Item = &Arc<Skill>> {
        let denied = self.policy.denied_skills();
        let is_offered = move |it: &Skill| it.is_for_model && !denied(&it.name);
        self.library.skills.iter().filter(move |it| is_offered(it))
    }
}

/// The result of a call to `Skill` that has passed the gate. `None` for another tool's.
pub(super) fn answer(call: &ToolCall, shared: &Shared) -> Option<Outcome> {
    let (name, _) = skill::wanted(call)?;
    Some(match shared.offered_skills().any(|it| it.is_called(name)) {
        true => Outcome::ok("Loaded. Its instructions follow."),
        false => Outcome::error(format!("There is no skill named `{name}` for you to use.")),
    })
}

impl Agent {
    /// Takes up the skill that a prompt of the user's starts with, if any.
    pub(super) fn invoke_typed(&mut self, line: &str, turn: &mut Turn, cx: &mut Context) {
        let Some(rest) = line.trim().strip_prefix('/') else { return };
        let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let skill = cx.shared.skills().find(|it| it.is_for_user && it.is_called(name));
        let Some(skill) = skill else { return };
        self.take_terms(&skill, turn, cx);
        turn.skills.queue(skill, arguments.trim(), Some(line.into()), cx);
    }

    /// Only the user's own call counts for these: the model must not widen its own access.
    fn take_terms(&mut self, skill: &Skill, turn: &mut Turn, cx: &mut Context) {
        for rule in skill.allowed_tools.iter().filter(|_| skill.is_trusted) {
            match skill.in_place(rule).parse() {
                Ok(rule) => turn.skills.allow(rule, cx),
                Err(why) => cx.emit(Event::Warned(format!("{}: {why}", skill.path.display()))),
            }
        }
        turn.skills.effort = skill.effort.or(turn.skills.effort);
        let Some(name) = &skill.model else { return };
        let model = providers::sibling(&self.setup.model, name, &cx.shared.settings);
        match model.and_then(|model| cx.shared.limits.admit(&model).map(|()| model)) {
            Ok(model) => {
                turn.displaced.get_or_insert(mem::replace(&mut self.setup.model, Arc::new(model)));
            }
            Err(why) => cx.emit(Event::Warned(format!("/{} keeps the model. {why}", skill.name))),
        }
    }

    /// Starts the calls that the next skill needs. False once every skill is ready to be sent.
    pub(super) fn expand_skills(&mut self, turn: &mut Turn, cx: &mut Context) -> bool {
        while let Some(mut next) = turn.skills.waiting.pop_front() {
            let calls = next.calls(self.setup.tools.offers(agent::NAME), cx);
            if let Some(batch) = Batch::new(&calls, false) {
                (turn.phase, turn.skills.running) = (Phase::Working(batch), Some(next));
                return true;
            }
            let Use { skill, filled, typed, has_forked, attached, .. } = next;
            let text = prompt::skill(&skill, &filled.join([]), typed.is_some(), has_forked);
            match typed {
                None => self.notify(text),
                // It goes where its prompt goes, which may be back to the user.
                Some(line) => {
                    let prompt =
                        self.inbox.iter_mut().rfind(|it| it.is_prepared && it.text == line);
                    let Some(sent) = prompt else { continue };
                    sent.attachments.push(Block::notice(&text));
                    for (path, Outcome { text, images, facts, .. }) in attached {
                        sent.attachments.push(Block::notice(prompt::attached(&path, &text)));
                        sent.attachments.extend(images.into_iter().map(Block::Image));
                        sent.facts.extend(facts);
                    }
                }
            }
        }
        false
    }
}

impl Skills {
    /// Takes up the skills that the model has called in `batch`. False if the batch was a skill's
    /// own, whose results are no part of the history.
    pub(super) fn close(&mut self, batch: &Batch, cx: &mut Context) -> bool {
        if let Some(mut running) = self.running.take() {
            let reads = batch.outcomes().skip(running.filled.commands.len());
            let read = mem::take(&mut running.files).into_iter().zip(reads);
            let read = read.filter(|(_, (_, outcome))| !outcome.is_error);
            running.attached.extend(read.map(|(path, (_, outcome))| (path, outcome.clone())));
            let outputs = batch.outcomes().map(|(_, outcome)| outcome.text.trim_end().to_owned());
            let outputs =
                outputs.take(if running.has_forked { 1 } else { running.filled.commands.len() });
            running.filled = Filled { texts: vec![running.filled.join(outputs)], commands: vec![] };
            self.waiting.push_front(running);
            return false;
        }
        let loaded = batch.outcomes().filter(|(_, outcome)| !outcome.is_error);
        for (name, arguments) in loaded.filter_map(|(call, _)| skill::wanted(call)) {
            let skill = cx.shared.offered_skills().find(|it| it.is_called(name)).cloned();
            skill.into_iter().for_each(|skill| self.queue(skill, arguments, None, cx));
        }
        true
    }

    pub(super) fn end(&mut self, cx: &mut Context) {
        self.rules.drain(..).for_each(|rule| remove_last(&mut cx.shared.policy.allow, &rule));
    }

    fn queue(&mut self, skill: Arc<Skill>, args: &str, typed: Option<String>, cx: &mut Context) {
        if let Some(folder) = skill.folder() {
            self.allow(Rule::reading(folder), cx);
        }
        let filled = skill.fill(args, &cx.shared.session);
        let line = typed.as_deref().filter(|_| !skill.forks);
        let files = line.map(|line| filled.files(line)).unwrap_or_default();
        let attached = Vec::new();
        self.waiting.push_back(Use { skill, filled, typed, has_forked: false, files, attached });
    }

    fn allow(&mut self, rule: Rule, cx: &mut Context) {
        cx.shared.policy.allow.push(rule.clone());
        self.rules.push(rule);
    }
}

impl Use {
    /// Its commands and files, and after those its subagent.
    fn calls(&mut self, can_fork: bool, cx: &mut Context) -> Vec<Block> {
        let mut call = |name: &str, input: Value| {
            let id = format!("skill-{}", json!(cx.shared.ops.fresh()));
            Block::ToolCall(ToolCall { id, name: name.into(), input })
        };
        let commands = self.filled.commands.iter();
        let mut calls: Vec<_> = commands.map(|it| call("Bash", json!({ "command": it }))).collect();
        calls.extend(self.files.iter().map(|it| call("Read", json!({ "file_path": it }))));
        if !calls.is_empty() || !self.skill.forks || !can_fork || self.has_forked {
            return calls;
        }
        let task = prompt::skill(&self.skill, &self.filled.join([]), false, false);
        (self.has_forked, self.filled.texts) = (true, vec![String::new()]);
        let kind = self.skill.agent.as_deref().unwrap_or("general");
        let label = format!("/{}", self.skill.name);
        vec![call(
            agent::NAME,
            json!({"description": label, "prompt": task, "subagent_type": kind}),
        )]
    }
}
