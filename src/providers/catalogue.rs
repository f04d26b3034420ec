//! What is known about each model. One that is not listed gets cautious defaults and no price.

use crate::domain::Effort::{self, High, Low, Max, Medium, Xhigh};
use crate::domain::Thinking::{self, Never, OnRequest, WithoutTools};
use crate::domain::{Endpoint, LongPrice, Model, Price, ThinkingOff};

const UNKNOWN_WINDOW: u64 = 128_000;

struct Row {
    id: &'static str,
    family: &'static Family,
    /// Input, output, cache read and cache write.
    price: [f64; 4],
}

/// What the models of one generation share.
struct Family {
    provider: &'static str,
    window: u64,
    max_output: u64,
    thinking: Thinking,
    efforts: &'static [Effort],
    /// Above this many prompt tokens, input and output prices rise by these factors.
    surcharge: Option<(u64, f64, f64)>,
}

const OFF_TO_MAX: &[Effort] = &[Effort::None, Low, Medium, High, Xhigh, Max];
const OFF_TO_XHIGH: &[Effort] = &[Effort::None, Low, Medium, High, Xhigh];
const LOW_TO_MAX: &[Effort] = &[Low, Medium, High, Xhigh, Max];

const fn adaptive(off: ThinkingOff) -> Thinking {
    Thinking::Adaptive { hidden: true, off }
}

const CLAUDE_4_5: Family = Family {
    provider: "anthropic",
    window: 200_000,
    max_output: 64_000,
    thinking: OnRequest,
    efforts: OFF_TO_MAX,
    surcharge: None,
};
const OPUS_4: Family = Family { max_output: 32_000, ..CLAUDE_4_5 };
const CLAUDE_4_6: Family = Family {
    thinking: Thinking::Adaptive { hidden: false, off: ThinkingOff::Omit },
    efforts: &[Effort::None, Low, Medium, High, Max],
    ..CLAUDE_4_7
};
const CLAUDE_4_7: Family = Family {
    window: 1_000_000,
    max_output: 128_000,
    thinking: adaptive(ThinkingOff::Omit),
    ..CLAUDE_4_5
};
const CLAUDE_5: Family = Family { thinking: adaptive(ThinkingOff::Disabled), ..CLAUDE_4_7 };
const HAIKU_5_5: Family = Family { surcharge: Some((100_000, 5.0, 5.0)), ..CLAUDE_5 };
const SONNET_5_5: Family = Family { thinking: adaptive(ThinkingOff::BetweenTools), ..CLAUDE_4_7 };
const CLAUDE_ALWAYS_THINKING: Family = Family { efforts: LOW_TO_MAX, ..CLAUDE_4_7 };
/// A Claude that is not listed is taken to be newer than those that are.
const CLAUDE_UNLISTED: Family =
    Family { window: 200_000, max_output: 32_000, ..CLAUDE_ALWAYS_THINKING };

const GPT_4O: Family = Family {
    provider: "openai",
    window: 128_000,
    max_output: 16_384,
    thinking: Never,
    efforts: &[Effort::None],
    surcharge: None,
};
const GPT_4_1: Family = Family { window: 1_047_576, max_output: 32_768, ..GPT_4O };
const GPT_5_2: Family = Family {
    window: 272_000,
    max_output: 128_000,
    thinking: OnRequest,
    efforts: OFF_TO_XHIGH,
    ..GPT_4O
};
const GPT_5_4: Family = Family {
    window: 922_000,
    thinking: WithoutTools,
    surcharge: Some((272_000, 2.0, 1.5)),
    ..GPT_5_2
};
const GPT_6: Family = Family { efforts: OFF_TO_MAX, ..GPT_5_4 };
const GPT_ALWAYS_THINKING: Family = Family { efforts: LOW_TO_MAX, ..GPT_5_4 };

const fn row(id: &'static str, family: &'static Family, price: [f64; 4]) -> Row {
    Row { id, family, price }
}

