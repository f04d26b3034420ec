//! `Memory`: adds a note to those that every conversation starts with, or takes one out. It is run
//! by the reader of instruction files, which knows where they are kept.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Bucket, Note, ToolCall};

pub const NAME: &str = "Memory";

pub(super) const TOOL: Tool = Tool {
    name: NAME,
    description: "Save or forget a lasting note. Later conversations start with these notes. Keep \
        one fact to a note, and only what the code and its history do not show. Buckets: user (who \
        they are; all projects), feedback (how they want work done), project (the default) and \
        reference (where things are).",
    schema,
    plan,
    subject: Some("note"),
    gist: |outcome| if outcome.is_error { String::new() } else { outcome.text.clone() },
    runner: None,
};

pub enum Wish {
    Save(Note),
    Forget(String),
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "note": {"type": "string"},
            "bucket": {"type": "string", "enum": Bucket::ALL.map(Bucket::name)},
            "forget": {"type": "boolean", "description": "Remove the note with this whole text"},
        },
        "required": ["note"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    read(args).map(|_| Plan::Run(Vec::new()))
}

pub fn wish(call: &ToolCall) -> Result<Wish, String> {
    read(Args::of(call))
}

fn read(args: Args) -> Result<Wish, String> {
    let text = args.required("note")?.to_owned();
    let bucket = args.optional("bucket")?.map_or(Some(Bucket::Project), Bucket::named);
    let bucket = bucket.ok_or("`bucket` must be user, feedback, project or reference.")?;
    Ok(match args.flag("forget")? {
        true => Wish::Forget(text),
        false => Wish::Save(Note { bucket, text, is_extracted: true }),
    })
}
