//! Fuzzy search over a project's paths, fast enough for each key in a very large one.
//!
//! One cheap pass sorts all paths into rough kinds of match, and only the best few are scored.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use memchr::memmem::Finder;

use crate::ui::overlay::fuzzy::Query;

const MAX_SCORED: usize = 400;
const MAX_FOUND: usize = 50;

#[derive(Debug, Default)]
pub struct Index {
    /// All paths, end to end.
    text: String,
    lowercase: Vec<u8>,
    /// Shortest first.
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    start: usize,
    /// Where the last part of the path starts.
    name: usize,
    end: usize,
    letters: u64,
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    StartsName,
    InName,
    InPath,
    ScatteredInName,
    Scattered,
}

impl Index {
    /// Also lists the folders that `files` are in, each with a slash at its end.
    pub fn new(files: &[String]) -> Self {
        let parents = files.iter().filter_map(|file| Some(&file[..=file.rfind('/')?]));
        let parents: HashSet<_> = parents.collect();
        let folders = parents.iter().flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..=at]));
        let folders: HashSet<_> = folders.collect();
        let files = files.iter().map(String::as_str).filter(|file| !file.ends_with('/'));
        let mut paths: Vec<_> = files.chain(folders).collect();
        paths.sort_unstable_by_key(|path| (path.len(), *path));

        let text = paths.concat();
        let lowercase = text.as_bytes().to_ascii_lowercase();
        let mut end = 0;
        let entries = paths.iter().map(|path| {
            let start = end;
            end += path.len();
            let name = start + path.trim_end_matches('/').rfind('/').map_or(0, |at| at + 1);
            Entry { start, name, end, letters: letters(&lowercase[start..end]) }
        });
        Self { entries: entries.collect(), text, lowercase }
    }

    /// Best first. An empty query lists the top folder.
    pub fn find(&self, query: &str) -> Vec<String> {
        let path = |entry: &Entry| &self.text[entry.start..entry.end];
        if query.is_empty() {
            let top = self.entries.iter().filter(|entry| entry.name == entry.start);
            let mut top: Vec<_> = top.map(path).collect();
            top.sort_unstable_by_key(|path| (path.starts_with('.'), *path));
            return top.into_iter().take(MAX_FOUND).map(str::to_owned).collect();
        }
        let mut scorer = Query::new(query);
        let ranked = self.shortlist(query).into_iter().map(|(kind, at)| {
            let entry = &self.entries[at];
            let from = if kind == Kind::InPath || kind == Kind::Scattered {
                entry.start
            } else {
                entry.name
            };
            (kind, Reverse(scorer.score(&self.text[from..entry.end])), at)
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().take(MAX_FOUND).map(|(.., at)| path(&self.entries[at]).into()).collect()
    }

    fn shortlist(&self, query: &str) -> Vec<(Kind, usize)> {
        let query = query.as_bytes().to_ascii_lowercase();
        let (needed, finder) = (letters(&query), Finder::new(&query));
        let mut best = BinaryHeap::new();
        let candidates = self.entries.iter().enumerate();
        for (at, entry) in candidates.filter(|(_, entry)| entry.letters & needed == needed) {
            // Once the list is full, only a better kind of match can enter it.
            let bar = best.peek().filter(|_| best.len() == MAX_SCORED).map(|(kind, _)| *kind);
            let may = |kind| bar.is_none_or(|bar| kind < bar);
            let path = &self.lowercase[entry.start..entry.end];
            let name = &self.lowercase[entry.name..entry.end];
            let kind = match () {
                () if !may(Kind::StartsName) => break,
                () if name.starts_with(&query) => Kind::StartsName,
                () if may(Kind::InName) && finder.find(name).is_some() => Kind::InName,
                () if may(Kind::InPath) && finder.find(path).is_some() => Kind::InPath,
                () if may(Kind::ScatteredInName) && holds(name, &query) => Kind::ScatteredInName,
                () if may(Kind::Scattered) && holds(path, &query) => Kind::Scattered,
                () => continue,
            };
            best.push((kind, at));
            if best.len() > MAX_SCORED {
                best.pop();
            }
        }
        best.into_vec()
    }
}

/// A set of bytes, in which some share a bit.
fn letters(text: &[u8]) -> u64 {
    let bit = |byte: &u8| if byte.is_ascii_lowercase() { byte - b'a' } else { 26 + byte % 38 };
    text.iter().fold(0, |set, byte| set | 1 << bit(byte))
}

/// Whether the bytes of `query` are in `text`, in order.
fn holds(text: &[u8], query: &[u8]) -> bool {
    let mut text = text.iter();
    query.iter().all(|wanted| text.any(|byte| byte == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_beats_a_path_and_a_run_beats_scattered_letters() {
        let files = ["m/a/i/n", "src/domain.rs", "main/x", "src/deep/Main.rs", "my_admin", "zzz"];
        let index = Index::new(&files.map(str::to_owned));
        let expected =
            ["main/", "src/deep/Main.rs", "src/domain.rs", "main/x", "my_admin", "m/a/i/n"];
        assert_eq!(index.find("MAIN"), expected);
        assert_eq!(index.find(""), ["m/", "main/", "my_admin", "src/", "zzz"]);
    }

    #[test]
    fn the_best_match_is_found_behind_any_number_of_worse_ones() {
        let mut files: Vec<_> = (0..2 * MAX_SCORED).map(|n| format!("a/x{n}b")).collect();
        files.push("a/very/long/way/down/ab.rs".into());
        assert_eq!(Index::new(&files).find("ab")[0], "a/very/long/way/down/ab.rs");
    }
}
