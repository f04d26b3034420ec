//! Feeds headless input to the agent, one prompt at a time.

use crate::agent::{Core, Ending};
use crate::domain::Cmd;
use crate::slash;
use crate::ui::headless::{Headless, Step};

/// Takes the next step of the input if the agent is free for it. False if there was none.
pub fn step(core: &mut Core, headless: &mut Headless, cmds: &mut Vec<Cmd>) -> bool {
    if !core.is_idle() {
        return false;
    }
    if core.exit.is_some() {
        if !headless.has_reported() {
            headless.end(&Ending::Cancelled, core, cmds);
        }
        return false;
    }
    if super::mcp::awaited(core).is_some() {
        return false;
    }
    match headless.input.next(core.now, cmds) {
        None => return false,
        Some(Step::Seed(role, text)) => {
            let (agent, mut cx) = core.lend();
            agent.seed(role, text, &mut cx);
        }
        Some(Step::Prompt(text)) => {
            headless.begin(core, cmds);
            match slash::run_unseen(&text, core) {
                None => core.agent.prompt(text),
                Some(Ok(told)) => headless.tell(told, core, cmds),
                Some(Err(why)) => headless.end(&Ending::Failed(why), core, cmds),
            }
        }
        Some(Step::Reject(why)) => headless.end(&Ending::Failed(why), core, cmds),
        Some(Step::Finish) => core.exit = Some(headless.exit_code()),
    }
    true
}
