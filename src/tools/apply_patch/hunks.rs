//! Applies hunks to a file's body. Every line that stays keeps its own bytes and its ending.

use super::parse::{Hunk, Mark};
use crate::tools::change::encoding::Document;
use crate::tools::change::endings;

/// A line's text and its ending.
type Line<'a> = (&'a [u8], &'a [u8]);

pub fn apply(document: &Document, hunks: &[Hunk]) -> Result<Vec<u8>, String> {
    let body = &document.body;
    let old: Vec<Line> = endings::lines(body).collect();
    let (mut new, mut done) = (Vec::with_capacity(old.len()), 0);
    for (number, hunk) in (1..).zip(hunks).filter(|(_, hunk)| !hunk.lines.is_empty()) {
        let start =
            done + locate(hunk, &old[done..]).map_err(|why| format!("Hunk {number} {why}"))?;
        new.extend(&old[done..start]);
        done = start;
        for &(mark, text) in &hunk.lines {
            if mark == Mark::Add {
                document.admit("input", text)?;
                let beside = old.get(done.saturating_sub(1).max(start)).map(|line| line.1);
                new.push((text.as_bytes(), beside.unwrap_or_default()));
            } else {
                new.extend((mark == Mark::Keep).then_some(old[done]));
                done += 1;
            }
        }
    }
    new.extend(&old[done..]);

    let usual = endings::near(body, body.len());
    let ends_open = old.last().is_some_and(|(_, ending)| ending.is_empty());
    let mut bytes = Vec::with_capacity(body.len());
    for (index, &(text, ending)) in new.iter().enumerate() {
        bytes.extend(text);
        if !(ends_open && index + 1 == new.len()) {
            bytes.extend(if ending.is_empty() { usual } else { ending });
        }
    }
    Ok(bytes)
}

/// Where in `lines` the hunk starts. After an anchor the first match counts; without one, a
/// second match makes it a guess.
fn locate(hunk: &Hunk, lines: &[Line]) -> Result<usize, String> {
    let mut after = 0;
    for anchor in hunk.anchors.iter().map(|anchor| anchor.as_bytes()) {
        let rest = || lines[after..].iter().map(|(text, _)| text.trim_ascii());
        let found = rest().position(|text| text == anchor);
        let found = found.or_else(|| rest().position(|text| text.starts_with(anchor)));
        let missing =
            || format!("starts at `{}`, which {NOT_THERE}", String::from_utf8_lossy(anchor));
        after += found.ok_or_else(missing)? + 1;
    }
    let wanted = hunk.lines.iter().filter(|(mark, _)| *mark != Mark::Add);
    let wanted: Vec<_> = wanted.map(|(_, text)| text.as_bytes()).collect();
    if wanted.is_empty() {
        return Ok(if after == 0 || hunk.is_at_end { lines.len() } else { after });
    }
    // The context may begin with the anchor's own line.
    let from = after.saturating_sub(1);
    let first =
        if hunk.is_at_end { lines.len().saturating_sub(wanted.len()).max(from) } else { from };
    for trim in [|text| text, <[u8]>::trim_ascii_end] as [fn(&[u8]) -> &[u8]; 2] {
        let fits =
            |place: &[Line]| place.iter().zip(&wanted).all(|(line, it)| trim(line.0) == trim(it));
        let places = (first..).zip(lines[first..].windows(wanted.len()));
        let mut starts = places.filter(|(_, place)| fits(place)).map(|(start, _)| start);
        match starts.next() {
            Some(_) if hunk.anchors.is_empty() && starts.next().is_some() => {
                return Err(
                    "matches in more than one place. Add context, or a line after `@@`.".to_owned()
                );
            }
            Some(start) => return Ok(start),
            None => {}
        }
    }
    let is_absent =
        |text: &&&[u8]| lines.iter().all(|line| line.0.trim_ascii_end() != text.trim_ascii_end());
    Err(match wanted.iter().find(is_absent) {
        Some(text) => {
            format!("has the line `{}`, which {NOT_THERE}", String::from_utf8_lossy(text))
        }
        None => "has lines that are not together, or not in that order, in the file.".to_owned(),
    })
}

const NOT_THERE: &str =
    "is not in the file after the hunks before it. Copy lines exactly, indentation included.";
