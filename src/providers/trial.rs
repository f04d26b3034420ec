//! The smallest conversation that shows a model to be usable: it calls a tool and reads the result.

use std::sync::Arc;

use serde_json::json;

use crate::domain::{
    Block, Message, Model, ModelRequest, Origin, Outcome, Reply, ToolResult, ToolSpec,
};

const TOOL: &str = "get_code";

pub struct Trial {
    request: ModelRequest,
    code: String,
}

impl Trial {
    /// `code` is what the tool returns, and should be hard to guess.
    pub fn new(model: Arc<Model>, code: u32) -> Self {
        let tool = ToolSpec {
            name: TOOL.into(),
            description: "Returns the code.".into(),
            schema: json!({ "type": "object", "properties": {} }),
        };
        let prompt = Block::text(format!("Call {TOOL}, then reply with the code."));
        let request = ModelRequest {
            model,
            system: "You are checking that tools work.".into(),
            tools: [tool].into(),
            may_call_tools: true,
            messages: vec![Arc::new(Message::user(vec![prompt]))],
            max_tokens: None,
            effort: None,
            thinking_tokens: None,
        };
        Self { request, code: code.to_string() }
    }

    pub fn request(&self) -> ModelRequest {
        self.request.clone()
    }

    /// Takes the first reply, and answers its calls.
    pub fn answer(&mut self, Reply { id, content, usage, .. }: Reply) -> Result<(), String> {
        let origin = Some(Origin { model: self.request.model.name(), id, usage, cut_off: false });
        let reply = Message { origin, ..Message::assistant(content) };
        let result = |call_id| ToolResult { call_id, outcome: Outcome::ok(&self.code) };
        let results = reply.calls().map(|call| Block::ToolResult(result(call.id.clone())));
        let results = Message::user(results.collect());
        if results.content.is_empty() {
            return Err("The model answered, but called no tool. Choose one that can. llama.cpp \
                needs --jinja, and vLLM --enable-auto-tool-choice."
                .into());
        }
        self.request.messages.extend([reply, results].map(Arc::new));
        Ok(())
    }

    /// Takes the second reply.
    pub fn judge(&self, reply: &Reply) -> Result<(), String> {
        let has_code = Message::assistant(reply.content.clone()).text().contains(&self.code);
        let why = "The model called the tool, but did not repeat its result. Try a larger one.";
        if has_code { Ok(()) } else { Err(why.into()) }
    }
}
