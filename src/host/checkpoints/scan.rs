//! Makes the tree of a folder from its last one. A first pass only compares stamps, on all cores;
//! the second lists and reads where that found a difference.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

use tokio_util::sync::CancellationToken;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::db::{Db, Hash};
use super::ignored::{self, Ignored};
use super::look::{Kind, Look};
use super::os::Folder;
use super::state::{State, Why, is_absence, is_repository_data};
use super::tree::{Entry, Size, Tree};
use super::{Result, now};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_ENTRIES: usize = 200_000;
/// A larger file may use only the first half of the room, which leaves the rest to source code.
const SMALL_FILE_BYTES: u64 = 256 << 10;
/// Below this, starting a thread costs more than it saves.
const ENTRIES_PER_THREAD: usize = 2000;
const MAX_THREADS: usize = 8;
/// A folder for which there was no time. Its entry has no stamp, so any later look goes into it.
const PUT_OFF: State = State::Unkept(Why::Full, 0);

pub struct Scan<'a> {
    pub db: Db<'a>,
    pub wych_home: &'a Path,
    /// For the content of one tree.
    pub max_bytes: u64,
    pub cancel: &'a CancellationToken,
    /// For a look that only prepares later ones: when to leave new folders to the next. Such a look
    /// does not check what is known already.
    pub until: Option<i64>,
}

pub struct Scanned {
    pub tree: Arc<Tree>,
    /// Whether something new was left out for lack of room.
    pub is_full: bool,
    /// Whether something was left out for lack of time.
    pub is_unfinished: bool,
}

struct Walk<'a> {
    scan: &'a Scan<'a>,
    started: i64,
    device: u64,
    stale: HashSet<Hash>,
    ignored: Ignored,
    spent: Size,
    is_full: bool,
    /// Whether a new folder has been listed, so that each look gets somewhere.
    has_advanced: bool,
    is_unfinished: bool,
}

impl Scan<'_> {
    /// All that `last` names must be in the database.
    pub fn run(&self, root: &Path, last: Option<&Arc<Tree>>) -> Result<Scanned> {
        let started = now();
        let (ignored, rules) = Ignored::around(root, self.max_bytes);
        let stale = if self.until.is_some() { unfinished } else { stale };
        let mut walk = Walk {
            scan: self,
            started,
            device: Look::at(root).map_or(0, |look| look.device),
            stale: last.map(|tree| stale(tree, root)).unwrap_or_default(),
            ignored,
            spent: last.map(|tree| tree.size).unwrap_or_default(),
            is_full: false,
            has_advanced: false,
            is_unfinished: false,
        };
        let tree = match walk.folder(root, last, rules)? {
            Ok(tree) => tree,
            Err(_) if !root.exists() => Tree::save(0, 0, Vec::new(), self.db)?,
            Err(why) => return Err(format!("{}: {}", root.display(), why.text()).into()),
        };
        Ok(Scanned { tree, is_full: walk.is_full, is_unfinished: walk.is_unfinished })
    }
}

/// The trees whose folder, or a file directly in it, is no longer as it was.
fn stale(tree: &Tree, root: &Path) -> HashSet<Hash> {
    let mut folders = Vec::new();
    tree.folders(root.into(), &mut folders);
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| folders.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.filter(|it| !is_current(it)).map(|(_, tree)| tree.id).collect::<HashSet<_>>()
    };
    let wanted = (tree.size.entries / ENTRIES_PER_THREAD).min(MAX_THREADS);
    if wanted < 2 {
        return work();
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(wanted);
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let mut stale = work();
        stale.extend(others.into_iter().flat_map(|it| it.join().expect("looking cannot panic")));
        stale
    })
}

/// The trees in which a folder was put off.
fn unfinished(tree: &Tree, root: &Path) -> HashSet<Hash> {
    let mut folders = Vec::new();
    tree.folders(root.into(), &mut folders);
    folders.retain(|(_, tree)| tree.entries.iter().any(|entry| entry.state == PUT_OFF));
    folders.into_iter().map(|(_, tree)| tree.id).collect()
}

