//! The body of a Messages request, as structs that borrow from the conversation.

use std::ops::Not;

use serde::Serialize;
use serde_json::Value;

use crate::domain::{Effort, Image, ModelRequest, Thinking, ThinkingOff};
use crate::providers::history::is_blank;
use crate::providers::turn::{Answer, Arguments, Call, Said, Shown, Turn};
use crate::providers::{
    CACHED_USER_TURNS, CacheMark, MIN_THINKING_BUDGET, asked_effort, asked_max_tokens,
    thinking_budget,
};

/// The API demands a cap. This one is for a model whose own is not known.
const UNKNOWN_MAX_TOKENS: u64 = 8192;

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Tag>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Content<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tag {
    r#type: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Mode {
    Enabled {
        budget_tokens: u64,
    },
    Adaptive {
        #[serde(skip_serializing_if = "Option::is_none")]
        display: Option<&'static str>,
    },
    Disabled,
    BetweenTools,
}

#[derive(Serialize)]
struct OutputConfig {
    effort: Effort,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
    /// Without it the stream is silent while a long argument is written, which looks like a stall.
    #[serde(skip_serializing_if = "Not::not")]
    eager_input_streaming: bool,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Content<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
    Image {
        source: Source<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: Arguments<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: Output<'a>,
        #[serde(skip_serializing_if = "Not::not")]
        is_error: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output<'a> {
    Plain(&'a str),
    Blocks(Vec<Content<'a>>),
}

impl<'a> Body<'a> {
    pub fn new(request: &'a ModelRequest, turns: &'a [Turn]) -> Self {
        let model = &request.model;
        let max_tokens =
            asked_max_tokens(request).or(model.max_output).unwrap_or(UNKNOWN_MAX_TOKENS);
        let (thinking, effort) = thinking(request, max_tokens);
        let tools = request.tools.iter().map(|tool| Tool {
            name: &tool.name,
            description: &tool.description,
            input_schema: &tool.schema,
            eager_input_streaming: model.endpoint.is_home_of("anthropic"),
        });
        let forbids_tools = !request.may_call_tools && !request.tools.is_empty();

        let mut system =
            Vec::from_iter(is_blank(&request.system).not().then(|| text(&request.system)));
        mark_for_cache(&mut system);
        let mut messages: Vec<_> = turns.iter().map(message).collect();
        for user_turn in messages.iter_mut().rev().step_by(2).take(CACHED_USER_TURNS) {
            mark_for_cache(&mut user_turn.content);
        }
        Self {
            model: &model.id,
            stream: true,
            max_tokens,
            thinking,
            output_config: effort.map(|effort| OutputConfig { effort }),
            tool_choice: forbids_tools.then_some(Tag { r#type: "none" }),
            tools: tools.collect(),
            system,
            messages,
        }
    }
}

fn thinking(request: &ModelRequest, max_tokens: u64) -> (Option<Mode>, Option<Effort>) {
    match (request.model.thinking, asked_effort(request)) {
        (Thinking::Adaptive { off, .. }, Some(Effort::None)) => {
            let mode = match off {
                ThinkingOff::Omit => None,
                ThinkingOff::Disabled => Some(Mode::Disabled),
                ThinkingOff::BetweenTools => Some(Mode::BetweenTools),
            };
            (mode, Some(Effort::Low))
        }
        (Thinking::Adaptive { hidden, .. }, effort) => {
            (Some(Mode::Adaptive { display: hidden.then_some("summarized") }), effort)
        }
        (Thinking::OnRequest | Thinking::WithoutTools, Some(effort)) => {
            // The budget is part of the cap, so half is kept for the answer.
            let budget_tokens = request
                .thinking_tokens
                .map_or(thinking_budget(effort), |it| it.max(MIN_THINKING_BUDGET))
                .min(max_tokens / 2);
            let fits = budget_tokens >= MIN_THINKING_BUDGET;
            (fits.then_some(Mode::Enabled { budget_tokens }), None)
        }
        _ => (None, None),
    }
}

fn message<'a>(turn: &'a Turn) -> Message<'a> {
    match turn {
        Turn::User(turn) => {
            let rest = turn.shown.iter().map(|shown| match shown {
                Shown::Text(words) => text(words),
                Shown::Image(shown) => image(shown),
            });
            Message { role: "user", content: turn.answers.iter().map(result).chain(rest).collect() }
        }
        Turn::Assistant(said) => {
            let content = said.iter().filter_map(|said| match said {
                Said::Text(words) => Some(text(words)),
                Said::Thinking { text, signature } => {
                    signature.map(|signature| Content::Thinking { thinking: text, signature })
                }
                Said::RedactedThinking(data) => Some(Content::RedactedThinking { data }),
                Said::Call(Call { id, name, input }) => {
                    Some(Content::ToolUse { id, name, input: *input })
                }
                Said::Opaque(_) => None,
            });
            Message { role: "assistant", content: content.collect() }
        }
    }
}

fn result<'a>(answer: &'a Answer) -> Content<'a> {
    // An error may hold nothing but text.
    let content = if answer.images.is_empty() || answer.is_error {
        Output::Plain(&answer.text)
    } else {
        let images = answer.images.iter().copied().map(image);
        Output::Blocks([text(&answer.text)].into_iter().chain(images).collect())
    };
    let is_error = answer.is_error;
    Content::ToolResult { tool_use_id: &answer.id, content, is_error, cache_control: None }
}

fn image(image: &Image) -> Content<'_> {
    let source = Source { media_type: &image.media_type, data: &image.data };
    Content::Image { source, cache_control: None }
}

fn text(text: &str) -> Content<'_> {
    Content::Text { text, cache_control: None }
}

fn mark_for_cache(content: &mut [Content]) {
    if let Some(
        Content::Text { cache_control, .. }
        | Content::Image { cache_control, .. }
        | Content::ToolResult { cache_control, .. },
    ) = content.last_mut()
    {
        *cache_control = Some(CacheMark::Ephemeral);
    }
}
