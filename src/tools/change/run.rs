//! Loads a file that is about to change, and saves the change.

use std::io::ErrorKind;

use tokio_util::sync::CancellationToken;

use super::diff::{self, MAX_PREVIEW_BYTES, MAX_STORED_BYTES};
use super::encoding::Document;
use crate::domain::{Fact, Outcome, ToolJob};
use crate::host::files;
use crate::tools::run::{INTERRUPTED, Ran, shown, target, unreadable};

const MAX_FILE_BYTES: u64 = 128 << 20;

/// A file that exists, may be written, and is as the model last saw it.
pub struct Original {
    bytes: Vec<u8>,
    pub document: Document,
}

/// `None` if there is no such file.
pub fn load(job: &ToolJob) -> Result<Option<Original>, String> {
    let target = target(job)?;
    let bytes = match files::read(&target.path, MAX_FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(unreadable(job, &target.path, &error)),
    };
    let name = shown(job, &target.path);
    files::check_writable(&target.path).map_err(|why| format!("Cannot change {name}: {why}."))?;
    let document = Document::decode(&bytes).map_err(|why| unchanged(job, &why))?;
    match &target.seen {
        Some(seen) if *seen == files::fingerprint(&bytes) => Ok(Some(Original { bytes, document })),
        Some(_) => Err(format!("{name} has changed since you last read it. Read it again first.")),
        None => Err(format!("{name} exists and you have not read it. Read it first.")),
    }
}

/// An error that makes plain that nothing was written.
pub fn unchanged(job: &ToolJob, why: &str) -> String {
    let name = target(job).map(|target| shown(job, &target.path)).unwrap_or_default();
    format!("{name} was not changed. {why}")
}

/// Gives the file a new body, in its own encoding. A dry run only reports the change.
pub fn save(
    job: &ToolJob,
    original: Option<&Original>,
    body: &[u8],
    cancel: &CancellationToken,
) -> Ran {
    let path = &target(job)?.path;
    let name = shown(job, path);
    let bytes = original.map_or_else(|| body.to_vec(), |old| old.document.encode(body));
    if original.is_some_and(|old| old.bytes == bytes) {
        return Ok(Outcome::ok(format!("{name} already has this content.")));
    }
    let old_body = original.map(|old| &old.document.body[..]);
    let max_bytes = if job.dry_run { MAX_PREVIEW_BYTES } else { MAX_STORED_BYTES };
    let change = diff::describe(path, old_body, body, max_bytes);
    let verb = if change.created { "Created" } else { "Changed" };
    let text = format!("{verb} {name} (+{} -{} lines).", change.added, change.removed);
    let outcome = Outcome::ok(text).with(Fact::Changed(change));
    if job.dry_run {
        return Ok(outcome);
    }
    if cancel.is_cancelled() {
        return Err(unchanged(job, &format!("{INTERRUPTED}.")));
    }
    match original {
        Some(old) => files::replace(path, &old.bytes, &bytes),
        None => files::create(path, &bytes),
    }
    .map_err(|error| format!("Cannot write {name}: {error}."))?;
    Ok(outcome.with(Fact::Saw { path: path.clone(), fingerprint: files::fingerprint(&bytes) }))
}
