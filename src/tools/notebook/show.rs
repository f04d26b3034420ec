//! A notebook as a model reads it: each cell's source, and the gist of its outputs.

use serde_json::Value;
use wych_widgets::text::printable;

use super::Notebook;
use crate::tools::text::{add_note, count};

const MAX_OUTPUT_BYTES: usize = 2000;
const MAX_CELL_BYTES: usize = 64 * 1024;
const MAX_PICTURES: usize = 8;
const PICTURES: [&str; 2] = ["image/png", "image/jpeg"];

#[derive(Default)]
pub struct Shown {
    pub text: String,
    /// In base64.
    pub pictures: Vec<String>,
}

impl Shown {
    /// Up to `limit` cells from the `first`, counting from 1, until there are `max_bytes`.
    pub fn of(
        notebook: &Notebook,
        first: usize,
        limit: usize,
        max_bytes: usize,
    ) -> Result<Self, String> {
        let (mut this, total, mut next) = (Self::default(), notebook.cells.len(), first);
        if first > total.max(1) {
            return Err(format!(
                "`offset` is {first}, but the notebook has {}.",
                count(total, "cell")
            ));
        }
        for (index, cell) in notebook.cells.iter().enumerate().skip(first - 1).take(limit) {
            if this.text.len() >= max_bytes || this.pictures.len() >= MAX_PICTURES {
                break;
            }
            let kind = cell.get("cell_type").and_then(Value::as_str).unwrap_or_default();
            this.part(
                &format!("Cell {}, {kind}", notebook.name(index)),
                &joined(cell.get("source")),
                MAX_CELL_BYTES,
            );
            this.outputs(cell.get("outputs").and_then(Value::as_array).map_or(&[], Vec::as_slice));
            next += 1;
        }
        if next <= total {
            let note =
                format!("Cells {first}-{} of {total}. Continue with offset {next}.", next - 1);
            add_note(&mut this.text, &note);
        } else {
            add_note(
                &mut this.text,
                &format!("A notebook of {}. NotebookEdit changes them.", count(total, "cell")),
            );
        }
        Ok(this)
    }

    fn outputs(&mut self, outputs: &[Value]) {
        let mut text = String::new();
        for output in outputs {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &self.output(output);
        }
        if !outputs.is_empty() {
            self.part("Output", &printable(&text), MAX_OUTPUT_BYTES);
        }
    }

    fn output(&mut self, output: &Value) -> String {
        if let Some(trace) = output["traceback"].as_array() {
            let error =
                format!("{}: {}", joined(output.get("ename")), joined(output.get("evalue")));
            return trace
                .iter()
                .filter_map(Value::as_str)
                .fold(error, |all, line| all + "\n" + line);
        }
        let Some(data) = output["data"].as_object() else { return joined(output.get("text")) };
        let picture = PICTURES.iter().find_map(|kind| data.get(*kind));
        if picture.is_some() && self.pictures.len() < MAX_PICTURES {
            self.pictures.push(joined(picture).split_whitespace().collect());
            return format!("[Image {}]", self.pictures.len());
        }
        match data.get("text/markdown").or(data.get("text/plain")) {
            None => format!("[Not shown: {}]", data.keys().cloned().collect::<Vec<_>>().join(", ")),
            text => joined(text),
        }
    }

    /// Of a long text, both ends.
    fn part(&mut self, heading: &str, text: &str, max_bytes: usize) {
        add_note(&mut self.text, heading);
        self.text.push('\n');
        if text.len() <= max_bytes {
            return self.text.push_str(text);
        }
        let head = text.floor_char_boundary(max_bytes / 2);
        let tail = text.ceil_char_boundary(text.len() - max_bytes / 2);
        self.text += &text[..head];
        add_note(&mut self.text, &format!("{} bytes left out.", tail - head));
        self.text.extend(["\n", &text[tail..]]);
    }
}

/// Text is stored whole, or as a list of lines.
fn joined(text: Option<&Value>) -> String {
    match text {
        Some(Value::Array(lines)) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.and_then(Value::as_str).unwrap_or_default().into(),
    }
}
