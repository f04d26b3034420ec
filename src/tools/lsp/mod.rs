//! `LSP`: asks a language server about a file.

mod report;
pub mod run;

use gen_lsp_types::Position;
use serde_json::{Value, json};

use super::text::{as_note, count};
use super::{Args, Place, Plan, Tool};
use crate::domain::lsp::LanguageServer;
use crate::domain::{Effect, Outcome, Reach};

pub const TOOL: Tool = Tool {
    name: "LSP",
    description: "Find definitions, references, types and errors. A language server answers about \
        `file`: `hover`, `definition` and `references` for the name at `line` and `column`, both \
        from 1; `symbols` and `diagnostics` for the whole file. The first call starts the server. \
        From then on, the result of an edit names the errors that it brought into the file.",
    schema,
    plan,
    subject: Some("file"),
    gist,
    runner: Some(run::RUNNER),
};

const ACTIONS: [&str; 5] = ["hover", "definition", "references", "symbols", "diagnostics"];

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ACTIONS},
            "file": {"type": "string"},
            "line": {"type": "integer"},
            "column": {"type": "integer", "description": "In characters; a tab is one"},
        },
        "required": ["action", "file"],
    })
}

#[derive(Clone, Copy)]
enum Action {
    Hover(Spot),
    Definition(Spot),
    References(Spot),
    Symbols,
    Diagnostics,
}

impl Action {
    fn parse(args: Args) -> Result<Self, String> {
        let number = |field| args.positive(field)?.ok_or(format!("`{field}` is required, from 1."));
        let spot = || Ok::<_, String>(Spot { line: number("line")?, column: number("column")? });
        Ok(match args.choice("action", &ACTIONS)?.ok_or("`action` is required.")? {
            "hover" => Self::Hover(spot()?),
            "definition" => Self::Definition(spot()?),
            "references" => Self::References(spot()?),
            "symbols" => Self::Symbols,
            _ => Self::Diagnostics,
        })
    }
}

/// A place as people count it: from 1, in characters. A [`Position`] is from 0, in UTF-16 units.
#[derive(Clone, Copy)]
struct Spot {
    line: usize,
    column: usize,
}

impl Spot {
    fn position(self, text: &str) -> Result<Position, String> {
        let Self { line, column } = self;
        let size = || count(text.lines().count(), "line");
        let row = text.lines().nth(line - 1);
        let row = row.ok_or_else(|| format!("`line` is {line}, but the file has {}", size()))?;
        if column > row.chars().count() + 1 {
            return Err(format!(
                "`column` is {column}, past the end of the line: {}",
                report::excerpt(row)
            ));
        }
        let units: usize = row.chars().take(column - 1).map(char::len_utf16).sum();
        Ok(Position { line: (line - 1) as u32, character: units as u32 })
    }

    /// `row` is the text of the position's line.
    fn of(position: Position, row: &str) -> Self {
        let units = row.encode_utf16().take(position.character as usize);
        Self { line: position.line as usize + 1, column: char::decode_utf16(units).count() + 1 }
    }
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    Action::parse(args)?;
    let (file, equipment) = (args.required("file")?, place.equipment);
    let own = &equipment.language_servers;
    let servers = LanguageServer::candidates(own, &place.dir.join(file));
    let server = servers.first().ok_or(
        "No language server is set up for this kind of file. The user can add one to `lsp_servers`.",
    )?;
    let is_trusted = equipment.is_trusted || own.contains(server);
    Ok(Plan::Run(vec![
        Effect::Read(place.path(file)),
        Effect::Reach(Reach::Analyse { is_trusted }),
    ]))
}

fn gist(outcome: &Outcome) -> String {
    let rows = outcome.text.lines().filter(|line| as_note(line).is_none()).count();
    if outcome.is_error { String::new() } else { count(rows, "line") }
}
