//! What a hook does.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const PAYLOAD: &str = "$ARGUMENTS";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Shell(String),
    /// A program and its arguments, without a shell.
    Program(Vec<String>),
    /// A function of the program that drives wych, by its id. That front end takes the
    /// [`Job::Run`](super::Job::Run) before the executor would, and answers it with the function's
    /// JSON as `stdout`.
    Callback(String),
    Post(Post),
    /// The reducer takes the job before the executor would.
    Ask(Inquiry),
    /// Calls a tool of an MCP server.
    Tool {
        server: String,
        tool: String,
        input: Value,
    },
}

/// Sends the payload to an address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub url: String,
    /// As they are written. Only the executor fills in their variables.
    pub headers: Vec<(String, String)>,
    /// The variables that they may name.
    pub variables: Vec<String>,
}

/// A question to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inquiry {
    pub prompt: String,
    pub model: Option<String>,
    /// Whether it may look around first, as a subagent.
    pub has_tools: bool,
}

impl Post {
    /// `value` with each `$NAME` and `${NAME}` replaced. One that is not listed is empty.
    pub fn fill(&self, value: &str, variable: impl Fn(&str) -> Option<String>) -> String {
        let mut parts = value.split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |done, part| {
            let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let braced = part.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (name, rest) = braced.unwrap_or_else(|| part.split_at(end.unwrap_or(part.len())));
            if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
                return done + "$" + part;
            }
            let listed = self.variables.iter().find(|it| *it == name);
            done + &listed.and_then(|name| variable(name)).unwrap_or_default() + rest
        })
    }
}

impl Inquiry {
    /// With the payload in its place, or else at the end. `\$` is a plain `$`.
    pub fn fill(&self, payload: &Value) -> String {
        let (parts, payload) = (self.prompt.split("\\$"), payload.to_string());
        let has_place = parts.clone().any(|part| part.contains(PAYLOAD));
        let text = parts.map(|part| part.replace(PAYLOAD, &payload)).collect::<Vec<_>>().join("$");
        if has_place { text } else { format!("{text}\n\n{payload}") }
    }
}

/// `input` with each `${a.b}` in its strings replaced by that part of `payload`.
pub fn fill_input(input: &Value, payload: &Value) -> Value {
    match input {
        Value::String(text) => {
            let mut parts = text.split("${");
            let start = parts.next().unwrap_or_default().to_owned();
            let filled = parts.fold(start, |done, part| {
                let Some((path, rest)) = part.split_once('}') else { return done + "${" + part };
                match payload.pointer(&format!("/{}", path.replace('.', "/"))) {
                    Some(Value::String(text)) => done + text + rest,
                    other => done + &other.map(Value::to_string).unwrap_or_default() + rest,
                }
            });
            filled.into()
        }
        Value::Array(items) => items.iter().map(|it| fill_input(it, payload)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (key.clone(), fill_input(it, payload))).collect()
        }
        other => other.clone(),
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shell(text) | Self::Callback(text) => f.write_str(text),
            Self::Program(words) => f.write_str(&words.join(" ")),
            // The model may be told this, and the rest of an address is often a token.
            Self::Post(Post { url, .. }) => {
                let origin = url::Url::parse(url).map(|url| url.origin().ascii_serialization());
                write!(f, "POST {}", origin.unwrap_or_default())
            }
            Self::Ask(Inquiry { prompt, has_tools: true, .. }) => write!(f, "agent: {prompt}"),
            Self::Ask(Inquiry { prompt, .. }) => write!(f, "prompt: {prompt}"),
            Self::Tool { server, tool, .. } => write!(f, "{server}: {tool}"),
        }
    }
}
