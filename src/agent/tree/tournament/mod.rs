//! Tournaments: several subagents do one task from one snapshot, and a judge ranks their diffs.
//!
//! A tournament is a turn of the main agent in which its model is not asked. So it is interrupted,
//! queued behind, saved and rewound like any other, under every front end.

mod judge;
mod words;

use std::path::PathBuf;
use std::sync::Arc;

use super::spawn::Order;
use super::{Child, shortfall};
use crate::agent::{Core, Ending, Output, Phase, Purpose, Turn};
use crate::domain::agents::{self, ChildId, Tally};
use crate::domain::library::AgentDefinition;
use crate::domain::undo::Scope;
use crate::domain::worktree::{Done, Job, Keeps, Work, Worktree, named};
use crate::domain::{Block, Cmd, Message, Model, OpId, Role};
use crate::policy::{Mode, Sandbox};
use crate::tools::agent::Task;
use crate::tools::ask_user_question;

pub const USUAL_ENTRIES: usize = 3;
pub const MAX_ENTRIES: usize = 5;
const MIN_ENTRIES: usize = 2;

#[derive(Debug)]
pub struct Tournament {
    pub task: String,
    /// Best first, once they have been ranked.
    pub entries: Vec<Entry>,
    /// The judge's model, unless that is switched off.
    judge: Option<Arc<Model>>,
    /// Why there is no ranking, if there is none.
    pub unranked: Option<String>,
    /// The top of the checkout that the snapshot was taken of.
    root: PathBuf,
    /// The worktrees that the main agent was in just then. Rules reach an entry through these, also
    /// if the agent has since left one.
    within: Vec<Worktree>,
    stage: Stage,
    /// Set when the user is to choose, until a front end has taken note.
    pub is_due: bool,
}

#[derive(Debug)]
pub struct Entry {
    /// From 1.
    pub number: usize,
    pub model: Arc<Model>,
    child: Option<ChildId>,
    pub attempt: Option<Attempt>,
    /// The judge's.
    pub verdict: String,
}

#[derive(Debug)]
pub struct Attempt {
    pub work: Option<Work>,
    /// Why it stopped short, or why its changes could not be read.
    pub trouble: Option<String>,
    pub report: String,
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Leasing {
        op: OpId,
        is_stopped: bool,
    },
    Racing,
    Judging(ChildId),
    Decided,
    /// The entry with this number.
    Applying(OpId, usize),
}

impl Tournament {
    pub(super) fn is_waiting_for(&self, op: OpId) -> bool {
        matches!(self.stage, Stage::Leasing { op: it, .. } | Stage::Applying(it, _) if it == op)
    }

    /// What is going on, unless it is over.
    pub fn activity(&self) -> Option<&'static str> {
        match self.stage {
            Stage::Leasing { .. } => Some("Making worktrees"),
            Stage::Racing => Some("Racing"),
            Stage::Judging(_) => Some("Judging"),
            Stage::Applying(..) => Some("Applying"),
            Stage::Decided => None,
        }
    }

    /// The entry that is to be applied if the user names none.
    pub fn pick(&self) -> Option<&Entry> {
        let mut candidates = self.entries.iter().filter(|entry| entry.work().is_some());
        let first = candidates.next()?;
        let is_sound = first.attempt.as_ref().is_some_and(|it| it.trouble.is_none());
        (self.unranked.is_none() || (is_sound && candidates.next().is_none())).then_some(first)
    }
}

impl Entry {
    pub fn work(&self) -> Option<&Work> {
        self.attempt.as_ref()?.work.as_ref()
    }
}

impl Core {
    /// Starts one with an entry for each of `models`. `line` is what the user asked for it with.
    pub fn start_tournament(
        &mut self,
        line: String,
        task: String,
        models: Vec<Arc<Model>>,
    ) -> Result<(), String> {
        if !(MIN_ENTRIES..=MAX_ENTRIES).contains(&models.len()) {
            return Err(format!("A tournament has {MIN_ENTRIES} to {MAX_ENTRIES} contestants."));
        }
        self.may_change_files()?;
        self.shared.bounds.halt.clone().map_or(Ok(()), Err)?;
        let judge = self.find_judge()?;
        let name = self.worktree_name("tournament", "");
        let names = (1..=models.len()).map(|number| format!("{name}-{number}")).collect();
        let entry = |(number, model)| Entry {
            number,
            model,
            child: None,
            attempt: None,
            verdict: String::new(),
        };
        let entries = (1..).zip(models).map(entry).collect();
        self.open_turn(line);
        let op = self.lease(self.dir(), names, Keeps::Patch);
        let (root, stage) = (PathBuf::new(), Stage::Leasing { op, is_stopped: false });
        let unranked = Some("it was interrupted".into());
        let within = self.shared.bounds.worktrees.clone();
        self.tree.tournament =
            Some(Tournament { task, entries, judge, unranked, root, within, stage, is_due: false });
        Ok(())
    }

