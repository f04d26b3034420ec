//! From what the command line asked for to a running program: looks at the machine once, and puts
//! all that it finds into the reducer's [`Boot`].

use std::env;
use std::io::{IsTerminal, Write, stdin, stdout};
use std::path::PathBuf;

use serde::Serialize;
use uuid::Uuid;

use super::clock::Clock;
use super::event_loop::{self, World};
use super::instructions::Reader;
use super::model::Models;
use super::record::Recorder;
use super::sessions::{Resume, Sessions};
use super::setup::load::Sources;
use super::setup::selection::Selection;
use super::setup::start;
use super::terminal;
use crate::app::{self, Boot, Config, FrontEnd};
use crate::host::files;
use crate::host::log;
use crate::policy::{Guard, Rule};
use crate::ui::Look;
use crate::ui::headless::{Format, Source};

/// The turn cap when nobody is watching and none was given.
const HEADLESS_MAX_TURNS: u32 = 100;

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub config: Config,
    /// Inline JSON, or the path of a file.
    pub json_schema: Option<String>,
    pub system_prompt_file: Option<String>,
    pub selection: Selection,
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
    /// `--add-dir`.
    pub folders: Vec<String>,
    pub trust: bool,
    /// Lifts every guard.
    pub unrestricted: bool,
    /// `--mcp-config`: inline JSON, or paths.
    pub mcp_configs: Vec<String>,
    pub is_mcp_strict: bool,
    pub resume: Resume,
    /// No conversation is written to disk.
    pub is_unsaved: bool,
    /// `None` opens the TUI, unless input is piped in.
    pub headless: Option<Headless>,
    pub verbose: bool,
    /// As `verbose`, and to standard error too if no screen is drawn there.
    pub debug: bool,
    pub log_file: Option<PathBuf>,
    /// Where to write a trace.
    pub record: Option<PathBuf>,
}

impl Launch {
    /// Lets a flag, if it was given, win over what the files say of the setting `key`.
    pub fn set(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.config.layers.run[key] = serde_json::json!(value);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Headless {
    pub prompt: String,
    pub source: Source,
    pub format: Format,
}

/// Returns the exit code, or why the program could not start or go on.
pub fn launch(launch: Launch) -> Result<u8, String> {
    let clock = Clock::start();
    let servers = super::mcp::load::Named::from_flags(&launch.mcp_configs, launch.is_mcp_strict)?;
    let sources =
        Sources { servers, selection: launch.selection, ..Sources::locate(launch.trust)? };
    let Sources { project, wych_home, credentials, .. } = sources.clone();
    let front_end = front_end(launch.headless)?;
    let can_ask = matches!(front_end, FrontEnd::Tui(_));
    let debug = launch.debug || is_set("WYCH_DEBUG");
    let verbose = launch.verbose || debug || launch.log_file.is_some();
    let log_file = launch.log_file.unwrap_or_else(|| wych_home.join("logs/wych.log"));
    log::start(log_file, credentials.clone(), verbose, debug && !can_ask);

    let mut config = complete(launch.config, launch.json_schema.as_deref(), &front_end)?;
    if let Some(path) = &launch.system_prompt_file {
        config.system_prompt =
            Some(read(path).map_err(|why| format!("--system-prompt-file: {why}"))?);
    }
    let mut warnings = Vec::new();
    let key_log = (can_ask && is_set("WYCH_DEBUG_INPUT")).then(|| {
        let path = wych_home.join("logs/input.log");
        warnings.push(format!("WYCH_DEBUG_INPUT: what you type is logged in {}.", path.display()));
        log::Keys::new(path, credentials.clone())
    });
    let settings = sources.configure(&mut config, can_ask, &mut warnings)?;
    let mut sessions = Sessions::new(&wych_home, &project, credentials.clone());
    let session = sessions.start(launch.resume, settings.auto_resume && can_ask, &mut warnings)?;
    let model = start::model(&config, &settings, &session.meta.model, can_ask, &mut warnings)?;

    let shell = sources.shell(&settings);
    let mut policy =
        sources.policy(&config, &settings, [launch.allow, launch.deny], &launch.folders)?;
    let is_lifted = |guard: &Guard| launch.unrestricted || is_set(guard.variable());
    policy.lifted = Guard::ALL.into_iter().filter(is_lifted).collect();
    let mut reader = Reader::new(&policy, &project, credentials.clone());
    reader.selection = sources.selection.clone();
    reader.trusts_all = launch.trust;
    config.library = reader.first_library(can_ask);
    let instructions = reader.load();
    let is_repository = project.ancestors().any(|dir| dir.join(".git").exists());
    let seed = Uuid::new_v4().as_u64_pair().1;
    let boot = Boot {
        config,
        model,
        policy,
        session,
        last: if can_ask { sessions.last() } else { None },
        instructions,
        project,
        is_repository,
        front_end,
        warnings,
        seed,
    };
    let at = clock.now();
    let recorder = launch.record.map(|path| Recorder::start(&path, &boot, at, credentials.clone()));
    let recorder = recorder.transpose()?;
    let (state, cmds) = app::init(boot, at)?;

    let world = World {
        sources,
        clock,
        models: Models::new(credentials),
        shell,
        sessions,
        instructions: reader,
        recorder,
        key_log,
        is_unsaved: launch.is_unsaved,
    };
    let code = block_on(event_loop::run(state, cmds, world))?;
    code.map_err(|error| format!("Cannot use the terminal or standard output: {error}"))
}

pub(super) fn block_on<T>(work: impl Future<Output = T>) -> Result<T, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("Cannot start: {error}"))?;
    let result = runtime.block_on(work);
    // A tool that is stuck in the kernel must not hold up the exit.
    runtime.shutdown_background();
    Ok(result)
}

