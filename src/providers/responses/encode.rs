//! The body of a Responses request, as structs that borrow from the conversation.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};
use xxhash_rust::xxh3::Xxh3;

use crate::domain::{Effort, ModelRequest};
use crate::providers::history::is_blank;
use crate::providers::turn::{Arguments, DataUrl, Said, Shown, Turn, UserTurn};
use crate::providers::{asked_effort, asked_max_tokens, thinks};

const MIN_OUTPUT_TOKENS: u64 = 16;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning>,
    prompt_cache_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Reasoning {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<Effort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
    /// The default would make every optional argument required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Content<'a>,
        #[serde(flatten)]
        labels: Option<Map<String, Value>>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        #[serde(serialize_with = "Arguments::as_text")]
        arguments: Arguments<'a>,
        #[serde(flatten)]
        labels: Option<Map<String, Value>>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: Cow<'a, str>,
    },
    #[serde(untagged)]
    Verbatim(&'a Map<String, Value>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(&'a str),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    InputText { text: Cow<'a, str> },
    InputImage { image_url: DataUrl<'a>, detail: &'static str },
    OutputText { text: &'a str, annotations: [(); 0] },
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let model = &request.model;
        let mut input = Vec::with_capacity(turns.len() + 1);
        if !is_blank(&request.system) {
            let role = if model.endpoint.is_home_of("openai") { "developer" } else { "system" };
            input.push(Item::Message {
                role,
                content: Content::Plain(&request.system),
                labels: None,
            });
        }
        for turn in turns {
            match turn {
                Turn::User(turn) => push_user(&mut input, turn),
                Turn::Assistant(said) => push_assistant(&mut input, said),
            }
        }
        let tools = request.tools.iter().map(|tool| Tool {
            name: &tool.name,
            description: &tool.description,
            parameters: &tool.schema,
            strict: false,
        });
        let effort = asked_effort(request);
        let summary = (effort != Some(Effort::None)).then_some("auto");
        Self {
            model: &model.id,
            stream: true,
            store: false,
            include: thinks(request).then_some(["reasoning.encrypted_content"]),
            reasoning: thinks(request).then_some(Reasoning { effort, summary }),
            prompt_cache_key: cache_key(turns),
            max_output_tokens: asked_max_tokens(request).map(|cap| cap.max(MIN_OUTPUT_TOKENS)),
            tool_choice: (!request.may_call_tools && !request.tools.is_empty()).then_some("none"),
            tools: tools.collect(),
            input,
        }
    }
}

/// Sends a conversation to the machine that has it cached. Its opening words name it.
fn cache_key(turns: &[Turn]) -> String {
    let mut hash = Xxh3::new();
    if let Some(Turn::User(first)) = turns.first() {
        let texts = first.after_answers().into_iter().filter_map(Shown::into_text);
        texts.for_each(|text| hash.update(text.as_bytes()));
    }
    format!("{:016x}", hash.digest())
}

fn push_user<'a>(input: &mut Vec<Item<'a>>, turn: &'a UserTurn) {
    let answers = turn.answers.iter();
    input.extend(
        answers.map(|it| Item::FunctionCallOutput { call_id: &it.id, output: it.flagged() }),
    );
    let parts = turn.after_answers().into_iter().map(|shown| match shown {
        Shown::Text(text) => Part::InputText { text },
        Shown::Image(image) => Part::InputImage { image_url: DataUrl(image), detail: "auto" },
    });
    let parts: Vec<_> = parts.collect();
    if !parts.is_empty() {
        input.push(Item::Message { role: "user", content: Content::Parts(parts), labels: None });
    }
}

fn push_assistant<'a>(input: &mut Vec<Item<'a>>, said: &'a [Said]) {
    let mut before: Option<&Map<String, Value>> = None;
    for said in said {
        let labels = |kind: &str| {
            let mut labels = before?.clone();
            (labels.shift_remove("type")? == kind).then_some(labels)
        };
        match said {
            Said::Opaque(item) if item.get("type").is_some_and(|kind| kind == "reasoning") => {
                input.push(Item::Verbatim(item));
            }
            Said::Text(text) => {
                let labels = labels("message");
                // Only a message with an id may have the parts of an output.
                let content = match labels.as_ref().is_some_and(|it| it.contains_key("id")) {
                    true => Content::Parts(vec![Part::OutputText { text, annotations: [] }]),
                    false => Content::Plain(text),
                };
                input.push(Item::Message { role: "assistant", content, labels });
            }
            Said::Call(call) => input.push(Item::FunctionCall {
                call_id: &call.id,
                name: &call.name,
                arguments: call.input,
                labels: labels("function_call"),
            }),
            Said::Opaque(_) | Said::Thinking { .. } | Said::RedactedThinking(_) => {}
        }
        before = if let Said::Opaque(item) = said { Some(item) } else { None };
    }
    // Reasoning is refused without the item that it led to.
    while let Some(Item::Verbatim(_)) = input.last() {
        input.pop();
    }
}
