//! The flags of a run without the TUI.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::runtime::{Headless, Launch};
use crate::ui::headless::{Format, Source};

#[derive(Debug, Args)]
#[command(next_help_heading = "Headless")]
pub struct HeadlessFlags {
    /// Run headless; with no PROMPT, read it from standard input
    #[arg(short, long)]
    pub print: bool,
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

impl HeadlessFlags {
    pub fn apply(self, arguments: Vec<String>, launch: &mut Launch) {
        launch.headless = self.resolve(arguments);
        launch.json_schema = self.json_schema;
    }

    /// Whether a program may be on the other end, waiting for answers to its requests.
    pub fn is_duplex(&self) -> bool {
        self.output_format == Some(Format::StreamJson)
            && self.input_format.as_deref() == Some("stream-json")
    }

    /// Whether a flag asks for a headless run.
    pub fn is_named(&self) -> bool {
        self.print
            || self.output_format.is_some()
            || self.input_format.is_some()
            || self.json_schema.is_some()
    }

    fn resolve(&self, arguments: Vec<String>) -> Option<Headless> {
        if !self.is_named() && arguments.is_empty() {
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
