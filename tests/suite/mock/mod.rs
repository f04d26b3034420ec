//! A scripted model provider on loopback that speaks every protocol. At an address that starts
//! with `/VENDOR/`, it has that vendor's quirks too.
//!
//! It refuses what the real APIs refuse, and a test in which it had to fails when it is dropped.
//!
//! ```ignore
//! let provider = Provider::script([call("Read", json!({"file_path": "a"})), say("Done.")]);
//! command.envs(provider.env(Api::AnthropicMessages));
//! assert_eq!(provider.request(1).tool_results()[0].text, "…");
//! ```

mod answer;
mod frames;
pub mod gemini;
mod ollama;
mod request;
mod responses;
mod server;
pub mod site;
pub mod strict;
pub mod tls;
pub mod vendors;

use std::sync::Arc;
use std::time::Duration;

use wych::domain::Api;

pub use answer::{Answer, Gate, call, http_error, say};
pub use request::Request;
use server::Server;

/// The only key that the provider accepts.
pub const KEY: &str = "sk-mock-0123456789abcdef";
pub const APIS: [Api; 2] = [Api::AnthropicMessages, Api::ChatCompletions];

/// How long a wait may last on a loaded machine before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Provider(Arc<Server>);

impl Provider {
    /// Gives these answers in order. One request more is a failure.
    pub fn script(answers: impl IntoIterator<Item = Answer>) -> Self {
        let mut answers = Vec::from_iter(answers).into_iter();
        Self(Server::start(Box::new(move |_| answers.next()), true))
    }

    /// Works out each answer from its request.
    pub fn new(mut answer: impl FnMut(&Request) -> Answer + Send + 'static) -> Self {
        Self(Server::start(Box::new(move |request| Some(answer(request))), true))
    }

    /// The same, for timing: a request's body is not parsed, and nothing is checked or kept.
    #[allow(dead_code, reason = "for benchmarks")]
    pub fn hasty(mut answer: impl FnMut(&Request) -> Answer + Send + 'static) -> Self {
        Self(Server::start(Box::new(move |request| Some(answer(request))), false))
    }

    /// The base address; Chat Completions also takes it with `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}", self.0.address)
    }

    /// The variables that make this wych's provider.
    pub fn env(&self, api: Api) -> Vec<(&'static str, String)> {
        let (address, path, key) = match api {
            Api::AnthropicMessages => ("ANTHROPIC_BASE_URL", "", "ANTHROPIC_API_KEY"),
            Api::ChatCompletions => ("OPENAI_BASE_URL", "/v1", "OPENAI_API_KEY"),
            Api::Responses => ("XAI_BASE_URL", "", "XAI_API_KEY"),
            Api::Gemini => ("GOOGLE_GEMINI_BASE_URL", "", "GEMINI_API_KEY"),
            Api::Ollama => ("OLLAMA_HOST", "", "OLLAMA_API_KEY"),
        };
        vec![(address, self.url() + path), (key, KEY.to_owned())]
    }

    /// Sets the answer to a question about the server, such as `/v1/models`. Others get a 404.
    pub fn tell(&self, path: &str, answer: serde_json::Value) {
        self.0.log().facts.insert(path.to_owned(), answer);
    }

    /// How many such questions there have been. They do not count as requests.
    pub fn questions(&self) -> usize {
        self.0.log().questions
    }

    /// Every request so far, refused ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.0.log().requests.clone()
    }

    /// Lets go of the bodies of the requests so far, which a long test has no room for.
    pub fn shed(&self) {
        for request in self.0.log().requests.iter_mut().rev().take_while(|it| !it.raw.is_empty()) {
            (request.raw, request.body) = Default::default();
        }
    }

    /// The request at `index`, counting from 0. Waits for it to arrive.
    pub fn request(&self, index: usize) -> Request {
        let wait = self
            .0
            .arrived
            .wait_timeout_while(self.0.log(), PATIENCE, |log| log.requests.len() <= index);
        let request = wait.unwrap().0.requests.get(index).cloned();
        request.unwrap_or_else(|| panic!("request {index} never came"))
    }

    /// Why requests were refused. A test that expects a refusal takes it, and so does not fail.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.0.log().refusals)
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.0.stop();
        let refusals = self.take_refusals();
        if !refusals.is_empty() {
            eprintln!("the provider refused requests: {refusals:#?}");
            assert!(std::thread::panicking(), "the provider refused a request: {}", refusals[0]);
        }
    }
}
