//! A model: where it is, what it can take and what it costs.

use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

pub const ANTHROPIC_API_KEY: &str = "ANTHROPIC_API_KEY";
pub const ANTHROPIC_AUTH_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
pub const OPENROUTER_API_KEY: &str = "OPENROUTER_API_KEY";
pub const OPENAI_API_KEY: &str = "OPENAI_API_KEY";
/// For a speech server of the user's own.
pub const WHISPER_API_KEY: &str = "WHISPER_API_KEY";

/// Every variable that holds a provider's key.
pub const KEY_NAMES: [&str; 15] = [
    ANTHROPIC_API_KEY,
    ANTHROPIC_AUTH_TOKEN,
    OPENAI_API_KEY,
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    OPENROUTER_API_KEY,
    "DEEPSEEK_API_KEY",
    "MISTRAL_API_KEY",
    "XAI_API_KEY",
    "GROQ_API_KEY",
    "LLAMA_API_KEY",
    "OLLAMA_API_KEY",
    "LM_API_TOKEN",
    "VLLM_API_KEY",
    WHISPER_API_KEY,
];

/// A wire protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    AnthropicMessages,
    ChatCompletions,
    Responses,
    Gemini,
    Ollama,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub provider: String,
    /// The built-in provider whose quirks and prices the server has.
    pub vendor: String,
    pub api: Api,
    pub base_url: String,
    /// The vendor's own service, which takes fields that compatible servers may reject.
    pub first_party: bool,
    /// The name of the credential to send. Its value never leaves `host`.
    pub key_name: Option<String>,
}

impl Endpoint {
    /// The host and port, for messages. The rest of an address can hold a secret.
    pub fn host(&self) -> String {
        let Ok(url) = Url::parse(&self.base_url) else { return self.provider.clone() };
        url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
    }

    pub fn is_home_of(&self, vendor: &str) -> bool {
        self.first_party && self.vendor == vendor
    }

    /// Whether the server is on this machine.
    pub fn is_local(&self) -> bool {
        is_local(&self.base_url)
    }
}

/// Whether `address` is on this machine.
pub fn is_local(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unspecified(),
        None => false,
    })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub id: String,
    pub endpoint: Endpoint,
    /// The context window, in tokens.
    pub window: u64,
    /// Neither the catalogue, the settings nor the server has said what the window is.
    pub window_is_guess: bool,
    /// The most tokens in one reply, when that is known.
    pub max_output: Option<u64>,
    /// `None` when it is not known.
    pub price: Option<Price>,
    /// Replaces `price` for the whole of a request with a long prompt.
    pub long_price: Option<LongPrice>,
    pub thinking: Thinking,
    /// The levels that the model takes, lowest first. Empty when they are not known.
    pub efforts: Vec<Effort>,
    /// False only when it is known not to.
    pub sees_images: bool,
    /// It is offered `ApplyPatch` in place of `Edit`.
    pub writes_patches: bool,
}

impl Model {
    /// False for the stand-in that the TUI has until a model is set up.
    pub fn is_set(&self) -> bool {
        !self.id.is_empty()
    }

    /// `provider/model`.
    pub fn name(&self) -> String {
        if self.is_set() {
            format!("{}/{}", self.endpoint.provider, self.id)
        } else {
            String::new()
        }
    }

    /// The level to send for `wanted`: the highest that is not above it, or else the lowest.
    /// Only [`Effort::None`] turns thinking off.
    pub fn nearest_effort(&self, wanted: Effort) -> Effort {
        let levels = self.efforts.iter().copied();
        let mut usable = levels.filter(|&level| level != Effort::None || wanted == Effort::None);
        let below = usable.clone().rfind(|&level| level <= wanted);
        below.or_else(|| usable.next()).unwrap_or(wanted)
    }

    /// The cost of one request in US dollars, if the price is known.
    pub fn cost(&self, usage: &Usage) -> Option<f64> {
        let prompt = usage.prompt();
        let long = self.long_price.as_ref().filter(|long| prompt > long.above);
        let price = long.map(|long| &long.price).or(self.price.as_ref())?;
        let per_million = usage.input_tokens as f64 * price.input
            + usage.output_tokens as f64 * price.output
            + usage.cache_read_input_tokens as f64 * price.cache_read
            + usage.cache_creation_input_tokens as f64 * price.cache_write;
        Some(per_million / 1e6)
    }
}

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongPrice {
    /// In prompt tokens, cached or not.
    pub above: u64,
    pub price: Price,
}

/// How a model is told to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    /// It does not think, and rejects being asked to.
    Never,
    /// Only when asked: by a token budget in Messages, by a level in Chat Completions.
    OnRequest,
    /// By a level, but Chat Completions takes tools only at [`Effort::None`].
    WithoutTools,
    /// It decides for itself, guided by a level.
    Adaptive {
        /// Its thinking is hidden unless a summary is asked for.
        hidden: bool,
        off: ThinkingOff,
    },
}

/// What turns adaptive thinking off, in a model that has [`Effort::None`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThinkingOff {
    Omit,
    Disabled,
    BetweenTools,
}

/// How hard a model should think.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// Tokens, in four kinds that do not overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub cache_read_input_tokens: u64,
}

impl Usage {
    /// From counts in which `prompt` includes the tokens read from and written to the cache.
    pub fn from_inclusive(prompt: u64, read: u64, written: u64, output: u64) -> Self {
        Self {
            input_tokens: prompt.saturating_sub(read).saturating_sub(written),
            output_tokens: output,
            cache_creation_input_tokens: written,
            cache_read_input_tokens: read,
        }
    }

    /// The tokens that were sent, cached or not.
    pub fn prompt(&self) -> u64 {
        self.total() - self.output_tokens
    }

    /// How much of the window a request and its reply filled.
    pub fn total(&self) -> u64 {
        self.input_tokens
            .saturating_add(self.output_tokens)
            .saturating_add(self.cache_creation_input_tokens)
            .saturating_add(self.cache_read_input_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        let add = |sum: &mut u64, tokens: u64| *sum = sum.saturating_add(tokens);
        add(&mut self.input_tokens, more.input_tokens);
        add(&mut self.output_tokens, more.output_tokens);
        add(&mut self.cache_creation_input_tokens, more.cache_creation_input_tokens);
        add(&mut self.cache_read_input_tokens, more.cache_read_input_tokens);
    }
}
