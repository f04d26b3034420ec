//! What the model is told as servers come and go, and the forms that the user fills in.

use std::sync::Arc;

use serde_json::{Value, json};
use wych::app::Msg;
use wych::domain::mcp::{Done, Elicitation, Entry, Job, Offer, Origin, Reply, Tool, Wants};
use wych::domain::{Block, Cmd, ToolSpec};

use crate::harness::{Driver, boot, key};

fn with_servers(names: &[&str]) -> Driver {
    let mut boot = boot(80, 24);
    let origin = Origin::File { path: "/home/user/.wych/mcp.json".into(), digest: String::new() };
    let entry =
        |name: &&str| Entry { name: (*name).into(), origin: origin.clone(), is_disabled: false };
    boot.config.found.servers = names.iter().map(entry).collect();
    Driver::new(boot)
}

fn offer(server: &str, driver: &Driver) -> Msg {
    let name = format!("mcp__{server}__ping");
    let spec = ToolSpec { name, description: String::new(), schema: json!({}) };
    let tools = vec![Tool { spec, own_name: "ping".into(), only_reads: false }];
    let link = driver.state().core.shared.mcp.find(server).unwrap().link;
    Msg::Mcp(Done::Offered(link, Arc::new(Offer { tools, ..Offer::default() })))
}

/// Takes a turn, and gives the lines about servers that went with its prompt.
fn turn(driver: &mut Driver) -> Vec<String> {
    driver.submit("go");
    let last = driver.state().core.agent.history().last().unwrap().clone();
    driver.answer(vec![Block::text("ok")]);
    let notices = last.content.iter().filter_map(|block| match block {
        Block::Notice { text } => text.strip_prefix("MCP servers"),
        _ => None,
    });
    notices.flat_map(|text| text.lines().skip(1)).map(Into::into).collect()
}

#[test]
fn the_model_hears_only_what_has_changed() {
    let mut driver = with_servers(&["a", "b"]);
    assert!(turn(&mut driver).is_empty());
    driver.send(offer("a", &driver));
    assert_eq!(turn(&mut driver), ["- mcp__a: 1 tool: ping."]);
    assert!(turn(&mut driver).is_empty());
    let late = offer("a", &driver);
    driver.send(offer("b", &driver));
    driver.submit("/mcp disable a");
    driver.send(late);
    assert_eq!(turn(&mut driver), ["- mcp__b: 1 tool: ping.", "- mcp__a: no longer available."]);
    let requests = driver.requests();
    assert!(
        requests
            .iter()
            .all(|it| (&it.1.tools, &it.1.system) == (&requests[0].1.tools, &requests[0].1.system))
    );
    driver.submit("/clear");
    assert_eq!(turn(&mut driver), ["- mcp__b: 1 tool: ping."]);
}

fn ask(driver: &mut Driver, wants: Wants) {
    let question = Elicitation { id: 7, server: "a".into(), message: "Who are you?".into(), wants };
    driver.send(Msg::Mcp(Done::Asked(question)));
}

fn reply(driver: &mut Driver, name: &str) -> Option<Reply> {
    driver.update(Msg::Key(key(name))).into_iter().find_map(|cmd| match cmd {
        Cmd::Mcp(Job::Answer { id: 7, reply }) => Some(reply),
        _ => None,
    })
}

#[test]
fn a_form_checks_each_field_and_sends_defaults_with_what_was_entered() {
    let mut driver = with_servers(&["a"]);
    let fields: Value = json!({
        "age": {"type": "integer", "minimum": 18, "title": "Age"},
        "team": {"type": "string", "oneOf": [{"const": "r", "title": "Red"}, {"const": "b", "title": "Blue"}]},
        "tags": {"type": "array", "items": {"enum": ["x", "y"]}, "default": ["x"]},
        "news": {"type": "boolean", "default": false},
        "note": {"type": "string"},
    });
    ask(&mut driver, Wants::Form(json!({"properties": fields, "required": ["age"]})));
    assert_eq!(reply(&mut driver, "6"), None);
    assert!(driver.screen().contains("Age is required."));
    driver.press("1 3 Enter");
    assert!(driver.screen().contains("less than the minimum of 18"), "{}", driver.screen());
    driver.press("0 Enter Enter 2 Enter 2 3");
    crate::harness::assert_screen("mcp_form", &driver.screen());
    let values = json!({"age": 30, "team": "b", "tags": ["x", "y"], "news": false});
    assert_eq!(reply(&mut driver, "6"), Some(Reply::Accept(Some(values))));
    assert!(!driver.screen().contains("Who are you?"));
}

#[test]
fn a_question_waits_for_a_pause_in_typing_and_enter_alone_opens_no_page() {
    let mut driver = with_servers(&["a"]);
    driver.type_text("he");
    ask(&mut driver, Wants::Visit("https://example.test/pay".into()));
    driver.type_text("llo");
    driver.wait(1000);
    assert!(driver.draft() == "hello" && driver.screen().contains("https://example.test/pay"));
    assert_eq!(reply(&mut driver, "Enter"), Some(Reply::Decline));

    ask(&mut driver, Wants::Form(json!({"properties": {"a": {"type": "string"}}})));
    driver.wait(1000);
    driver.press("1");
    driver.send(Msg::Mcp(Done::Withdrawn(7)));
    driver.type_text("!");
    assert_eq!(driver.draft(), "hello!");
}
