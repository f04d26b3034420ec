//! The command line. Flags resolve to one [`Launch`] before any work starts.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use serde_json::{Value, json};

use crate::agent::Limits;
use crate::app::Config;
use crate::domain::settings::Level;
use crate::domain::settings::schema::SCHEMA;
use crate::domain::{SessionId, parse_seconds};
use crate::policy::{Mode, Rule};
use crate::runtime::{self, Auth, Headless, Launch, Resume};
use crate::tools;
use crate::ui::headless::{Format, Source};

/// A coding agent for the terminal. With no prompt it opens the TUI; with one it runs headless.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run one prompt headless, as -p does
    Run(Box<Options>),
    /// Store, remove and list providers' keys
    #[command(subcommand)]
    Auth(AuthCommand),
    /// Check the set-up, and say what to do about each fault
    Doctor {
        /// Also have the model call a tool, in two small requests
        #[arg(long)]
        live: bool,
        /// Check this model
        #[arg(short, long)]
        model: Option<String>,
        /// Count the project's files as trusted
        #[arg(long)]
        trust: bool,
    },
    /// Print the JSON Schema of the settings files
    Schema,
}

#[derive(Debug, Args)]
pub struct Options {
    /// What to do. Piped input is attached to it; `-` waits for that input however long it takes
    prompt: Vec<String>,
    /// Print only lines of text, for screen readers and dumb terminals
    #[arg(long)]
    plain: bool,
    /// Write a detailed log
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    session: SessionFlags,
    #[command(flatten)]
    permissions: PermissionFlags,
    #[command(flatten)]
    headless: HeadlessFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Model")]
struct ModelFlags {
    /// `provider/model`, or a bare id
    #[arg(short, long)]
    model: Option<String>,
    /// How hard the model thinks: none, minimal, low, medium, high, xhigh, max or ultracode
    #[arg(long, value_name = "LEVEL")]
    effort: Option<Level>,
    /// Think with this many tokens; 0 switches thinking off
    #[arg(long, value_name = "TOKENS")]
    thinking: Option<u64>,
    /// Finish a turn with this model while the usual one is overloaded or out of reach
    #[arg(long, value_name = "MODEL")]
    fallback_model: Option<String>,
    /// Replace the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system_prompt: Option<String>,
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

#[derive(Debug, Args)]
#[command(next_help_heading = "Session")]
#[group(multiple = false)]
struct SessionFlags {
    /// Continue this folder's latest session
    #[arg(short, long)]
    r#continue: bool,
    /// Continue the session ID; without an ID, as -c
    #[arg(short, long, value_name = "ID")]
    resume: Option<Option<SessionId>>,
    /// Continue the session ID, or create it
    #[arg(long, value_name = "ID")]
    session_id: Option<SessionId>,
    /// Start a new session, even if `auto_resume` is set
    #[arg(long)]
    new: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Permissions")]
struct PermissionFlags {
    /// default, acceptEdits, plan or bypassPermissions
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<Mode>,
    /// The same as --permission-mode bypassPermissions
    #[arg(long, visible_alias = "yolo", conflicts_with = "permission_mode")]
    dangerously_skip_permissions: bool,
    /// Allow without asking, as in "Edit,Bash(cargo test *)"
    #[arg(long, alias = "allowedTools", value_name = "RULES")]
    allowed_tools: Vec<String>,
    /// Deny in every mode
    #[arg(long, alias = "disallowedTools", value_name = "RULES")]
    disallowed_tools: Vec<String>,
    /// Add a folder to the workspace
    #[arg(long, value_name = "FOLDER")]
    add_dir: Vec<String>,
    /// For this run, let the project's settings and .env widen access
    #[arg(long)]
    trust: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Headless")]
struct HeadlessFlags {
    /// Run headless; with no PROMPT, read it from standard input
    #[arg(short, long)]
    print: bool,
    /// What to write to standard output
    #[arg(long, visible_alias = "output", value_name = "FORMAT", value_parser = formats())]
    output_format: Option<Format>,
    /// What standard input holds
    #[arg(long, value_name = "FORMAT", value_parser = ["text", "stream-json"])]
    input_format: Option<String>,
    /// Ask for a result that fits this JSON Schema, given inline or as a file
    #[arg(long, value_name = "SCHEMA")]
    json_schema: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Model replies per prompt [headless default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_turns: Option<u32>,
    /// Make no further request once this much has been spent
    #[arg(long, value_name = "USD", value_parser = parse_dollars)]
    max_budget_usd: Option<f64>,
    /// Tokens per reply
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
    /// Time per prompt
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    max_time: Option<Duration>,
}

#[derive(Debug, Subcommand)]
pub enum AuthCommand {
    /// Store a key, typed or piped in; for openrouter, sign in with a browser
    Login {
        provider: Option<String>,
        /// Ask for the key instead of opening a browser
        #[arg(long)]
        paste: bool,
    },
    /// Remove a stored key
    Logout { provider: Option<String> },
    /// Say which keys there are, and where each comes from
    Status,
}

impl Cli {
    /// Returns the exit code.
    pub fn run(self) -> Result<u8, String> {
        match self.command {
            Some(Command::Run(mut options)) => {
                options.headless.print = true;
                runtime::launch(options.resolve()?)
            }
            Some(Command::Auth(action)) => runtime::auth(match action {
                AuthCommand::Login { provider, paste } => Auth::Login { provider, paste },
                AuthCommand::Logout { provider } => Auth::Logout { provider },
                AuthCommand::Status => Auth::Status,
            }),
            Some(Command::Doctor { live, model, trust }) => runtime::doctor(model, live, trust),
            Some(Command::Schema) => runtime::print(&format!("{:#}", *SCHEMA)).map(|()| 0),
            None => runtime::launch(self.options.resolve()?),
        }
    }
}

impl Options {
    fn resolve(self) -> Result<Launch, String> {
        let Self { prompt, plain, verbose, model, session, permissions, headless, limits } = self;
        let LimitFlags { max_turns, max_budget_usd, max_tokens, max_time } = limits;
        let mut config = Config {
            system_prompt: model.system_prompt,
            append_system_prompt: model.append_system_prompt,
            tools: model
                .tools
                .filter(|it| it != "default")
                .as_deref()
                .map(parse_tools)
                .transpose()?,
            max_tokens,
            limits: Limits { max_turns, max_budget_usd, max_time },
            ..Config::default()
        };
        let bypass = permissions.dangerously_skip_permissions.then_some(Mode::BypassPermissions);
        let mode = bypass.or(permissions.permission_mode);
        let settings = [
            ("model", json!(model.model)),
            ("fallback_model", json!(model.fallback_model)),
            ("effort", json!(model.effort)),
            ("auto_compact", json!(model.no_auto_compact.then_some(false))),
            ("plain", json!(plain.then_some(true))),
            ("permissions", json!(mode.map(|mode| json!({ "defaultMode": mode })))),
        ];
        config.layers.run = settings.into_iter().filter(|(_, value)| !value.is_null()).collect();
        // Either flag wins over all that the files say of thinking.
        if model.effort.is_some() || model.thinking.is_some() {
            config.layers.run["thinking"] = Value::Null;
            config.layers.run["thinking_budget"] = json!(model.thinking);
        }
        Ok(Launch {
            config,
            folders: permissions.add_dir,
            trust: permissions.trust,
            allow: parse_rules("--allowed-tools", &permissions.allowed_tools)?,
            deny: parse_rules("--disallowed-tools", &permissions.disallowed_tools)?,
            resume: session.resolve(),
            headless: headless.resolve(prompt),
            json_schema: headless.json_schema,
            verbose,
        })
    }
}

impl SessionFlags {
    fn resolve(self) -> Resume {
        match self {
            Self { session_id: Some(id), .. } => Resume::OrCreate(id),
            Self { resume: Some(Some(id)), .. } => Resume::Existing(id),
            Self { resume: Some(None), .. } | Self { r#continue: true, .. } => Resume::Newest,
            Self { new: true, .. } => Resume::Nothing,
            _ => Resume::Unspecified,
        }
    }
}

impl HeadlessFlags {
    fn resolve(&self, arguments: Vec<String>) -> Option<Headless> {
        let names_a_format = self.output_format.is_some()
            || self.input_format.is_some()
            || self.json_schema.is_some();
        if !self.print && !names_a_format && arguments.is_empty() {
            return None;
        }
        let (dashes, words): (Vec<_>, Vec<_>) = arguments.into_iter().partition(|it| it == "-");
        let source = match self.input_format.as_deref() {
            Some("stream-json") => Source::StreamJson,
            _ if words.is_empty() || !dashes.is_empty() => Source::Stdin,
            _ => Source::StdinIfPrompt,
        };
        let format = self.output_format.unwrap_or(Format::Text);
        Some(Headless { prompt: words.join(" "), source, format })
    }
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["text", "json", "stream-json"]).map(|name| match name.as_str() {
        "json" => Format::Json,
        "stream-json" => Format::StreamJson,
        _ => Format::Text,
    })
}

fn parse_dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected an amount above 0")
}

fn parse_tools(list: &str) -> Result<Vec<String>, String> {
    let names = list.split([',', ' ']).filter(|name| !name.is_empty()).map(|name| {
        let known = tools::names().find(|known| known.eq_ignore_ascii_case(name));
        known.map(str::to_owned).ok_or_else(|| {
            let all = tools::names().collect::<Vec<_>>().join(", ");
            format!("--tools: there is no tool `{name}`. The tools are {all}.")
        })
    });
    names.collect()
}

fn parse_rules(flag: &str, lists: &[String]) -> Result<Vec<Rule>, String> {
    let lists: Result<Vec<_>, _> = lists.iter().map(|list| Rule::parse_list(list)).collect();
    Ok(lists.map_err(|cause| format!("{flag}: {cause}"))?.concat())
}
