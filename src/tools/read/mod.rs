//! `Read`: a page of a text file or a notebook, an image, or a folder's listing.

mod page;
mod run;

use serde_json::{Value, json};

use super::text::{as_note, count};
use super::{Args, Place, Plan, Tool};
use crate::domain::{Effect, Outcome};

pub const TOOL: Tool = Tool {
    name: "Read",
    description: "Read a text file, notebook or image, or list a folder. Each line comes as `NUMBER→text`: all that \
        follows the arrow, indentation included, is the file's own. One call gives up to 2000 \
        lines and says where to continue. Read enough around the code that you will change to \
        learn its conventions, and ask for several files in one turn.",
    schema,
    plan,
    subject: Some("file_path"),
    gist,
    runner: Some(run::RUNNER),
};

const DEFAULT_LINES: usize = 2000;

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "file_path": {"type": "string", "description": "Absolute, or from the working directory"},
            "offset": {"type": "integer", "description": "First line, from 1"},
            "limit": {"type": "integer", "description": "Number of lines"},
        },
        "required": ["file_path"],
    })
}

/// The lines that a call asks for.
#[derive(Clone, Copy)]
struct Window {
    first: usize,
    lines: usize,
}

impl Window {
    fn parse(args: Args) -> Result<Self, String> {
        Ok(Self {
            first: args.positive("offset")?.unwrap_or(1),
            lines: args.positive("limit")?.unwrap_or(DEFAULT_LINES),
        })
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let path = place.path(args.required("file_path")?);
    Window::parse(args)?;
    Ok(Plan::Run(vec![Effect::Read(path)]))
}

fn gist(outcome: &Outcome) -> String {
    if outcome.is_error {
        return String::new();
    }
    if let Some(image) = outcome.images.first().filter(|_| outcome.facts.is_empty()) {
        return format!("{}×{}", image.width, image.height);
    }
    let rows = outcome.text.lines().filter(|line| as_note(line).is_none()).count();
    // Only a file has content to have been seen.
    count(rows, if outcome.facts.is_empty() { "item" } else { "line" })
}
