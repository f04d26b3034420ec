//! Finds the password in a URL that comes in pieces. Until the `@` it could be a port, so the
//! pieces before that have been let through, and have to be taken back.

use std::ops::Range;

use regex::Regex;

/// A name and a password that together are longer are not looked for.
const MAX_OPEN_BYTES: usize = 1024;

pub struct Finder {
    whole: Regex,
    /// The end of a text, where more of it could complete a match.
    open: Regex,
}

/// The latest pieces of one text, each with the place where it was put.
pub type Trail<T> = Vec<(T, String)>;

impl Finder {
    pub fn new() -> Self {
        let compile = |pattern| Regex::new(pattern).expect("it is valid");
        Self {
            whole: compile(r#"://([^\s/@"\\]*:[^\s/@"\\]+)@"#),
            open: compile(r#":(/|//[^\s/@"\\]*)?$"#),
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.whole.replace_all(text, "://redacted@").into_owned()
    }

    /// Adds the next piece, and returns each piece that has turned out to hold part of a password,
    /// with one star for that part.
    pub fn follow<T: Clone>(&self, trail: &mut Trail<T>, place: T, piece: &str) -> Trail<T> {
        trail.push((place, piece.into()));
        let text = join(trail);
        let secrets: Vec<_> = self.whole.captures_iter(&text).filter_map(|it| it.get(1)).collect();
        let (mut found, mut start) = (Vec::new(), 0);
        for (place, piece) in trail.iter_mut() {
            let span = start..start + piece.len();
            start = span.end;
            // `redact` sees to one that lies in a single piece, with its `://` and its `@`.
            let is_split = |it: &Range<usize>| it.start < span.start + 3 || it.end >= span.end;
            let parts = secrets.iter().rev().map(|it| it.range()).filter(is_split);
            let parts = parts.map(|it| it.start.max(span.start)..it.end.min(span.end));
            let mut parts = parts.filter(|part| !part.is_empty()).peekable();
            if parts.peek().is_some() {
                parts.for_each(|it| {
                    piece.replace_range(it.start - span.start..it.end - span.start, "*")
                });
                found.push((place.clone(), piece.clone()));
            }
        }

        let text = join(trail);
        let open = self.open.find(&text).map(|it| it.len()).filter(|it| *it <= MAX_OPEN_BYTES);
        let mut left = text.len();
        trail.retain(|(_, piece)| {
            left -= piece.len();
            left < open.unwrap_or(0)
        });
        found
    }
}

fn join<T>(trail: &Trail<T>) -> String {
    trail.iter().map(|(_, piece)| piece.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(pieces: &[&str]) -> String {
        let (finder, mut trail, mut kept) = (Finder::new(), Trail::new(), Vec::new());
        for (at, piece) in pieces.iter().enumerate() {
            kept.push(piece.to_string());
            finder.follow(&mut trail, at, piece).into_iter().for_each(|(at, it)| kept[at] = it);
        }
        kept.iter().map(|piece| finder.redact(piece)).collect()
    }

    #[test]
    fn no_split_of_a_text_keeps_a_password_or_loses_a_port() {
        let text = "a://Q:ÜW@h:80/ b://Z:Y@i c://j:81 k@l";
        let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        for (number, &first) in cuts.iter().enumerate() {
            for &second in &cuts[number..] {
                let kept = kept(&[&text[..first], &text[first..second], &text[second..]]);
                assert!(!kept.contains(char::is_uppercase), "{kept}");
                assert!(
                    kept.contains("@h:80/ b://") && kept.ends_with("@i c://j:81 k@l"),
                    "{kept}"
                );
            }
        }
    }
}
