//! The body of a Gemini request, as structs that borrow from the conversation.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::SIGNATURE;
use crate::domain::{ModelRequest, Thinking};
use crate::providers::history::is_blank;
use crate::providers::turn::{Arguments, Said, Shown, Turn, UserTurn};
use crate::providers::{asked_effort, asked_max_tokens, thinking_budget, thinks};

/// The lowest ceiling among the models that take a budget.
const MAX_THINKING_BUDGET: u64 = 24_576;
/// Google's stand-in for the signature of a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Body<'a> {
    generation_config: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Content<'a>>,
    contents: Vec<Content<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// `parameters` would take only a subset of JSON Schema.
    parameters_json_schema: &'a Value,
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'static str,
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(flatten)]
    data: Payload<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Payload<'a> {
    Text(Cow<'a, str>),
    InlineData {
        mime_type: &'a str,
        data: &'a str,
    },
    FunctionCall {
        id: &'a str,
        name: &'a str,
        args: Arguments<'a>,
    },
    FunctionResponse {
        id: &'a str,
        name: &'a str,
        response: Response<'a>,
    },
    #[serde(untagged)]
    Verbatim(&'a Map<String, Value>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Response<'a> {
    Output(&'a str),
    Error(&'a str),
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let declarations = request.tools.iter().map(|tool| Declaration {
            name: &tool.name,
            description: &tool.description,
            parameters_json_schema: &tool.schema,
        });
        let has_tools = !request.tools.is_empty();
        let system = || Content {
            role: "user",
            parts: vec![unsigned(Payload::Text((&*request.system).into()))],
        };
        let contents = turns.iter().map(|turn| match turn {
            Turn::User(turn) => Content { role: "user", parts: user(turn) },
            Turn::Assistant(said) => Content { role: "model", parts: model(said) },
        });
        Self {
            generation_config: generation_config(request),
            tool_config: (has_tools && !request.may_call_tools)
                .then(|| json!({"functionCallingConfig": {"mode": "NONE"}})),
            tools: has_tools.then(|| [Tools { function_declarations: declarations.collect() }]),
            system_instruction: (!is_blank(&request.system)).then(system),
            contents: contents.collect(),
        }
    }
}

fn generation_config(request: &ModelRequest) -> Map<String, Value> {
    let mut thinking = json!({"includeThoughts": true});
    match (asked_effort(request), request.model.thinking) {
        (None, _) => {}
        (Some(effort), Thinking::Adaptive { .. }) => {
            thinking["thinkingLevel"] = json!(json!(effort).as_str().map(str::to_uppercase));
        }
        (Some(effort), _) => {
            let budget =
                request.thinking_tokens.unwrap_or(thinking_budget(effort)).min(MAX_THINKING_BUDGET);
            thinking = json!({"includeThoughts": budget > 0, "thinkingBudget": budget});
        }
    }
    let cap = asked_max_tokens(request).map(|cap| ("maxOutputTokens".into(), cap.into()));
    cap.into_iter().chain(thinks(request).then(|| ("thinkingConfig".into(), thinking))).collect()
}

fn unsigned(data: Payload) -> Part {
    Part { data, thought_signature: None }
}

fn user<'a>(turn: &'a UserTurn) -> Vec<Part<'a>> {
    let answers = turn.answers.iter().map(|answer| Payload::FunctionResponse {
        id: &answer.id,
        name: &answer.name,
        response: if answer.is_error { Response::Error } else { Response::Output }(&answer.text),
    });
    let rest = turn.after_answers().into_iter().map(|shown| match shown {
        Shown::Text(text) => Payload::Text(text),
        Shown::Image(image) => {
            Payload::InlineData { mime_type: &image.media_type, data: &image.data }
        }
    });
    answers.chain(rest).map(unsigned).collect()
}

fn model<'a>(said: &'a [Said]) -> Vec<Part<'a>> {
    let (mut parts, mut signature, mut has_called) = (Vec::new(), None, false);
    for said in said {
        match said {
            Said::Opaque(part) if part.contains_key("text") => {
                parts.push(unsigned(Payload::Verbatim(part)))
            }
            Said::Opaque(part) => signature = part.get(SIGNATURE).and_then(Value::as_str),
            Said::Text(text) => {
                parts.push(Part {
                    data: Payload::Text((*text).into()),
                    thought_signature: signature.take(),
                });
            }
            Said::Call(call) => {
                // Of parallel calls, only the first has to be signed.
                let thought_signature = signature.take().or((!has_called).then_some(UNSIGNED));
                let data =
                    Payload::FunctionCall { id: &call.id, name: &call.name, args: call.input };
                parts.push(Part { data, thought_signature });
                has_called = true;
            }
            Said::Thinking { .. } | Said::RedactedThinking(_) => {}
        }
    }
    parts
}
