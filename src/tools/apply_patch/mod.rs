//! `ApplyPatch`: changes several files at once, in the format that OpenAI's models are trained on.

mod hunks;
mod parse;
mod run;

use serde_json::{Value, json};

use self::parse::{Section, parse};
use super::{Args, Place, Plan, Tool, change};
use crate::domain::{Effect, ToolCall};

pub const TOOL: Tool = Tool {
    name: "ApplyPatch",
    description: "Change files with a patch. Read a file before you update or delete it. All the \
        changes are saved, or none.\n\
        *** Begin Patch\n\
        *** Add File: path\n\
        +line\n\
        *** Delete File: path\n\
        *** Update File: path\n\
        *** Move to: optional new path\n\
        @@ optional earlier line, such as the function's first\n \
        context\n\
        -old\n\
        +new\n\
        *** End Patch\n\
        Give hunks in order, each with enough context to match once, without `NUMBER→` prefixes. \
        There is no need to read the files again after a success.",
    schema,
    plan,
    subject: None,
    gist: change::gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    json!({"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]})
}

fn sections(args: Args<'_>) -> Result<Vec<Section<'_>>, String> {
    parse(args.required("input")?)
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let sections = sections(args)?;
    let paths = sections.iter().flat_map(Section::paths);
    Ok(Plan::Run(paths.map(|path| Effect::Write(place.path(path))).collect()))
}

/// The files that a call names.
pub fn subject(call: &ToolCall) -> String {
    let sections = sections(Args::of(call)).unwrap_or_default();
    sections.iter().map(|section| section.path).collect::<Vec<_>>().join(", ")
}
