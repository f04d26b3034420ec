//! What a parent is told when a subagent has ended, well or badly.

use std::path::Path;

use super::Child;
use crate::agent::{Ending, prompt};
use crate::domain::worktree::{Worktree, named};
use crate::domain::{Fact, Outcome, Role, Stamp};
use crate::policy::Sandbox;

/// Files that are named in the report of a subagent that did not finish.
const MAX_NAMED_FILES: usize = 20;

impl Child {
    /// Its last reply, with any earlier pieces that the output limit split from it.
    pub fn last_words(&self) -> String {
        let mut replies = self.agent.history().iter().filter(|it| it.role == Role::Assistant).rev();
        let last = replies.next();
        let mut pieces: Vec<_> =
            last.into_iter().chain(replies.take_while(|it| it.breaks_off())).collect();
        pieces.reverse();
        pieces.into_iter().map(|piece| piece.text()).collect::<String>().trim().into()
    }
}

/// Why a subagent stopped short, in words that fit it.
pub fn shortfall(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Finished | Ending::Compacted => return None,
        Ending::Cancelled => "Stopped by the user.".into(),
        Ending::Declined => "Stopped: the user declined one of its calls.".into(),
        Ending::MaxTurns => "Stopped at its turn limit.".into(),
        Ending::MaxBudget => "Stopped at its cost limit.".into(),
        Ending::ShareSpent => "Stopped: its share of the budget is spent.".into(),
        Ending::Failed(why) => format!("Failed: {why}"),
        other => other.to_string(),
    })
}

pub(super) fn outcome(child: &Child, ending: &Ending, now: Stamp, sandbox: Sandbox) -> Outcome {
    let (words, work) = (child.last_words(), work(child, sandbox));
    let outcome = match shortfall(ending) {
        None => {
            let words =
                if words.is_empty() { "The subagent ended without a word." } else { &words };
            Outcome::ok(work.iter().fold(words.to_owned(), |text, work| text + "\n\n" + work))
        }
        Some(why) => {
            let words = (!words.is_empty()).then(|| format!("Its last words:\n{words}"));
            let advice = match ending {
                Ending::Cancelled | Ending::Declined => prompt::LEAVE_IT,
                // With a fresh allowance of its own, it met a limit that all executors share.
                Ending::ShareSpent if child.used.tokens == 0 => prompt::NO_MORE_EXECUTORS,
                _ => "",
            };
            let end = Some(format!("The subagent did not finish. {why}{advice}"));
            let parts: Vec<_> =
                [words, changed_files(child), work, end].into_iter().flatten().collect();
            Outcome::error(parts.join("\n\n"))
        }
    };
    outcome.with(Fact::Delegated(child.tally(now)))
}

/// Where the changes are that it made in a worktree of its own, if it made any. `sandbox` is
/// that of whoever is to bring them in.
pub(super) fn work(child: &Child, sandbox: Sandbox) -> Option<String> {
    let Worktree { root, origin, base, .. } = child.bounds.worktree()?;
    let quoted =
        |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
    let (root, origin) = (quoted(root), quoted(origin));
    let work = match child.work.as_ref().map(Option::as_ref).transpose()? {
        Ok(work) => work,
        Err(why) => {
            return Some(format!("Its worktree {root} is kept, as no diff can be made. {why}"));
        }
    };
    let remove = format!("git worktree remove --force {root}");
    let removal = match sandbox {
        Sandbox::On => {
            format!("\nOnly a command outside the sandbox can remove the worktree {root}.")
        }
        _ if work.ignored.is_empty() => format!(" && {remove}"),
        _ => format!("\nAfter that, this deletes the worktree: {remove}"),
    };
    let changes = (!work.changes.is_empty() || work.ignored.is_empty()).then(|| {
        format!(
            "Its changes ({work}) are only in its worktree. To bring them in, run in {origin}:\n\
             git diff-tree -p --binary {base} {} | git apply",
            work.commit
        )
    });
    let ignored = (!work.ignored.is_empty()).then(|| {
        let names = named(&work.ignored);
        format!("It made files that git ignores: {names}. Copy those that matter from {root}.")
    });
    Some(changes.into_iter().chain(ignored).collect::<Vec<_>>().join("\n") + &removal)
}

fn changed_files(child: &Child) -> Option<String> {
    let changed = &child.agent.memory().changed;
    let names = changed.iter().take(MAX_NAMED_FILES).map(|it| it.path.display().to_string());
    let more = if changed.len() > MAX_NAMED_FILES { ", and more" } else { "" };
    let names = names.collect::<Vec<_>>().join(", ");
    (!changed.is_empty() && !child.has_lease).then(|| format!("It had edited {names}{more}."))
}
