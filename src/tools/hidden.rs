//! The paths that the user's rules keep out of searches and listings.

use globset::{GlobBuilder, GlobSet};

use super::text::count;
use crate::domain::platform::IGNORES_CASE;

/// A sentence to append, so that a model does not take what it cannot see to be absent.
pub fn remark(paths: usize) -> String {
    if paths == 0 { String::new() } else { format!(" Permissions hide {}.", count(paths, "path")) }
}

/// Fails on a malformed pattern, since skipping it would reveal what it was meant to hide.
pub fn compile(patterns: &[String]) -> Result<GlobSet, String> {
    let globs = patterns.iter().map(|glob| {
        let mut glob = GlobBuilder::new(glob);
        glob.literal_separator(true).backslash_escape(true).case_insensitive(IGNORES_CASE).build()
    });
    globs
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| format!("A permission rule is malformed: {error}"))
}
