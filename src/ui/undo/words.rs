//! What the user is told of checkpoints and restores, under every front end.

use crate::agent::undo::{Goal, Parts, Rewind, Undone};
use crate::domain::undo::{Checkpoint, Fate, Hunk, Restoration, Span};

const MAX_QUOTED_CHARS: usize = 60;
/// Of each kind of fate.
const MAX_NAMED_FILES: usize = 50;
pub const LIMITS: &str = "Never covered: background jobs, and what commands did in ignored \
    folders, in .git or outside the workspace.";

/// All of an answer as text. An `Err` if what was asked for did not come about.
pub fn told(undone: &Undone) -> Result<String, String> {
    match undone {
        Undone::Prompts(_, list) | Undone::Checkpoints(list) if list.is_empty() => {
            Ok("This conversation has no checkpoints.".into())
        }
        Undone::Prompts(_, list) | Undone::Checkpoints(list) => {
            let lines = (1..).zip(list).map(|(number, it)| checkpoint(number, it) + "\n");
            Ok(lines.collect::<String>() + "/rewind N takes back number N and all after it.")
        }
        Undone::Preview(rewind) => Ok(report("Would change:", &rewind.files, false)),
        Undone::Stopped(Rewind { goal, files, .. }) => {
            let way = if *goal == Goal::Redo { "" } else { ", or `force` to restore them too" };
            let conflicts = files.0.iter().filter(|(_, fate)| matches!(fate, Fate::Conflict(_)));
            let list = report(
                "Nothing was changed, because of a conflict.",
                &Restoration(conflicts.cloned().collect()),
                false,
            );
            Err(format!("{list}\nAdd `skip` to leave those files{way}."))
        }
        Undone::Restored(Rewind { files, .. }, _) | Undone::Reverted(files)
            if files.has_failures() =>
        {
            Err(report(
                "Some files could not be restored, and the conversation is as it was.",
                files,
                true,
            ))
        }
        Undone::Restored(rewind, session) => Ok(restored(rewind, session.is_some())),
        Undone::Reverted(files) => {
            Ok(format!("Reverted hunks in {}.", files.changed().collect::<Vec<_>>().join(", ")))
        }
        Undone::Review(_, hunks) if hunks.is_empty() => Ok("No changes.".into()),
        Undone::Review(_, hunks) => {
            Ok(hunks.chunk_by(|a, b| a.name == b.name).map(patch).collect())
        }
        Undone::Failed(why) => Err(why.clone()),
    }
}

fn restored(Rewind { goal, point, files }: &Rewind, has_talk: bool) -> String {
    let prompt = point.as_ref().map(|point| quoted(&point.text)).unwrap_or_default();
    let head = match goal {
        Goal::Prompt(_, Parts::Both) => format!("Went back to before {prompt}."),
        Goal::Prompt(_, Parts::Files) => format!("Put the files back to before {prompt}."),
        Goal::Prompt(_, Parts::Conversation) => {
            return format!("Took the conversation back to before {prompt}. /redo returns.");
        }
        Goal::Files(Span::From(number)) => format!("Put the files back to before number {number}."),
        Goal::Files(_) => "Put the files back.".into(),
        Goal::Redo if has_talk => return report("Redone.", files, true),
        Goal::Redo => return report("Redone, for the files alone.", files, true),
    };
    match (files.0.is_empty(), has_talk) {
        (true, false) => "No changes to files are on record from there on.".into(),
        (true, true) => {
            format!("{head} No changes to files are on record from there on. /redo returns.")
        }
        (false, _) => report(&format!("{head} /redo returns."), files, true) + "\n" + LIMITS,
    }
}

fn report(head: &str, files: &Restoration, is_done: bool) -> String {
    let lines = fates(files, is_done, MAX_NAMED_FILES).into_iter();
    lines.fold(head.into(), |text, (_, line)| text + "\n  " + &line)
}

/// A line for each file, the most important first, and at most `most` of a kind.
pub fn fates(files: &Restoration, is_done: bool, most: usize) -> Vec<(&Fate, String)> {
    let mut sorted: Vec<_> = files.0.iter().collect();
    sorted.sort_by_key(|(_, fate)| fate);
    let mut lines = Vec::new();
    for kind in sorted.chunk_by(|a, b| verb(&a.1, is_done) == verb(&b.1, is_done)) {
        let verb = verb(&kind[0].1, is_done);
        lines.extend(kind.iter().take(most).map(|(name, fate)| match fate {
            Fate::Conflict(why) | Fate::Failed(why) | Fate::Uncovered(why) => {
                (fate, format!("{verb} {name}: {why}"))
            }
            Fate::Merged => (fate, format!("{verb} {name}, keeping later edits")),
            _ => (fate, format!("{verb} {name}")),
        }));
        if kind.len() > most {
            lines.push((&kind[0].1, format!("{verb} {} more", kind.len() - most)));
        }
    }
    lines
}

fn verb(fate: &Fate, is_done: bool) -> &'static str {
    let tenses = match fate {
        Fate::Conflict(_) => ["Conflict in", "Left"],
        Fate::Failed(_) => ["Failed on"; 2],
        Fate::Uncovered(_) => ["Cannot restore", "Did not restore"],
        Fate::Overwritten => ["Overwrite", "Overwrote"],
        Fate::Deleted => ["Delete", "Deleted"],
        Fate::Recreated => ["Bring back", "Brought back"],
        Fate::Merged | Fate::Restored => ["Restore", "Restored"],
    };
    tenses[usize::from(is_done)]
}

pub fn checkpoint(number: usize, Checkpoint { label, names, files, .. }: &Checkpoint) -> String {
    let list = match files - names.len() {
        _ if names.iter().all(|name| label.ends_with(name)) => return format!("{number}. {label}"),
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    };
    format!("{number}. {label} ({list})")
}

pub fn quoted(prompt: &str) -> String {
    let line = prompt.trim().lines().next().unwrap_or_default();
    let start: String = line.chars().take(MAX_QUOTED_CHARS).collect();
    format!("\"{start}{}\"", if start.len() < prompt.trim().len() { "…" } else { "" })
}

/// The hunks of one file.
fn patch(hunks: &[Hunk]) -> String {
    let header = format!("--- a/{0}\n+++ b/{0}\n", hunks[0].name);
    hunks.iter().fold(header, |text, hunk| match &hunk.lines[..] {
        [remark] if remark.starts_with('\\') => text + remark + "\n",
        lines => text + &hunk.unified(0..lines.len()),
    })
}
