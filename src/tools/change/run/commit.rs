//! The one way that a tool's changes reach the disk: all of them, or none.

use std::io;
use std::path::Path;

use tokio_util::sync::CancellationToken;

use super::Original;
use crate::domain::{Fact, FileChange, Outcome, ToolJob};
use crate::host::files::{self, Aside};
use crate::tools::change::diff::{self, MAX_PREVIEW_BYTES, MAX_STORED_BYTES};
use crate::tools::run::{INTERRUPTED, Ran, shown};

/// A change to one file. A body is saved in the encoding of the file that it replaces.
pub enum Step<'a> {
    Create { path: &'a Path, body: Vec<u8> },
    Replace { path: &'a Path, old: Original, body: Vec<u8> },
    Move { path: &'a Path, to: &'a Path, old: Original, body: Vec<u8> },
    Delete { path: &'a Path, old: Original },
}

/// Takes back what has been done to a file.
enum Undo<'a> {
    Remove(&'a Path),
    Rewrite { path: &'a Path, written: Vec<u8>, old: &'a [u8] },
    Restore(&'a Path, Aside),
}

/// A dry run only reports the changes.
pub fn commit(job: &ToolJob, steps: &[Step], cancel: &CancellationToken) -> Ran {
    let max_bytes = if job.dry_run { MAX_PREVIEW_BYTES } else { MAX_STORED_BYTES };
    let (lines, changes): (Vec<_>, Vec<_>) =
        steps.iter().map(|step| step.report(job, max_bytes)).unzip();
    let mut outcome = Outcome::ok(lines.join("\n"));
    outcome.facts.extend(changes.into_iter().flatten().map(Fact::Changed));
    if job.dry_run {
        return Ok(outcome);
    }
    if cancel.is_cancelled() {
        return Err(format!("{INTERRUPTED}, so no file was changed."));
    }
    let mut done = Vec::new();
    for step in steps {
        match step.perform(&mut done) {
            Ok(saw) => outcome.facts.extend(saw),
            Err(error) => {
                let failure = format!("Cannot write {}: {error}.", shown(job, step.path()));
                return Err(failure + &roll_back(job, done));
            }
        }
    }
    Ok(outcome)
}

/// Says what became of the files that had been changed.
fn roll_back(job: &ToolJob, done: Vec<Undo>) -> String {
    let any = !done.is_empty();
    let failures = done.into_iter().rev().filter_map(|undo| {
        let (path, result) = match undo {
            Undo::Remove(path) => (path, files::remove(path)),
            Undo::Rewrite { path, written, old } => (path, files::replace(path, &written, old)),
            Undo::Restore(path, aside) => (path, aside.restore(path)),
        };
        Some(format!(" {} could not be put back: {}.", shown(job, path), result.err()?))
    });
    match failures.collect::<String>() {
        failures if failures.is_empty() && any => " No file was changed.".to_owned(),
        failures => failures,
    }
}

impl Step<'_> {
    fn path(&self) -> &Path {
        let (Self::Create { path, .. }
        | Self::Replace { path, .. }
        | Self::Move { to: path, .. }
        | Self::Delete { path, .. }) = self;
        path
    }

    fn is_idle(&self) -> bool {
        matches!(self, Self::Replace { old, body, .. } if old.document.body == *body)
    }

    /// A line for the model, and the change for the user.
    fn report(&self, job: &ToolJob, max_bytes: usize) -> (String, Option<FileChange>) {
        let name = shown(job, self.path());
        let (what, old, new): (_, _, &[u8]) = match self {
            _ if self.is_idle() => return (format!("{name} already has this content."), None),
            Self::Create { body, .. } => (format!("Created {name}"), None, body),
            Self::Replace { old, body, .. } => (format!("Changed {name}"), Some(old), body),
            Self::Move { path, old, body, .. } => {
                (format!("Moved {} to {name}", shown(job, path)), Some(old), body)
            }
            Self::Delete { old, .. } => (format!("Deleted {name}"), Some(old), &[]),
        };
        let mut change =
            diff::describe(self.path(), old.map(|old| &old.document.body[..]), new, max_bytes);
        let remark = match self {
            Self::Move { path, .. } => format!("\\ Moved from {:?}\n", shown(job, path)),
            Self::Delete { .. } => "\\ Deleted\n".to_owned(),
            _ => String::new(),
        };
        change.diff.insert_str(0, &remark);
        (format!("{what} (+{} -{} lines).", change.added, change.removed), Some(change))
    }

    fn perform<'a>(&'a self, done: &mut Vec<Undo<'a>>) -> io::Result<Option<Fact>> {
        let saw = |bytes: &[u8]| {
            Some(Fact::Saw { path: self.path().to_owned(), fingerprint: files::fingerprint(bytes) })
        };
        match self {
            _ if self.is_idle() => Ok(None),
            Self::Create { path, body } => {
                files::create(path, body)?;
                done.push(Undo::Remove(path));
                Ok(saw(body))
            }
            Self::Replace { path, old, body } => {
                let written = old.document.encode(body);
                files::replace(path, &old.bytes, &written)?;
                let saw = saw(&written);
                done.push(Undo::Rewrite { path, written, old: &old.bytes });
                Ok(saw)
            }
            Self::Move { path, to, old, body } => {
                let written = old.document.encode(body);
                files::create_like(to, &written, path)?;
                done.push(Undo::Remove(to));
                done.push(Undo::Restore(path, Aside::take(path)?));
                Ok(saw(&written))
            }
            Self::Delete { path, .. } => {
                done.push(Undo::Restore(path, Aside::take(path)?));
                Ok(None)
            }
        }
    }
}
