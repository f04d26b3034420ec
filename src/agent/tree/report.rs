//! What a parent is told when a subagent has ended, well or badly.

use super::Child;
use crate::agent::Ending;
use crate::domain::{Fact, Outcome, Role, Stamp};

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
        Ending::Failed(why) => format!("Failed: {why}"),
        other => other.to_string(),
    })
}

pub(super) fn outcome(child: &Child, ending: &Ending, now: Stamp) -> Outcome {
    let words = child.last_words();
    let outcome = match shortfall(ending) {
        None if words.is_empty() => Outcome::ok("The subagent ended without a word."),
        None => Outcome::ok(words),
        Some(why) => {
            let mut parts =
                Vec::from_iter((!words.is_empty()).then(|| format!("Its last words:\n{words}")));
            parts.extend(changed_files(child));
            let is_refusal = matches!(ending, Ending::Cancelled | Ending::Declined);
            let advice =
                if is_refusal { " Do not start it again or take over unless asked." } else { "" };
            parts.push(format!("The subagent did not finish. {why}{advice}"));
            Outcome::error(parts.join("\n\n"))
        }
    };
    outcome.with(Fact::Delegated(child.tally(now)))
}

fn changed_files(child: &Child) -> Option<String> {
    let changed = &child.agent.memory().changed;
    let names = changed.iter().take(MAX_NAMED_FILES).map(|it| it.path.display().to_string());
    let more = if changed.len() > MAX_NAMED_FILES { ", and more" } else { "" };
    let names = names.collect::<Vec<_>>().join(", ");
    (!changed.is_empty()).then(|| format!("It had edited {names}{more}."))
}
