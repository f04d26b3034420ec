//! Settings, trust, keys and the first run. Every server here is the test's own.

mod commands;
mod files;
mod help;
mod keys;

use crate::harness::Sandbox;

/// The user's files, as [`Sandbox::write`] reaches them from the project.
const USER: &str = "../home/.wych/settings.json";
const AUTH: &str = "../home/.wych/auth.json";

fn without(mut sandbox: Sandbox, variable: &str) -> Sandbox {
    sandbox.env.retain(|(name, _)| name != variable);
    sandbox
}
