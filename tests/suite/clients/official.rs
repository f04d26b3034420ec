//! Runs `tests/clients/`, in which the official clients drive the binary.

use std::process::Command;

use super::obedient;
use crate::harness::Sandbox;

/// Runs the program that the variable `interpreter` names.
fn run(interpreter: &str, arguments: &[&str]) {
    let var = |name| std::env::var(name).expect("run this through .ci/with-clients");
    let provider = obedient();
    let sandbox = Sandbox::new(&provider)
        .with("WYCH_BIN", Sandbox::BINARY)
        .with("WYCH_TEST_NPM_PREFIX", &var("WYCH_TEST_NPM_PREFIX"))
        .with("WYCH_TEST_ACP_SCHEMA", &var("WYCH_TEST_ACP_SCHEMA"));
    let status = Command::new(var(interpreter))
        .args(arguments)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients"))
        .env_clear()
        .envs(sandbox.env.clone())
        .status();
    assert!(status.unwrap().success());
}

fn pytest(file: &str) {
    let arguments = ["-B", "-m", "pytest", "--quiet", "--tb=short", "-p", "no:cacheprovider", file];
    run("WYCH_TEST_CLIENTS_PYTHON", &arguments);
}

#[test]
#[ignore = "needs @anthropic-ai/claude-agent-sdk"]
fn the_typescript_agent_sdk_runs_on_wych() {
    run("WYCH_TEST_NODE", &["--test-reporter=spec", "sdk.test.mjs"]);
}

#[test]
#[ignore = "needs claude-agent-sdk"]
fn the_claude_agent_sdk_runs_on_wych() {
    pytest("test_sdk.py");
}

#[test]
#[ignore = "needs the ACP SDK and its schema"]
fn the_acp_sdk_gets_only_messages_that_fit_the_schema() {
    pytest("test_acp.py");
}
