//! The paths that the user's rules keep out of searches and listings.

use globset::{GlobBuilder, GlobSet};

/// Fails on a malformed pattern, since skipping it would reveal what it was meant to hide.
pub fn compile(patterns: &[String]) -> Result<GlobSet, String> {
    let globs = patterns.iter().map(|glob| GlobBuilder::new(glob).literal_separator(true).build());
    globs
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| format!("A permission rule is malformed: {error}"))
}
