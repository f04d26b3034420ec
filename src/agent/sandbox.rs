//! Keeps the sandbox in step with the run's mode, and tells the model where its commands run.

use super::{Agent, Core, Output, prompt};
use crate::domain::Cmd;
use crate::domain::shell::Job;
use crate::policy::{Mode, Sandbox};

const TOPIC: &str = "sandbox";

impl Core {
    /// Commands are confined from this moment. Until the probe has answered, one that cannot be
    /// fails, so none ever runs unconfined and unasked.
    pub(super) fn follow_mode(&mut self) {
        let was = self.shared.policy.sandbox;
        // A model must not be able to leave the sandbox by starting to plan.
        let mode = match self.shared.policy.mode {
            Mode::Plan => self.shared.after_plan,
            mode => mode,
        };
        let now = match (mode, &self.sandbox) {
            (Mode::Sandboxed, Some(Err(_))) => Sandbox::Missing,
            (Mode::Sandboxed, _) => Sandbox::On,
            _ => Sandbox::Off,
        };
        self.shared.policy.sandbox = now;
        if now == Sandbox::On && was != now && self.sandbox.is_none() {
            self.outputs.push(Output::Cmd(Cmd::Shell(Job::Probe)));
        }
        if (was == Sandbox::On) != (now == Sandbox::On) {
            self.agent.brief(TOPIC, prompt::SANDBOXED[usize::from(now != Sandbox::On)].into());
        }
    }

    /// For an agent that has just taken up a conversation.
    pub(super) fn introduce_sandbox(&mut self) {
        let was = self.shared.policy.sandbox;
        self.follow_mode();
        if self.shared.policy.sandbox == was {
            self.restate(TOPIC, was == Sandbox::On, prompt::SANDBOXED);
        }
    }

    /// For a new subagent.
    pub(super) fn tell_of_sandbox(&self, agent: &mut Agent) {
        if self.shared.policy.sandbox == Sandbox::On {
            agent.brief(TOPIC, prompt::SANDBOXED[0].into());
        }
    }

    /// Takes what enforces the sandbox or why nothing can, and gives a warning for the user.
    pub fn probed(&mut self, found: Result<String, String>) -> Option<String> {
        self.sandbox = Some(found);
        self.set_mode(self.shared.policy.mode);
        (self.shared.policy.sandbox == Sandbox::Missing).then(|| self.sandbox_state())
    }

    pub fn sandbox_state(&self) -> String {
        match (self.shared.policy.sandbox, &self.sandbox) {
            (Sandbox::Off, _) => "The sandbox is off.".into(),
            (_, Some(Err(why))) => {
                format!("There is no sandbox here, so commands ask first. {why}")
            }
            (_, found) => {
                let how = found.iter().flatten().map(|how| format!(" {how}")).collect::<String>();
                format!(
                    "The sandbox is on: commands run unasked, write only to the workspace, \
                     temporary folders and build caches, and have no network.{how}"
                )
            }
        }
    }
}
