//! How one server's Chat Completions differs from the plainest form of it.

use super::vendors::provider;
use crate::domain::Endpoint;

#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    pub echo: Echo,
    pub effort: EffortField,
    /// It reports usage unasked, and has no `stream_options`.
    pub no_stream_options: bool,
    /// A call's id must be nine letters and digits.
    pub short_ids: bool,
    /// A `user` message may not follow a `tool` one.
    pub no_user_after_tool: bool,
    /// Models whose id holds this cache only up to a `cache_control` mark.
    pub cache_marks_for: Option<&'static str>,
    /// It may drop part of a prompt that is too long, and answer all the same.
    pub cuts_prompts: bool,
}

/// Where a model's earlier thinking goes back to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    Nowhere,
    ReasoningContent,
    /// Every assistant message must have the field, if only empty.
    RequiredReasoningContent,
    Reasoning,
    /// As a `thinking` chunk in the content.
    Chunks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffortField {
    /// `reasoning_effort`.
    Level,
    /// `reasoning.effort`.
    Nested,
    /// `thinking.type` turns it on or off, and `reasoning_effort` has only the levels above off.
    Switched,
}

impl Quirks {
    pub const NONE: Self = Self {
        echo: Echo::Nowhere,
        effort: EffortField::Level,
        no_stream_options: false,
        short_ids: false,
        no_user_after_tool: false,
        cache_marks_for: None,
        cuts_prompts: false,
    };

    pub fn of(endpoint: &Endpoint) -> Self {
        provider(&endpoint.vendor).map_or(Self::NONE, |vendor| vendor.quirks)
    }
}
