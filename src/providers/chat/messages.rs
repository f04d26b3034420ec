//! The messages of a Chat Completions request.
//!
//! Content is one string wherever it can be, and the system message is always first: some chat
//! templates take nothing else.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use super::extras::{CALL_EXTRAS, DETAILS};
use crate::domain::ModelRequest;
use crate::providers::history::is_blank;
use crate::providers::quirks::{Echo, Quirks};
use crate::providers::turn::{Arguments, DataUrl, Said, Shown, Turn, UserTurn, paragraphs};
use crate::providers::{CACHED_USER_TURNS, CacheMark};

/// Stands between a result and the user's next words, where those may not touch.
const BRIDGE: &str = "I have the results.";

#[derive(Default, Serialize)]
pub struct Message<'a> {
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    content: Option<Content<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(Cow<'a, str>),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text {
        text: Cow<'a, str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMark>,
    },
    ImageUrl {
        image_url: Address<'a>,
    },
    Thinking {
        thinking: Vec<Part<'a>>,
    },
}

#[derive(Serialize)]
struct Address<'a> {
    url: DataUrl<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Invocation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    #[serde(serialize_with = "Arguments::as_text")]
    arguments: Arguments<'a>,
}

pub struct Messages<'a> {
    quirks: Quirks,
    /// Only a part can carry a mark, so all content that could get one is written as parts.
    marks_cache: bool,
    all: Vec<Message<'a>>,
}

impl<'a> Messages<'a> {
    pub fn write(request: &'a ModelRequest, turns: &'a [Turn]) -> Vec<Message<'a>> {
        let model = &request.model;
        let quirks = Quirks::of(&model.endpoint);
        let marks_cache = quirks.cache_marks_for.is_some_and(|part| model.id.contains(part));
        let mut this = Self { quirks, marks_cache, all: Vec::with_capacity(turns.len() + 1) };
        if !is_blank(&request.system) {
            let role = if model.endpoint.is_home_of("openai") { "developer" } else { "system" };
            this.all.push(this.plain(role, (&*request.system).into()));
            this.mark_last();
        }
        for (index, turn) in turns.iter().enumerate() {
            match turn {
                Turn::Assistant(said) => this.assistant(said),
                Turn::User(turn) => {
                    this.user(turn);
                    if turns.len() - index < 2 * CACHED_USER_TURNS {
                        this.mark_last();
                    }
                }
            }
        }
        this.all
    }

    fn plain(&self, role: &'static str, words: Cow<'a, str>) -> Message<'a> {
        let content = if self.marks_cache {
            Content::Parts(vec![text(words)])
        } else {
            Content::Plain(words)
        };
        Message { role, content: Some(content), ..Message::default() }
    }

    fn mark_last(&mut self) {
        if self.marks_cache
            && let Some(Message { content: Some(Content::Parts(parts)), .. }) = self.all.last_mut()
            && let Some(Part::Text { cache_control, .. }) =
                parts.iter_mut().rfind(|part| matches!(part, Part::Text { .. }))
        {
            *cache_control = Some(CacheMark::Ephemeral);
        }
    }

    fn user(&mut self, turn: &'a UserTurn) {
        for answer in &turn.answers {
            let tool_call_id = Some(&*answer.id);
            self.all.push(Message { tool_call_id, ..self.plain("tool", answer.flagged()) });
        }
        let shown = turn.after_answers();
        if self.quirks.no_user_after_tool && !turn.answers.is_empty() && !shown.is_empty() {
            self.all.push(self.plain("assistant", BRIDGE.into()));
        }
        if shown.iter().any(|shown| shown.image().is_some()) {
            let parts = shown.into_iter().map(|shown| match shown {
                Shown::Text(words) => text(words),
                Shown::Image(image) => {
                    Part::ImageUrl { image_url: Address { url: DataUrl(image) } }
                }
            });
            let content = Some(Content::Parts(parts.collect()));
            self.all.push(Message { role: "user", content, ..Message::default() });
        } else if let Some(words) = paragraphs(shown.into_iter().filter_map(Shown::into_text)) {
            self.all.push(self.plain("user", words));
        }
    }

    fn assistant(&mut self, said: &'a [Said]) {
        let extra = |key| {
            said.iter()
                .find_map(|said| if let Said::Opaque(it) = said { it.get(key) } else { None })
        };
        let calls = said.iter().filter_map(Said::call).enumerate().map(|(index, call)| Call {
            id: &call.id,
            function: Invocation { name: &call.name, arguments: call.input },
            extra_content: extra(CALL_EXTRAS).and_then(|extras| extras.get(index.to_string())),
        });
        let words = || paragraphs(said.iter().filter_map(Said::text));
        let thinking = || paragraphs(said.iter().filter_map(Said::thinking));
        let mut message = Message {
            role: "assistant",
            content: words().map(Content::Plain),
            reasoning_details: extra(DETAILS),
            tool_calls: calls.collect(),
            ..Message::default()
        };
        match self.quirks.echo {
            Echo::Nowhere => {}
            Echo::ReasoningContent => message.reasoning_content = thinking(),
            Echo::RequiredReasoningContent => {
                message.reasoning_content = Some(thinking().unwrap_or_default());
            }
            Echo::Reasoning => message.reasoning = thinking(),
            Echo::Chunks => {
                if let Some(thinking) = thinking() {
                    let thinking = Part::Thinking { thinking: vec![text(thinking)] };
                    let parts = [thinking].into_iter().chain(words().map(text));
                    message.content = Some(Content::Parts(parts.collect()));
                }
            }
        }
        self.all.push(message);
    }
}

fn text(text: Cow<'_, str>) -> Part<'_> {
    Part::Text { text, cache_control: None }
}
