//! One long line, wherever one can come from.

use serde_json::json;

use crate::harness::Sandbox;
use crate::table::Table;
use crate::trial::Front;
use crate::{answers, file};

pub fn time(table: &Table) {
    let group = table.group("One line of 1 or 10 MB", 1_000_000, plant);
    group.case("In a file: `Read`", Front::ALL, |it| {
        it.open().tool("Read", json!({ "file_path": "large.txt" }), "status=200");
    });
    group.case("`Grep` there", Front::ALL, |it| {
        it.open().tool("Grep", json!({ "pattern": "needle", "output_mode": "content" }), "needle");
    });
    group.case("`Edit` there", Front::ALL, |it| _ = file::edit(it));
    group.case("`/diff` of that", &[Front::Tui], |it| file::edit(it).reset().diff());
    group.case("In a command's output", Front::ALL, |it| {
        it.open().bash("cat large.txt", "needle");
    });
    group.case("In an answer", Front::ALL, |it| answers::stream(it, line));
    group.case("In an answer's code block", &[Front::Tui], |it| {
        answers::stream(it, |bytes| format!("```json\n{}\n```", line(bytes)));
    });
    group.case("In an answer, with no spaces", &[Front::Tui], |it| {
        answers::stream(it, |bytes| line(bytes).replace(' ', "+"));
    });
    group.case("As the prompt: pasted, on stdin or in JSON", Front::ALL, |it| {
        let prompt = line(it.size);
        it.open().turn(&prompt).told(r#""role":"user""#, "needle");
    });
    group.case("Pasted by a terminal that marks no pastes", &[Front::Tui], |it| {
        let text = line(it.size);
        it.open().press(&text, "[Pasted");
    });
    group.case("Expanding its paste", &[Front::Tui], |it| {
        let text = line(it.size);
        it.open().enter(&text).reset().press("\x18", "needle");
    });
    group.case("A key after that", &[Front::Tui], |it| {
        let text = line(it.size);
        it.open().enter(&text).press("\x18", "needle").echo();
    });
}

fn line(bytes: usize) -> String {
    const WORDS: &str = "a request in a log that has no breaks: status=200 ";
    WORDS.repeat(bytes / WORDS.len()) + "needle"
}

fn plant(sandbox: &Sandbox, bytes: usize) {
    sandbox.write("large.txt", line(bytes));
}
