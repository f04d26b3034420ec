//! What `Glob` and `Grep` share: file patterns, and results that are ordered and bounded.

pub mod results;
pub mod run;

use globset::{GlobBuilder, GlobSet};

use super::text::as_note;
use crate::domain::Outcome;

/// Matches a relative path against any of `patterns`, in which `*` stays within one folder.
pub fn compile(field: &str, patterns: &[String]) -> Result<GlobSet, String> {
    // Web frameworks name folders `[id]`, so brackets are also tried as plain characters.
    let plain = patterns.iter().filter(|glob| glob.contains('[') && !glob.contains('\\'));
    let plain = plain.map(|glob| glob.replace('[', "\\[").replace(']', "\\]"));
    let globs = patterns.iter().cloned().chain(plain);
    globs
        .map(|glob| GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build())
        .collect::<Result<Vec<_>, _>>()
        .and_then(GlobSet::new)
        .map_err(|error| format!("`{field}` is not a valid glob: {}.", error.kind()))
}

/// As in `.gitignore`, a pattern without a slash matches a name at any depth.
pub fn anchor(pattern: &str) -> String {
    match pattern.strip_prefix("./") {
        Some(rest) => rest.to_owned(),
        None if pattern.contains('/') => pattern.to_owned(),
        None => format!("**/{pattern}"),
    }
}

/// The tally that ends every result.
pub fn gist(outcome: &Outcome) -> String {
    let tally = outcome.text.lines().next_back().and_then(as_note);
    tally.and_then(|note| note.split('.').next()).unwrap_or_default().to_lowercase()
}
