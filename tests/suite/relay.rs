//! The one tool that stands for the occasional ones.

use serde_json::{Value, json};
use wych::domain::{Block, ToolCall};

use crate::harness::{Driver, boot, tool_call};

/// The call as it is stored, the call as it is sent again, and its result.
fn relay(name: &str, input: Value) -> (ToolCall, ToolCall, String) {
    let mut driver = Driver::new(boot(80, 24));
    driver.submit("go");
    driver.answer(vec![tool_call("a", name, input)]);
    let history = driver.state().core.agent.history();
    let requests = driver.requests();
    assert_eq!(requests[0].1.tools, requests[1].1.tools);
    let Block::ToolCall(sent) = requests[1].1.messages[1].content[0].clone() else { panic!() };
    let result = history[2].results().next().unwrap().outcome.text.clone();
    (history[1].calls().next().unwrap().clone(), sent, result)
}

#[test]
fn a_name_alone_gives_the_schema() {
    let (_, _, result) = relay("Tool", json!({"name": "PresentCopy"}));
    assert!(result.contains(r#""required":["content"]"#), "{result}");
}

#[test]
fn a_relayed_call_is_stored_as_itself_and_sent_back_as_it_came() {
    let input = json!({"name": "PresentCopy", "arguments": {"content": "x"}});
    let (stored, sent, result) = relay("Tool", input.clone());
    assert_eq!((stored.name.as_str(), &stored.input), ("PresentCopy", &input["arguments"]));
    assert_eq!((sent.name.as_str(), sent.input), ("Tool", input));
    assert!(result.starts_with("Shown"));
}

#[test]
fn quoted_arguments_and_a_direct_call_work_too() {
    let quoted = json!({"name": "PresentCopy", "arguments": r#"{"content": "x"}"#});
    assert!(relay("Tool", quoted).2.starts_with("Shown"));
    let (stored, sent, result) = relay("PresentCopy", json!({"content": "x"}));
    assert_eq!(stored, sent);
    assert!(result.starts_with("Shown"));
}

#[test]
fn a_mistake_is_named() {
    assert!(relay("Tool", json!({"name": "Nope"})).2.contains("no tool named `Nope`"));
    assert!(relay("Tool", json!({"name": "Read", "arguments": 3})).2.contains("an object"));
}