/// Writes a line of a subcommand's output.
pub fn print(line: &str) -> Result<(), String> {
    let written = writeln!(stdout(), "{}", wych_widgets::text::printable(line));
    written.map_err(|error| format!("Cannot write to standard output: {error}"))
}

pub(super) fn var(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn is_set(name: &str) -> bool {
    var(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
}

fn front_end(headless: Option<Headless>) -> Result<FrontEnd, String> {
    let (is_typed, stdout_is_terminal) = (stdin().is_terminal(), stdout().is_terminal());
    let piped = Headless { prompt: String::new(), source: Source::Stdin, format: Format::Text };
    match headless.or((!is_typed).then_some(piped)) {
        Some(Headless { prompt, source, format }) => {
            let nothing_is_piped = is_typed && source == Source::StdinIfPrompt;
            let source = if nothing_is_piped { Source::Argument } else { source };
            Ok(FrontEnd::Headless { prompt, source, format, stdout_is_terminal })
        }
        None if stdout_is_terminal => Ok(FrontEnd::Tui(look())),
        None => Err("Output is not a terminal. To run headless, give a prompt.".into()),
    }
}

pub(super) fn look() -> Look {
    let (columns, rows) = terminal::size();
    let colors = wych_widgets::theme::ColorDepth::of_terminal(var);
    Look { columns, rows, colors, animations: true }
}

/// Adds the parts of the configuration that come from files and the environment.
fn complete(mut config: Config, schema: Option<&str>, front: &FrontEnd) -> Result<Config, String> {
    let schema = schema.map(read_schema).transpose();
    config.output_schema = schema.map_err(|cause| format!("--json-schema: {cause}"))?;
    let limits = &mut config.limits;
    if matches!(front, FrontEnd::Headless { .. }) && config.client.editor.is_none() {
        limits.max_turns.get_or_insert(HEADLESS_MAX_TURNS);
    }
    Ok(config)
}

fn read_schema(source: &str) -> Result<serde_json::Value, String> {
    if source.trim_start().starts_with('{') {
        return serde_json::from_str(source).map_err(|error| error.to_string());
    }
    serde_json::from_str(&read(source)?).map_err(|error| format!("{source}: {error}"))
}

fn read(path: &str) -> Result<String, String> {
    let bytes = files::read_named(path.as_ref(), files::MAX_NAMED_BYTES);
    let bytes = bytes.map_err(|error| format!("{path}: {error}"))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}
