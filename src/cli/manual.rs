//! What is made from the command line's own description: completions and the manual page.

use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::Cli;
use crate::runtime;

/// Terms, each with what it means.
type Terms = &'static [(&'static str, &'static str)];

const DESCRIPTION: &str = "wych reads a repository, edits files and runs commands with any model. \
    With no prompt it opens the TUI, where ? lists the keys and /help the commands. With a prompt, \
    or with piped input, it runs headless and prints the answer.";
const EXAMPLES: Terms = &[
    ("wych", "Open the TUI; ? lists the keys"),
    ("wych -c", "Continue this folder's last conversation"),
    ("cargo test 2>&1 | wych \"why?\"", "Ask about piped input, headless"),
    ("wych -m ollama/qwen3:8b", "Use a local model"),
    ("wych auth login anthropic", "Store a key"),
    ("wych doctor", "Find out why something does not work"),
];
const ENVIRONMENT: Terms = &[
    ("ANTHROPIC_API_KEY, OPENAI_API_KEY, ...", "A provider's key. It wins over a stored one"),
    ("ANTHROPIC_BASE_URL, OPENAI_BASE_URL", "Another server that has that provider's protocol"),
    ("WYCH_HOME", "Where wych keeps its files, in place of ~/.wych"),
    ("WYCH_DEBUG", "As --debug"),
    ("VISUAL, EDITOR", "The editor that Ctrl+G opens"),
];
const FILES: Terms = &[
    ("~/.wych/settings.json", "Your settings. /config lists them"),
    (
        ".wych/settings.json, .wych/settings.local.json",
        "A project's settings, which win over yours",
    ),
    ("AGENTS.md, CLAUDE.md", "Instructions that the model gets with every request"),
    ("~/.wych/auth.json", "Stored keys"),
    ("~/.wych/sessions/", "Saved conversations"),
    ("~/.wych/logs/wych.log", "The log"),
];
const EXIT_STATUS: Terms = &[
    ("0", "The model finished, or you quit"),
    ("1", "An error, such as a bad flag or a request that failed for good"),
    ("2", "A headless run reached a limit on turns, cost, time or tokens"),
    ("128+N", "The signal N ended it: 130 for Ctrl+C"),
];

/// The end of `--help`.
pub fn examples() -> String {
    let lines = EXAMPLES.iter().map(|(line, effect)| format!("\n  {line:32}{effect}"));
    lines.fold("Examples:".into(), |text, line| text + &line)
}

pub fn completions(shell: Shell) -> Result<u8, String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "wych", &mut script);
    print(&script)
}

/// One page, with the subcommands in it: no others are installed.
pub fn page() -> Result<u8, String> {
    let mut wych = Cli::command();
    wych.build();
    let (mut start, mut end) = (Roff::new(), Roff::new());
    start.control("SH", ["NAME"]).text([roman("wych - a coding agent for the terminal")]);
    start.control("SH", ["SYNOPSIS"]).text([bold("wych"), roman(" [OPTIONS] [PROMPT]...")]);
    start.control("br", []).text([bold("wych"), roman(" COMMAND")]);
    start.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]);
    end.control("SH", ["COMMANDS"]);
    wych.get_subcommands_mut().for_each(|command| describe(command, &mut end));
    for (title, terms) in [
        ("ENVIRONMENT", ENVIRONMENT),
        ("FILES", FILES),
        ("EXIT STATUS", EXIT_STATUS),
        ("EXAMPLES", EXAMPLES),
    ] {
        end.control("SH", [title]);
        terms.iter().for_each(|(term, meaning)| define(term, meaning, &mut end));
    }

    let (man, mut page) = (Man::new(wych), Vec::new());
    let written = (man.render_title(&mut page))
        .and_then(|()| start.to_writer(&mut page))
        .and_then(|()| man.render_options_section(&mut page))
        .and_then(|()| end.to_writer(&mut page));
    written.map_err(|error| error.to_string())?;
    print(&page)
}

fn describe(command: &mut Command, page: &mut Roff) {
    if command.has_subcommands() {
        return command.get_subcommands_mut().for_each(|command| describe(command, page));
    }
    let usage = command.render_usage().to_string();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    define(usage.trim_start_matches("Usage: "), &about, page);
    // The options of a conversation have been listed.
    if command.get_arguments().any(|arg| arg.get_id() == "prompt") {
        return;
    }
    page.control("RS", []);
    let is_listed = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
    for arg in command.get_arguments().filter(is_listed) {
        let help = arg.get_help().map(ToString::to_string).unwrap_or_default();
        define(&arg.to_string(), &help, page);
    }
    page.control("RE", []);
}

fn define(term: &str, meaning: &str, page: &mut Roff) {
    page.control("TP", []).text([bold(term)]).text([roman(meaning)]);
}

fn print(text: &[u8]) -> Result<u8, String> {
    runtime::print(String::from_utf8_lossy(text).trim_end()).map(|()| 0)
}
