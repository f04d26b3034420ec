//! A notebook's cells and where each stands in its text, so that a change to one leaves every other
//! byte as it was.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub type Cell = Map<String, Value>;

/// The minor version of format 4 from which cells have ids.
const IDS_SINCE: u64 = 5;
const MAX_IDS_LISTED: usize = 30;

pub struct Notebook<'a> {
    pub text: &'a str,
    pub cells: Vec<Cell>,
    pub has_ids: bool,
    spans: Vec<Range<usize>>,
    /// Of the list of cells, with its brackets.
    list: Range<usize>,
}

#[derive(Deserialize)]
#[serde(expecting = "a notebook")]
struct Outline<'a> {
    #[serde(borrow)]
    cells: &'a RawValue,
    #[serde(default)]
    nbformat_minor: u64,
}

/// The name of a cell that has no id.
pub fn by_place(index: usize) -> String {
    format!("cell-{index}")
}

impl<'a> Notebook<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Self, String> {
        let text = str::from_utf8(body).map_err(|_| "it is not in UTF-8")?;
        let outline: Outline = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let malformed = |_| "`cells` is not a list of cells";
        let raw: Vec<&RawValue> = serde_json::from_str(outline.cells.get()).map_err(malformed)?;
        let span = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + part.get().len()
        };
        Ok(Self {
            text,
            cells: serde_json::from_str(outline.cells.get()).map_err(malformed)?,
            has_ids: outline.nbformat_minor >= IDS_SINCE,
            spans: raw.into_iter().map(span).collect(),
            list: span(outline.cells),
        })
    }

    /// What the model calls a cell: its id, unless it has none to itself.
    pub fn name(&self, index: usize) -> String {
        let id = self.cells[index].get("id").and_then(Value::as_str);
        id.filter(|id| self.with_id(id).count() == 1).map_or_else(|| by_place(index), String::from)
    }

    fn with_id(&self, id: &str) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(move |&at| self.cells[at].get("id").is_some_and(|it| it == id))
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        let (name, total) = (name.trim(), self.cells.len());
        let found = match self.with_id(name).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => (0..total).find(|&at| by_place(at) == name),
        };
        found.ok_or_else(|| {
            let names: Vec<_> = (0..total.min(MAX_IDS_LISTED)).map(|at| self.name(at)).collect();
            let more = if total > MAX_IDS_LISTED { ", …" } else { "" };
            format!("It has no cell `{name}`. Its cells: {}{more}.", names.join(", "))
        })
    }

    pub fn replace(&self, at: usize, cell: &Cell) -> String {
        self.splice(self.spans[at].clone(), &self.written(cell))
    }

    pub fn insert(&self, at: usize, cell: &Cell) -> String {
        let (cell, gap) = (self.written(cell), self.line_break(2));
        match (self.spans.get(at), self.spans.last()) {
            (Some(next), _) => self.splice(next.start..next.start, &format!("{cell},{gap}")),
            (None, Some(last)) => self.splice(last.end..last.end, &format!(",{gap}{cell}")),
            _ => self.splice(self.list.clone(), &format!("[{gap}{cell}{}]", self.line_break(1))),
        }
    }

    pub fn delete(&self, at: usize) -> String {
        match (self.spans[..at].last(), &self.spans[at], self.spans.get(at + 1)) {
            (_, own, Some(next)) => self.splice(own.start..next.start, ""),
            (Some(previous), own, None) => self.splice(previous.end..own.end, ""),
            (None, _, None) => self.splice(self.list.clone(), "[]"),
        }
    }

    fn splice(&self, old: Range<usize>, new: &str) -> String {
        [&self.text[..old.start], new, &self.text[old.end..]].concat()
    }

    /// The file's line ending and its step of indentation. Both are empty if it is one line.
    fn layout(&self) -> (&'a str, &'a str) {
        let before = &self.text[..self.list.start];
        let Some(at) = before.rfind(['\n', '\r']).filter(|&at| before[..at].contains('{')) else {
            return ("", "");
        };
        let line = &before[at + 1..];
        let ending = if before[..=at].ends_with("\r\n") { "\r\n" } else { &before[at..=at] };
        (ending, &line[..line.len() - line.trim_start().len()])
    }

    fn line_break(&self, depth: usize) -> String {
        let (ending, step) = self.layout();
        ending.to_owned() + &step.repeat(depth)
    }

    fn written(&self, cell: &Cell) -> String {
        let (mut json, format) =
            (Vec::new(), PrettyFormatter::with_indent(self.layout().1.as_bytes()));
        // Writing JSON values to memory cannot fail.
        _ = cell.serialize(&mut Serializer::with_formatter(&mut json, format));
        String::from_utf8_lossy(&json).replace('\n', &self.line_break(2))
    }
}
