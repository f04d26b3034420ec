//! Walks a job's folder and gathers what a tool finds in each file.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

use std::io;
use std::path::Path;

use ignore::DirEntry;
use ignore::types::Types;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::results::{Range, Results};
use crate::domain::{Outcome, ToolJob};
use crate::host::search::Walk;
use crate::tools::run::{INTERRUPTED, Ran, hidden, shown, target, unreadable};
use crate::tools::text::add_note;

pub struct Search<'a> {
    pub job: &'a ToolJob,
    pub cancel: &'a CancellationToken,
    pub range: Range,
    pub types: Types,
    pub max_depth: Option<usize>,
}

/// What a tool found in one file.
pub struct Found {
    /// Each is shown after the file's path.
    pub rows: Vec<String>,
    /// 0 if they were not counted.
    pub matches: usize,
}

impl Found {
    pub fn path_only() -> Self {
        Self { rows: vec![String::new()], matches: 0 }
    }
}

impl Search<'_> {
    /// Each thread makes an inspector, which is given each entry and the root of the search.
    pub fn run<I>(self, inspector: impl Fn() -> I) -> Ran
    where
        I: FnMut(&DirEntry, &Path) -> io::Result<Option<Found>> + Send,
    {
        let Self { job, cancel, range, types, max_depth } = self;
        let root = &target(job)?.path;
        root.metadata().map_err(|error| unreadable(job, root, &error))?;
        let walk = Walk { root, hidden: hidden(job)?, types, max_depth, cancel };

        let results = Mutex::new(Results::new(range));
        let skipped = walk.run(|| {
            let (mut inspect, results) = (inspector(), &results);
            move |entry: &DirEntry| {
                if let Some(Found { mut rows, matches }) = inspect(entry, root)? {
                    let path = shown(job, entry.path());
                    rows.iter_mut().for_each(|row| row.insert_str(0, &path));
                    results.lock().add(path, rows, matches);
                }
                Ok(())
            }
        });
        let mut text = results.into_inner().text(skipped.hidden, skipped.unreadable);
        if cancel.is_cancelled() {
            add_note(&mut text, &format!("{INTERRUPTED}. The search is incomplete."));
            return Err(text);
        }
        Ok(Outcome::ok(text))
    }
}
