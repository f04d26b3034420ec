//! Searches each file under a folder.

use std::path::Path;

use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder};
use ignore::DirEntry;
use tokio_util::sync::CancellationToken;

use super::rows::Rows;
use super::{Mode, Query};
use crate::domain::ToolJob;
use crate::host::search::Cancellable;
use crate::tools::Args;
use crate::tools::run::{Ran, Runner};
use crate::tools::search::run::{Found, Search};

pub const RUNNER: Runner = Runner::Blocking(run);

/// The longest line, or with `multiline` the largest file, that is searched.
const MAX_BUFFER_BYTES: usize = 128 << 20;

fn run(job: &ToolJob, cancel: &CancellationToken) -> Ran {
    let query = &Query::parse(Args::of(&job.call))?;
    let matcher = query.matcher()?;
    let search = Search { job, cancel, range: query.range, types: query.types()?, max_depth: None };
    search.run(|| {
        // Copies, so that threads do not queue for the locks inside these.
        let (matcher, cancel) = (matcher.clone(), cancel.child_token());
        let mut searcher = searcher(query);
        move |entry: &DirEntry, root: &Path| {
            if entry.depth() > 0 && !query.filter.admits(entry.path(), [root, &job.dir]) {
                return Ok(None);
            }
            let Some(file) = Cancellable::open(entry, &cancel)? else { return Ok(None) };
            let mut sink = Rows::new(&matcher, query.mode, query.range.needed());
            searcher.search_reader(&matcher, file, &mut sink)?;
            let Rows { rows, matches, .. } = sink;
            Ok((matches > 0).then(|| match query.mode {
                Mode::Files => Found::path_only(),
                Mode::Content => Found { rows, matches },
                Mode::Count => Found { rows: vec![format!(":{matches}")], matches },
            }))
        }
    })
}

fn searcher(query: &Query) -> Searcher {
    SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(MAX_BUFFER_BYTES))
        .line_number(query.mode == Mode::Content)
        .multi_line(query.multiline)
        .before_context(query.before)
        .after_context(query.after)
        .build()
}
