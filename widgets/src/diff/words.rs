//! Finds the words that differ between a line and its replacement.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::text::graphemes;

/// Longer lines are not compared: the cost can be quadratic.
const MAX_COMPARED_BYTES: usize = 2000;
/// Lines with less than this in common are rewrites, where marking words is only noise.
const MIN_SHARED_PERCENT: usize = 40;

/// Byte ranges, in order.
#[derive(Default)]
pub(super) struct Changed {
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
}

pub(super) fn changed(old: &str, new: &str) -> Changed {
    if old.len().max(new.len()) > MAX_COMPARED_BYTES {
        return Changed::default();
    }
    let (old_bounds, new_bounds) = (bounds(old), bounds(new));
    let mut changed = Changed::default();
    let mut shared = 0;
    for op in
        capture_diff_slices(Algorithm::Myers, &words(old, &old_bounds), &words(new, &new_bounds))
    {
        let (tag, old_words, new_words) = op.as_tag_tuple();
        let old_bytes = old_bounds[old_words.start]..old_bounds[old_words.end];
        if tag == DiffTag::Equal {
            shared += ink(&old[old_bytes]);
        } else {
            mark(&mut changed.old, old, old_bytes);
            mark(&mut changed.new, new, new_bounds[new_words.start]..new_bounds[new_words.end]);
        }
    }
    if 2 * shared * 100 < (ink(old) + ink(new)) * MIN_SHARED_PERCENT {
        return Changed::default();
    }
    changed
}

/// Where each word starts, and then the end. A word is an identifier or any other one grapheme.
fn bounds(line: &str) -> Vec<usize> {
    let mut in_identifier = false;
    let starts = graphemes(line).filter_map(|(at, grapheme)| {
        let identifier = grapheme.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let continues = std::mem::replace(&mut in_identifier, identifier) && identifier;
        (!continues).then_some(at)
    });
    starts.chain([line.len()]).collect()
}

fn words<'a>(line: &'a str, bounds: &[usize]) -> Vec<&'a str> {
    bounds.windows(2).map(|word| &line[word[0]..word[1]]).collect()
}

fn ink(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).count()
}

/// Changes with only spaces between them read better as one.
fn mark(marks: &mut Vec<Range<usize>>, line: &str, bytes: Range<usize>) {
    match marks.last_mut() {
        _ if bytes.is_empty() => {}
        Some(last) if ink(&line[last.end..bytes.start]) == 0 => last.end = bytes.end,
        _ => marks.push(bytes),
    }
}
