//! Shows the events of subagents to their transcripts and to the front end.

use super::Front;
use crate::agent::{Core, Event};
use crate::domain::Cmd;
use crate::domain::agents::ChildId;

pub fn observe(
    id: ChildId,
    event: &Event,
    core: &mut Core,
    front: &mut Front,
    cmds: &mut Vec<Cmd>,
) {
    cmds.extend(core.journal_child(id, event));
    if let (Front::Headless(headless), Some(child)) = (front, core.tree.get(id)) {
        headless.observe_child(&child.charter, event, core, cmds);
    }
}
