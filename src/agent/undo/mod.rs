//! Going back: to an earlier prompt, with its files or without, or one hunk at a time.
//!
//! A front end calls [`Core::ask_undo`], and gets exactly one [`Event::Undone`]. No turn starts in
//! between. Files are restored first, so a conversation never goes back alone by accident.

mod points;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use points::Point;

use super::{Agent, Core, Event, Memory, Output, Saving, prompt};
use crate::domain::undo::{
    Checkpoint, Done, Hunk, Job, OnConflict, Restoration, Scope, Span, Watch, Work,
};
use crate::domain::{Cmd, Entry, OpId, Session, Stamp, ToolJob};

const MAX_LABEL_CHARS: usize = 100;
const MAX_NAMES_TOLD: usize = 50;
const FILES_STAY: &str = "The user rewound this conversation but not the files, which may hold \
    changes from turns that you no longer see.";

#[derive(Debug, Default)]
pub struct Undo {
    /// With the whole session, once that is known.
    waiting: Option<(Ask, Option<Session>)>,
    /// The hunks that the user has kept.
    pub kept: BTreeSet<u64>,
    /// The last warning, which is not repeated.
    warned: String,
    is_prepared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    Prompts,
    Checkpoints,
    Preview(Goal),
    Restore(Goal, OnConflict),
    Review(Reach),
    Revert(Reach, Vec<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Just before the prompt with this [`Point::index`], or else the last one.
    Prompt(Option<usize>, Parts),
    /// Files alone. With the stamp of a prompt's message, as they were before it.
    Files(Span),
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parts {
    Both,
    Conversation,
    Files,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Turn,
    Conversation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Undone {
    Prompts(Vec<Point>, Vec<Checkpoint>),
    Checkpoints(Vec<Checkpoint>),
    Preview(Rewind),
    /// At a conflict, with nothing changed.
    Stopped(Rewind),
    /// With the whole session as it is now, if the conversation has changed.
    Restored(Rewind, Option<Box<Session>>),
    Review(Reach, Vec<Hunk>),
    Reverted(Restoration),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rewind {
    pub goal: Goal,
    /// The prompt that the goal names.
    pub point: Option<Point>,
    pub files: Restoration,
}

impl Undo {
    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }
}

impl Goal {
    fn point(self, whole: &Session) -> Option<Point> {
        let Self::Prompt(index, _) = self else { return None };
        Point::all(whole).into_iter().rfind(|point| index.is_none_or(|index| point.index == index))
    }

    fn span(self, whole: &Session) -> Result<Span, String> {
        match (self, self.point(whole)) {
            (Self::Files(span), _) => Ok(span),
            (Self::Redo, _) => Ok(Span::Redo),
            (Self::Prompt(..), None) => Err("There is no prompt to go back to.".into()),
            (Self::Prompt(_, Parts::Conversation), _) => Ok(Span::Nothing),
            (Self::Prompt(..), Some(point)) => Ok(point.span()),
        }
    }

    fn cut_at(self, whole: &Session) -> Option<Point> {
        self.point(whole).filter(|_| !matches!(self, Self::Prompt(_, Parts::Files)))
    }
}

impl Core {
    /// Makes a checkpoint of what `op` does within `scope`. It must come just before the command
    /// that starts `op`.
    pub fn watch(&self, op: OpId, mut scope: Scope) -> Option<Cmd> {
        // A subagent's worktree is thrown away or applied as a whole.
        let worktrees = self.shared.policy.wych_home.join("worktrees");
        let is_leased = |path: &PathBuf| {
            path.starts_with(&worktrees) && !path.starts_with(&self.record.meta.cwd)
        };
        let is_apart = scope.folders.first().is_some_and(is_leased);
        scope.folders.retain(|folder| !is_leased(folder));
        scope.files.retain(|file| !is_leased(file));
        let is_empty = scope.folders.is_empty() && scope.files.is_empty();
        let label = scope.label.lines().next().unwrap_or_default();
        scope.label = label.chars().take(MAX_LABEL_CHARS).collect();
        let watch = Watch {
            session: self.record.meta.id.clone(),
            prompt: self.agent.last_sent().unwrap_or(self.now),
            max_bytes: self.max_checkpoint_bytes(),
            scope,
            is_apart,
        };
        (watch.max_bytes > 0 && !is_empty).then_some(Cmd::Undo(Job::Watch { op, watch }))
    }

    /// Has the project copied while the model thinks, the first time that it may go on to change it.
    pub fn prepare_checkpoints(&mut self) -> Option<Cmd> {
        let (policy, max_bytes) = (&self.shared.policy, self.max_checkpoint_bytes());
        let is_due = !self.undo.is_prepared
            && max_bytes > 0
            && policy.mode != crate::policy::Mode::Plan
            && self.agent.request().is_some();
        let folder = policy.workspace.first().filter(|_| is_due)?.clone();
        self.undo.is_prepared = true;
        Some(Cmd::Undo(Job::Prepare { folder, max_bytes }))
    }

    fn max_checkpoint_bytes(&self) -> u64 {
        self.shared.settings.checkpoint_limit_mb.saturating_mul(1 << 20)
    }

    /// The checkpoint that has to come before `cmd`, if that runs a call which may change files.
    pub fn watch_call(&self, cmd: &Cmd) -> Option<Cmd> {
        let (Cmd::RunTool { op, job: ToolJob { dry_run: false, .. } }
        | Cmd::Hooks(crate::domain::hooks::Job::Run { op, .. })) = cmd
        else {
            return None;
        };
        let child = self.tree.owner(*op).and_then(|id| self.tree.get(id));
        let calls = child.map_or(&self.agent, |child| &child.agent).calls();
        let own = calls.iter().find(|call| call.op() == Some(*op)).and_then(|it| it.scope.clone());
        self.watch(*op, own.or_else(|| calls.iter().find_map(|call| call.scope_of_hook(*op)))?)
    }

    pub fn ask_undo(&mut self, ask: Ask) -> Result<(), String> {
        let only_looks = matches!(ask, Ask::Checkpoints | Ask::Review(_));
        if self.undo.is_waiting() {
            return Err("Wait a moment: wych is still at the checkpoints.".into());
        } else if !only_looks && !self.is_idle() {
            return Err("Wait for the turn to end, or interrupt it.".into());
        }
        // The program holds only the latest compaction.
        let held = self.session();
        let is_abridged = held.unabridged().next().is_some_and(|first| first.summary().is_some());
        if is_abridged && self.record.saving == Saving::Whole {
            self.undo.waiting = Some((ask, None));
            self.start_undo(Job::Load(held.meta.id));
            return Ok(());
        }
        self.work_on(ask, held)
    }

    fn work_on(&mut self, ask: Ask, whole: Session) -> Result<(), String> {
        let since = |reach| match reach {
            Reach::Turn => points::place(&whole).1.unwrap_or_default(),
            Reach::Conversation => Stamp(0),
        };
        let work = match &ask {
            Ask::Prompts | Ask::Checkpoints => Work::List,
            Ask::Preview(goal) => Work::Preview(goal.span(&whole)?),
            &Ask::Restore(goal, on_conflict) => {
                let talk = goal.cut_at(&whole).map(|point| point.cut(&whole).1);
                Work::Restore { span: goal.span(&whole)?, on_conflict, talk }
            }
            &Ask::Review(reach) => {
                Work::Review { since: since(reach), hidden: self.shared.policy.hidden() }
            }
            Ask::Revert(reach, hunks) => {
                Work::Revert { since: since(*reach), hunks: hunks.clone() }
            }
        };
        let (session, project) = (self.record.meta.id.clone(), self.record.meta.cwd.clone());
        self.undo.waiting = Some((ask, Some(whole)));
        self.start_undo(Job::Work { session, project, work });
        Ok(())
    }

    pub fn receive_undo(&mut self, done: Done) {
        if let Done::Warning(text) = done {
            if self.undo.warned != text {
                self.undo.warned.clone_from(&text);
                self.outputs.push(Output::Event(Event::Warned(text)));
            }
            return;
        }
        let Some((ask, whole)) = self.undo.waiting.take() else { return };
        let whole = whole.unwrap_or_else(|| self.session());
        let rewind = |goal: Goal, files| Rewind { goal, point: goal.point(&whole), files };
        let undone = match (done, ask) {
            (Done::Failed(why), _) => Undone::Failed(why),
            (Done::Loaded(saved), ask) => {
                let is_current = saved.messages.len() == whole.messages.len();
                let Err(why) = self.work_on(ask, if is_current { *saved } else { whole }) else {
                    return;
                };
                Undone::Failed(why)
            }
            (Done::Listed(list), Ask::Prompts) => Undone::Prompts(Point::all(&whole), list),
            (Done::Listed(list), _) => Undone::Checkpoints(list),
            (Done::Previewed(files), Ask::Preview(goal)) => Undone::Preview(rewind(goal, files)),
            (Done::Stopped(files), Ask::Restore(goal, _)) => Undone::Stopped(rewind(goal, files)),
            (Done::Restored(files, talk), Ask::Restore(goal, _)) => {
                let cut = goal.cut_at(&whole).filter(|_| !files.has_failures());
                let redone = talk.filter(|talk| talk.left == points::place(&whole));
                let entries = cut.map(|it| it.cut(&whole).0).or(redone.map(|talk| talk.entries));
                match (&entries, goal) {
                    (None, _) => self.tell_of("restored an earlier state of", &files),
                    (_, Goal::Prompt(_, Parts::Conversation)) => {
                        self.agent.notify(FILES_STAY.into())
                    }
                    _ => {}
                }
                let rewind = rewind(goal, files);
                Undone::Restored(rewind, entries.map(|entries| self.rewrite(whole, entries).into()))
            }
            (Done::Reviewed(hunks), Ask::Review(reach)) => Undone::Review(reach, hunks),
            (Done::Reverted(files), _) => {
                self.tell_of("reviewed your changes, and reverted some in", &files);
                Undone::Reverted(files)
            }
            _ => Undone::Failed("The checkpoints gave an answer to another question.".into()),
        };
        self.outputs.push(Output::Event(Event::Undone(Box::new(undone))));
    }

    /// Gives `fork`, a copy of the start of this session, the checkpoints of its prompts.
    pub fn share_checkpoints(&mut self, fork: &Session) {
        let mut rest = self.agent.history.iter().skip(fork.messages.len());
        let until = rest.find_map(|message| message.marks.sent);
        self.start_undo(Job::Share {
            from: self.record.meta.id.clone(),
            to: fork.meta.id.clone(),
            until,
        });
    }

    fn start_undo(&mut self, job: Job) {
        self.outputs.push(Output::Cmd(Cmd::Undo(job)));
    }

    fn tell_of(&mut self, deed: &str, files: &Restoration) {
        let names: Vec<_> = files.changed().take(MAX_NAMES_TOLD).collect();
        let more = if files.changed().count() > names.len() { ", and more" } else { "" };
        if !names.is_empty() {
            let names = names.join(", ");
            self.agent.notify(format!(
                "The user {deed} these files: {names}{more}. Read them again before you rely on \
                 them, and do not redo that work unless asked."
            ));
        }
    }

    fn rewrite(&mut self, mut whole: Session, entries: Vec<Entry>) -> Session {
        entries.iter().for_each(|entry| whole.apply(entry.clone()));
        self.outputs.extend(self.record.rewrite(entries, self.now).into_iter().map(Output::Cmd));
        self.agent.take_up(&whole);
        whole
    }
}

impl Agent {
    /// When the latest prompt that has not been compacted was sent.
    fn last_sent(&self) -> Option<Stamp> {
        self.history.iter().rev().find_map(|message| message.marks.sent)
    }

    /// The stamp for a prompt, which is in order even if the clock has been set back.
    pub(super) fn next_sent(&self, now: Stamp) -> Stamp {
        self.last_sent().map_or(now, |last| now.max(Stamp(last.0.saturating_add(1))))
    }

    /// Goes on from another point of the same conversation.
    fn take_up(&mut self, session: &Session) {
        self.history.clone_from(&session.messages);
        self.compactions = session.compactions.last().cloned().into_iter().collect();
        self.memory = Memory::of(&self.history, std::mem::take(&mut self.memory.dir));
        self.cache.note_edit();
        // What is true now may have been said only in the part that is gone.
        let standing: Vec<_> = self.standing.iter().map(|(_, text)| text.clone()).collect();
        self.notices.retain(|text| text != prompt::INTERRUPTED && !standing.contains(text));
        self.notices.splice(..0, standing);
    }
}
