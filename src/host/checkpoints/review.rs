//! The agent's changes as hunks: the difference between the files as they are and as a restore would
//! leave them. So the user's own edits are on both sides, and never show.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use globset::GlobSet;
use similar::{Algorithm, DiffOp, DiffTag};
use xxhash_rust::xxh3::Xxh3Default;

use super::db::{self, Db};
use super::plan::{Move, Plan, text};
use super::restore::{announce, carry_out};
use super::state::State;
use super::{Result, Store, name};
use crate::domain::undo::{Fate, Hunk, Restoration, Span};
use crate::domain::{SessionId, Stamp};

const CONTEXT_LINES: usize = 3;
/// Files past this much are listed without their lines.
const MAX_REVIEW_BYTES: usize = 8 << 20;
/// After this, the rest of a file is one hunk.
const PATIENCE: Duration = Duration::from_secs(2);

/// Both sides of a move between texts, of which one may be no file at all.
struct Texts {
    old: Vec<u8>,
    new: Vec<u8>,
}

/// A hunk, with the lines that it spans on each side.
struct Piece {
    id: u64,
    old: Range<usize>,
    new: Range<usize>,
    ops: Vec<DiffOp>,
}

impl Store {
    pub fn review(
        &mut self,
        session: &SessionId,
        since: Stamp,
        hidden: &GlobSet,
        project: &Path,
    ) -> Result<Vec<Hunk>> {
        self.recover(session)?;
        let credentials = self.credentials.clone();
        self.transact(|db, _| {
            let plan = Plan::to_take_back(&db.steps(session, Span::Since(since))?, db)?;
            let (mut hunks, mut bytes) = (Vec::new(), 0);
            let remark = |id, path: &Path, text: &str| {
                let (name, lines) = (name(path, project), vec![format!("\\ {text}")]);
                Hunk { id, name, start: (1, 1), lines }
            };
            for it in plan.moves.iter().filter(|it| it.from.hash().or(it.to.hash()).is_some()) {
                let whole = |text: &str| remark(Some(id_of_whole(it)), &it.path, text);
                let first = hunks.len();
                match Texts::of(it, db)? {
                    _ if hidden.is_match(&it.path) => {
                        hunks.push(whole("Changed; its content is hidden"))
                    }
                    _ if bytes > MAX_REVIEW_BYTES => hunks.push(whole("Changed; too much to show")),
                    None => hunks.push(whole(&summary(it))),
                    Some(texts) => {
                        let (old, new) = (lines(&texts.old), lines(&texts.new));
                        for piece in pieces(it, &old, &new) {
                            let lines = piece.lines(&old, &new).into_iter();
                            let lines: Vec<_> = lines.map(|it| credentials.redact(&it)).collect();
                            bytes += lines.iter().map(String::len).sum::<usize>();
                            let start = (piece.old.start + 1, piece.new.start + 1);
                            let name = name(&it.path, project);
                            hunks.push(Hunk { id: Some(piece.id), name, start, lines });
                        }
                    }
                }
                if let Some(why) = it.conflict {
                    let warning = format!("\\ Not all of this may be the agent's: {why}");
                    hunks[first..]
                        .iter_mut()
                        .for_each(|hunk| hunk.lines.insert(0, warning.clone()));
                }
            }
            let gaps = plan.gaps.iter();
            hunks
                .extend(gaps.map(|(path, why)| remark(None, path, &format!("Not covered: {why}"))));
            Ok(hunks)
        })
    }

    /// Reverts all of the hunks or, if one is no longer there, none.
    pub fn revert(
        &mut self,
        session: &SessionId,
        since: Stamp,
        ids: &[u64],
        project: &Path,
    ) -> Result<Restoration> {
        let steps = self.transact(|db, _| {
            let plan = Plan::to_take_back(&db.steps(session, Span::Since(since))?, db)?;
            let (mut wanted, mut steps) = (ids.iter().copied().collect(), Vec::new());
            for it in plan.moves {
                let Some(to) = reverted(&it, &mut wanted, db)? else { continue };
                // With the prompt that it corrects, so that undoing a later one leaves it.
                let label = format!("Review of {}", name(&it.path, project));
                let step = db.add_step(session, Some(it.prompt), &label)?;
                let moves = [Move { to, ..it }];
                announce(step, &moves, db)?;
                steps.push((step, moves));
            }
            match wanted.is_empty() {
                true => Ok(steps),
                false => Err("Nothing was reverted: the files have changed since.".into()),
            }
        })?;
        self.transact(|db, _| {
            let names = steps.iter().map(|(_, [it])| (name(&it.path, project), Fate::Restored));
            let mut restoration = Restoration(names.collect());
            for (step, moves) in &steps {
                carry_out(*step, moves, &mut restoration, project, db)?;
            }
            Ok(restoration)
        })
    }
}

