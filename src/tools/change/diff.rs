//! Describes a change for the user.

use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{DiffOp, DiffTag, TextDiff};

use super::endings;
use crate::domain::FileChange;
use crate::tools::text::count;

/// What the user is asked to approve: some 100,000 lines.
pub const MAX_PREVIEW_BYTES: usize = 4 << 20;
/// What a session keeps of each change.
pub const MAX_STORED_BYTES: usize = 32 * 1024;
const CONTEXT_LINES: usize = 3;
/// Equal lines that are compared on either side of the change, which may slide along them.
const MARGIN_LINES: usize = 100;
const BLOCK_BYTES: usize = 4096;

/// A diff over `max_bytes` ends with a line, starting with `\`, that says how much is missing.
pub fn describe(path: &Path, old: Option<&[u8]>, new: &[u8], max_bytes: usize) -> FileChange {
    let (before, after) = (endings::to_lf(old.unwrap_or_default()), endings::to_lf(new));
    let (head, tail) = equal_ends(&before, &after);
    let skipped = memchr::memchr_iter(b'\n', &before[..head]).count();
    let [before, after] =
        [&before, &after].map(|text| String::from_utf8_lossy(&text[head..text.len() - tail]));
    let lines = TextDiff::from_lines(&*before, &*after);

    let (mut added, mut removed) = (0, 0);
    for op in lines.ops().iter().filter(|op| op.tag() != DiffTag::Equal) {
        added += op.new_range().len();
        removed += op.old_range().len();
    }
    let mut diff = String::new();
    for hunk in lines.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        let ops: Vec<_> = hunk.ops().iter().map(|op| moved(op, skipped)).collect();
        let text = hunk.to_string();
        diff += &UnifiedHunkHeader::new(&ops).to_string();
        diff += &text[text.find('\n').unwrap_or(text.len())..];
    }
    if diff.len() > max_bytes {
        let end = memchr::memrchr(b'\n', &diff.as_bytes()[..max_bytes]).map_or(0, |at| at + 1);
        let missing = count(diff[end..].lines().count(), "more line");
        diff = format!("{}\\ Diff cut: {missing} not shown\n", &diff[..end]);
    }
    FileChange { path: path.to_owned(), created: old.is_none(), added, removed, diff }
}

/// How many bytes of whole lines at the start and at the end need no comparing. In a large file
/// they are nearly all.
fn equal_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let equal = |(old, new): (&[u8], &[u8])| (old == new).then_some(old.len());
    let start: usize = old.chunks(BLOCK_BYTES).zip(new.chunks(BLOCK_BYTES)).map_while(equal).sum();
    let blocks = old[start..].rchunks(BLOCK_BYTES).zip(new[start..].rchunks(BLOCK_BYTES));
    let end: usize = blocks.map_while(equal).sum();
    let head = memchr::memrchr_iter(b'\n', &old[..start]).nth(MARGIN_LINES);
    let tail = memchr::memchr_iter(b'\n', &old[old.len() - end..]).nth(MARGIN_LINES);
    (head.map_or(0, |at| at + 1), tail.map_or(0, |at| end - at - 1))
}

/// The lines that `op` spans, that many further down.
fn moved(op: &DiffOp, lines: usize) -> DiffOp {
    let (old, new) = (op.old_range(), op.new_range());
    let (old_index, new_index) = (old.start + lines, new.start + lines);
    DiffOp::Replace { old_index, old_len: old.len(), new_index, new_len: new.len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_in_a_long_file_reads_as_if_all_of_it_were_compared() {
        let old: String = (0..5000).map(|n| format!("line {n} é\n")).collect();
        for new in [
            old.replace("line 2500 é\n", "one\ntwo\n").replace("line 2600 é\n", ""),
            old.replace("line 0 ", ""),
            old.replace("line 4999 é\n", "no ending"),
            format!("{old}more\n"),
            old.clone(),
        ] {
            let whole = TextDiff::from_lines(&*old, &*new).unified_diff().to_string();
            let change = describe(Path::new("/f"), Some(old.as_bytes()), new.as_bytes(), 1000);
            assert_eq!(change.diff, whole);
        }
    }

    #[test]
    fn a_cut_diff_says_so_and_keeps_the_true_counts() {
        let change = describe(Path::new("/f"), None, "line\n".repeat(100).as_bytes(), 33);
        assert_eq!((change.created, change.added, change.removed), (true, 100, 0));
        let expected = "@@ -0,0 +1,100 @@\n+line\n+line\n\\ Diff cut: 98 more lines not shown\n";
        assert_eq!(change.diff, expected);
    }
}
