//! Finding and calling tools, and reading resources.

use serde_json::json;

use super::fake::{Era, Fake, tool};
use super::{describe, notices, relayed, results, run, set_up};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::{Provider, call, say};

#[test]
fn a_tool_is_described_and_called_in_either_era() {
    for era in [Era::Handshake, Era::Brittle, Era::Stateless] {
        let fake = Fake::new(era, [tool("echo")]);
        let calls = [
            describe("mcp__s__echo"),
            relayed("mcp__s__echo", json!({"a": 1})),
            call("mcp__s__echo", json!({})),
        ];
        let (provider, sandbox) = set_up(json!({ "s": fake.stdio() }), calls);
        let init =
            run(&sandbox, &["--allowed-tools=mcp__s", "--output=stream-json"]).events().remove(0);
        assert_eq!(init["mcp_servers"], json!([{"name": "s", "status": "connected"}]), "{era:?}");
        assert!(init["tools"].as_array().unwrap().contains(&json!("mcp__s__echo")));
        let results = results(&provider);
        assert!(results[0].starts_with("mcp__s__echo: Does echo.\n\nSchema"), "{results:?}");
        assert_eq!(results[1..], [r#"echo got {"a":1}"#, "echo got {}"]);
        assert_eq!(fake.heard("initialize").len(), usize::from(era != Era::Stateless));
    }
}

#[test]
fn two_hundred_tools_add_under_4_kb_and_leave_the_prefix_alone() {
    let (bare, sandbox) = set_up(json!({}), []);
    run(&sandbox, &[]);
    for count in [1, 10, 40] {
        let server = |at| {
            let tools = (0..200 / count).map(|n| tool(&format!("manage_the_widget_number_{n}")));
            (format!("server-{at}"), Fake::new(Era::Handshake, tools).stdio())
        };
        let servers = (0..count).map(server).collect::<serde_json::Map<_, _>>();
        let (provider, sandbox) = set_up(servers.into(), [describe("widget number_3")]);
        run(&sandbox, &[]);
        let [bare, first, second] = [bare.request(0), provider.request(0), provider.request(1)];
        let added = first.body.to_string().len() - bare.body.to_string().len();
        assert!(added <= 4096, "{count} servers add {added} bytes");
        assert_eq!(first.system(), bare.system());
        assert_eq!(first.body["tools"], second.body["tools"]);
        assert!(!first.body["tools"].to_string().contains("widget"));
        assert_eq!(notices(&provider).len(), 1);
        assert_eq!(notices(&provider)[0].matches("\n- mcp__server-").count(), count);
        assert!(results(&provider)[0].starts_with("Tools that match:\nmcp__server-"));
    }
}

#[test]
fn a_server_lists_its_tools_and_a_wrong_name_gets_the_nearest() {
    let calls = [describe("mcp__s"), relayed("mcp__s__issues_create", json!({})), describe("zzz")];
    let (provider, sandbox) =
        set_up(json!({ "s": Fake::with("ping create_issue").stdio() }), calls);
    run(&sandbox, &[]);
    let line = "- mcp__s: 2 tools, resources through ReadMcpResource: ping, create_issue. It says: Be gentle.";
    assert!(notices(&provider)[0].contains(line), "{:?}", notices(&provider));
    let results = results(&provider);
    assert!(
        results[0].starts_with("mcp__s__ping: Does ping.\n") && results[0].ends_with("Be\ngentle.")
    );
    assert!(
        results[1].ends_with("match:\nmcp__s__create_issue: Does create_issue."),
        "{results:?}"
    );
    assert!(results[2].starts_with("!No MCP tool matches."), "{results:?}");
}

#[test]
fn odd_names_and_schemas_work_and_a_bad_tool_costs_only_itself() {
    let either = json!({ "name": "either", "inputSchema": {"anyOf": [{"required": ["a"]}]} });
    let bad = [json!({"description": "nameless"}), json!({"name": "bad", "inputSchema": 3})];
    let tools = [tool("a.b/c"), tool("a_b_c"), either, json!({"name": "bare"})];
    let fake = Fake::new(Era::Handshake, tools.into_iter().chain(bad));
    let names = ["a_b_c_", "a_b_c", "either", "bare"];
    let calls = names.map(|name| relayed(&format!("mcp__my_server__{name}"), json!({})));
    let (provider, sandbox) = set_up(json!({ "my. server": fake.stdio() }), calls);
    let stderr = run(&sandbox, &["--yolo"]).stderr;
    assert_eq!(
        results(&provider),
        ["a.b/c", "a_b_c", "either", "bare"].map(|it| format!("{it} got {{}}"))
    );
    assert!(
        stderr.contains("tool number 5: it has no name; the tool bad: its `inputSchema`"),
        "{stderr}"
    );
}

#[test]
fn calls_pass_the_gate() {
    let mut look = tool("look");
    look["annotations"] = json!({ "readOnlyHint": true });
    let fake = Fake::new(Era::Handshake, [look, tool("drop.all")]);
    for (flags, allowed) in [
        (&[][..], [false, false]),
        (&["--permission-mode=acceptEdits"], [false, false]),
        (&["--allowed-tools=mcp__s__look"], [true, false]),
        (&["--allowed-tools=mcp__s__*"], [true, true]),
        (&["--allowed-tools=mcp__s", "--permission-mode=plan"], [true, false]),
        (&["--yolo", "--disallowed-tools=mcp__s__drop.all"], [true, false]),
        (&["--yolo", "--disallowed-tools=mcp__s"], [false, false]),
    ] {
        let calls = ["mcp__s__look", "mcp__s__drop_all"].map(|name| relayed(name, json!({})));
        let (provider, sandbox) = set_up(json!({ "s": fake.stdio() }), calls);
        let before = fake.heard("tools/call").len();
        run(&sandbox, flags);
        let ran: Vec<_> = results(&provider).iter().map(|it| !it.starts_with('!')).collect();
        assert_eq!(ran, allowed, "{flags:?}");
        assert_eq!(fake.heard("tools/call").len() - before, ran.iter().filter(|it| **it).count());
        let is_denied = flags.iter().any(|flag| flag.starts_with("--disallowed"));
        assert_eq!(notices(&provider).concat().contains("drop_all"), !is_denied, "{flags:?}");
    }
}

#[test]
fn a_subagent_hears_of_the_servers_and_passes_the_same_gate() {
    let task = json!({"description": "d", "prompt": "p", "subagent_type": "general"});
    let [allowed, other] = ["mcp__s__echo", "mcp__s__other"].map(|it| relayed(it, json!({})));
    let calls = [call("Agent", task), allowed, other, say("Reported.")];
    let (provider, sandbox) = set_up(json!({ "s": Fake::with("echo other").stdio() }), calls);
    run(&sandbox, &["--allowed-tools=mcp__s__echo"]);
    let last = provider.request(3);
    assert!(last.user_texts().concat().contains("- mcp__s: 2 tools"));
    let results = last.tool_results();
    assert!(results[0].text == "echo got {}" && results[1].is_error);
}

#[test]
fn hooks_see_a_relayed_call_under_its_own_name() {
    let fake = Fake::with("echo");
    let (provider, sandbox) =
        set_up(json!({ "s": fake.stdio() }), [relayed("mcp__s__echo", json!({}))]);
    let hook = json!({"type": "command", "command": "echo 'Not today.' >&2; exit 2"});
    let hooks = json!({"hooks": {"PreToolUse": [{"matcher": "mcp__s__.*", "hooks": [hook]}]}});
    sandbox.write("../home/.wych/settings.json", hooks.to_string());
    run(&sandbox, &["--yolo"]);
    assert!(results(&provider)[0].contains("Not today.") && fake.heard("tools/call").is_empty());
}

#[test]
fn results_are_bounded_and_errors_are_errors() {
    let calls =
        ["fail", "data", "flood", "hang"].map(|it| relayed(&format!("mcp__s__{it}"), json!({})));
    let fake = Fake::with("fail data flood hang");
    let (provider, sandbox) = set_up(json!({ "s": fake.stdio() }), calls);
    sandbox.write("../home/.wych/settings.json", r#"{"mcp_tool_timeout": 4}"#);
    run(&sandbox, &["--yolo"]);
    let results = results(&provider);
    assert_eq!(results[..2], ["!It broke.", r#"{"n":1}"#]);
    let saved = results[2].rsplit_once("search ").unwrap().1.trim_end_matches(".]");
    assert!(results[2].len() < 41_000 && sandbox.read(saved).unwrap().len() == 1_100_000);
    assert!(
        results[3].starts_with("!MCP server s failed: it was silent for 4 s"),
        "{}",
        results[3]
    );
}

#[test]
fn resources_are_listed_freely_and_read_with_leave() {
    for (flag, read) in [("--allowed-tools=mcp__s", "noted"), ("--allowed-tools=Read", "!")] {
        let calls = [
            json!({"server": "s"}),
            json!({"server": "s", "uri": "note://a"}),
            json!({"server": "t"}),
        ];
        let calls = calls.map(|arguments| relayed("ReadMcpResource", arguments));
        let (provider, sandbox) = set_up(json!({ "s": Fake::with("a").stdio() }), calls);
        run(&sandbox, &[flag]);
        let results = results(&provider);
        assert_eq!(results[0], "note://a · A");
        assert!(results[1].starts_with(read), "{results:?}");
        assert_eq!(results[2], "!No server `t` has resources. These do: [s].");
    }
}

#[test]
fn a_changed_list_reaches_the_model_in_either_era() {
    for era in [Era::Handshake, Era::Stateless] {
        let (fake, mut has_grown) = (Fake::new(era, [tool("grow")]), false);
        let watched = fake.clone();
        let provider = Provider::new(move |request| {
            if !std::mem::replace(&mut has_grown, true) {
                eventually(|| {
                    (era != Era::Stateless || !watched.heard("subscriptions/listen").is_empty())
                        .then_some(())
                });
                return relayed("mcp__s__grow", json!({}));
            }
            match request.user_texts().iter().any(|it| it.contains("changed:\n- mcp__s: 2 tools")) {
                true => say("Done."),
                false => call("Bash", json!({"command": "sleep 0.3"})),
            }
        });
        let config = json!({ "s": fake.stdio() }).to_string();
        run(&Sandbox::new(&provider), &["--yolo", "--mcp-config", &config]);
    }
}

#[test]
fn a_question_is_declined_headless_and_put_to_the_user_in_the_tui() {
    let fake = Fake::new(Era::Stateless, [tool("ask")]);
    let (provider, sandbox) =
        set_up(json!({ "s": fake.stdio() }), [relayed("mcp__s__ask", json!({}))]);
    assert!(
        run(&sandbox, &["--yolo"]).stderr.contains("Declined a question of the MCP server s: Who?")
    );
    assert_eq!(results(&provider), [r#"{"action":"decline"}"#]);

    let (provider, sandbox) =
        set_up(json!({ "s": fake.stdio() }), [relayed("mcp__s__ask", json!({}))]);
    let mut pty = Pty::wych(&sandbox, &["--yolo"]);
    super::wait_until_connected(&mut pty);
    pty.submit("go");
    pty.wait_for("The MCP server s asks");
    pty.send("\r");
    pty.wait_for("Enter accepts");
    pty.submit("Ada");
    pty.wait_for("❯ 2 Send");
    pty.send("\r");
    pty.wait_for("Done.");
    assert_eq!(results(&provider), [r#"{"action":"accept","content":{"name":"Ada"}}"#]);
}

#[test]
fn an_interrupted_call_is_cancelled_at_the_server() {
    let fake = Fake::with("hang");
    let (_provider, sandbox) =
        set_up(json!({ "s": fake.stdio() }), [relayed("mcp__s__hang", json!({"a": 1}))]);
    let mut pty = Pty::wych(&sandbox, &[]);
    super::wait_until_connected(&mut pty);
    pty.submit("go");
    pty.wait_for("Call mcp__s__hang?");
    pty.wait_for(r#""a": 1"#);
    pty.wait_for("❯ 1");
    pty.send("\r");
    let call = eventually(|| fake.heard("tools/call").pop()).unwrap();
    pty.send("\x03");
    let cancel = eventually(|| fake.heard("notifications/cancelled").pop()).unwrap();
    assert_eq!(cancel["params"]["requestId"], call["id"]);
}

#[test]
fn a_server_is_told_the_folders_only_if_its_entry_says_so() {
    let entry = || Fake::new(Era::Stateless, [tool("roots")]).stdio();
    let mut servers = json!({"s": entry(), "t": entry()});
    servers["s"]["roots"] = true.into();
    let calls = ["mcp__s__roots", "mcp__t__roots"].map(|name| relayed(name, json!({})));
    let (provider, sandbox) = set_up(servers, calls);
    sandbox.write("../home/my notes/a", "");
    run(&sandbox, &["--yolo", "--add-dir=../home/my notes"]);
    let uris = [sandbox.project.clone(), sandbox.home.join("my%20notes")];
    let roots = uris.map(|it| json!({ "uri": format!("file://{}", it.display()) }));
    let results = results(&provider);
    assert_eq!(results[0], json!({ "roots": roots }).to_string());
    assert!(!results[1].contains("file:"));
}

#[test]
fn a_hook_calls_a_servers_tool_with_parts_of_its_payload() {
    let fake = Fake::with("scan");
    let bash = crate::mock::call("Bash", json!({"command": "echo \"a\""}));
    let (provider, sandbox) = set_up(json!({ "my.s": fake.stdio() }), [bash]);
    let input = json!({"what": ["<${tool_input.command}>${none}"], "depth": 2});
    let hook = json!({"type": "mcp_tool", "server": "my.s", "tool": "scan", "input": input});
    let hooks =
        ["PreToolUse", "UserPromptSubmit"].map(|it| (it.to_owned(), json!([{ "hooks": [hook] }])));
    let settings = json!({ "hooks": serde_json::Value::from_iter(hooks) });
    sandbox.write("../home/.claude/settings.json", settings.to_string());
    run(&sandbox, &[]);
    let sent = &fake.heard("tools/call")[1]["params"]["arguments"];
    assert_eq!(*sent, json!({"what": ["<echo \"a\">"], "depth": 2}));
    assert!(provider.request(0).user_texts().concat().contains("scan got"));
}
