//! Carries out a plan. What the files held is saved first, so a restore can be taken back, and one
//! that was cut off can be run again.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::db::{self, Db};
use super::plan::{Move, Plan};
use super::state::State;
use super::steps::{Change, StepId};
use super::{Result, Store, name, os};
use crate::domain::SessionId;
use crate::domain::undo::{Done, Fate, OnConflict, Restoration, Span, Talk};
use crate::host::{files, paths};

const OWNER_WRITES: u32 = 0o200;

impl Store {
    pub fn preview(
        &mut self,
        session: &SessionId,
        span: Span,
        project: &Path,
    ) -> Result<Restoration> {
        self.recover(session)?;
        let plan = self.transact(|db, _| Plan::to_take_back(&db.steps(session, span)?, db))?;
        Ok(plan.describe(OnConflict::Stop, project))
    }

    pub fn restore(
        &mut self,
        session: &SessionId,
        span: Span,
        on_conflict: OnConflict,
        talk: Option<&Talk>,
        project: &Path,
    ) -> Result<Done> {
        self.recover(session)?;
        let talk = talk.map(serde_json::to_string).transpose()?;
        let talk = talk.map(|json| self.credentials.redact(&json));
        let (steps, mut plan) = self.transact(|db, _| {
            let steps = db.steps(session, span)?;
            Plan::to_take_back(&steps, db).map(|plan| (steps, plan))
        })?;
        let mut restoration = plan.describe(on_conflict, project);
        if on_conflict == OnConflict::Stop && restoration.has_conflicts() {
            return Ok(Done::Stopped(restoration));
        }
        if steps.is_empty() && talk.is_none() {
            return Ok(Done::Restored(restoration, None));
        }
        plan.moves.retain(|it| it.conflict.is_none() || on_conflict == OnConflict::Force);
        let restore = self.transact(|db, _| {
            let step = db.add_step(session, None, "an earlier rewind")?;
            // A redo is recorded only for the steps that run beside it.
            db.run(
                "UPDATE steps SET undone_by = id WHERE id = ? AND ?",
                (step, span == Span::Redo),
            )?;
            announce(step, &plan.moves, db).map(|()| step)
        })?;
        self.transact(|db, _| {
            carry_out(restore, &plan.moves, &mut restoration, project, db)?;
            if restoration.has_failures() {
                return Ok(Done::Restored(restoration, None));
            }
            db.run("UPDATE steps SET talk = ? WHERE id = ?", (talk, restore))?;
            let mut redone = None;
            for step in &steps {
                db.run("UPDATE steps SET undone_by = NULL WHERE undone_by = ?", [step.id])?;
                db.run("UPDATE steps SET undone_by = ? WHERE id = ?", [restore, step.id])?;
                let sql = "SELECT talk FROM steps WHERE id = ? AND talk NOT NULL";
                redone = db.rows(sql, [step.id], |row| row.get::<_, String>(0))?.pop();
            }
            Ok(Done::Restored(restoration, redone.and_then(|it| serde_json::from_str(&it).ok())))
        })
    }
}

impl Plan {
    pub fn describe(&self, on_conflict: OnConflict, project: &Path) -> Restoration {
        // A folder goes without saying where something in it is listed.
        let is_implied = |at: usize, it: &Move| {
            let has_content =
                self.moves.get(at + 1).is_some_and(|next| next.path.starts_with(&it.path));
            it.conflict.is_none() && it.from.hash().or(it.to.hash()).is_none() && has_content
        };
        let moves = self.moves.iter().enumerate().filter(|(at, it)| !is_implied(*at, it));
        let moves = moves.map(|(_, it)| {
            let fate = match it.conflict {
                Some(_) if on_conflict == OnConflict::Force => Fate::Overwritten,
                Some(why) => Fate::Conflict(why.into()),
                None if it.to == State::Absent => Fate::Deleted,
                None if it.from == State::Absent => Fate::Recreated,
                None if it.is_merged => Fate::Merged,
                None => Fate::Restored,
            };
            (name(&it.path, project), fate)
        });
        let gaps = self.gaps.iter();
        let gaps = gaps.map(|(path, why)| (name(path, project), Fate::Uncovered((*why).into())));
        Restoration(moves.chain(gaps).collect())
    }
}

