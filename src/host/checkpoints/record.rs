//! Begins and finishes steps, and finishes those that a killed wych left open.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::db::{self, Db, Hash};
use super::look::Look;
use super::os;
use super::scan::{Scan, Scanned};
use super::state::{State, Why};
use super::steps::{Change, StepId};
use super::tree::{Differences, Tree};
use super::{Local, Result, Store, millis, now, sweep};
use crate::domain::SessionId;
use crate::domain::undo::Watch;

/// How often a running step notes that wych is still there.
pub const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long after its last heartbeat a killed step may still have been changing files.
const AFTERLIFE_MS: i64 = 5000;
/// A process that has been silent for this long only has the number of the one that began a step.
const SILENCE_MS: i64 = 120_000;
/// How far the times of a file can lag behind the clock.
const CLOCK_LAG_MS: i64 = 25;

pub struct Begun {
    pub step: StepId,
    /// Whether part of a folder was left out for lack of room.
    pub is_full: bool,
}

/// What is known of a step as it is finished.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Usual,
    /// See [`Watch::is_apart`].
    Apart,
    CutOff,
}

/// What an unfinished step found at one path.
struct Start {
    step: StepId,
    session: String,
    is_live: bool,
    path: PathBuf,
    tree: Option<Hash>,
    state: Option<State>,
    max_bytes: u64,
}

impl Store {
    pub fn begin(&mut self, watch: &Watch, cancel: &CancellationToken) -> Result<Begun> {
        let label = self.credentials.redact(&watch.scope.label);
        self.transact(|db, local| {
            local.recover(&watch.session, db)?;
            let step = db.add_step(&watch.session, Some(watch.prompt), &label)?;
            let start = |path: &Path, tree: Option<Hash>, state: Option<State>| {
                let (tree, state) = (tree.map(Hash::to_le_bytes), state.map(State::encode));
                let row =
                    (step, process::id(), watch.max_bytes as i64, db::bytes(path), tree, state);
                db.run("INSERT INTO starts VALUES (?, ?, ?, ?, ?, ?)", row)
            };
            let (mut trees, mut is_full) = (Vec::new(), false);
            for root in &watch.scope.folders {
                let scanned = local.look(root, watch.max_bytes, cancel, None, db)?;
                start(root, Some(scanned.tree.id), None)?;
                is_full |= scanned.is_full;
                trees.push((root, scanned.tree));
            }
            // With the folders that would have to be made for them.
            let named = watch.scope.files.iter().flat_map(|file| {
                let is_missing = |path: &&Path| path.symlink_metadata().is_err();
                file.ancestors().skip(1).take_while(is_missing).chain([&**file])
            });
            for path in named.collect::<BTreeSet<_>>() {
                let is_covered = trees.iter().any(|(root, tree)| {
                    path.strip_prefix(root).is_ok_and(|inside| tree.covers(inside))
                });
                let state = (!is_covered).then(|| State::at(path, db)).transpose()?;
                start(path, None, state.map(|state| as_a_whole(state, path)))?;
            }
            local.running.insert(step);
            Ok(Begun { step, is_full })
        })
    }

    /// Does about `slice` of the copying that the first checkpoint of `root` would have to do, and
    /// says whether there is more.
    pub fn prepare(&mut self, root: &Path, max_bytes: u64, slice: Duration) -> Result<bool> {
        self.transact(|db, local| {
            let until = Some(now() + slice.as_millis() as i64);
            let scanned = local.look(root, max_bytes, &CancellationToken::new(), until, db)?;
            if !scanned.is_unfinished {
                sweep::keep_within(max_bytes, db)?;
            }
            Ok(scanned.is_unfinished)
        })
    }

    pub fn beat(&mut self, step: StepId) -> Result<()> {
        let sql = "UPDATE steps SET alive = ? WHERE id = ?";
        self.transact(|db, _| db.run(sql, (now(), step)).map(drop))
    }

    pub fn finish(&mut self, step: StepId, watch: &Watch) -> Result<()> {
        let result = self.transact(|db, local| {
            local.finish(step, if watch.is_apart { End::Apart } else { End::Usual }, db)?;
            sweep::keep_within(watch.max_bytes, db)
        });
        self.local.running.remove(&step);
        result
    }

