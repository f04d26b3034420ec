//! Which links the terminal is told of. Their targets come from models, so only files and a few
//! kinds of address pass, and each is rebuilt by a URL parser rather than passed on as written.

use std::path::Path;

use ratatui::layout::Rect;
use url::Url;
use wych_widgets::text::Row;

const SCHEMES: [&str; 3] = ["http", "https", "mailto"];
/// Terminals ignore a longer one.
const MAX_URL_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hyperlink {
    pub cells: Rect,
    pub url: String,
}

impl Hyperlink {
    /// Those of `row`, which is painted on `line`.
    pub(super) fn all(row: &Row, line: Rect, project: &Path) -> impl Iterator<Item = Self> {
        row.links().filter_map(move |link| {
            let (x, width) = (line.x + link.cells.start as u16, link.cells.len() as u16);
            Some(Self { cells: Rect { x, width, ..line }, url: url(link.target, project)? })
        })
    }
}

/// `target` is an address, or a path that may end in `:line`.
pub fn url(target: &str, project: &Path) -> Option<String> {
    let (path, position) = target.split_once(':').unwrap_or((target, ""));
    let is_position = position.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'-'));
    let url = match is_position {
        true => file(path, position.split([':', '-']).next()?, project)?,
        false if target.starts_with('/') => file(target, "", project)?,
        false => Url::parse(target).ok().filter(is_harmless)?,
    };
    let url = String::from(url);
    (url.len() <= MAX_URL_BYTES && url.bytes().all(|byte| byte.is_ascii_graphic())).then_some(url)
}

/// A name before the host is how an address passes for another.
fn is_harmless(url: &Url) -> bool {
    SCHEMES.contains(&url.scheme()) && url.username().is_empty() && url.password().is_none()
}

fn file(path: &str, line: &str, project: &Path) -> Option<Url> {
    let (path, line) = path.rsplit_once("#L").unwrap_or((path, line));
    if path.is_empty() || path.starts_with(['#', '~']) || path.starts_with("//") {
        return None;
    }
    let mut url = Url::from_file_path(project.join(path)).ok()?;
    url.set_fragment(Some(line).filter(|line| !line.is_empty()));
    Some(url)
}
