//! The body of a request to Ollama, as structs that borrow from the conversation.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::{Effort, ModelRequest};
use crate::providers::chat::Tool;
use crate::providers::history::is_blank;
use crate::providers::turn::{Arguments, Said, Shown, Turn, UserTurn, paragraphs};
use crate::providers::{asked_effort, asked_max_tokens};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    /// Would drop the oldest messages of a long prompt.
    truncate: bool,
    /// Would drop them while it writes a long reply.
    shift: bool,
    options: Options,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<u64>,
}

#[derive(Default, Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
}

#[derive(Serialize)]
struct Call<'a> {
    id: &'a str,
    function: Invocation<'a>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: Arguments<'a>,
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let model = &request.model;
        let mut messages = Vec::with_capacity(turns.len() + 1);
        if !is_blank(&request.system) {
            let content = (&*request.system).into();
            messages.push(Message { role: "system", content, ..Message::default() });
        }
        for turn in turns {
            match turn {
                Turn::User(turn) => push_user(&mut messages, turn),
                Turn::Assistant(said) => messages.push(assistant(said)),
            }
        }
        let has_levels = model.efforts.contains(&Effort::Low);
        let think = |effort| match effort {
            Effort::Low | Effort::Medium | Effort::High if has_levels => json!(effort),
            _ => json!(effort != Effort::None),
        };
        // There is no way to list tools and forbid them.
        let tools = request.tools.iter().filter(|_| request.may_call_tools);
        Self {
            model: &model.id,
            stream: true,
            truncate: false,
            shift: false,
            options: Options { num_ctx: model.window, num_predict: asked_max_tokens(request) },
            think: asked_effort(request).map(think),
            tools: tools.map(Tool::new).collect(),
            messages,
        }
    }
}

fn push_user<'a>(messages: &mut Vec<Message<'a>>, turn: &'a UserTurn) {
    messages.extend(turn.answers.iter().map(|answer| Message {
        role: "tool",
        content: answer.flagged(),
        tool_name: Some(&answer.name),
        tool_call_id: Some(&answer.id),
        ..Message::default()
    }));
    let shown = turn.after_answers();
    if !shown.is_empty() {
        let images = shown.iter().filter_map(Shown::image).map(|image| &*image.data).collect();
        let content =
            paragraphs(shown.into_iter().filter_map(Shown::into_text)).unwrap_or_default();
        messages.push(Message { role: "user", content, images, ..Message::default() });
    }
}

fn assistant<'a>(said: &'a [Said]) -> Message<'a> {
    let calls = said.iter().filter_map(Said::call).map(|call| Call {
        id: &call.id,
        function: Invocation { name: &call.name, arguments: call.input },
    });
    Message {
        role: "assistant",
        content: paragraphs(said.iter().filter_map(Said::text)).unwrap_or_default(),
        thinking: paragraphs(said.iter().filter_map(Said::thinking)),
        tool_calls: calls.collect(),
        ..Message::default()
    }
}