fn is_current((path, tree): &(PathBuf, &Tree)) -> bool {
    let Some(folder) = Folder::open(path) else { return false };
    let mut files = tree.entries.iter().filter(|entry| entry.below.is_none());
    folder.stamp(OsStr::new(".")) == Some(tree.stamp)
        && files.all(|entry| folder.stamp(&entry.name) == Some(entry.stamp))
}

/// A folder's tree, or why there is none.
type Walked = std::result::Result<Arc<Tree>, Why>;

impl Walk<'_> {
    /// `above` stands for the rules of the folder that holds it.
    fn folder(&mut self, path: &Path, last: Option<&Arc<Tree>>, above: u64) -> Result<Walked> {
        self.ignored.enter(path);
        let is_current = |tree: &&Arc<Tree>| {
            !self.stale.contains(&tree.id) && tree.rules == rules(&tree.entries, above)
        };
        let walked = match last.filter(is_current) {
            Some(tree) => self.descend(path, tree).map(Ok),
            None => self.list(path, last.map(|tree| &**tree), above),
        };
        self.ignored.leave();
        walked
    }

    /// For a folder in which only subfolders can differ.
    fn descend(&mut self, path: &Path, last: &Arc<Tree>) -> Result<Arc<Tree>> {
        let mut entries = None;
        for (at, entry) in last.entries.iter().enumerate() {
            let Some(below) = &entry.below else { continue };
            let path = path.join(&*entry.name);
            let walked = self.folder(&path, Some(below), last.rules)?;
            if !walked.as_ref().is_ok_and(|tree| tree.id == below.id) {
                let entries = entries.get_or_insert_with(|| last.entries.clone());
                entries[at] = match Look::at(&path) {
                    Ok(look) => self.subfolder(entry.name.clone(), look, walked),
                    Err(_) => Entry { state: State::Absent, below: None, ..entry.clone() },
                };
            }
        }
        let save = |entries| Tree::save(last.stamp, last.rules, entries, self.scan.db);
        entries.map_or_else(|| Ok(Arc::clone(last)), save)
    }

    fn list(&mut self, path: &Path, last: Option<&Tree>, above: u64) -> Result<Walked> {
        let known = last.map_or(&[][..], |tree| &tree.entries);
        let room = MAX_ENTRIES.saturating_sub(self.spent.entries) + known.len();
        let listed = Look::at(path).and_then(|look| Ok((look, names(path, room + 1)?)));
        let Ok((look, names)) = listed else { return Ok(Err(Why::Unreadable)) };
        // A folder that is covered stays so for a while, however full the tree is.
        let names = match names.len() > room {
            true if last.is_some() => self::names(path, MAX_ENTRIES + 1)?,
            true => return Ok(Err(self.full())),
            false => names,
        };
        if names.len() > MAX_ENTRIES {
            return Ok(Err(self.full()));
        }
        self.spent.entries = (self.spent.entries + names.len()).saturating_sub(known.len());
        self.spent.bytes -= known.iter().map(|entry| u64::from(entry.bytes)).sum::<u64>();

        let (mut entries, mut folders) = (Vec::new(), Vec::new());
        for name in names {
            if self.scan.cancel.is_cancelled() {
                return Err("interrupted".into());
            }
            let (path, known) = (path.join(&name), last.and_then(|tree| tree.entry(&name)));
            match Look::at(&path) {
                Ok(look) if look.kind == Kind::Folder => folders.push((name, path, look, known)),
                Ok(look) => entries.push(self.file(name.into(), &path, look, known)?),
                Err(error) if is_absence(&error) => {}
                Err(_) => return Ok(Err(Why::Unreadable)),
            }
        }
        let rules = rules(&entries, above);
        let is_decided = last.is_some_and(|tree| tree.rules == rules);
        for (name, path, look, known) in folders {
            let below = known.and_then(|it| it.below.as_ref());
            let walked = match self.left_out(&path, look, known.filter(|_| is_decided)) {
                Some(why) => Err(why),
                None if below.is_none() && self.puts_off() => {
                    let name = name.into();
                    entries.push(Entry { name, state: PUT_OFF, stamp: 0, bytes: 0, below: None });
                    continue;
                }
                None => self.folder(&path, below, rules)?,
            };
            self.has_advanced |= below.is_none() && walked.is_ok();
            entries.push(self.subfolder(name.into(), look, walked));
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Tree::save(look.settled_stamp(self.started), rules, entries, self.scan.db).map(Ok)
    }

    fn file(
        &mut self,
        name: Box<OsStr>,
        path: &Path,
        look: Look,
        known: Option<&Entry>,
    ) -> Result<Entry> {
        let known = known.filter(|entry| entry.state.hash().is_some());
        let room = self.scan.max_bytes / if look.size > SMALL_FILE_BYTES { 2 } else { 1 };
        let has_grown = known.is_none_or(|it| look.size > SMALL_FILE_BYTES + u64::from(it.bytes));
        let is_over = look.size <= MAX_FILE_BYTES && self.spent.bytes + look.size > room;
        let state = match known {
            Some(entry) if entry.stamp == look.stamp => entry.state,
            _ if is_repository_data(&name) => State::Unkept(Why::Repository, look.stamp),
            _ if is_over && has_grown => State::Unkept(self.full(), look.stamp),
            _ => State::of(path, look, MAX_FILE_BYTES, self.scan.db)?,
        };
        let bytes = if state.hash().is_some() { look.size as u32 } else { 0 };
        self.spent.bytes += u64::from(bytes);
        Ok(Entry { name, state, stamp: self.stamp(look, state), bytes, below: None })
    }

    /// `decided` is its entry from a time when the rules were the same.
    fn left_out(&self, path: &Path, look: Look, decided: Option<&Entry>) -> Option<Why> {
        let is_ignored = || match decided.map(|entry| entry.state) {
            Some(State::Folder { .. }) => false,
            Some(State::Unkept(Why::Ignored, _)) => true,
            _ => self.ignored.has(path),
        };
        let has_checkouts =
            path.ends_with(".wych/worktrees") || path.ends_with(".claude/worktrees");
        if path.file_name().is_some_and(is_repository_data) {
            Some(Why::Repository)
        } else if path == self.scan.wych_home || has_checkouts || look.device != self.device {
            Some(Why::Elsewhere)
        } else {
            is_ignored().then_some(Why::Ignored)
        }
    }

    fn subfolder(&self, name: Box<OsStr>, look: Look, walked: Walked) -> Entry {
        let state = match walked {
            Ok(_) => State::Folder { mode: look.mode },
            Err(why) => State::Unkept(why, look.stamp),
        };
        let stamp = if walked.is_ok() { 0 } else { self.stamp(look, state) };
        Entry { name, state, stamp, bytes: 0, below: walked.ok() }
    }

    /// What a preparing look has no room for is left for a checkpoint to find, and to warn of.
    fn stamp(&self, look: Look, state: State) -> u64 {
        let is_undecided = self.scan.until.is_some() && state.why_unkept() == Some(Why::Full);
        if is_undecided { 0 } else { look.settled_stamp(self.started) }
    }

    fn puts_off(&mut self) -> bool {
        self.is_unfinished |= self.has_advanced && self.scan.until.is_some_and(|at| now() >= at);
        self.is_unfinished
    }

    fn full(&mut self) -> Why {
        self.is_full = true;
        Why::Full
    }
}

/// At most `most` of them, in order.
fn names(folder: &Path, most: usize) -> io::Result<Vec<OsString>> {
    let names = folder.read_dir()?.take(most).map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort_unstable();
    Ok(names)
}

/// `entries` are in order.
fn rules(entries: &[Entry], above: u64) -> u64 {
    match entries.binary_search_by(|entry| (*entry.name).cmp(OsStr::new(ignored::FILE))) {
        Ok(at) if entries[at].below.is_none() => {
            xxh3_64_with_seed(&entries[at].state.encode(), above)
        }
        _ => above,
    }
}
