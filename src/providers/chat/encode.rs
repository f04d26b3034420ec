//! The body of a Chat Completions request, as structs that borrow from the conversation.
//!
//! Content is always one string and the system message is always first: some chat templates take
//! nothing else.

use std::borrow::Cow;

use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::domain::{Effort, ModelRequest, Thinking};
use crate::providers::asked_max_tokens;
use crate::providers::history::{Arguments, Said, Turn, is_blank};

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Declaration<'a>,
}

#[derive(Serialize)]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    Developer {
        content: &'a str,
    },
    User {
        content: Cow<'a, str>,
    },
    Assistant {
        content: Option<Cow<'a, str>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Cow<'a, str>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Invocation<'a>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    #[serde(serialize_with = "as_json_text")]
    arguments: Arguments<'a>,
}

fn as_json_text<S: Serializer>(arguments: &Arguments, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&serde_json::to_string(arguments).map_err(S::Error::custom)?)
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let at_openai = request.model.endpoint.first_party;
        let mut messages = Vec::with_capacity(turns.len() + 1);
        match &*request.system {
            content if is_blank(content) => {}
            content if at_openai => messages.push(Message::Developer { content }),
            content => messages.push(Message::System { content }),
        }
        turns.iter().for_each(|turn| push_turn(&mut messages, turn));
        let tools = request.tools.iter().map(|tool| Tool {
            function: Declaration {
                name: &tool.name,
                description: &tool.description,
                parameters: &tool.schema,
            },
        });
        let cap = asked_max_tokens(request);
        Self {
            model: &request.model.id,
            stream: true,
            stream_options: StreamOptions { include_usage: true },
            max_tokens: cap.filter(|_| !at_openai),
            max_completion_tokens: cap.filter(|_| at_openai),
            reasoning_effort: effort(request),
            tool_choice: (!request.may_call_tools && !request.tools.is_empty()).then_some("none"),
            tools: tools.collect(),
            messages,
        }
    }
}

fn effort(request: &ModelRequest) -> Option<Effort> {
    let wanted = match request.model.thinking {
        Thinking::Never => None,
        Thinking::WithoutTools if !request.tools.is_empty() => Some(Effort::None),
        _ => request.effort,
    };
    wanted.map(|wanted| request.model.nearest_effort(wanted))
}

fn push_turn<'a>(messages: &mut Vec<Message<'a>>, turn: &'a Turn) {
    match turn {
        Turn::User { answers, texts } => {
            messages.extend(answers.iter().map(|answer| Message::Tool {
                tool_call_id: &answer.id,
                // The protocol has no flag for a failure.
                content: match answer.is_error {
                    true => format!("Error: {}", answer.text).into(),
                    false => answer.text.into(),
                },
            }));
            let text = paragraphs(texts.iter().map(AsRef::as_ref));
            messages.extend(text.map(|content| Message::User { content }));
        }
        Turn::Assistant(said) => {
            let texts = said.iter().filter_map(|said| match said {
                Said::Text(text) => Some(*text),
                _ => None,
            });
            let calls = said.iter().filter_map(|said| match said {
                Said::Call { id, name, input } => {
                    Some(Call { id, function: Invocation { name, arguments: *input } })
                }
                _ => None,
            });
            messages.push(Message::Assistant {
                content: paragraphs(texts),
                tool_calls: calls.collect(),
            });
        }
    }
}

fn paragraphs<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Cow<'a, str>> {
    texts.map(Cow::from).reduce(|all, next| all + "\n\n" + next)
}
