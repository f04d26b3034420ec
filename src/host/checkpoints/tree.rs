//! A folder as it was at one moment. Trees share the subfolders in which nothing differs, in memory
//! and in the database, so keeping and comparing them costs only as much as has changed.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::db::{Db, Hash};
use super::state::{STATE_BYTES, State};
use super::{Result, os};

pub struct Tree {
    pub id: Hash,
    /// The folder's own, or 0 if that cannot be trusted.
    pub stamp: u64,
    /// Stands for all that decides what is looked at in it.
    pub rules: u64,
    /// By name.
    pub entries: Vec<Entry>,
    /// With all that is below.
    pub size: Size,
}

#[derive(Clone)]
pub struct Entry {
    pub name: Box<OsStr>,
    pub state: State,
    /// Like the tree's. Not used for a folder that has a tree.
    pub stamp: u64,
    /// Of the content that is kept.
    pub bytes: u32,
    pub below: Option<Arc<Tree>>,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub entries: usize,
    pub bytes: u64,
}

/// The states before and after, by path.
pub type Differences = BTreeMap<PathBuf, (State, State)>;

impl Tree {
    pub fn save(stamp: u64, rules: u64, entries: Vec<Entry>, db: Db) -> Result<Arc<Self>> {
        let mut bytes = [stamp, rules].map(u64::to_le_bytes).concat();
        for Entry { name, state, stamp, bytes: size, below } in &entries {
            bytes.extend(name.as_encoded_bytes().iter().chain(&[0]));
            bytes.extend(state.encode());
            bytes.extend(stamp.to_le_bytes());
            bytes.extend(size.to_le_bytes());
            bytes.extend(below.iter().flat_map(|tree| tree.id.to_le_bytes()));
        }
        Ok(Self::new(db.put(&bytes)?, stamp, rules, entries))
    }

    /// Takes from `like` whatever it shares with the tree. `None` if any part is gone.
    pub fn load(id: Hash, like: Option<&Arc<Self>>, db: Db) -> Result<Option<Arc<Self>>> {
        if let Some(same) = like.filter(|like| like.id == id) {
            return Ok(Some(Arc::clone(same)));
        }
        let Some((stamp, rules, parts)) = db.get(id)?.and_then(|bytes| decode(&bytes)) else {
            return Ok(None);
        };
        let mut entries = Vec::with_capacity(parts.len());
        for (mut entry, below) in parts {
            if let Some(id) = below {
                let like = like.and_then(|like| like.entry(&entry.name)?.below.as_ref());
                let Some(tree) = Self::load(id, like, db)? else { return Ok(None) };
                entry.below = Some(tree);
            }
            entries.push(entry);
        }
        Ok(Some(Self::new(id, stamp, rules, entries)))
    }

    fn new(id: Hash, stamp: u64, rules: u64, entries: Vec<Entry>) -> Arc<Self> {
        let mut size = Size { entries: entries.len(), bytes: 0 };
        for entry in &entries {
            let below = entry.below.as_ref().map(|tree| tree.size).unwrap_or_default();
            size.entries += below.entries;
            size.bytes += below.bytes + u64::from(entry.bytes);
        }
        Arc::new(Self { id, stamp, rules, entries, size })
    }

    pub fn entry(&self, name: &OsStr) -> Option<&Entry> {
        let at = self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok()?;
        Some(&self.entries[at])
    }

    /// Whether it tells all about `path`, which may be that there is nothing.
    pub fn covers(&self, path: &Path) -> bool {
        let mut names = path.iter();
        match names.next().and_then(|name| self.entry(name)) {
            Some(Entry { below: Some(tree), .. }) => tree.covers(names.as_path()),
            entry => entry.is_none_or(|entry| entry.state.why_unkept().is_none()),
        }
    }

    /// This tree and each one below it.
    pub fn folders<'a>(&'a self, path: PathBuf, all: &mut Vec<(PathBuf, &'a Self)>) {
        for entry in &self.entries {
            entry.below.iter().for_each(|tree| tree.folders(path.join(&*entry.name), all));
        }
        all.push((path, self));
    }

    /// `None` is a folder with nothing in it.
    pub fn compare(old: Option<&Self>, new: Option<&Self>, path: &Path, found: &mut Differences) {
        if old.map(|tree| tree.id) == new.map(|tree| tree.id) {
            return;
        }
        let mut pairs: BTreeMap<&OsStr, [Option<&Entry>; 2]> = BTreeMap::new();
        for (side, tree) in [old, new].into_iter().enumerate() {
            for entry in tree.iter().flat_map(|tree| &tree.entries) {
                pairs.entry(&entry.name).or_default()[side] = Some(entry);
            }
        }
        for (name, pair) in pairs {
            let [before, after] = pair.map(|entry| entry.map_or(State::Absent, |it| it.state));
            let [was, is] = pair.map(|entry| entry.map_or(0, |it| it.stamp));
            if before != after && (was == 0 || was != is) {
                found.insert(path.join(name), (before, after));
            }
            // What is in a folder that was not looked at is neither new nor gone.
            if before.why_unkept().or(after.why_unkept()).is_none() {
                let [old, new] = pair.map(|entry| entry?.below.as_deref());
                Self::compare(old, new, &path.join(name), found);
            }
        }
    }
}

type Decoded = (u64, u64, Vec<(Entry, Option<Hash>)>);

fn decode(mut bytes: &[u8]) -> Option<Decoded> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    let rest = &mut bytes;
    let (stamp, rules) = (u64::from_le_bytes(take(rest)?), u64::from_le_bytes(take(rest)?));
    let mut entries = Vec::new();
    while let Some(end) = memchr::memchr(0, rest) {
        let name = os::path(&rest.split_off(..=end)?[..end]).into_os_string().into();
        let state = State::decode(&take::<STATE_BYTES>(rest)?)?;
        let (stamp, bytes) = (u64::from_le_bytes(take(rest)?), u32::from_le_bytes(take(rest)?));
        let below = if state.is_folder() { Some(Hash::from_le_bytes(take(rest)?)) } else { None };
        entries.push((Entry { name, state, stamp, bytes, below: None }, below));
    }
    Some((stamp, rules, entries))
}
