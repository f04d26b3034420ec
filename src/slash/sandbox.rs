//! `/sandbox`: the way into and out of the `sandboxed` mode.

use super::{Command, Completion};
use crate::policy::Mode;

pub static COMMAND: Command = Command {
    name: "sandbox",
    arguments: "[on|off|status]",
    help: "Switch the sandbox, in which edits and commands run unasked",
    complete: |_, _, _| ["on", "off", "status"].map(|word| Completion::new(word, "")).into(),
    run: Some(|word, core| {
        let is_on = core.shared.policy.mode == Mode::Sandboxed;
        match (word.to_ascii_lowercase().as_str(), is_on) {
            ("" | "on", false) => core.set_mode(Mode::Sandboxed),
            ("" | "off", true) => core.set_mode(Mode::Default),
            ("on" | "off" | "status", _) => {}
            _ => return Err("Use /sandbox on, off or status.".into()),
        }
        Ok(core.sandbox_state())
    }),
    ..Command::BARE
};
