//! The reducer: hand the message to whom it concerns, then let everything that can move, move.

use std::mem;

use super::{
    Front, Msg, Signal, State, agents, asides, cold, draft, headless, instructions, plain,
    sessions, tui,
};
use crate::agent::Output;
use crate::domain::{Cmd, Stamp};
use crate::ui::transcript::Level;

pub fn update(mut state: State, at: Stamp, msg: Msg) -> (State, Vec<Cmd>) {
    let mut cmds = Vec::new();
    state.core.now = at;
    state.handle(msg, &mut cmds);
    state.settle(&mut cmds);
    (state, cmds)
}

impl State {
    fn handle(&mut self, msg: Msg, cmds: &mut Vec<Cmd>) {
        let core = &mut self.core;
        match (msg, &mut self.front) {
            (Msg::Report(op, report), Front::Tui(screen)) if screen.composer.outbox.runs(op) => {
                draft::report(report, core, screen);
            }
            (Msg::Report(op, report), _) => core.receive(op, report),
            // While another program has the terminal, these keys are meant for it.
            (Msg::Signal(Signal::Interrupt | Signal::Quit), Front::Tui(screen))
                if screen.guest.is_some() => {}
            (Msg::Signal(Signal::Interrupt), Front::Tui(screen)) if screen.plain.is_some() => {
                plain::interrupt(core, screen);
            }
            // Only hooks can still be holding up the end.
            (Msg::Signal(_), _) if core.exit.is_some() => core.shared.hooks.hurry(core.now),
            (Msg::Signal(signal), _) => core.exit = Some(signal.exit_code()),
            (Msg::Setup(done), Front::Tui(screen)) => crate::ui::setup::receive(done, core, screen),
            (Msg::Shell(news), front) => super::shell::receive(news, core, front, cmds),
            (Msg::Mcp(done), front) => super::mcp::receive(done, core, front, cmds),
            (Msg::Sessions(done), front) => sessions::receive(done, core, front, cmds),
            (Msg::Undo(done), _) => core.receive_undo(done),
            (Msg::Instructions(result), front) => instructions::receive(result, core, front, cmds),
            (Msg::Setup(done), Front::Headless(it)) => headless::set_up(done, it, cmds),
            (Msg::Stdin(piped), Front::Headless(headless)) => headless.receive(piped, core, cmds),
            (Msg::Images(images), Front::Headless(headless)) => headless.input.attach(images),
            (msg, Front::Tui(screen)) => tui::handle(core, screen, msg),
            (_, Front::Headless(_)) => {}
        }
    }

    fn settle(&mut self, cmds: &mut Vec<Cmd>) {
        loop {
            if self.core.exit.is_some() {
                self.core.interrupt();
            }
            if let Front::Tui(screen) = &mut self.front {
                cold::guard(&mut self.core, screen);
            }
            self.core.tend_hooks();
            self.core.advance();
            self.core.end_hooks();
            self.route(cmds);
            let has_more = match &mut self.front {
                Front::Headless(headless) => headless::step(&mut self.core, headless, cmds),
                Front::Tui(screen) => tui::step(&mut self.core, screen, cmds),
            };
            // An event may itself have led to output.
            if !has_more && self.core.outputs.is_empty() {
                break;
            }
        }
        if let Some(code) = self.core.exit.filter(|_| self.core.may_exit()) {
            if let Front::Tui(_) = self.front {
                cmds.extend(tui::farewell(&self.core));
            }
            cmds.push(Cmd::Exit(code));
        }
    }

    /// Passes on commands, and shows the agent's events to the journal and the front end.
    fn route(&mut self, cmds: &mut Vec<Cmd>) {
        let core = &mut self.core;
        core.shared.hooks.news.drain(..).for_each(|news| self.front.warn(news, cmds));
        for output in mem::take(&mut core.outputs) {
            match output {
                Output::Cmd(cmd) => cmds.extend(core.watch_call(&cmd).into_iter().chain([cmd])),
                Output::Child(id, event) => {
                    agents::observe(id, &event, core, &mut self.front, cmds)
                }
                Output::Event(event) => {
                    core.record.observe(&event, &core.agent, core.now, cmds);
                    match &mut self.front {
                        Front::Tui(screen) => {
                            asides::observe(&event, core, screen);
                            tui::observe(core, screen, event);
                        }
                        Front::Headless(headless) => headless.observe(&event, core, cmds),
                    }
                }
            }
        }
        // A run of one prompt may well end before it could gain by this.
        if !matches!(&self.front, Front::Headless(headless) if !headless.is_driven()) {
            cmds.extend(core.prepare_checkpoints());
        }
        sessions::rest(core, &self.front, cmds);
    }
}

impl Front {
    pub(super) fn warn(&mut self, text: String, cmds: &mut Vec<Cmd>) {
        match self {
            Self::Tui(screen) => screen.transcript.note(Level::Warning, text),
            Self::Headless(headless) => headless.warn(text, cmds),
        }
    }
}