    /// Applies an entry of the latest tournament to the user's files: with no `number`, the pick.
    pub fn apply_entry(&mut self, number: Option<usize>) -> Result<(), String> {
        self.may_change_files()?;
        let tournament = self.tree.tournament.as_ref().ok_or("There has been no tournament.")?;
        let entry = match number {
            None => tournament.pick().ok_or("There is no pick. Name an entry by its number.")?,
            Some(number) => {
                let entry = tournament.entries.iter().find(|entry| entry.number == number);
                entry.ok_or_else(|| format!("There is no entry {number}."))?
            }
        };
        let number = entry.number;
        entry.work().ok_or_else(|| format!("Entry {number} changed nothing."))?;
        self.open_turn(format!("/tournament apply {number}"));
        self.start_applying(number);
        Ok(())
    }

    fn may_change_files(&self) -> Result<(), String> {
        match self.shared.policy.mode {
            _ if !self.is_idle() => Err("Wait for this turn to end, or interrupt it.".into()),
            Mode::Plan => Err("Plan mode is read-only. Leave it first.".into()),
            _ => Ok(()),
        }
    }

    fn open_turn(&mut self, line: String) {
        self.act(None, |agent, cx| {
            let mut message = Message::user(vec![Block::text(line)]);
            message.marks.sent = Some(agent.next_sent(cx.at));
            agent.append(message, cx);
            let mut turn = Turn::new(cx);
            turn.phase = Phase::Held;
            agent.turn = Some(turn);
        });
    }

    /// Puts `said` in the conversation, which is also how the model learns of it.
    fn close_turn(&mut self, said: String, ending: Ending) {
        self.set_stage(Stage::Decided);
        self.act(None, |agent, cx| {
            agent.seed(Role::Assistant, said, cx);
            if let Some(turn) = &mut agent.turn {
                turn.phase = Phase::Ready;
                turn.stop(ending);
            }
        });
    }

    fn set_stage(&mut self, stage: Stage) {
        self.tree.tournament.iter_mut().for_each(|tournament| tournament.stage = stage);
    }

    /// Takes the tournament's next step. False if it has none to take now.
    pub(super) fn referee(&mut self) -> bool {
        let Some(tournament) = &self.tree.tournament else { return false };
        let is_stopping = self.agent.turn().is_some_and(Turn::is_stopping);
        let is_raced = tournament.entries.iter().all(|entry| entry.attempt.is_some());
        match tournament.stage {
            Stage::Leasing { op, is_stopped: false } if is_stopping => {
                self.outputs.push(Output::Cmd(Cmd::Cancel(op)));
                self.set_stage(Stage::Leasing { op, is_stopped: true });
            }
            Stage::Racing if is_raced && !is_stopping => self.call_judge(),
            Stage::Racing if is_raced => self.decide(),
            Stage::Judging(id) if self.tree.get(id).is_none_or(|it| it.ending().is_some()) => {
                self.hear_judge(id);
                self.decide();
            }
            Stage::Racing | Stage::Judging(_) if is_stopping => return self.stop_children(),
            _ => return false,
        }
        true
    }

    pub(super) fn tournament_hears(&mut self, done: Result<Done, String>) {
        let Some(tournament) = &mut self.tree.tournament else { return };
        match (tournament.stage, done) {
            (_, Ok(Done::Leased(worktrees))) => self.race(worktrees),
            (Stage::Applying(_, number), done) => {
                let mut said = tournament.applied(number, done.is_ok());
                if !self.shared.can_ask {
                    said = format!("{}\n\n{said}", tournament.standings());
                }
                tournament.is_due = done.is_err();
                self.close_turn(said, done.map_or_else(Ending::Failed, |_| Ending::Finished));
            }
            (_, done) => {
                self.tree.tournament = None;
                let ending = Ending::Failed(done.err().unwrap_or_default());
                self.close_turn("The tournament did not start.".into(), ending);
            }
        }
    }

