//! The flags that choose the model, and what it is told and offered.

use clap::Args;
use serde_json::json;

use crate::domain::settings::Level;
use crate::domain::tool_names;
use crate::runtime::Launch;
use crate::tools;

#[derive(Debug, Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// `provider/model`, or a bare id
    #[arg(short, long)]
    model: Option<String>,
    /// How hard the model thinks: none, minimal, low, medium, high, xhigh, max or ultracode
    #[arg(long, value_name = "LEVEL")]
    effort: Option<Level>,
    /// Think with this many tokens; 0 or `disabled` switches thinking off, and `adaptive` on
    #[arg(long, alias = "max-thinking-tokens", value_name = "TOKENS", value_parser = parse_thinking)]
    thinking: Option<Thinking>,
    /// Finish a turn with this model while the usual one is overloaded or out of reach
    #[arg(long, value_name = "MODEL")]
    fallback_model: Option<String>,
    /// Replace the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system_prompt: Option<String>,
    /// Replace the system prompt with the text of a file
    #[arg(long, value_name = "FILE", conflicts_with = "system_prompt")]
    system_prompt_file: Option<String>,
    /// Add to the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    append_system_prompt: Option<String>,
    /// Offer only these tools, as in "Read,Grep"; "" for none
    #[arg(long, value_name = "NAMES")]
    tools: Option<String>,
    /// Compact the conversation only on /compact
    #[arg(long)]
    no_auto_compact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Thinking {
    Adaptive,
    Tokens(u64),
}

impl ModelFlags {
    pub fn apply(self, launch: &mut Launch) -> Result<(), String> {
        launch.set("model", self.model);
        launch.set("fallback_model", self.fallback_model);
        launch.set("effort", self.effort);
        launch.set("auto_compact", self.no_auto_compact.then_some(false));
        launch.system_prompt_file = self.system_prompt_file;
        let config = &mut launch.config;
        // Either flag wins over all that the files say of thinking.
        if self.effort.is_some() || self.thinking.is_some() {
            let (is_on, budget) = match self.thinking {
                Some(Thinking::Adaptive) => (Some(true), None),
                Some(Thinking::Tokens(tokens)) => (None, Some(tokens)),
                None => (None, None),
            };
            config.layers.run["thinking"] = json!(is_on);
            config.layers.run["thinking_budget"] = json!(budget);
        }
        config.system_prompt = self.system_prompt;
        config.append_system_prompt = self.append_system_prompt;
        let tools = self.tools.filter(|it| it != "default");
        config.tools = tools.as_deref().map(parse_tools).transpose()?;
        Ok(())
    }
}

fn parse_thinking(text: &str) -> Result<Thinking, &'static str> {
    match text {
        "adaptive" => Ok(Thinking::Adaptive),
        "disabled" => Ok(Thinking::Tokens(0)),
        _ => text.parse().map(Thinking::Tokens).or(Err("expected a number, adaptive or disabled")),
    }
}

fn parse_tools(list: &str) -> Result<Vec<String>, String> {
    let names = list.split([',', ' ']).filter(|name| !name.is_empty()).map(|name| {
        let known = tools::names().find(|known| known.eq_ignore_ascii_case(tool_names::ours(name)));
        known.map(str::to_owned).ok_or_else(|| {
            let all = tools::names().collect::<Vec<_>>().join(", ");
            format!("--tools: there is no tool `{name}`. The tools are {all}.")
        })
    });
    names.collect()
}
