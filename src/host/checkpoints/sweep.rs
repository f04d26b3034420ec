//! Keeps the database within its limit, by dropping the oldest checkpoints.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::db::{self, Db, Hash};
use super::state::State;
use super::steps::StepId;
use super::tree::Tree;
use super::{Result, Store, now};
use crate::domain::SessionId;

/// About what a row costs besides its content.
const ROW_BYTES: u64 = 200;
/// A step that was cut off this long ago is given up.
const ABANDONED_MS: i64 = 30 * 24 * 60 * 60 * 1000;

/// A head counts as this much older than it is, since unlike a step it can be made again.
const HEAD_HANDICAP_MS: i64 = 60 * 60 * 1000;

/// What keeps content in the database.
enum Holder {
    Head(PathBuf, Hash),
    Step(StepId),
}

impl Store {
    /// Deletes a session's checkpoints, and the content that only they held.
    pub fn forget(&mut self, session: &SessionId) -> Result<()> {
        if !self.path().exists() {
            return Ok(());
        }
        self.transact(|db, _| {
            match db.run("DELETE FROM steps WHERE session = ?", [session.as_str()])? {
                0 => Ok(()),
                _ => sweep(u64::MAX, db),
            }
        })
    }
}

pub fn keep_within(max_bytes: u64, db: Db) -> Result<()> {
    let pages = db.number("PRAGMA page_count", ())?.unwrap_or(0);
    let page_bytes = db.number("PRAGMA page_size", ())?.unwrap_or(0);
    if (pages * page_bytes) as u64 > max_bytes {
        // Well below the limit, so that sweeps are rare.
        sweep(max_bytes / 3 * 2, db)?;
    }
    Ok(())
}

/// Keeps the newest of what fits in `room`, and all that running steps need.
fn sweep(room: u64, db: Db) -> Result<()> {
    let sizes = db.rows("SELECT hash, length(content) FROM blobs", (), |row| {
        Ok((db::hash_in(row, 0)?.unwrap_or(0), row.get::<_, i64>(1)? as u64 + ROW_BYTES))
    })?;
    // What is left in here at the end is deleted.
    let mut unheld: HashMap<_, _> = sizes.into_iter().collect();

    let abandoned = "id IN (SELECT step FROM starts) AND alive < ?";
    db.run(&format!("UPDATE steps SET is_lost = 1 WHERE {abandoned}"), [now() - ABANDONED_MS])?;
    db.run("DELETE FROM starts WHERE step IN (SELECT id FROM steps WHERE is_lost)", ())?;
    let mut needed = HashSet::new();
    let read = |row: &rusqlite::Row| Ok((db::hash_in(row, 0)?, row.get::<_, Option<State>>(1)?));
    for (tree, state) in db.rows("SELECT tree, state FROM starts", (), read)? {
        tree.map(|id| hold_tree(id, &mut needed, db)).transpose()?;
        needed.extend(state.and_then(State::hash));
    }
    let mut spent: u64 = needed.iter().filter_map(|hash| unheld.remove(hash)).sum();

    for (_, holder) in holders(db)? {
        let mut held = HashSet::new();
        let (own_bytes, is_of_use) = match &holder {
            Holder::Head(path, id) => (0, hold_tree(*id, &mut held, db)? && path.exists()),
            Holder::Step(id) => {
                let changes = db.changes(*id)?;
                held.extend(changes.iter().flat_map(|it| [it.old.hash(), it.new.hash()]).flatten());
                let talk = db.number("SELECT length(talk) FROM steps WHERE id = ?", [id])?;
                (changes.len() as u64 * ROW_BYTES + talk.unwrap_or(0) as u64, true)
            }
        };
        let bytes = own_bytes + held.iter().filter_map(|hash| unheld.get(hash)).sum::<u64>();
        if is_of_use && spent + bytes <= room {
            spent += bytes;
            held.iter().for_each(|hash| _ = unheld.remove(hash));
            continue;
        }
        match holder {
            Holder::Head(path, _) => {
                db.run("DELETE FROM heads WHERE path = ?", [db::bytes(&path)])?
            }
            Holder::Step(id) => {
                db.run("DELETE FROM changes WHERE step = ?", [id])?;
                db.run("UPDATE steps SET is_lost = 1, talk = NULL WHERE id = ?", [id])?
            }
        };
    }
    let delete = |hash: &Hash| db.run("DELETE FROM blobs WHERE hash = ?", [hash.to_le_bytes()]);
    unheld.keys().try_for_each(|hash| delete(hash).map(drop))
}

/// The newest first.
fn holders(db: Db) -> Result<Vec<(i64, Holder)>> {
    let mut holders = db.rows(
        "SELECT id, alive FROM steps
         WHERE NOT is_lost AND id NOT IN (SELECT step FROM starts) ORDER BY id DESC",
        (),
        |row| Ok((row.get(1)?, Holder::Step(row.get(0)?))),
    )?;
    holders.extend(db.rows("SELECT path, tree, used FROM heads", (), |row| {
        let head = Holder::Head(db::path_in(row, 0)?, db::hash_in(row, 1)?.unwrap_or(0));
        Ok((row.get::<_, i64>(2)? - HEAD_HANDICAP_MS, head))
    })?);
    holders.sort_by_key(|(used, _)| Reverse(*used));
    Ok(holders)
}

/// False if the tree is gone.
fn hold_tree(id: Hash, held: &mut HashSet<Hash>, db: Db) -> Result<bool> {
    let Some(tree) = Tree::load(id, None, db)? else { return Ok(false) };
    let mut folders = Vec::new();
    tree.folders(PathBuf::new(), &mut folders);
    for (_, tree) in folders {
        held.extend(tree.entries.iter().filter_map(|entry| entry.state.hash()).chain([tree.id]));
    }
    Ok(true)
}
