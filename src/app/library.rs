//! Takes up the agents, skills and output styles as they are read.

use super::Front;
use crate::agent::Core;
use crate::domain::library::Library;
use crate::domain::settings::Grant;
use crate::domain::{Cmd, Refresh};
use crate::ui::composer::popup::Target;
use crate::ui::setup::trust;

pub fn start(library: Library, core: &mut Core, front: &mut Front, cmds: &mut Vec<Cmd>) {
    if library.is_pending {
        cmds.push(Cmd::Instructions(Refresh::default()));
    }
    adopt(library, true, core, front, cmds);
}

/// Only at the start is the user asked for trust: later, the question would take their typing.
pub fn adopt(
    library: Library,
    is_first: bool,
    core: &mut Core,
    front: &mut Front,
    cmds: &mut Vec<Cmd>,
) {
    let known = std::mem::replace(&mut core.shared.library, library);
    let library = &core.shared.library;
    for problem in library.problems.iter().filter(|problem| !known.problems.contains(problem)) {
        front.warn(problem.clone(), cmds);
    }
    let style = &core.shared.settings.output_style;
    if is_first && !library.is_pending && core.shared.style(style).is_none() {
        front.warn(format!("There is no output style `{style}`, so the default is used."), cmds);
    }
    // A command that is being typed is completed afresh.
    if let Front::Tui(screen) = front
        && !screen.composer.popup.is_dismissed
    {
        screen.composer.popup.target.take_if(|target| matches!(target, Target::Command(_)));
    }
    let label = match front {
        Front::Tui(screen) if is_first && library.is_trust_due => return trust::open(core, screen),
        Front::Tui(_) if library.is_trust_due => "Ignored until you /trust it",
        Front::Tui(_) => return,
        _ => "Ignored without --trust",
    };
    let mut new = library.withheld.clone();
    new.retain(|grant| !known.withheld.contains(grant));
    for file in Grant::summary(&new, &core.record.meta.cwd) {
        front.warn(format!("{label}: {file}"), cmds);
    }
}
