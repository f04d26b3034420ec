//! Line endings. A model writes LF; a file may use LF, CRLF, a bare CR, or a mixture.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memrchr2};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Each line's text and its ending. Only the last line can have an empty ending.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let text = rest.split_off(..memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))?;
        let ending = if rest.starts_with(b"\r\n") { 2 } else { rest.len().min(1) };
        let ending = rest.split_off(..ending)?;
        (text.len() + ending.len() > 0).then_some((text, ending))
    })
}

pub fn to_lf(bytes: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\r', bytes).is_none() {
        return bytes.into();
    }
    let mut lf = Vec::with_capacity(bytes.len());
    for (text, ending) in lines(bytes) {
        lf.extend(text);
        lf.extend(ending.first().map(|_| b'\n'));
    }
    lf.into()
}

/// The ending of the line that holds offset `at`, or else of the one before it.
pub fn near(body: &[u8], at: usize) -> &'static [u8] {
    let next = memchr2(b'\n', b'\r', &body[at..]).map(|distance| at + distance);
    let Some(found) = next.or_else(|| memrchr2(b'\n', b'\r', &body[..at])) else { return b"\n" };
    if body[found..].starts_with(b"\r\n") || body[..=found].ends_with(b"\r\n") {
        b"\r\n"
    } else if body[found] == b'\r' {
        b"\r"
    } else {
        b"\n"
    }
}

/// Gives `new` the endings of the `old` text that it replaces. A line that both have keeps its
/// own, any other takes that of the line whose place it takes, and `local` serves past the end.
pub fn restyle(old: &[u8], new: &[u8], local: &[u8]) -> Vec<u8> {
    let (old_texts, old_endings): (Vec<_>, Vec<_>) = lines(old).unzip();
    let (new_texts, new_endings): (Vec<_>, Vec<_>) = lines(new).unzip();
    let mut endings = vec![local; new_texts.len()];
    if old_endings.iter().any(|ending| !ending.is_empty() && *ending != local) {
        for op in capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts) {
            let (tag, from, to) = op.as_tag_tuple();
            for (step, line) in to.enumerate() {
                let source = match tag {
                    DiffTag::Insert => from.start.saturating_sub(1),
                    _ => (from.start + step).min(from.end - 1),
                };
                let ending = old_endings.get(source).filter(|ending| !ending.is_empty());
                endings[line] = ending.unwrap_or(&local);
            }
        }
    }

    let mut styled = Vec::with_capacity(new.len());
    for ((text, written), ending) in new_texts.into_iter().zip(new_endings).zip(endings) {
        styled.extend(text);
        styled.extend(match (written, ending) {
            // A bare CR from a model is content, as in a progress line.
            (b"" | b"\r", _) => written,
            // After a bare CR, an LF alone would join it and lose the line.
            (_, b"\n") if styled.ends_with(b"\r") => b"\r",
            _ => ending,
        });
    }
    styled
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tools::seeded;

    #[test]
    fn lines_that_stay_keep_their_endings_in_a_mixed_file() {
        let styled = restyle(b"a\r\nb\nc\r\n", b"a\nnew\nb\nC\n", b"\n");
        assert_eq!(styled, b"a\r\nnew\r\nb\nC\r\n");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn restyling_changes_only_endings(old in "[ab\r\n]{0,16}", new in "[ab\n]{0,16}") {
            let (old, new) = (old.as_bytes(), new.as_bytes());
            let local = near(old, old.len());
            prop_assert_eq!(to_lf(&restyle(old, new, local)).into_owned(), new);
            prop_assert_eq!(restyle(old, &to_lf(old), local), old);
        }
    }
}
