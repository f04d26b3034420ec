//! `Edit`: replaces text in a file, and leaves every other byte as it was.

mod indent;
mod nearest;
mod replace;
mod run;

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool, change};

pub const TOOL: Tool = Tool {
    name: "Edit",
    description: "Replace text in a file that you have read. Copy old_string exactly, without the \
        `NUMBER→` prefixes, with just enough context to occur once; or set replace_all to change \
        every occurrence. For several changes to one file, give `edits` instead: they apply in \
        order, each to the result of the last, and all or none are saved. Line endings and encoding \
        are handled for you. There is no need to read the file again after a success.",
    schema,
    plan,
    subject: Some("file_path"),
    gist: change::gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    let (string, boolean) = (json!({"type": "string"}), json!({"type": "boolean"}));
    json!({
        "type": "object",
        "properties": {
            "file_path": string,
            "old_string": string,
            "new_string": string,
            "replace_all": boolean,
            "edits": {"type": "array", "items": {
                "type": "object",
                "properties": {"old_string": string, "new_string": string, "replace_all": boolean},
                "required": ["old_string", "new_string"],
            }},
        },
        "required": ["file_path"],
    })
}

struct Edit {
    old: String,
    new: String,
    replace_all: bool,
}

impl Edit {
    fn parse(args: Args) -> Result<Self, String> {
        let (old, new) = (args.text("old_string")?, args.text("new_string")?);
        if old.is_empty() {
            return Err("`old_string` is empty. To create or fill a file, use Write.".to_owned());
        }
        if old == new {
            return Err("`old_string` and `new_string` are the same.".to_owned());
        }
        Ok(Self { old: old.into(), new: new.into(), replace_all: args.flag("replace_all")? })
    }

    fn parse_all(args: Args) -> Result<Vec<Self>, String> {
        match args.list("edits", Self::parse)?.filter(|edits| !edits.is_empty()) {
            None => Ok(vec![Self::parse(args)?]),
            Some(edits) if args.optional("old_string")?.is_none() => Ok(edits),
            Some(_) => Err("Give either `old_string` or `edits`, not both.".to_owned()),
        }
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    Edit::parse_all(args)?;
    change::plan(args, place)
}