    pub(super) fn recover(&mut self, session: &SessionId) -> Result<()> {
        self.transact(|db, local| local.recover(session, db))
    }
}

/// A folder that is only named: what is in it is not kept.
fn as_a_whole(state: State, path: &Path) -> State {
    match state {
        State::Folder { .. } => {
            State::Unkept(Why::Elsewhere, Look::at(path).map_or(0, |it| it.stamp))
        }
        other => other,
    }
}

impl Local {
    fn look(
        &mut self,
        root: &Path,
        max_bytes: u64,
        cancel: &CancellationToken,
        until: Option<i64>,
        db: Db,
    ) -> Result<Scanned> {
        let sql = "SELECT tree FROM heads WHERE path = ?";
        let head = db.rows(sql, [db::bytes(root)], |row| db::hash_in(row, 0))?.pop().flatten();
        let last = head.map(|id| Tree::load(id, self.trees.get(root), db)).transpose()?.flatten();
        let scan = Scan { db, wych_home: &self.wych_home, max_bytes: max_bytes / 2, cancel, until };
        let scanned = scan.run(root, last.as_ref())?;
        if head != Some(scanned.tree.id) {
            let row = (db::bytes(root), scanned.tree.id.to_le_bytes(), now());
            db.run("INSERT OR REPLACE INTO heads VALUES (?, ?, ?)", row)?;
        }
        self.trees.retain(|root, _| root.exists());
        self.trees.insert(root.into(), Arc::clone(&scanned.tree));
        Ok(scanned)
    }

    fn starts(&self, db: Db) -> Result<Vec<Start>> {
        let sql = "SELECT step, session, process, alive, path, tree, state, max_bytes
                   FROM starts JOIN steps ON id = step ORDER BY step";
        db.rows(sql, (), |row| {
            let (step, owner, alive) = (row.get(0)?, row.get(2)?, row.get::<_, i64>(3)?);
            let is_live = match owner == process::id() {
                true => self.running.contains(&step),
                false => now() - alive < SILENCE_MS && os::is_running(owner),
            };
            let (path, tree) = (db::path_in(row, 4)?, db::hash_in(row, 5)?);
            let (state, max_bytes) = (row.get(6)?, row.get::<_, i64>(7)? as u64);
            Ok(Start { step, session: row.get(1)?, is_live, path, tree, state, max_bytes })
        })
    }

    fn recover(&mut self, session: &SessionId, db: Db) -> Result<()> {
        let starts = self.starts(db)?.into_iter();
        let dead = starts.filter(|it| !it.is_live && it.session == session.as_str());
        let dead: BTreeSet<_> = dead.map(|start| start.step).collect();
        dead.into_iter().try_for_each(|step| self.finish(step, End::CutOff, db))
    }

    fn finish(&mut self, step: StepId, end: End, db: Db) -> Result<()> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.starts(db)?.into_iter().partition(|start| start.step == step);
        let sql = "SELECT session, began, alive, since FROM steps WHERE id = ?";
        let row = db.rows(sql, [step], |row| <(String, i64, i64, i64)>::try_from(row))?.pop();
        let (session, began, alive, since) = row.ok_or("the checkpoint was deleted")?;

