//! Works out what each path would hold with some steps taken back, and everything else kept.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Result;
use super::db::{Db, Hash};
use super::state::State;
use super::steps::{Change, Step};
use crate::domain::Stamp;

const GONE: &str = "its checkpoint is gone";
const UNSURE: &str = "changed while wych was killed, or another wych or a subagent in a worktree \
    was at work, so maybe not by this one";

#[derive(Default)]
pub struct Plan {
    /// By path, so a folder comes before what is in it.
    pub moves: Vec<Move>,
    /// What cannot be taken back, and why.
    pub gaps: Vec<(PathBuf, &'static str)>,
}

pub struct Move {
    pub path: PathBuf,
    pub from: State,
    /// After a conflict, as if the other side had not changed it.
    pub to: State,
    pub is_merged: bool,
    pub conflict: Option<&'static str>,
    /// The first one for which the path was changed.
    pub prompt: Stamp,
}

impl Plan {
    /// Puts the content of both sides of each move in the database.
    pub fn to_take_back(steps: &[Step], db: Db) -> Result<Self> {
        let mut plan = Self::default();
        let mut histories: BTreeMap<PathBuf, (Stamp, Vec<Change>)> = BTreeMap::new();
        for step in steps {
            plan.gaps.extend(step.is_lost.then(|| (PathBuf::from(&step.label), GONE)));
            for change in db.changes(step.id)? {
                let history = histories.entry(change.path.clone());
                history.or_insert((step.prompt, Vec::new())).1.push(change);
            }
        }
        for (path, (prompt, changes)) in histories {
            let from = State::at(&path, db)?;
            let mut it = Move { path, from, to: from, is_merged: false, conflict: None, prompt };
            let mut gap = None;
            for change in joined(changes).iter().rev() {
                gap = it.take_back(change, db)?.or(gap);
            }
            let is_missing = match it.to.hash().filter(|_| it.to != from) {
                Some(hash) => db.get(hash)?.is_none(),
                None => false,
            };
            match if is_missing { Some(GONE) } else { gap } {
                Some(why) => plan.gaps.push((it.path, why)),
                None if it.to != from => plan.moves.push(it),
                None => {}
            }
        }
        plan.spare_if_incomplete();
        Ok(plan)
    }

    /// A file that the steps made may be all that is left of one whose checkpoint is gone.
    fn spare_if_incomplete(&mut self) {
        if self.gaps.iter().any(|(_, why)| *why == GONE) {
            let deletes = |it: &mut Move| it.from.hash().is_some() && it.to.hash().is_none();
            let spared = self.moves.extract_if(.., deletes);
            self.gaps.extend(spared.map(|it| (it.path, "not deleted, as a checkpoint is gone")));
        }
    }
}

/// In order, with each run of changes between which nobody else came as one.
fn joined(mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by_key(|change| change.at);
    changes.dedup_by(|next, run| {
        let follows = run.new == next.old;
        if follows {
            (run.new, run.is_unsure) = (next.new, run.is_unsure || next.is_unsure);
        }
        follows
    });
    changes.retain(|change| change.old != change.new);
    changes
}

impl Move {
    /// Gives the reason if there is no way to.
    fn take_back(&mut self, change: &Change, db: Db) -> Result<Option<&'static str>> {
        let Change { old, new, .. } = *change;
        let uncovered = match (old, new) {
            _ if self.to == old => return Ok(None),
            // Whatever was made of it, a file that was kept can be had again.
            (State::File { .. } | State::Link(_), _) => None,
            _ => new.why_unkept(),
        };
        if let Some(why) = old.why_unkept().or(uncovered).or(self.to.why_unkept()) {
            return Ok(Some(why.text()));
        }
        let (to, conflict) = match (new, self.to) {
            _ if self.to == new => (old, None),
            (_, State::Folder { .. }) if old.is_folder() => (self.to, None),
            (State::Folder { .. }, State::Folder { .. }) => (old, None),
            (State::Unkept(..), _) => (old, Some("too large to tell whether it has changed since")),
            (_, State::Absent) => (old, Some("deleted since")),
            (State::Absent, _) => (old, Some("made anew since")),
            _ => match merge(new, self.to, old, db)? {
                Some(merged) => {
                    self.is_merged = true;
                    (merged, None)
                }
                None if old == State::Absent => (old, Some("edited since it was made")),
                None => (old, Some("edited since, in the same place")),
            },
        };
        let doubt = (change.is_unsure && to != self.to).then_some(UNSURE);
        (self.to, self.conflict) = (to, self.conflict.or(doubt).or(conflict));
        Ok(None)
    }
}

/// `ours` and `theirs` are files made from `base`. `None` if their changes meet.
fn merge(base: State, ours: State, theirs: State, db: Db) -> Result<Option<State>> {
    let files = [base, ours, theirs].map(|state| match state {
        State::File { hash, mode } => Some((hash, mode)),
        _ => None,
    });
    let [Some(base), Some(ours), Some(theirs)] = files else { return Ok(None) };
    let mode = if ours.1 == base.1 { theirs.1 } else { ours.1 };
    let hash = match () {
        () if ours.0 == base.0 || ours.0 == theirs.0 => Some(theirs.0),
        () if theirs.0 == base.0 => Some(ours.0),
        () => merge_lines([base.0, ours.0, theirs.0], db)?,
    };
    Ok(hash.map(|hash| State::File { hash, mode }))
}

fn merge_lines(sides: [Hash; 3], db: Db) -> Result<Option<Hash>> {
    let [base, ours, theirs] = sides.map(|hash| text(hash, db));
    let (Some(base), Some(ours), Some(theirs)) = (base?, ours?, theirs?) else { return Ok(None) };
    diffy::merge_bytes(&base, &ours, &theirs).ok().map(|merged| db.put(&merged)).transpose()
}

/// `None` for content that is binary or gone.
pub fn text(hash: Hash, db: Db) -> Result<Option<Vec<u8>>> {
    Ok(db.get(hash)?.filter(|content| !content.contains(&0)))
}
