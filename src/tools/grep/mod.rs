//! `Grep`: searches the content of files.

mod filter;
mod rows;
mod run;

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use ignore::types::{Types, TypesBuilder};
use serde_json::{Value, json};

use self::filter::Filter;
use super::search::results::Range;
use super::{Args, Place, Plan, Tool, search};
use crate::domain::Effect;

pub const TOOL: Tool = Tool {
    name: "Grep",
    description: "Search the content of files with a regular expression in ripgrep's syntax: \
        escape literal brackets, as in `fn main\\(`. Skips binary files and what git ignores. Use \
        it to find a definition, every caller of what you are about to change, and code that \
        already does what you need.",
    schema,
    plan,
    subject: Some("pattern"),
    gist: search::gist,
    runner: Some(run::RUNNER),
};

fn schema() -> Value {
    let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
    json!({
        "type": "object",
        "properties": {
            "pattern": {"type": "string"},
            "path": field("string", "File or folder. Default: the working directory"),
            "glob": field("string", "Only these files, as in `*.rs`; a leading `!` excludes"),
            "type": field("string", "Only this file type, as in `py`"),
            "output_mode": {
                "type": "string",
                "enum": ["files_with_matches", "content", "count"],
                "description": "Default: files_with_matches. content gives path:line:text",
            },
            "-i": field("boolean", "Ignore case"),
            "-A": field("integer", "Lines after each match"),
            "-B": field("integer", "Lines before"),
            "-C": field("integer", "Lines before and after"),
            "multiline": field("boolean", "A match, and `.`, may span lines"),
            "head_limit": field("integer", "Most rows to return. Default 200"),
            "offset": field("integer", "Rows to skip"),
        },
        "required": ["pattern"],
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Files,
    Content,
    Count,
}

struct Query<'a> {
    pattern: &'a str,
    ignore_case: bool,
    multiline: bool,
    mode: Mode,
    before: usize,
    after: usize,
    filter: Filter,
    file_type: Option<&'a str>,
    range: Range,
}

impl<'a> Query<'a> {
    fn parse(args: Args<'a>) -> Result<Self, String> {
        let around = args.positive("-C")?.or(args.positive("context")?);
        let (before, after) = (args.positive("-B")?.or(around), args.positive("-A")?.or(around));
        let mode = match args.optional("output_mode")? {
            // Asking for context is asking for lines.
            None if before.or(after).is_some() => Mode::Content,
            None | Some("files_with_matches") => Mode::Files,
            Some("content") => Mode::Content,
            Some("count") => Mode::Count,
            _ => return Err("`output_mode` must be files_with_matches, content or count.".into()),
        };
        let context = |lines: Option<usize>| lines.filter(|_| mode == Mode::Content).unwrap_or(0);
        Ok(Self {
            pattern: args.required("pattern")?,
            ignore_case: args.flag("-i")?,
            multiline: args.flag("multiline")?,
            mode,
            before: context(before),
            after: context(after),
            filter: Filter::parse(args.optional("glob")?.unwrap_or_default())?,
            file_type: args.optional("type")?,
            range: Range::parse(args)?,
        })
    }

    /// Left to the runner, as a large pattern takes a while to compile.
    fn matcher(&self) -> Result<RegexMatcher, String> {
        RegexMatcherBuilder::new()
            .case_insensitive(self.ignore_case)
            .multi_line(true)
            .dot_matches_new_line(self.multiline)
            // Lets `$` match before CRLF. It also sets the terminator, so it has to come first.
            .crlf(true)
            .line_terminator((!self.multiline).then_some(b'\n'))
            .build(self.pattern)
            .map_err(|error| match error.kind() {
                grep_regex::ErrorKind::NotAllowed(_) => {
                    "`pattern` holds a line break, which needs `multiline`.".to_owned()
                }
                _ => format!("`pattern` is not a valid regular expression: {error}"),
            })
    }

    fn types(&self) -> Result<Types, String> {
        let Some(name) = self.file_type else { return Ok(Types::empty()) };
        let types = TypesBuilder::new().add_defaults().select(name).build();
        types.map_err(|_| format!("`type` does not know `{name}`. Use `glob`."))
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    Query::parse(args)?;
    Ok(Plan::Run(vec![Effect::Read(place.path(args.optional("path")?.unwrap_or(".")))]))
}