        let mut found = self.differences(&own, db)?;
        spare_strays(&mut found, began);
        let overlaps = overlaps(step, &session, since, db)?;
        let rivals: Vec<_> =
            others.iter().filter(|it| it.is_live && it.session != session).collect();
        let (at, mut count) = (db.next_at()?, 0);
        for (path, (old, new)) in found {
            let others = overlaps.get(&path).map_or(&[][..], Vec::as_slice);
            let is_named = own.iter().any(|it| it.tree.is_none() && path.starts_with(&it.path));
            let is_contested = end == End::Apart
                || others.iter().any(|other| other.is_contested)
                || rivals.iter().any(|rival| path.starts_with(&rival.path));
            let change = Change { at, path, old, new, is_unsure: is_contested && !is_named };
            for mut part in without(change, others) {
                if end == End::CutOff {
                    doubt(&mut part, alive);
                }
                db.add_change(step, &part)?;
                count += 1;
            }
        }
        db.run("DELETE FROM starts WHERE step = ?", [step])?;
        if count == 0 {
            db.run("DELETE FROM steps WHERE id = ?", [step])?;
        }
        Ok(())
    }

    fn differences(&mut self, starts: &[Start], db: Db) -> Result<Differences> {
        let mut found = Differences::new();
        for Start { path, tree, state, max_bytes, .. } in starts {
            if let Some(id) = *tree {
                let new = self.look(path, *max_bytes, &CancellationToken::new(), None, db)?.tree;
                match Tree::load(id, Some(&new), db)? {
                    Some(old) => Tree::compare(Some(&old), Some(&new), path, &mut found),
                    None => {
                        _ = found.insert(path.clone(), (State::Unkept(Why::Full, 0), State::Absent))
                    }
                }
            }
            if let Some(old) = *state {
                let new = State::at(path, db)?;
                let new = if old == State::Absent { new } else { as_a_whole(new, path) };
                match old == new {
                    true => found.remove(path),
                    false => found.insert(path.clone(), (old, new)),
                };
            }
        }
        Ok(found)
    }
}

/// Taking a step back deletes the files that it made. One that may be the only copy of something
/// older does not count as made.
fn spare_strays(found: &mut Differences, began: i64) {
    let has_lost =
        found.values().any(|(old, new)| old.why_unkept().is_some() && *new == State::Absent);
    let kept: HashSet<_> = found.values().filter_map(|(old, _)| old.hash()).collect();
    for (path, (old, new)) in found.iter_mut().filter(|(_, (old, _))| *old == State::Absent) {
        if new.hash().is_none_or(|hash| kept.contains(&hash)) {
            continue;
        }
        let born = path.symlink_metadata().and_then(|it| it.created()).map(millis);
        let is_older = born.is_ok_and(|born| born + CLOCK_LAG_MS < began);
        if is_older && Look::at(path).is_ok_and(|look| !look.has_other_links) {
            *old = State::Unkept(Why::MovedIn, 0);
        } else if has_lost {
            *old = State::Unkept(Why::OnlyCopy, 0);
        }
    }
}

/// A change by a step that finished while this one ran.
struct Overlap {
    change: Change,
    began_later: bool,
    /// Its step is another session's, and did not know whose the change was.
    is_contested: bool,
}

fn overlaps(
    step: StepId,
    session: &str,
    since: i64,
    db: Db,
) -> Result<HashMap<PathBuf, Vec<Overlap>>> {
    let all = db.rows(
        "SELECT at, path, old, new, is_unsure, step > ?, is_unsure AND session != ?
         FROM changes JOIN steps ON id = step WHERE at > ? ORDER BY at",
        (step, session, since),
        |row| {
            let (began_later, is_contested) = (row.get(5)?, row.get(6)?);
            Ok(Overlap { change: Change::read(row)?, began_later, is_contested })
        },
    )?;
    let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
    for overlap in all {
        by_path.entry(overlap.change.path.clone()).or_default().push(overlap);
    }
    Ok(by_path)
}

/// What is left of `whole` around the changes that other steps have recorded.
fn without(mut whole: Change, others: &[Overlap]) -> Vec<Change> {
    let mut parts = Vec::new();
    for Overlap { change, began_later, .. } in others.iter().filter(|it| !it.is_contested) {
        if *began_later {
            parts.push(Change { at: change.at - 1, new: change.old, ..whole.clone() });
        }
        whole.old = change.new;
    }
    parts.push(whole);
    parts.retain(|part| part.old != part.new);
    parts
}

/// Nobody saw the end of a step that was cut off, so only a file's time tells whose a change is.
fn doubt(change: &mut Change, alive: i64) {
    let changed = change.path.ancestors().find_map(|path| Look::at(path).ok());
    let changed = changed.map_or(i64::MAX, |look| look.changed);
    change.is_unsure |= changed + CLOCK_LAG_MS >= alive;
    // The time of a file that is gone is its folder's, which anything else there moves on.
    if changed > alive + AFTERLIFE_MS && change.new != State::Absent {
        change.old = State::Unkept(Why::AfterKill, 0);
    }
}