/// Records the moves as the changes of `step`, before they are made.
pub fn announce(step: StepId, moves: &[Move], db: Db) -> Result<()> {
    let at = db.next_at()?;
    moves.iter().try_for_each(|Move { path, from, to, .. }| {
        db.add_change(
            step,
            &Change { at, path: path.clone(), old: *from, new: *to, is_unsure: false },
        )
    })
}

/// Corrects `restoration` and the step's changes for each move that does not come about.
pub fn carry_out(
    step: StepId,
    moves: &[Move],
    restoration: &mut Restoration,
    project: &Path,
    db: Db,
) -> Result<()> {
    type Pass = fn(&Move, Db) -> Result<()>;
    let passes: [(Pass, bool); 3] = [(clear, true), (put, false), (close, true)];
    let mut left: Vec<_> = moves.iter().map(Some).collect();
    for (pass, is_inside_out) in passes {
        for at in 0..left.len() {
            let slot = &mut left[if is_inside_out { moves.len() - 1 - at } else { at }];
            let Some((it, Err(error))) = slot.map(|it| (it, pass(it, db))) else { continue };
            *slot = None;
            let name = name(&it.path, project);
            restoration.0.retain(|(listed, _)| *listed != name);
            // A folder with somebody else's files in it is meant to stay.
            let kind = error.downcast_ref().map(std::io::Error::kind);
            if kind != Some(ErrorKind::DirectoryNotEmpty) || it.to != State::Absent {
                restoration.0.push((name, Fate::Failed(error.to_string())));
            }
            let row = (State::at(&it.path, db)?.encode(), step, db::bytes(&it.path));
            db.run("UPDATE changes SET new = ? WHERE step = ? AND path = ?", row)?;
        }
    }
    Ok(())
}

/// Removes what has to make way.
fn clear(it: &Move, db: Db) -> Result<()> {
    match (it.from, it.to) {
        (State::Absent, _) | (State::File { .. }, State::File { .. }) => Ok(()),
        (State::Folder { .. }, State::Folder { .. }) => Ok(()),
        (State::Folder { .. }, _) => Ok(fs::remove_dir(&it.path)?),
        _ => check(it, db).and_then(|()| Ok(os::remove(&it.path)?)),
    }
}

fn put(it: &Move, db: Db) -> Result<()> {
    let content = |state: State| -> Result<_> {
        let content = state.hash().map(|hash| db.get(hash)).transpose()?.flatten();
        Ok(content.ok_or("its checkpoint is gone")?)
    };
    let (path, folder) = (&it.path, it.path.parent().unwrap_or(&it.path));
    match (it.from, it.to) {
        (_, State::Absent | State::Unkept(..)) => {}
        _ if paths::resolve(folder) != folder => return Err("its folder is now a link".into()),
        (State::File { hash: old, mode: was }, State::File { hash, mode }) => {
            check(it, db)?;
            if old != hash {
                if was & OWNER_WRITES == 0 {
                    os::set_mode(path, was | OWNER_WRITES)?;
                }
                files::replace(path, &content(it.from)?, &content(it.to)?)?;
            }
            if was != mode || was & OWNER_WRITES == 0 {
                os::set_mode(path, mode)?;
            }
        }
        (_, State::File { mode, .. }) => {
            os::create(path, &content(it.to)?, mode)?;
        }
        (_, State::Link(_)) => {
            fs::create_dir_all(folder)?;
            os::link(&content(it.to)?, path)?;
        }
        (_, State::Folder { mode }) => {
            fs::create_dir_all(path)?;
            os::set_mode(path, mode | 0o700)?;
        }
    }
    Ok(())
}

/// A folder gets its own mode last, as that may forbid writing in it.
fn close(it: &Move, _: Db) -> Result<()> {
    if let State::Folder { mode } = it.to {
        os::set_mode(&it.path, mode)?;
    }
    Ok(())
}

fn check(it: &Move, db: Db) -> Result<()> {
    match State::at(&it.path, db)? == it.from {
        true => Ok(()),
        false => Err("it changed just now".into()),
    }
}
