//! The body of a Chat Completions request, as structs that borrow from the conversation.

use serde::Serialize;
use serde_json::{Value, json};

use super::messages::{Message, Messages};
use crate::domain::{Effort, ModelRequest, Thinking, ToolSpec};
use crate::providers::quirks::{EffortField, Quirks};
use crate::providers::turn::Turn;
use crate::providers::{asked_effort, asked_max_tokens};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(flatten)]
    reasoning: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Tool<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

impl<'a> Tool<'a> {
    pub fn new(ToolSpec { name, description, schema }: &'a ToolSpec) -> Self {
        Self { function: Declaration { name, description, parameters: schema } }
    }
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let model = &request.model;
        let (quirks, at_openai) =
            (Quirks::of(&model.endpoint), model.endpoint.is_home_of("openai"));
        let cap = asked_max_tokens(request);
        Self {
            model: &model.id,
            stream: true,
            stream_options: (!quirks.no_stream_options).then(|| json!({"include_usage": true})),
            max_tokens: cap.filter(|_| !at_openai),
            max_completion_tokens: cap.filter(|_| at_openai),
            reasoning: effort(request).map(|effort| reasoning(effort, quirks.effort)),
            tool_choice: (!request.may_call_tools && !request.tools.is_empty()).then_some("none"),
            tools: request.tools.iter().map(Tool::new).collect(),
            messages: Messages::write(request, turns),
        }
    }
}

fn effort(request: &ModelRequest) -> Option<Effort> {
    match request.model.thinking {
        Thinking::WithoutTools if !request.tools.is_empty() => {
            Some(request.model.nearest_effort(Effort::None))
        }
        _ => asked_effort(request),
    }
}

fn reasoning(effort: Effort, field: EffortField) -> Value {
    match (field, effort) {
        (EffortField::Level, _) => json!({"reasoning_effort": effort}),
        (EffortField::Nested, _) => json!({"reasoning": {"effort": effort}}),
        (EffortField::Switched, Effort::None) => json!({"thinking": {"type": "disabled"}}),
        (EffortField::Switched, _) => {
            json!({"thinking": {"type": "enabled"}, "reasoning_effort": effort})
        }
    }
}
