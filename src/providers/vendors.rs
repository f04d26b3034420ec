//! The providers, one row each.

use url::Url;

use super::quirks::{Echo, EffortField, Quirks};
use crate::domain::{ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, Api, OPENAI_API_KEY};

#[derive(Debug)]
pub struct Provider {
    /// The first part of a model's name.
    pub name: &'static str,
    /// What people call it.
    pub title: &'static str,
    pub api: Api,
    /// The default address. A local server lists its models at `{home}/models`.
    pub home: &'static str,
    pub address_variable: &'static str,
    /// The variables that may hold its key. The usual one comes first; of several the last wins.
    pub keys: &'static [&'static str],
    /// Where to get a key. Empty for a local server.
    pub key_page: &'static str,
    /// A server that the user runs, which needs no key.
    pub local: bool,
    /// `None` when the server holds whichever models the user put there.
    pub default_model: Option<&'static str>,
    /// Its catalogue describes the same models wherever else they are served.
    pub(super) makes_models: bool,
    pub(super) quirks: Quirks,
}

impl Provider {
    pub(super) fn home_url(&self) -> Url {
        Url::parse(self.home).expect("a row's address is a URL")
    }
}

const HOSTED: Provider = Provider {
    name: "",
    title: "",
    api: Api::ChatCompletions,
    home: "",
    address_variable: "",
    keys: &[],
    key_page: "",
    local: false,
    default_model: None,
    makes_models: true,
    quirks: Quirks::NONE,
};
const LOCAL: Provider = Provider { local: true, makes_models: false, ..HOSTED };

/// In order of preference.
pub static PROVIDERS: [Provider; 12] = [
    Provider {
        name: "anthropic",
        title: "Anthropic",
        api: Api::AnthropicMessages,
        home: "https://api.anthropic.com",
        address_variable: "ANTHROPIC_BASE_URL",
        keys: &[ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN],
        key_page: "https://platform.claude.com/settings/keys",
        default_model: Some("claude-sonnet-5-5"),
        ..HOSTED
    },
    Provider {
        name: "openai",
        title: "OpenAI",
        api: Api::Responses,
        home: "https://api.openai.com/v1",
        address_variable: "OPENAI_BASE_URL",
        keys: &[OPENAI_API_KEY],
        key_page: "https://platform.openai.com/api-keys",
        default_model: Some("gpt-6.1-terra"),
        ..HOSTED
    },
    Provider {
        name: "gemini",
        title: "Google Gemini",
        api: Api::Gemini,
        home: "https://generativelanguage.googleapis.com/v1beta",
        address_variable: "GOOGLE_GEMINI_BASE_URL",
        keys: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        key_page: "https://aistudio.google.com/apikey",
        default_model: Some("gemini-4-neon"),
        ..HOSTED
    },
    Provider {
        name: "openrouter",
        title: "OpenRouter",
        home: "https://openrouter.ai/api/v1",
        address_variable: "OPENROUTER_BASE_URL",
        keys: &["OPENROUTER_API_KEY"],
        key_page: "https://openrouter.ai/settings/keys",
        default_model: Some("anthropic/claude-sonnet-5.5"),
        quirks: Quirks {
            effort: EffortField::Nested,
            cache_marks_for: Some("anthropic/"),
            ..Quirks::NONE
        },
        makes_models: false,
        ..HOSTED
    },
    Provider {
        name: "deepseek",
        title: "DeepSeek",
        home: "https://api.deepseek.com",
        address_variable: "DEEPSEEK_BASE_URL",
        keys: &["DEEPSEEK_API_KEY"],
        key_page: "https://platform.deepseek.com/api_keys",
        default_model: Some("deepseek-v4-pro"),
        quirks: Quirks {
            echo: Echo::RequiredReasoningContent,
            effort: EffortField::Switched,
            ..Quirks::NONE
        },
        ..HOSTED
    },
    Provider {
        name: "mistral",
        title: "Mistral",
        home: "https://api.mistral.ai/v1",
        address_variable: "MISTRAL_BASE_URL",
        keys: &["MISTRAL_API_KEY"],
        key_page: "https://console.mistral.ai/api-keys",
        default_model: Some("mistral-large-4"),
        quirks: Quirks {
            echo: Echo::Chunks,
            no_stream_options: true,
            short_ids: true,
            no_user_after_tool: true,
            ..Quirks::NONE
        },
        ..HOSTED
    },
    Provider {
        name: "xai",
        title: "xAI",
        api: Api::Responses,
        home: "https://api.x.ai/v1",
        address_variable: "XAI_BASE_URL",
        keys: &["XAI_API_KEY"],
        key_page: "https://console.x.ai",
        default_model: Some("grok-4.7"),
        ..HOSTED
    },
    Provider {
        name: "groq",
        title: "Groq",
        home: "https://api.groq.com/openai/v1",
        address_variable: "GROQ_BASE_URL",
        keys: &["GROQ_API_KEY"],
        key_page: "https://console.groq.com/keys",
        default_model: Some("openai/gpt-oss-120b"),
        quirks: Quirks { no_stream_options: true, ..Quirks::NONE },
        makes_models: false,
        ..HOSTED
    },
    Provider {
        name: "llamacpp",
        title: "llama.cpp",
        home: "http://localhost:8080/v1",
        address_variable: "LLAMACPP_BASE_URL",
        keys: &["LLAMA_API_KEY"],
        default_model: Some("default"),
        quirks: Quirks { echo: Echo::ReasoningContent, ..Quirks::NONE },
        ..LOCAL
    },
    Provider {
        name: "ollama",
        title: "Ollama",
        api: Api::Ollama,
        home: "http://localhost:11434/v1",
        address_variable: "OLLAMA_HOST",
        keys: &["OLLAMA_API_KEY"],
        quirks: Quirks { echo: Echo::Reasoning, cuts_prompts: true, ..Quirks::NONE },
        ..LOCAL
    },
    Provider {
        name: "lmstudio",
        title: "LM Studio",
        home: "http://localhost:1234/v1",
        address_variable: "LMSTUDIO_BASE_URL",
        keys: &["LM_API_TOKEN"],
        quirks: Quirks { cuts_prompts: true, ..Quirks::NONE },
        ..LOCAL
    },
    Provider {
        name: "vllm",
        title: "vLLM",
        home: "http://localhost:8000/v1",
        address_variable: "VLLM_BASE_URL",
        keys: &["VLLM_API_KEY"],
        quirks: Quirks { echo: Echo::Reasoning, ..Quirks::NONE },
        ..LOCAL
    },
];

/// The row called `name`, in any letter case.
pub fn provider(name: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_known_to_be_a_secret() {
        let keys: Vec<_> = PROVIDERS.iter().flat_map(|provider| provider.keys).copied().collect();
        assert_eq!([keys, vec![crate::domain::WHISPER_API_KEY]].concat(), crate::domain::KEY_NAMES);
    }
}
