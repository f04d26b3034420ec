//! Subagents as the user sees them: the live tree, `/agents`, their transcripts, and the results
//! of a tournament.

pub mod list;
pub mod results;
pub mod tree;
pub mod watch;

use super::transcript::short_path;
use super::{Screen, status};
use crate::agent::tree::{Child, Life, shortfall};
use crate::agent::{Core, Stage};
use crate::tools;

/// Keeps what is open up to date.
pub fn sync(core: &mut Core, screen: &mut Screen) {
    results::offer(core, screen);
    // Plain mode would read a list out again at every change.
    if !screen.overlays.is_empty() && screen.plain.is_none() {
        list::refresh(core, screen);
        watch::refresh(core, screen);
    }
}

/// As the user is told of it, and names it to `/agents`.
pub fn title(child: &Child) -> String {
    format!("#{} {}", child.charter.id, child.charter.name())
}

/// One line on what it is doing, or how it ended.
pub fn doing(child: &Child, core: &Core) -> String {
    let Child { agent, charter, life, .. } = child;
    let open = agent.calls().iter().find(|call| call.outcome().is_none());
    let text = match (life, agent.turn(), open) {
        (Life::Queued, ..) => "Waiting for a place".into(),
        (Life::Leasing { .. }, ..) => "Making its worktree".into(),
        (Life::Settling(..), ..) => "Collecting its changes".into(),
        (Life::Done(ending, _), ..) => shortfall(ending).unwrap_or_else(|| "Done".into()),
        (_, Some(turn), Some(call)) if !turn.is_stopping() => match call.stage {
            Stage::Asking(_) | Stage::Questioning(..) => "Needs your answer".into(),
            _ => format!(
                "{} {}",
                call.call.name,
                short_path(&tools::subject(&call.call), &charter.dir)
            ),
        },
        (_, turn, _) => {
            turn.map(|turn| status::activity(agent, turn, core.now)).unwrap_or_default()
        }
    };
    text.lines().next().unwrap_or_default().trim_end().into()
}
