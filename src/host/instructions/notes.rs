//! Notes: one Markdown list for each bucket, under `memory/` in wych's home.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use super::{Sources, read_text};
use crate::domain::{Bucket, Note};
use crate::host::{paths, private};

const MAX_NOTE_BYTES: usize = 2000;
const EXTRACTED: &str = " (extracted)";

impl Sources {
    /// Adds a note to its bucket. False if it is there already.
    pub fn remember(&self, note: &Note) -> Result<bool, String> {
        let text = self.credentials.redact(&note.text);
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.is_empty() || text.len() > MAX_NOTE_BYTES {
            return Err(format!("a note is 1 to {MAX_NOTE_BYTES} bytes long"));
        }
        let path = self.notes_path(note.bucket);
        let add = || -> io::Result<bool> {
            let old = match read_text(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
                other => other?,
            };
            let mut items = old.lines().filter_map(|line| line.trim().strip_prefix("- "));
            if items.any(|item| item.trim_end_matches(EXTRACTED).eq_ignore_ascii_case(&text)) {
                return Ok(false);
            }
            let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
            let mark = if note.is_extracted { EXTRACTED } else { "" };
            // One write, which the kernel keeps whole beside another process's.
            private::append(&path)?.write_all(format!("{gap}- {text}{mark}\n").as_bytes())?;
            Ok(true)
        };
        add().map_err(|error| format!("{}: {error}", path.display()))
    }

    pub(super) fn notes_path(&self, bucket: Bucket) -> PathBuf {
        let mut dir = self.wych_home.join("memory");
        if bucket != Bucket::User {
            dir.push(paths::key(&self.root));
        }
        dir.join(format!("{}.md", bucket.name()))
    }
}
