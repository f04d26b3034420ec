//! How a draft names its attachments: `@path`, `@"path with spaces"`, and `[Image NAME]` for one
//! from the clipboard. All are plain text, and are looked up only when the prompt is sent.

use std::ops::Range;
use std::path::Path;

use crate::domain::composer::Mention;
use crate::tools::Place;

/// Longer than any path.
const MAX_PATH_BYTES: usize = 4096;
const IMAGE: &str = "[Image ";
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];
/// What may follow a name in a sentence.
const PUNCTUATION: [char; 10] = ['.', ',', ';', ':', '!', '?', ')', '\'', '"', '`'];

/// The mention that is being typed at the end of `before`: where it starts, and its path so far.
pub fn unfinished(before: &str) -> Option<(usize, &str)> {
    let from = before.floor_char_boundary(before.len().saturating_sub(MAX_PATH_BYTES));
    let (at, path) = spans(&before[from..]).last()?;
    (from + path.end == before.len()).then(|| (from + at, &before[from + path.start..]))
}

/// How `path` is written. A folder is left open, for what is in it to follow.
pub fn written(path: &str) -> String {
    let quote = if path.contains(char::is_whitespace) { "\"" } else { "" };
    if path.ends_with('/') { format!("@{quote}{path}") } else { format!("@{quote}{path}{quote} ") }
}

pub fn image_token(name: &str) -> String {
    format!("{IMAGE}{name}] ")
}

/// All that `text` may attach, in order. `images` is the folder of those from the clipboard.
pub fn all(text: &str, place: Place, images: &Path) -> Vec<Mention> {
    let files = spans(text).filter(|(_, path)| !path.is_empty()).map(|(at, path)| {
        let word = &text[path];
        let name = word.split([':', '#']).next().unwrap_or(word).trim_end_matches(PUNCTUATION);
        let names = [word, word.trim_end_matches(PUNCTUATION), name].into_iter();
        let mut paths: Vec<_> =
            names.filter(|it| !it.is_empty()).map(|it| place.path(it)).collect();
        paths.dedup();
        (at, Mention { paths, must_exist: is_image_path(name) })
    });
    let pasted = text.match_indices(IMAGE).filter_map(|(at, _)| {
        let rest = &text[at + IMAGE.len()..];
        let id = rest.bytes().take_while(u8::is_ascii_hexdigit).count();
        let name = rest.get(..id + ".png]".len())?.strip_suffix(']')?;
        let mention = Mention { paths: vec![images.join(name)], must_exist: true };
        (id > 0 && name.ends_with(".png")).then_some((at, mention))
    });
    let mut all: Vec<_> = files.chain(pasted).collect();
    all.sort_by_key(|(at, _)| *at);
    all.into_iter().map(|(_, mention)| mention).collect()
}

/// Mentions for a paste that is nothing but the paths of images, as when files are dropped on the
/// terminal. Terminals quote them as for a shell, send `file:` URLs, or leave them as they are.
pub fn dropped(paste: &str) -> Option<String> {
    let paste = Some(paste.trim()).filter(|paste| paste.len() < MAX_PATH_BYTES)?;
    let paths = |words: Vec<String>| {
        let paths = words.into_iter().map(|word| {
            let url = url::Url::parse(&word).ok().filter(|url| url.scheme() == "file");
            let path = url.and_then(|url| url.to_file_path().ok()?.to_str().map(str::to_owned));
            let path = path.unwrap_or(word);
            (is_image_path(&path) && !path.contains(['"', '\n'])).then(|| written(&path))
        });
        paths.collect::<Option<String>>().filter(|mentions| !mentions.is_empty())
    };
    shlex::split(paste).and_then(paths).or_else(|| paths(vec![paste.into()]))
}

fn is_image_path(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    (std::path::Path::new(path).has_root() || path.starts_with("~/"))
        && IMAGE_EXTENSIONS.contains(&&*extension)
}

/// Each `@` that starts a word, with the path after it.
fn spans(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let mut done = 0;
    text.match_indices('@').filter_map(move |(at, _)| {
        let before = text[..at].chars().next_back();
        if at < done || before.is_some_and(|c| !c.is_whitespace() && c != '(') {
            return None;
        }
        let is_quoted = text[at + 1..].starts_with('"');
        let start = at + 1 + usize::from(is_quoted);
        let ends = |c: char| if is_quoted { c == '"' || c == '\n' } else { c.is_whitespace() };
        done = text[start..].find(ends).map_or(text.len(), |length| start + length);
        Some((at, start..done))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_found_in_prose() {
        let place =
            Place { dir: Path::new("/p"), home: Path::new("/h"), equipment: &Default::default() };
        let text = "me@x.y @ [Image 0a.png] (@a.rs:12), @\"b c\" [Image ../x.png] @~/d.PNG";
        let found = all(text, place, Path::new("/i")).into_iter();
        let found: Vec<_> = found.map(|it| format!("{:?} {}", it.paths, it.must_exist)).collect();
        let expected = [
            r#"["/i/0a.png"] true"#,
            r#"["/p/a.rs:12),", "/p/a.rs:12", "/p/a.rs"] false"#,
            r#"["/p/b c"] false"#,
            r#"["/h/d.PNG"] true"#,
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_dropped_image_is_known_however_the_terminal_quotes_it() {
        for paste in ["'/t/a b.png' ", "/t/a\\ b.png", "file:///t/a%20b.png\n", "/t/a b.png"] {
            assert_eq!(dropped(paste).as_deref(), Some("@\"/t/a b.png\" "), "{paste}");
        }
        assert_eq!(dropped("/a.png /b.JPG").as_deref(), Some("@/a.png @/b.JPG "));
        for paste in ["", "logo.png", "see /a.png", "/a.txt", "https://example.com/a.png"] {
            assert_eq!(dropped(paste), None, "{paste}");
        }
    }
}
