//! The flags that the Claude Agent SDK passes, beyond those of any headless run.

use clap::Args;

use crate::domain::settings::Scope;
use crate::runtime::Launch;
use crate::ui::headless::{Format, Source};

#[derive(Debug, Args)]
#[command(next_help_heading = "Agent SDK")]
pub struct SdkFlags {
    /// Add a stream_event for each piece of a reply as it comes
    #[arg(long)]
    include_partial_messages: bool,
    /// Add an event for each prompt
    #[arg(long)]
    replay_user_messages: bool,
    /// Put approvals and questions to the program on standard input
    #[arg(long, value_name = "stdio")]
    permission_prompt_tool: Option<String>,
    /// With `none`, deny what would be put to it
    #[arg(long, value_name = "WHO", value_parser = ["host", "none"])]
    permission_prompts: Option<String>,
    /// Settings for this run, given inline or as a file
    #[arg(long, value_name = "JSON")]
    settings: Option<String>,
    /// Read settings and instructions only from these: user, project, local
    #[arg(long, value_name = "SOURCES")]
    setting_sources: Option<String>,
    /// No mode needs unlocking
    #[arg(long = "allow-dangerously-skip-permissions", hide = true)]
    _allows_bypass: bool,
    /// Nothing is asked of a model before the first prompt, which follows `initialize`
    #[arg(long = "await-initialize", hide = true)]
    _awaits_initialize: bool,
    #[command(flatten)]
    unsupported: Unsupported,
}

/// Known only so that each can be refused by the name that a program has for it.
#[derive(Debug, Args)]
struct Unsupported {
    #[arg(long, hide = true)]
    betas: Option<String>,
    #[arg(long, hide = true)]
    task_budget: Option<String>,
    #[arg(long, alias = "plugin-dir-no-mcp", hide = true)]
    plugin_dir: Vec<String>,
    #[arg(long, hide = true)]
    session_mirror: bool,
    #[arg(long, hide = true)]
    resume_drops_turn: Option<String>,
    #[arg(long, hide = true)]
    include_hook_events: bool,
    #[arg(long, hide = true)]
    thinking_display: Option<String>,
    #[arg(long, hide = true)]
    agent: Option<String>,
    #[arg(long, hide = true)]
    managed_settings: Option<String>,
    #[arg(long, hide = true)]
    project_config_root: Option<String>,
    #[arg(long, hide = true)]
    initialize_fields: Option<String>,
}

impl SdkFlags {
    /// Comes after the headless flags.
    pub fn apply(self, launch: &mut Launch) -> Result<(), String> {
        self.unsupported.refuse()?;
        let streams_out = launch.headless.as_ref().filter(|it| it.format == Format::StreamJson);
        let streams_in = streams_out.is_some_and(|it| it.source == Source::StreamJson);
        let options = &mut launch.config.client.sdk;
        options.streams = self.include_partial_messages;
        options.echoes = self.replay_user_messages;
        if (options.streams || options.echoes) && streams_out.is_none() {
            return Err("Partial and replayed messages need --output-format stream-json.".into());
        }
        options.asks = match self.permission_prompt_tool.as_deref() {
            None => false,
            Some("stdio") if streams_in => self.permission_prompts.as_deref() != Some("none"),
            Some(_) => return Err(PROMPT_TOOL.into()),
        };
        launch.selection.given = self.settings;
        launch.selection.scopes = self.setting_sources.as_deref().map(scopes).transpose()?;
        Ok(())
    }
}

const PROMPT_TOOL: &str = "--permission-prompt-tool takes only `stdio`, with stream-json as both \
    formats. In the SDK, set can_use_tool.";

impl Unsupported {
    fn refuse(self) -> Result<(), String> {
        let hides_thinking = self.thinking_display.is_some_and(|it| it != "summarized");
        let given = [
            (self.betas.is_some(), "--betas (betas)"),
            (self.task_budget.is_some(), "--task-budget (task_budget)"),
            (!self.plugin_dir.is_empty(), "--plugin-dir (plugins)"),
            (self.session_mirror, "--session-mirror (session_store)"),
            (self.resume_drops_turn.is_some(), "--resume-drops-turn (resume_drops_turn)"),
            (self.include_hook_events, "--include-hook-events (include_hook_events)"),
            (self.agent.is_some(), "--agent (agent)"),
            (self.managed_settings.is_some(), "--managed-settings (managedSettings)"),
            (self.project_config_root.is_some(), "--project-config-root (projectConfigRoot)"),
            (self.initialize_fields.is_some(), "--initialize-fields (settingsDelivery)"),
            (hides_thinking, "--thinking-display other than `summarized`"),
        ];
        let first = given.into_iter().find(|(is_given, _)| *is_given);
        first.map_or(Ok(()), |(_, flag)| Err(format!("{flag} is not supported.")))
    }
}

fn scopes(list: &str) -> Result<Vec<Scope>, String> {
    let names = list.split([',', ' ']).filter(|name| !name.is_empty());
    let scope = |name: &str| match name.to_ascii_lowercase().as_str() {
        "user" => Ok(Scope::User),
        "project" => Ok(Scope::Project),
        "local" => Ok(Scope::Local),
        _ => Err(format!("--setting-sources: `{name}` is not user, project or local.")),
    };
    names.map(scope).collect()
}