const ROWS: &[Row] = &[
    row("claude-fable-5-2", &CLAUDE_ALWAYS_THINKING, [8.0, 40.0, 0.2, 10.0]),
    row("claude-fable-5-1", &CLAUDE_ALWAYS_THINKING, [10.0, 50.0, 0.25, 12.5]),
    row("claude-fable-5", &CLAUDE_ALWAYS_THINKING, [10.0, 50.0, 1.0, 12.5]),
    row("claude-opus-5-6", &CLAUDE_ALWAYS_THINKING, [4.0, 20.0, 0.2, 5.0]),
    row("claude-opus-5-5", &CLAUDE_ALWAYS_THINKING, [4.0, 20.0, 0.2, 5.0]),
    row("claude-opus-5", &CLAUDE_5, [5.0, 25.0, 0.5, 6.25]),
    row("claude-opus-4-8", &CLAUDE_4_7, [5.0, 25.0, 0.5, 6.25]),
    row("claude-opus-4-7", &CLAUDE_4_7, [5.0, 25.0, 0.5, 6.25]),
    row("claude-opus-4-6", &CLAUDE_4_6, [5.0, 25.0, 0.5, 6.25]),
    row("claude-opus-4-5", &CLAUDE_4_5, [5.0, 25.0, 0.5, 6.25]),
    row("claude-opus-4-1", &OPUS_4, [15.0, 75.0, 1.5, 18.75]),
    row("claude-opus-4", &OPUS_4, [15.0, 75.0, 1.5, 18.75]),
    row("claude-sonnet-5-6", &CLAUDE_ALWAYS_THINKING, [2.0, 10.0, 0.1, 2.5]),
    row("claude-sonnet-5-5", &SONNET_5_5, [2.0, 10.0, 0.1, 2.5]),
    row("claude-sonnet-5", &CLAUDE_5, [2.0, 10.0, 0.2, 2.5]),
    row("claude-sonnet-4-6", &CLAUDE_4_6, [3.0, 15.0, 0.3, 3.75]),
    row("claude-sonnet-4-5", &CLAUDE_4_5, [3.0, 15.0, 0.3, 3.75]),
    row("claude-sonnet-4", &CLAUDE_4_5, [3.0, 15.0, 0.3, 3.75]),
    row("claude-haiku-5-5", &HAIKU_5_5, [0.1, 0.5, 0.01, 0.125]),
    row("claude-haiku-4-5", &CLAUDE_4_5, [1.0, 5.0, 0.1, 1.25]),
    row("gpt-6.3-astra", &GPT_ALWAYS_THINKING, [8.0, 40.0, 0.4, 10.0]),
    row("gpt-6.2-sol", &GPT_ALWAYS_THINKING, [2.0, 10.0, 0.1, 2.5]),
    row("gpt-6.1-terra", &GPT_6, [1.0, 5.0, 0.05, 1.25]),
    row("gpt-6-sol", &GPT_6, [2.0, 10.0, 0.2, 2.5]),
    row("gpt-6-luna", &GPT_6, [0.1, 0.5, 0.01, 0.125]),
    row("gpt-5.5", &GPT_5_4, [5.0, 30.0, 0.5, 5.0]),
    row("gpt-5.4", &GPT_5_4, [2.5, 15.0, 0.25, 2.5]),
    row("gpt-5.2", &GPT_5_2, [1.75, 14.0, 0.175, 1.75]),
    row("gpt-4.1", &GPT_4_1, [2.0, 8.0, 0.5, 2.0]),
    row("gpt-4.1-mini", &GPT_4_1, [0.4, 1.6, 0.1, 0.4]),
    row("gpt-4o", &GPT_4O, [2.5, 10.0, 1.25, 2.5]),
    row("gpt-4o-mini", &GPT_4O, [0.15, 0.6, 0.075, 0.15]),
];

/// Finds `id`, with or without the date of a snapshot (`-20251001`, `-2024-08-06`).
fn find(id: &str) -> Option<&'static Row> {
    let is_date = |rest: &str| {
        rest.starts_with("-20") && rest.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit())
    };
    ROWS.iter()
        .find(|row| id.strip_prefix(row.id).is_some_and(|rest| rest.is_empty() || is_date(rest)))
}

fn family(id: &str) -> Option<&'static Family> {
    let newer_claude = id.starts_with("claude-") && !id.starts_with("claude-3");
    find(id).map(|row| row.family).or(newer_claude.then_some(&CLAUDE_UNLISTED))
}

/// The provider that makes the model, if that is known.
pub fn maker(id: &str) -> Option<&'static str> {
    family(id).map(|family| family.provider)
}

pub fn describe(id: &str, endpoint: Endpoint) -> Model {
    let (row, family) = (find(id), family(id));
    let scaled = |row: &Row, input: f64, output: f64| Price {
        input: row.price[0] * input,
        output: row.price[1] * output,
        cache_read: row.price[2] * input,
        cache_write: row.price[3] * input,
    };
    let free = || endpoint.is_local().then(Price::default);
    Model {
        id: id.to_owned(),
        window: family.map_or(UNKNOWN_WINDOW, |family| family.window),
        max_output: family.map(|family| family.max_output),
        price: row.map(|row| scaled(row, 1.0, 1.0)).or_else(free),
        long_price: row.and_then(|row| {
            let (above, input, output) = row.family.surcharge?;
            Some(LongPrice { above, price: scaled(row, input, output) })
        }),
        thinking: family.map_or(OnRequest, |family| family.thinking),
        efforts: family.map_or_else(Vec::new, |family| family.efforts.to_vec()),
        endpoint,
    }
}
