//! The one state.

use crate::agent::Core;
use crate::domain::Stamp;
use crate::ui::headless::Headless;
use crate::ui::{Screen, status};

#[derive(Debug)]
pub struct State {
    pub core: Box<Core>,
    pub front: Front,
}

#[derive(Debug)]
pub enum Front {
    Tui(Box<Screen>),
    Headless(Box<Headless>),
}

impl State {
    /// When the reducer next needs a [`Tick`](super::Msg::Tick). An idle program has none.
    pub fn deadline(&self) -> Option<Stamp> {
        let Core { agent, tree, now, .. } = &*self.core;
        let front = match &self.front {
            Front::Tui(screen) => {
                let dialog = screen.dialog.as_ref().and_then(|dialog| dialog.deadline());
                let hint = screen.hint.as_ref().map(|(_, until)| *until);
                let line = screen.plain.as_ref().and_then(|plain| plain.due);
                let remap = screen.vim.as_ref().and_then(|modal| modal.remapper.deadline);
                [
                    status::next_change(agent, screen, *now),
                    dialog,
                    hint,
                    line,
                    remap,
                    crate::ui::mcp::form::deadline(&self.core, screen),
                    screen.voice.deadline(),
                    screen.composer.saving.due,
                ]
                .into_iter()
                .flatten()
                .min()
            }
            Front::Headless(headless) => {
                super::mcp::awaited(&self.core).or(headless.input.deadline())
            }
        };
        front
            .into_iter()
            .chain(agent.deadline())
            .chain(tree.deadline())
            .chain(self.core.shared.hooks.deadline())
            .min()
    }
}
