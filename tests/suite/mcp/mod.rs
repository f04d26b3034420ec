//! MCP: the real binary against servers of the tests' own, and against the official ones.

mod calls;
mod configuration;
mod conformance;
mod everything;
mod fake;
mod grants;
mod oauth;
mod processes;
mod prompts;
mod reducer;
mod sdk;
mod skills;

use serde_json::{Value, json};

use crate::harness::{Finished, Sandbox};
use crate::mock::{Answer, Provider, call, say};

/// A call through the relay.
fn relayed(name: &str, arguments: Value) -> Answer {
    call("Tool", json!({ "name": name, "arguments": arguments }))
}

fn describe(name: &str) -> Answer {
    call("Tool", json!({ "name": name }))
}

/// A model that makes these calls, and a user who has these servers.
fn set_up(servers: Value, calls: impl IntoIterator<Item = Answer>) -> (Provider, Sandbox) {
    let provider = Provider::script(calls.into_iter().chain([say("Done.")]));
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/.wych/mcp.json", json!({ "mcpServers": servers }).to_string());
    (provider, sandbox)
}

fn run(sandbox: &Sandbox, flags: &[&str]) -> Finished {
    let finished = sandbox.run(&[flags, &["go"]].concat());
    assert_eq!(finished.code, Some(0), "{finished:?}");
    finished
}

/// The text of each result that the model was given, with `!` before an error.
fn results(provider: &Provider) -> Vec<String> {
    let results = provider.requests().pop().unwrap().tool_results().into_iter();
    results.map(|it| format!("{}{}", if it.is_error { "!" } else { "" }, it.text)).collect()
}

/// All that the model was told of servers.
fn notices(provider: &Provider) -> Vec<String> {
    let last = provider.requests().pop().unwrap();
    last.user_texts().into_iter().filter(|it| it.contains("MCP servers")).map(Into::into).collect()
}

fn wait_until_connected(pty: &mut crate::harness::Pty) {
    pty.submit("/mcp");
    pty.wait_for("connected ·");
    pty.send("\x03");
    pty.wait("the list to close", |screen| !screen.contents().contains("r reconnects"));
}