/// The file without those of its hunks that are `wanted`, which are taken from the set.
fn reverted(it: &Move, wanted: &mut HashSet<u64>, db: Db) -> Result<Option<State>> {
    if wanted.remove(&id_of_whole(it)) {
        return Ok(Some(it.to));
    }
    let Some(texts) = Texts::of(it, db)? else { return Ok(None) };
    let (old, mut new) = (lines(&texts.old), lines(&texts.new));
    let pieces = pieces(it, &old, &new);
    let chosen: Vec<_> = pieces.iter().filter(|piece| wanted.remove(&piece.id)).collect();
    Ok(match it.from {
        _ if chosen.is_empty() => None,
        State::File { mode, .. } if chosen.len() < pieces.len() => {
            for piece in chosen.into_iter().rev() {
                new.splice(piece.new.clone(), old[piece.old.clone()].iter().copied());
            }
            Some(State::File { hash: db.put(&new.concat())?, mode })
        }
        _ => Some(it.to),
    })
}

impl Texts {
    /// `None` if no line tells them apart.
    fn of(it: &Move, db: Db) -> Result<Option<Self>> {
        let side = |state| match state {
            State::Absent => Ok(Some(Vec::new())),
            State::File { hash, .. } => text(hash, db),
            _ => Ok(None),
        };
        let sides = side(it.to)?.zip(side(it.from)?).filter(|(old, new)| old != new);
        Ok(sides.map(|(old, new)| Self { old, new }))
    }
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn pieces(it: &Move, old: &[&[u8]], new: &[&[u8]]) -> Vec<Piece> {
    let deadline = Some(Instant::now() + PATIENCE);
    let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let groups = similar::group_diff_ops(ops, CONTEXT_LINES).into_iter();
    let piece = |ops: Vec<DiffOp>| {
        let (first, last) = (ops.first()?, ops.last()?);
        let before = first.old_range().start..last.old_range().end;
        let after = first.new_range().start..last.new_range().end;
        let place = before.start.to_le_bytes();
        let sides = [old[before.clone()].concat(), new[after.clone()].concat()];
        let id = id([db::bytes(&it.path), &place, &sides[0], &sides[1]]);
        Some(Piece { id, old: before, new: after, ops })
    };
    groups.filter_map(piece).collect()
}

impl Piece {
    fn lines(&self, old: &[&[u8]], new: &[&[u8]]) -> Vec<String> {
        let signed = self.ops.iter().flat_map(|op| {
            let is_equal = op.tag() == DiffTag::Equal;
            let added = if is_equal { &[] } else { &new[op.new_range()] };
            let sign = if is_equal { ' ' } else { '-' };
            old[op.old_range()]
                .iter()
                .map(move |it| (sign, it))
                .chain(added.iter().map(|it| ('+', it)))
        });
        let lines = signed.flat_map(|(sign, line)| {
            let text = line.strip_suffix(b"\n");
            let remark = text.is_none().then(|| "\\ No newline at end of file".to_owned());
            let line = format!("{sign}{}", String::from_utf8_lossy(text.unwrap_or(line)));
            [line].into_iter().chain(remark)
        });
        lines.collect()
    }
}

fn id_of_whole(it: &Move) -> u64 {
    id([db::bytes(&it.path), &it.from.encode(), &it.to.encode()])
}

fn id<const N: usize>(parts: [&[u8]; N]) -> u64 {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(&part.len().to_le_bytes());
        hasher.update(part);
    }
    hasher.digest()
}

/// For a change that has no lines.
fn summary(it: &Move) -> String {
    match (it.to, it.from) {
        (State::Absent, _) => "Created".into(),
        (_, State::Absent) => "Deleted".into(),
        (State::File { hash: old, mode: was }, State::File { hash, mode }) if old == hash => {
            format!("Mode changed from {was:o} to {mode:o}")
        }
        _ => "Changed, and not text".into(),
    }
}
