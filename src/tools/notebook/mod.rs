//! `NotebookEdit`: changes one cell of a Jupyter notebook. [`show`] is how `Read` presents one.

mod cells;
mod run;
pub mod show;

use std::path::Path;

use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

pub use self::cells::Notebook;
use super::{Args, Place, Plan, Tool, change};
use crate::domain::Effect;

pub const TOOL: Tool = Tool {
    name: "NotebookEdit",
    description: "Change a Jupyter cell. Read the notebook first, for its cells' ids. `replace`, \
        the default, gives the cell `new_source` and clears its outputs. `insert` adds a cell after \
        `cell_id`, or without one at the top, making the notebook if there is none. `delete` removes \
        the cell. Nothing is run.",
    schema,
    plan,
    subject: Some("notebook_path"),
    gist: change::gist,
    runner: Some(run::RUNNER),
};

const KINDS: [&str; 3] = ["code", "markdown", "raw"];
const EMPTY: &str =
    "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n";

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "notebook_path": {"type": "string"},
            "cell_id": {"type": "string"},
            "new_source": {"type": "string"},
            "cell_type": {"type": "string", "enum": KINDS, "description": "Default: as it is, or code"},
            "edit_mode": {"type": "string", "enum": ["replace", "insert", "delete"]},
        },
        "required": ["notebook_path"],
    })
}

pub fn is_notebook(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ipynb"))
}

/// Refuses a change of text that would leave a notebook unreadable.
pub fn check_intact(path: &Path, old: &[u8], new: &[u8]) -> Result<(), String> {
    let broken = || Notebook::parse(new).err().filter(|_| Notebook::parse(old).is_ok());
    match is_notebook(path).then(broken).flatten() {
        Some(why) => Err(format!("It would no longer be a notebook ({why}). Use NotebookEdit.")),
        None => Ok(()),
    }
}

enum Edit<'a> {
    Replace(&'a str, Content<'a>),
    InsertAfter(Option<&'a str>, Content<'a>),
    Delete(&'a str),
}

struct Content<'a> {
    source: &'a str,
    kind: Option<&'static str>,
}

impl<'a> Edit<'a> {
    fn parse(args: Args<'a>) -> Result<Self, String> {
        let content = || {
            let (source, kind) = (args.text("new_source")?, args.choice("cell_type", &KINDS)?);
            Ok::<_, String>(Content { source, kind })
        };
        Ok(match args.choice("edit_mode", &["replace", "insert", "delete"])? {
            Some("insert") => Self::InsertAfter(args.optional("cell_id")?, content()?),
            Some("delete") => Self::Delete(args.required("cell_id")?),
            _ => Self::Replace(args.required("cell_id")?, content()?),
        })
    }

    /// The notebook's new text, and what the model must know of it.
    fn apply(&self, notebook: &Notebook) -> Result<(String, Option<String>), String> {
        let shifted = (!notebook.has_ids).then(|| "Later cells have new numbers.".to_owned());
        Ok(match self {
            Self::Replace(id, content) => {
                let at = notebook.find(id)?;
                (notebook.replace(at, &content.over(notebook.cells[at].clone())), None)
            }
            Self::InsertAfter(id, content) => {
                let at = id.map(|id| notebook.find(id)).transpose()?.map_or(0, |at| at + 1);
                let id = notebook.has_ids.then(|| fresh_id(notebook, content.source));
                let cell = id.iter().map(|id| ("id".into(), json!(id))).collect();
                let id = id.unwrap_or_else(|| cells::by_place(at));
                let note = format!("The new cell is {id}. {}", shifted.unwrap_or_default());
                (notebook.insert(at, &content.over(cell)), Some(note.trim_end().into()))
            }
            Self::Delete(id) => (notebook.delete(notebook.find(id)?), shifted),
        })
    }
}

impl Content<'_> {
    /// `cell` with this content, and with just the fields that its kind may have.
    fn over(&self, mut cell: Map<String, Value>) -> Map<String, Value> {
        let was = cell.get("cell_type").cloned();
        let kind = self.kind.map(Value::from).or(was).unwrap_or_else(|| "code".into());
        if kind == "code" {
            cell.shift_remove("attachments");
            cell.extend([("execution_count".into(), Value::Null), ("outputs".into(), json!([]))]);
        } else {
            cell.retain(|field, _| field != "execution_count" && field != "outputs");
        }
        let source = self.source.replace("\r\n", "\n");
        cell.insert("source".into(), source.split_inclusive('\n').collect());
        cell.entry("metadata").or_insert_with(|| json!({}));
        if cell.insert("cell_type".into(), kind.clone()) != Some(kind) {
            // As Jupyter writes them.
            cell.sort_keys();
        }
        cell
    }
}

/// The same in a dry run as in the real one.
fn fresh_id(notebook: &Notebook, source: &str) -> String {
    let start = xxh3_64(notebook.text.as_bytes()) ^ xxh3_64(source.as_bytes());
    let mut ids = (0..).map(|step| format!("{:08x}", (start as u32).wrapping_add(step)));
    ids.find(|id| notebook.find(id).is_err()).unwrap_or_default()
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let path = place.path(args.required("notebook_path")?);
    if !is_notebook(&path) {
        return Err("`notebook_path` must end with .ipynb.".into());
    }
    Edit::parse(args)?;
    Ok(Plan::Run(vec![Effect::Write(path)]))
}
