//! `Glob`: finds files by name.

mod run;

use globset::GlobSet;
use serde_json::{Value, json};

use super::search::results::Range;
use super::{Args, Place, Plan, Tool, search};
use crate::domain::Effect;
use crate::domain::platform::slashed;

pub const TOOL: Tool = Tool {
    name: "Glob",
    description: "Find files by name, as in `src/**/*.{ts,tsx}`. A pattern without a slash matches \
        at any depth. Skips what git ignores. Sorted by path.",
    schema,
    plan,
    subject: Some("pattern"),
    gist: search::gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "pattern": {"type": "string"},
            "path": {"type": "string", "description": "Folder. Default: the working directory"},
            "offset": {"type": "integer", "description": "Results to skip"},
        },
        "required": ["pattern"],
    })
}

/// A pattern, split at its first wildcard. The folders before it become part of the call's effect,
/// and the rest only filters a walk below them, so no pattern reaches past what was allowed.
struct Pattern {
    folder: String,
    files: GlobSet,
    max_depth: Option<usize>,
}

impl Pattern {
    fn parse(args: Args) -> Result<Self, String> {
        let pattern = slashed(args.required("pattern")?.as_ref());
        let pattern = &*pattern.to_string_lossy();
        let plain = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
        let (folder, rest) = pattern.split_at(pattern[..plain].rfind('/').map_or(0, |at| at + 1));
        if rest.split('/').any(|part| part == "..") {
            return Err("In `pattern`, `..` can only lead to the folder to search.".to_owned());
        }
        let glob = match rest {
            _ if rest.is_empty() || rest.ends_with('/') => format!("{rest}*"),
            _ if folder.is_empty() => search::anchor(rest),
            _ => rest.to_owned(),
        };
        let max_depth = (!glob.contains("**")).then(|| glob.split('/').count());
        Ok(Self { folder: folder.into(), files: search::compile("pattern", &[glob])?, max_depth })
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    Range::parse(args)?;
    let dir = place.path(args.optional("path")?.unwrap_or("."));
    let root = Place { dir: &dir, ..place }.path(Pattern::parse(args)?.folder);
    Ok(Plan::Run(vec![Effect::Read(root)]))
}
