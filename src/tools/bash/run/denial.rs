//! Finds in a confined command's output what the sandbox blocked, and the grant that would help.
//!
//! The kernel tells only the program, so this goes by the program's own error messages.

use std::path::{Path, PathBuf};

use crate::domain::sandbox::{Access, Confinement, Grant, Layout};
use crate::host::paths::resolve;
use crate::policy::sensitive::is_protected;

const UNWRITABLE: [&str; 4] = ["read-only file system", "erofs", "resource busy", "ebusy"];
const REFUSED: [&str; 4] = ["permission denied", "eacces", "operation not permitted", "eperm"];
/// What `git add` says of a hidden file.
const UNADDABLE: [&str; 1] = ["can only add regular files"];
const MISSING: [&str; 2] = ["no such file", "enoent"];
const OFFLINE: [&str; 8] = [
    "not resolve",
    "n't resolve",
    "name resolution",
    "name or service not known",
    "failed to lookup address",
    "network is unreachable",
    "eai_again",
    "enetunreach",
];
const UNANSWERED: [&str; 4] =
    ["connection refused", "econnrefused", "failed to connect", "cannot connect"];
/// Some programs name the path a few lines before the cause.
const LINES_BACK: usize = 4;
const MAX_LINES_EXAMINED: usize = 20;
const MAX_GRANTS: usize = 3;

pub struct Scene<'a> {
    pub confinement: &'a Confinement,
    pub layout: &'a Layout,
    pub dir: &'a Path,
}

impl Scene<'_> {
    /// A note for the model, if the output shows a denial.
    pub fn explain(&self, output: &str, has_failed: bool) -> Option<String> {
        let lines: Vec<&str> = output.lines().collect();
        let suspects = (0..lines.len()).filter(|at| {
            [&UNWRITABLE[..], &REFUSED, &UNADDABLE, &MISSING, &UNANSWERED]
                .iter()
                .any(|it| says(lines[*at], it))
        });
        let on_files = suspects.take(MAX_LINES_EXAMINED).filter_map(|at| {
            let earliest =
                if says(lines[at], &MISSING) { at } else { at.saturating_sub(LINES_BACK) };
            let named = lines[earliest..=at].iter().rev().find(|it| paths(it).next().is_some())?;
            paths(named).find_map(|path| self.on_file(path, lines[at], named))
        });
        let mut blocked: Vec<(String, Grant)> = Vec::new();
        for (what, grant) in on_files {
            if blocked.len() < MAX_GRANTS && !blocked.iter().any(|(_, it)| *it == grant) {
                blocked.push((what, grant));
            }
        }
        let is_online = self.layout.has_network;
        if !is_online && says(output, &OFFLINE) {
            blocked.push(("the network".into(), Grant::Network));
        } else if !is_online && has_failed && blocked.is_empty() && says(output, &UNANSWERED) {
            let what = "any connection to a server that was not started inside it";
            blocked.push((what.into(), Grant::Network));
        }
        let (what, grants): (Vec<_>, Vec<_>) =
            blocked.into_iter().map(|(what, grant)| (what, grant.to_string())).unzip();
        (!what.is_empty()).then(|| {
            format!(
                "The sandbox blocked {}. If that is needed, ask the user for it: call again with \
                 \"grant\": {}",
                what.join(", and "),
                serde_json::json!(grants)
            )
        })
    }

    /// What was blocked, if the sandbox can be the cause of `error` for this path.
    fn on_file(&self, written: &str, error: &str, line: &str) -> Option<(String, Grant)> {
        let Confinement { home, wych_home, .. } = self.confinement;
        let path = resolve(&self.dir.join(written));
        let (shown, access) = (path.display(), self.layout.access(&path));
        let is_special = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        // Seatbelt has only the one error.
        let is_write = says(error, &UNWRITABLE) || says(error, &REFUSED[2..]);
        Some(match access {
            Access::Hidden if path.exists() => (format!("reading {shown}"), Grant::Read(path)),
            _ if says(error, &MISSING) => return None,
            _ if is_special && self.layout.places.get(&path) != Some(&Access::Write) => {
                (format!("using {shown}"), Grant::Write(path))
            }
            Access::Read | Access::Hidden if is_write => {
                // Such files are replaced whole, which a grant for the one file does not allow.
                let is_guarded = is_protected(&path, home, wych_home);
                let grant =
                    if is_guarded { Grant::Off } else { Grant::Write(to_make(&path, line)) };
                (format!("writing to {shown}"), grant)
            }
            _ => return None,
        })
    }
}

/// The file itself, or the first missing folder on the way to it.
fn to_make(path: &Path, line: &str) -> PathBuf {
    let first_missing = path.ancestors().take_while(|part| !part.exists()).last();
    // A file in a folder's place does more harm than the reverse.
    let is_file = !says(line, &["mkdir", "directory"])
        && (path.extension().is_some() || says(line, &["touch", "open", ": line ", "create"]));
    match first_missing {
        Some(folder) if folder != path || !is_file => folder.join(""),
        // Removing or renaming a file changes its folder.
        None if says(line, &["remove", "unlink", "rename", "move"]) => {
            path.parent().unwrap_or(path).join("")
        }
        _ => path.to_owned(),
    }
}

fn says(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// What may be a path in an error message: first what is quoted, then words from the last on. The
/// first word is the program's own name.
fn paths(line: &str) -> impl Iterator<Item = &str> {
    let message = line.split_once(": ").map_or(line, |(_, rest)| rest);
    let quoted = message.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
    let words = message.rsplit([' ', ':', ',', '\'', '"', '`', '‘', '’', '(', ')']);
    let words = words.map(|word| word.trim_end_matches('.'));
    quoted.chain(words).filter(|it| it.contains('/') || (it.starts_with('.') && it.len() > 2))
}
