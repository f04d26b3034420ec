//! Programs that drive wych: an Agent SDK and an editor, as lines of JSON and as the real clients.

mod acp;
mod frames;
mod journal;
mod official;
mod peer;
mod sdk;

use serde_json::{Value, json};

use crate::mock::{Answer, Gate, Provider, Request, call, http_error, say};

/// Follows a prompt that is a JSON list of steps, then says in JSON what it has been sent.
///
/// A step is `[TOOL, INPUT]`, `"stall"`, `"fail"`, `"break off"`, or other text to stream.
fn obedient() -> Provider {
    let mut has_broken_off = false;
    Provider::new(move |request| {
        let messages = request.messages().iter().enumerate().rev();
        let mut scripts = messages.filter(|(_, it)| it["role"] == "user").flat_map(|(at, it)| {
            let blocks = it["content"].as_array().into_iter().flatten().map(|it| &it["text"]);
            let texts = blocks.rev().chain([&it["content"]]).filter_map(Value::as_str);
            texts.filter_map(move |text| Some((at, serde_json::from_str::<Vec<Value>>(text).ok()?)))
        });
        let (at, steps) = scripts.next().unwrap_or_default();
        let done = request.messages()[at..].iter().filter(|it| it["role"] == "assistant").count();
        match steps.get(done) {
            Some(Value::Array(step)) => call(step[0].as_str().unwrap(), step[1].clone()),
            Some(step) if step == "stall" => say("Half").stall(&Gate::default()),
            Some(step) if step == "fail" => http_error(400, "It is broken."),
            Some(step) if step == "break off" && !std::mem::replace(&mut has_broken_off, true) => {
                say("Lost").error("overloaded_error", "Busy.")
            }
            Some(step) => Answer::new().thinking("Hm.").text_in_chunks(step.as_str().unwrap(), 3),
            None => say(&report(request).to_string()),
        }
    })
}

fn report(request: &Request) -> Value {
    let results: Vec<_> = request.tool_results().into_iter().map(|it| it.text).collect();
    json!({
        "model": request.body["model"],
        "thinking": request.body["thinking"],
        "system": request.system(),
        "tools": request.tools(),
        "results": results,
        "texts": request.user_texts(),
        "images": request.raw.matches(r#""type":"image""#).count(),
    })
}

fn bash(command: &str) -> Value {
    json!(["Bash", { "command": command }])
}

fn question() -> Value {
    let options = json!([{ "label": "Red" }, { "label": "Blue" }]);
    json!(["AskUserQuestion", { "questions": [{ "question": "Which?", "options": options }] }])
}
