//! What comes from providers, models and programs. Commands are only classified, and never run.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use wych::agent::Report;
use wych::app::{Boot, FrontEnd, Msg};
use wych::domain::mcp::Field;
use wych::domain::{Api, Block, Cmd, Effect, Message, Stop, Stream};
use wych::policy::{Mode, Policy, Rule};
use wych::providers::{Decoder, Failure, Flow, Refusals, encode};
use wych::ui::headless::{Format, Piped, Source};

use super::{Corpus, fuzz, fuzz_bytes};
use crate::harness::{Driver, START, boot, tool_call};
use crate::mock::{Answer, say};
use crate::policy::{decide, policy};
use crate::providers::hosted;

/// The reply goes on to the agent, the screen and the next request.
fn streams(api: Api, model: &'static str) {
    let calls = Answer::new().thinking("Hm.").text_in_chunks("<think>a</think>b 日", 5);
    let calls = calls.call("Read", json!({ "file_path": "a" })).call("Bash", json!({}));
    let answers = [calls, say("a").stop(Stop::OutputLimit), say("a").error("api_error", "No")];
    let samples = answers.map(|answer| answer.events(api).join("\n").into_bytes()).into();
    fuzz_bytes(&format!("{api:?}"), Corpus { samples, ..Corpus::named("streams") }, move |bytes| {
        let mut wych = Driver::new(Boot { model: hosted(model), ..boot(40, 12) });
        wych.submit("a");
        let mut request = wych.requests()[0].1.clone();
        assert_eq!(request.model.endpoint.api, api);
        let mut decoder = Decoder::new(&request);
        let text = String::from_utf8_lossy(bytes);
        let end = text.lines().map(|line| decoder.read(line)).find(|it| *it != Ok(Flow::More));
        wych.model(Report::Streamed(decoder.take_deltas()));
        if let Some(Err(error)) = end {
            return wych.model(Report::Replied(Err(error)));
        }
        let Some(reply) = decoder.finish() else { return };
        request.messages.push(Arc::new(Message::assistant(reply.content.clone())));
        wych.model(Report::Replied(Ok(reply)));
        request.tools = [].into();
        drop(encode(&request, &Refusals::default()));
        wych.draw();
    });
}

#[test]
fn messages_streams() {
    streams(Api::AnthropicMessages, "claude-sonnet-4-6");
}

#[test]
fn chat_streams() {
    streams(Api::ChatCompletions, "compatible/model");
}

#[test]
fn responses_streams() {
    streams(Api::Responses, "openai/gpt-5");
}

#[test]
fn gemini_streams() {
    streams(Api::Gemini, "gemini-2.5-pro");
}

#[test]
fn ollama_streams() {
    streams(Api::Ollama, "ollama/qwen");
}

/// The first line is the value of every header.
#[test]
fn errors() {
    let model = hosted("claude-sonnet-4-6");
    fuzz("errors", move |text| {
        let (first, body) = text.split_once('\n').unwrap_or((text, ""));
        for (status, name) in [(400, ""), (429, ""), (429, "retry-after"), (503, "retry-after-ms")]
        {
            let header = |asked: &str| (asked == name).then_some(first);
            let failure = Failure { status, header: &header, body, now: START };
            assert!(!failure.classify(&model).message.is_empty());
            failure.blame();
        }
    });
}

fn commands(name: &str, tool: &'static str) {
    let allow = "Bash(git *) Bash(make:*) PowerShell(Get-Item *)";
    let strict = policy(Mode::Default, allow, "Read(notes/**)", "Bash(touch *) Edit(*.lock)");
    let loose = policy(Mode::BypassPermissions, "", "", "");
    fuzz(name, move |text| {
        [&strict, &loose].iter().for_each(|it| drop(decide(it, tool, Effect::Run(text.into()))));
    });
}

#[test]
fn bash() {
    commands("bash", "Bash");
}

#[test]
fn powershell() {
    commands("powershell", "PowerShell");
}

#[test]
fn rules() {
    fuzz("rules", |text| {
        let Ok(rules) = Rule::parse_list(text) else { return };
        for rule in &rules {
            assert!(
                rule.to_string().parse::<Rule>().as_ref() == Ok(rule),
                "a saved rule reads differently"
            );
            rule.clone().relative_to(Path::new("/home/me/app")).in_words();
        }
        let policy = Policy { deny: rules, ..policy(Mode::Default, "", "", "") };
        policy.hidden();
        decide(&policy, "Bash", Effect::Run("git log src/*.rs > aaaaaaaaaaaaaaaaaaaaaaaa".into()));
    });
}

/// Each line is a call, which is planned, judged and shown.
#[test]
fn tool_calls() {
    fuzz("calls", |text| {
        let mut wych = Driver::new(boot(40, 12));
        wych.submit("a");
        let calls = text.lines().filter_map(|line| line.parse::<Value>().ok()).enumerate();
        let block = |(at, call): (usize, Value)| {
            Some(tool_call(&at.to_string(), call["name"].as_str()?, call["input"].clone()))
        };
        wych.answer(calls.filter_map(block).collect());
        wych.draw();
    });
}

/// Between the lines, the model asks to run a command and then finishes.
fn client(name: &str, is_editor: bool) {
    fuzz(name, move |text| {
        let (prompt, source) = (String::new(), Source::StreamJson);
        let format = if is_editor { Format::Json } else { Format::StreamJson };
        let front_end = FrontEnd::Headless { prompt, source, format, stdout_is_terminal: false };
        let mut boot = Boot { front_end, ..boot(0, 0) };
        boot.config.client.editor = is_editor.then(Default::default);
        boot.config.client.sdk.asks = !is_editor;
        let (mut wych, mut answered, mut asked) = (Driver::new(boot), 0, "0".to_owned());
        for line in text.lines().take(50) {
            wych.send(Msg::Stdin(Piped::Text(line.replace("\"ASKED\"", &asked))));
            if wych.requests().len() > answered {
                answered += 1;
                let call = tool_call("1", "Bash", json!({ "command": "make" }));
                wych.answer(vec![if answered % 2 == 1 { call } else { Block::text("Done.") }]);
            }
            for cmd in &wych.cmds {
                let Cmd::Print(Stream::Stdout, line) = cmd else { continue };
                let sent: Value = line.parse().expect("every line is JSON");
                if sent["type"] == "control_request" || sent["method"].is_string() {
                    asked =
                        sent.get("request_id").or(sent.get("id")).map_or(asked, Value::to_string);
                }
            }
        }
        wych.send(Msg::Stdin(Piped::Ended));
    });
}

#[test]
fn sdk_lines() {
    client("sdk", false);
}

#[test]
fn acp_lines() {
    client("acp", true);
}

/// The first line is a server's form, and the others are typed into it.
#[test]
fn mcp_forms() {
    fuzz("forms", |text| {
        let mut lines = text.lines();
        let Some(Ok(form)) = lines.next().map(str::parse) else { return };
        for (mut field, typed) in Field::all(&form).into_iter().zip(lines) {
            drop((field.enter(typed), field.fault(), field.shown()));
        }
    });
}

#[test]
fn lsp_frames() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    fuzz_bytes("lsp", Corpus::named("lsp"), move |mut bytes| {
        while runtime.block_on(wych::host::lsp::wire::read(&mut bytes)).is_ok() {}
    });
}
