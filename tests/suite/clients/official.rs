//! Runs `tests/clients/`, in which the official Python clients drive the binary.

use std::process::Command;

use super::obedient;
use crate::harness::Sandbox;

fn pytest(file: &str) {
    let var = |name| std::env::var(name).expect("run this through .ci/with-clients");
    let provider = obedient();
    let sandbox = Sandbox::new(&provider)
        .with("WYCH_BIN", Sandbox::BINARY)
        .with("WYCH_TEST_ACP_SCHEMA", &var("WYCH_TEST_ACP_SCHEMA"));
    let status = Command::new(var("WYCH_TEST_CLIENTS_PYTHON"))
        .args(["-B", "-m", "pytest", "--quiet", "--tb=short", "-p", "no:cacheprovider", file])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients"))
        .env_clear()
        .envs(sandbox.env.clone())
        .status();
    assert!(status.unwrap().success());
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
