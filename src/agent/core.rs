//! The part of the state that is the same under every front end.

use super::tree::Tree;
use super::{Agent, Context, Output, Record, Shared, prompt, surroundings};
use crate::domain::Stamp;
use crate::domain::settings::Layers;
use crate::domain::setup::Found;
use crate::policy::Mode;

#[derive(Debug)]
pub struct Core {
    /// The time of the latest message.
    pub now: Stamp,
    /// The main agent, which the user talks to.
    pub agent: Agent,
    pub tree: Tree,
    pub tasks: super::Tasks,
    pub shared: Shared,
    /// What `shared.settings` is made from.
    pub layers: Layers,
    pub found: Found,
    pub record: Record,
    pub undo: super::undo::Undo,
    pub errand: Option<crate::domain::sessions::Errand>,
    pub is_repository: bool,
    /// What enforces the sandbox or why nothing can, once that has been tried.
    pub sandbox: Option<Result<String, String>>,
    /// Set once the program is to end with this code. It does when the agent has stopped.
    pub exit: Option<u8>,
    /// What has been produced in this update, until the reducer routes it.
    pub outputs: Vec<Output>,
}

impl Core {
    /// The main agent, with what it needs in order to act.
    pub fn lend(&mut self) -> (&mut Agent, Context<'_>) {
        let Self { now, agent, shared, outputs, .. } = self;
        (agent, Context { at: *now, shared, outputs, child: None })
    }

    pub fn set_mode(&mut self, mode: Mode) {
        if let Some(notice) = prompt::mode_change(self.shared.policy.mode, mode) {
            self.agent.brief(surroundings::MODE, notice.into());
        }
        self.shared.policy.mode = mode;
        if mode != Mode::Plan {
            self.shared.after_plan = Mode::Default;
        }
        self.follow_mode();
        self.revise_surroundings();
        self.reconsider();
    }
}
