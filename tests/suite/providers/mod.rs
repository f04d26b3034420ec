//! Requests, streams and errors, through `Models` and the scripted provider where they can be.

mod decoding;
mod encoding;
mod errors;
mod images;
mod network;
mod properties;
mod sdks;
mod selection;
mod transport;
pub mod vendors;
mod windows;

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use wych::domain::{
    Api, Block, Delta, Message, Model, ModelError, ModelRequest, Origin, Outcome, Reply, Settings,
    ToolCall, ToolResult, ToolSpec,
};
use wych::host::credentials::Credentials;
use wych::providers::{Refusals, encode, select};
use wych::runtime::model::Models;

use crate::mock::{Answer, Provider};

fn lookup<'a>(vars: &'a [(&str, impl AsRef<str>)]) -> impl Fn(&str) -> Option<String> + 'a {
    |name| vars.iter().find(|var| var.0 == name).map(|var| var.1.as_ref().to_owned())
}

/// A model at its provider's own service, which nothing here contacts.
pub fn hosted(name: &str) -> Model {
    let own = json!({"providers": {"compatible": {"base_url": "https://compatible.test/v1"}}});
    let var = |name: &str| name.ends_with("_API_KEY").then(|| "key".to_owned());
    select(Some(name), &serde_json::from_value(own).unwrap(), &var).unwrap()
}

fn without_cache_marks(body: &str) -> String {
    body.replace(r#","cache_control":{"type":"ephemeral"}"#, "")
}

fn encoded(request: &ModelRequest) -> String {
    String::from_utf8(encode(request, &Refusals::default()).unwrap().body).unwrap()
}

pub fn tool_call(id: &str, name: &str, input: Value) -> Block {
    Block::ToolCall(ToolCall { id: id.to_owned(), name: name.to_owned(), input })
}

fn thought(text: &str, signature: Option<&str>) -> Block {
    Block::Thinking { text: text.to_owned(), signature: signature.map(str::to_owned) }
}

/// A conversation of one prompt, with one tool.
fn greeting(model: Model) -> ModelRequest {
    let schema = json!({"type": "object", "properties": {"file_path": {"type": "string"}}});
    let read = ToolSpec { name: "Read".into(), description: "Reads a file.".into(), schema };
    ModelRequest {
        model: Arc::new(model),
        system: "Be brief.".into(),
        tools: [read].into(),
        may_call_tools: true,
        messages: vec![user([Block::text("Hello")])],
        max_tokens: None,
        effort: None,
        thinking_tokens: None,
    }
}

pub fn user(content: impl Into<Vec<Block>>) -> Arc<Message> {
    Arc::new(Message::user(content.into()))
}

fn written_by(model: &Model, content: impl Into<Vec<Block>>) -> Arc<Message> {
    let origin = Origin {
        model: model.name(),
        id: String::new(),
        usage: Default::default(),
        cut_off: false,
    };
    Arc::new(Message { origin: Some(origin), ..Message::assistant(content.into()) })
}

pub fn result(call_id: &str, outcome: Outcome) -> Block {
    Block::ToolResult(ToolResult { call_id: call_id.to_owned(), outcome })
}

/// Holds a conversation as the agent would.
pub struct Client {
    models: Models,
    pub request: ModelRequest,
    /// The bursts of the last reply.
    pub bursts: Vec<Vec<Delta>>,
}

impl Client {
    fn new(provider: &Provider, api: Api) -> Self {
        Self::with(&provider.env(api))
    }

    pub fn with(vars: &[(&str, String)]) -> Self {
        let var = lookup(vars);
        let request = greeting(
            select(var("OLLAMA_HOST").map(|_| "qwen"), &Settings::default(), &var).unwrap(),
        );
        Self { models: Models::new(Credentials::from_vars(&var)), request, bursts: Vec::new() }
    }

    pub async fn send(&mut self) -> Result<Reply, ModelError> {
        let (sender, mut receiver) = mpsc::channel(1);
        self.bursts.clear();
        let listen = async {
            while let Some(burst) = receiver.recv().await {
                self.bursts.push(burst);
            }
        };
        let reply = tokio::join!(self.models.request(self.request.clone(), sender), listen).0;
        for delta in self.bursts.iter().flatten() {
            if let Delta::Learned(model) = delta {
                self.request.model = Arc::clone(model);
            }
        }
        let reply = reply?;
        self.request.messages.push(written_by(&self.request.model, reply.content.clone()));
        Ok(reply)
    }

    pub async fn follow_with(
        &mut self,
        content: impl Into<Vec<Block>>,
    ) -> Result<Reply, ModelError> {
        self.request.messages.push(user(content));
        self.send().await
    }
}

async fn outcome_of(api: Api, answer: Answer) -> Result<Reply, ModelError> {
    let provider = Provider::script([answer]);
    Client::new(&provider, api).send().await
}
