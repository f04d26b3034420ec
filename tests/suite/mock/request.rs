//! A request as the provider received it, read the same way in Messages and Chat Completions.

use std::collections::HashMap;

use serde_json::Value;
use wych::domain::Api;

#[derive(Clone, Debug)]
pub struct Request {
    pub api: Api,
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub raw: String,
    pub body: Value,
    /// The same number means the same TCP connection.
    pub connection: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl Request {
    /// The first part of the path.
    pub fn vendor(&self) -> &str {
        self.path.split('/').nth(1).unwrap_or_default()
    }

    pub fn system(&self) -> String {
        let leading = self.messages().iter().take_while(|message| is_system(message));
        let parts = leading.map(|message| &message["content"]).chain([&self.body["system"]]);
        parts.flat_map(texts).collect()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = list(&self.body["tools"]).iter();
        tools.filter_map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str()).collect()
    }

    pub fn messages(&self) -> &[Value] {
        list(&self.body["messages"])
    }

    /// Each block of user text, notices included. Chat Completions joins those of one turn.
    pub fn user_texts(&self) -> Vec<&str> {
        let users = self.messages().iter().filter(|message| message["role"] == "user");
        users.flat_map(|message| texts(&message["content"])).collect()
    }

    /// Those of the whole conversation, oldest first.
    pub fn tool_results(&self) -> Vec<ToolResult> {
        let holders = self
            .messages()
            .iter()
            .flat_map(|message| list(&message["content"]).iter().chain([message]));
        let results =
            holders.filter(|holder| holder["type"] == "tool_result" || holder["role"] == "tool");
        let read = |result: &Value| {
            let text = texts(&result["content"]).concat();
            match text.strip_prefix("Error: ").filter(|_| self.api == Api::ChatCompletions) {
                Some(text) => ToolResult { text: text.to_owned(), is_error: true },
                None => ToolResult { text, is_error: result["is_error"] == true },
            }
        };
        results.map(read).collect()
    }
}

pub(super) fn is_system(message: &Value) -> bool {
    message["role"] == "system" || message["role"] == "developer"
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Content is a string or a list of blocks.
pub(super) fn texts(content: &Value) -> Vec<&str> {
    let blocks = list(content).iter().map(|block| &block["text"]);
    blocks.chain([content]).filter_map(Value::as_str).collect()
}
