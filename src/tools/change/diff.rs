//! Describes a change for the user.

use std::path::Path;

use similar::{DiffTag, TextDiff};

use super::endings;
use crate::domain::FileChange;
use crate::tools::text::count;

/// What the user is asked to approve: some 100,000 lines.
pub const MAX_PREVIEW_BYTES: usize = 4 << 20;
/// What a session keeps of each change.
pub const MAX_STORED_BYTES: usize = 32 * 1024;
const CONTEXT_LINES: usize = 3;

/// A diff over `max_bytes` ends with a line, starting with `\`, that says how much is missing.
pub fn describe(path: &Path, old: Option<&[u8]>, new: &[u8], max_bytes: usize) -> FileChange {
    let (before, after) = (endings::to_lf(old.unwrap_or_default()), endings::to_lf(new));
    let (before, after) = (String::from_utf8_lossy(&before), String::from_utf8_lossy(&after));
    let lines = TextDiff::from_lines(&*before, &*after);

    let (mut added, mut removed) = (0, 0);
    for op in lines.ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
        added += op.new_range().len();
        removed += op.old_range().len();
    }
    let mut diff = lines.unified_diff().context_radius(CONTEXT_LINES).to_string();
    if diff.len() > max_bytes {
        let end = memchr::memrchr(b'\n', &diff.as_bytes()[..max_bytes]).map_or(0, |at| at + 1);
        let missing = count(diff[end..].lines().count(), "more line");
        diff = format!("{}\\ Diff cut: {missing} not shown\n", &diff[..end]);
    }
    FileChange { path: path.to_owned(), created: old.is_none(), added, removed, diff }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_diff_says_so_and_keeps_the_true_counts() {
        let change = describe(Path::new("/f"), None, "line\n".repeat(100).as_bytes(), 33);
        assert_eq!((change.created, change.added, change.removed), (true, 100, 0));
        let expected = "@@ -0,0 +1,100 @@\n+line\n+line\n\\ Diff cut: 98 more lines not shown\n";
        assert_eq!(change.diff, expected);
    }
}
