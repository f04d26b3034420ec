//! Finds the web addresses and files that a line names without marking them as links.

use std::ops::Range;

const WEB_SCHEMES: [&str; 2] = ["https://", "http://"];
/// With one of these, `name.ending:80` is a host and a port.
const DOMAINS: [&str; 6] = ["com", "org", "net", "io", "dev", "local"];
const MAX_EXTENSION_BYTES: usize = 8;

pub(super) fn find(line: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    line.split(' ').filter_map(move |word| {
        let end = next + word.len();
        next = end + 1;
        if !word.bytes().any(|byte| byte == b':' || byte == b'/') {
            return None;
        }
        let word = word.trim_start_matches(['(', '[', '"', '\'', '`']);
        let name = without_punctuation(word);
        let is_web = WEB_SCHEMES.iter().any(|scheme| name.starts_with(scheme));
        (is_web || is_file(name)).then(|| end - word.len()..end - word.len() + name.len())
    })
}

/// A closing bracket stays if the word opens one.
fn without_punctuation(word: &str) -> &str {
    let opens = word.contains('(');
    word.trim_end_matches(|c| ".,;:!?]\"'`".contains(c) || (c == ')' && !opens))
}

/// `src/main.rs`, `main.rs:12`, `main.rs:12:3` or `main.rs:12-20`.
fn is_file(word: &str) -> bool {
    let (path, line) = word.split_once(':').unwrap_or((word, ""));
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    let first = path.split('/').next().unwrap_or(path);
    let is_host = first.rsplit_once('.').is_some_and(|(_, ending)| DOMAINS.contains(&ending));
    (path.contains('/') || !line.is_empty())
        && !is_host
        && line.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'-'))
        && path.chars().all(|c| c.is_alphanumeric() || "/._-@+".contains(c))
        && extension.len() <= MAX_EXTENSION_BYTES
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && !extension.contains('/')
}
