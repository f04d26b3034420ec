//! Request bodies against the types of the vendors' own SDKs. `.ci/check-requests` installs those.

use std::io::Write;
use std::process::{Command, Stdio};

use image::ImageFormat;
use serde_json::{Value, json};
use wych::domain::{Block, Effort, ModelRequest, Outcome};
use wych::host::images::load;
use wych::providers::PROVIDERS;
use wych::tools::Toolset;

use super::images::picture;
use super::{Client, encoded, hosted, result, user, written_by};
use crate::mock::{Answer, KEY, Provider};

/// A conversation with reasoning, calls, a failure and images, as the model's own API wrote it.
async fn conversation(name: &str) -> ModelRequest {
    let reply =
        Answer::new().thinking("Hm.").text("Reading.").call("Read", json!({"file_path": "a"}));
    let provider = Provider::script([reply.call("Read", json!({}))]);
    let model = hosted(name);
    let mut client = Client::with(&[("OPENAI_API_KEY", KEY.to_owned())]);
    let mut mocked = model.clone();
    mocked.endpoint.base_url = format!("{}/{}/v1", provider.url(), model.endpoint.vendor);
    mocked.endpoint.key_name = Some("OPENAI_API_KEY".into());
    client.request.model = mocked.into();
    client.send().await.unwrap();

    let mut request = ModelRequest { model: model.into(), ..client.request };
    let image = load(&picture(4, 4, ImageFormat::Png)).unwrap();
    let shown = Outcome { images: vec![image.clone()], ..Outcome::ok("A picture.") };
    let calls = request.messages[1].calls().zip([shown, Outcome::error("No.")]);
    let results: Vec<_> = calls.map(|(call, outcome)| result(&call.id, outcome)).collect();
    let foreign = written_by(&hosted("claude-haiku-4-5"), [Block::text("Done.")]);
    request.messages.extend([
        user(results),
        foreign,
        user([Block::text("And?"), Block::Image(image)]),
    ]);
    request.tools = Toolset::new(|_| true, None).unwrap().specs(&request.model);
    request
}

#[tokio::test]
#[ignore = "needs the vendors' Python SDKs"]
async fn every_body_fits_its_vendors_types() {
    let python =
        std::env::var("WYCH_TEST_SDK_PYTHON").expect("run this through .ci/check-requests");
    let defaults = PROVIDERS
        .iter()
        .filter(|row| !row.local && !["openrouter", "deepseek"].contains(&row.name));
    let defaults = defaults.map(|row| format!("{}/{}", row.name, row.default_model.unwrap()));
    let others =
        ["claude-sonnet-4-5", "claude-opus-5", "gpt-4o", "gemini-2.5-flash", "compatible/any"];
    let mut cases = Vec::new();
    for name in defaults.chain(others.map(String::from)) {
        let request = conversation(&name).await;
        for effort in [None, Some(Effort::None), Some(Effort::Max)] {
            let (may_call_tools, max_tokens) = (effort.is_none(), effort.map(|_| 9000));
            let body =
                encoded(&ModelRequest { effort, may_call_tools, max_tokens, ..request.clone() });
            let (endpoint, body) =
                (&request.model.endpoint, serde_json::from_str::<Value>(&body).unwrap());
            cases.push(json!({"model": name, "vendor": endpoint.vendor, "api": endpoint.api, "body": body}));
        }
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/check_requests.py");
    let mut child = Command::new(python).arg(script).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(json!(cases).to_string().as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}
