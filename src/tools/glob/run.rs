//! Matches each path under a folder against a pattern.

use std::path::Path;

use ignore::DirEntry;
use ignore::types::Types;
use tokio_util::sync::CancellationToken;

use super::Pattern;
use crate::domain::ToolJob;
use crate::tools::Args;
use crate::tools::run::{Ran, Runner};
use crate::tools::search::results::Range;
use crate::tools::search::run::{Found, Search};

pub const RUNNER: Runner = Runner::Blocking(run);

fn run(job: &ToolJob, cancel: &CancellationToken) -> Ran {
    let args = Args::of(&job.call);
    let Pattern { files, max_depth, .. } = Pattern::parse(args)?;
    let search =
        Search { job, cancel, range: Range::parse(args)?, types: Types::empty(), max_depth };
    search.run(|| {
        |entry: &DirEntry, root: &Path| {
            let matches = entry.path().strip_prefix(root).is_ok_and(|path| files.is_match(path));
            Ok(matches.then(Found::path_only))
        }
    })
}
