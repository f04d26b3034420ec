//! The tools that a model can call.
//!
//! A tool is a folder and a row in [`BUILT_IN`]. Its `mod.rs` is pure: what the model is told, how
//! arguments are read and what a call would do. Its `run.rs` does it.

mod apply_patch;
mod args;
pub mod ask_user_question;
mod bash;
mod change;
mod edit;
mod glob;
mod grep;
pub mod hidden;
mod present_copy;
mod read;
pub mod run;
mod search;
mod structured_output;
mod text;
mod todo_write;
mod write;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use self::args::Args;
pub use self::args::Place;
pub use self::present_copy::{NAME as PRESENT_COPY, presented};
use self::structured_output::OutputSchema;
use crate::domain::{Effect, Model, Outcome, Question, ToolCall, ToolSpec};

const BUILT_IN: &[Tool] = &[
    read::TOOL,
    write::TOOL,
    edit::TOOL,
    apply_patch::TOOL,
    glob::TOOL,
    grep::TOOL,
    bash::TOOL,
    todo_write::TOOL,
    ask_user_question::TOOL,
    present_copy::TOOL,
];

struct Tool {
    name: &'static str,
    description: &'static str,
    schema: fn() -> Value,
    /// Fails with what is wrong with the arguments.
    plan: fn(Args, Place) -> Result<Plan, String>,
    /// The argument that says what a call is about.
    subject: Option<&'static str>,
    gist: fn(&Outcome) -> String,
    /// `None` for a tool whose plan is always an answer.
    runner: Option<run::Runner>,
}

/// What to do with a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    /// The call is settled without I/O.
    Answer(Outcome),
    /// The call needs its runner, which would have these effects.
    Run(Vec<Effect>),
    /// The call waits for the user.
    Ask(Vec<Question>),
}

/// The tools on offer in one conversation.
#[derive(Clone, Debug)]
pub struct Toolset {
    /// With `Edit`, and with `ApplyPatch` in its place. A call to either is run.
    specs: [Arc<[ToolSpec]>; 2],
    output: Option<OutputSchema>,
}

impl Toolset {
    /// The built-in tools that `offered` accepts, and `StructuredOutput` if there is a schema.
    pub fn new(
        offered: impl Fn(&str) -> bool,
        output_schema: Option<Value>,
    ) -> Result<Self, String> {
        let output = output_schema.as_ref().map(OutputSchema::new).transpose()?;
        let built_in = BUILT_IN.iter().filter(|tool| offered(tool.name)).map(|tool| ToolSpec {
            name: tool.name.to_owned(),
            description: tool.description.to_owned(),
            schema: (tool.schema)(),
        });
        let all: Vec<_> = built_in.chain(output_schema.map(structured_output::spec)).collect();
        let editors = [apply_patch::TOOL.name, edit::TOOL.name];
        let has_both = editors.into_iter().all(&offered);
        let without =
            |name| all.iter().filter(|it| !has_both || it.name != name).cloned().collect();
        let specs = editors.map(without);
        Ok(Self { specs, output })
    }

    pub fn specs(&self, model: &Model) -> Arc<[ToolSpec]> {
        Arc::clone(&self.specs[usize::from(model.writes_patches)])
    }

    fn offers(&self, name: &str) -> bool {
        self.specs.iter().any(|specs| specs.iter().any(|spec| spec.name == name))
    }

    /// Reads a call's arguments. Relative paths start at `dir`, and `~` is `home`.
    pub fn plan(&self, call: &ToolCall, dir: &Path, home: &Path) -> Plan {
        if let Some(output) = self.output.as_ref().filter(|_| call.name == structured_output::NAME)
        {
            return Plan::Answer(output.check(&call.input));
        }
        let Some(tool) = find(&call.name).filter(|tool| self.offers(tool.name)) else {
            return Plan::Answer(self.unknown(&call.name));
        };
        (tool.plan)(Args::of(call), Place { dir, home })
            .unwrap_or_else(|problem| Plan::Answer(Outcome::error(problem)))
    }

    fn unknown(&self, name: &str) -> Outcome {
        let names: Vec<&str> =
            names().chain([structured_output::NAME]).filter(|it| self.offers(it)).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Outcome::error(format!("There is no tool named `{name}` here. Available: {names}."))
    }
}

/// The names of the built-in tools.
pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|tool| tool.name)
}

/// The file, pattern or command of a call, as the model wrote it. May be empty or span lines.
pub fn subject(call: &ToolCall) -> String {
    if call.name == apply_patch::TOOL.name {
        return apply_patch::subject(call);
    }
    let field = find(&call.name).and_then(|tool| tool.subject);
    field.and_then(|field| call.input.get(field)?.as_str()).unwrap_or_default().to_owned()
}

/// A few words on how a call went. May be empty.
pub fn gist(call: &ToolCall, outcome: &Outcome) -> String {
    find(&call.name).map(|tool| (tool.gist)(outcome)).unwrap_or_default()
}

fn find(name: &str) -> Option<&'static Tool> {
    BUILT_IN.iter().find(|tool| tool.name == name)
}

/// Makes a property test try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