    fn race(&mut self, worktrees: Vec<Worktree>) {
        let kind = Arc::new(AgentDefinition {
            name: "contestant".into(),
            disallowed_tools: vec![ask_user_question::NAME.into()],
            ..AgentDefinition::default()
        });
        let Some(mut tournament) = self.tree.tournament.take() else { return };
        for (entry, worktree) in tournament.entries.iter_mut().zip(worktrees) {
            tournament.root.clone_from(&worktree.origin);
            let label = format!("entry {}, {}", entry.number, entry.model.id);
            let order = self.own_order(&kind, &entry.model, label, words::brief(&tournament.task));
            let id = self.spawn(order).expect("a built-in type has no bad rule");
            if let Some(child) = self.tree.children.get_mut(&id) {
                child.bounds.worktrees.clone_from(&tournament.within);
            }
            self.house(id, worktree);
            entry.child = Some(id);
        }
        self.tree.tournament = Some(Tournament { stage: Stage::Racing, ..tournament });
        if self.agent.turn().is_some_and(Turn::is_stopping) {
            self.stop_children();
        }
    }

    /// For a subagent that answers no call.
    fn own_order(
        &self,
        kind: &Arc<AgentDefinition>,
        model: &Arc<Model>,
        label: String,
        prompt: String,
    ) -> Order {
        let (kind, model, dir) = (Arc::clone(kind), Arc::clone(model), self.dir());
        let task = Task { prompt, label, ..Task::default() };
        Order { task, kind, model, dir, parent: None, caller: None, purpose: Purpose::Subagent }
    }

    /// Takes note of a subagent that has ended, if it is a contestant.
    pub(super) fn score(&mut self, id: ChildId) {
        let mut entries = self.tree.tournament.iter_mut().flat_map(|it| &mut it.entries);
        let entry = entries.find(|entry| entry.child == Some(id));
        let (Some(entry), Some(child)) = (entry, self.tree.children.get_mut(&id)) else { return };
        let trouble = trouble(child);
        let work = child.work.as_mut().ok().and_then(Option::take);
        let (report, tally) = (child.last_words(), child.tally(self.now));
        entry.attempt = Some(Attempt { work, trouble, report, tally });
    }

    /// With nobody to choose, the pick is applied.
    fn decide(&mut self) {
        let is_stopping = self.agent.turn().is_some_and(Turn::is_stopping);
        let Some(tournament) = &mut self.tree.tournament else { return };
        let has_choice = tournament.entries.iter().any(|entry| entry.work().is_some());
        let ending = match tournament.pick().map(|entry| entry.number) {
            _ if is_stopping => Ending::Cancelled,
            _ if !has_choice && let Some(ending) = self.shared.overspent() => ending,
            _ if !has_choice => Ending::Failed("No contestant changed anything.".into()),
            _ if self.shared.can_ask => Ending::Finished,
            Some(number) => return self.start_applying(number),
            None => Ending::Failed("There is no pick, so nothing was applied.".into()),
        };
        tournament.is_due = ending == Ending::Finished;
        let said = tournament.undecided(has_choice && self.shared.can_ask);
        self.close_turn(said, ending);
    }

    fn start_applying(&mut self, number: usize) {
        let Some(Tournament { entries, root, .. }) = &self.tree.tournament else { return };
        let entry = entries.iter().find(|entry| entry.number == number);
        let Some(work) = entry.and_then(Entry::work) else { return };
        let files = work.changes.iter().map(|change| root.join(&change.path)).collect();
        let scope =
            Scope { label: format!("Tournament entry {number}"), folders: Vec::new(), files };
        let (op, job) =
            (self.shared.ops.fresh(), Job::Apply { patch: work.kept.clone(), root: root.clone() });
        let cmds =
            self.watch(op, scope).into_iter().chain([Cmd::Agents(agents::Job::Git { op, job })]);
        self.outputs.extend(cmds.map(Output::Cmd));
        self.set_stage(Stage::Applying(op, number));
    }
}

fn trouble(child: &Child) -> Option<String> {
    match &child.work {
        Err(_) => super::report::work(child, Sandbox::Off),
        Ok(work) => {
            let ignored = work.iter().filter(|work| !work.ignored.is_empty());
            let lost =
                ignored.map(|it| format!("Not kept, as git ignores it: {}.", named(&it.ignored)));
            child.ending().and_then(shortfall).into_iter().chain(lost).reduce(|a, b| a + " " + &b)
        }
    }
}
