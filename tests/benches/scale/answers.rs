//! A long answer, or a long call.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::journal;
use crate::mock::{Answer, Gate, call};
use crate::table::Table;
use crate::trial::{Front, Trial};

const END: &str = "Finished.";
const DELTA_CHARS: usize = 200;
/// Longer than the TUI gathers streamed text for a frame.
const PAUSE: Duration = Duration::from_millis(40);
const LINES: usize = 5;

pub fn time(table: &Table) {
    let group = table.group("An answer of 100 KB or 1 MB", 100_000, |_, _| {});
    group.case("Markdown, streamed at full speed", Front::ALL, |it| stream(it, markdown));
    group.case("The same with the remote page open", &[Front::Tui], |it| {
        let answer = it.prepared(|| chunked(markdown(it.size)));
        let _page = it.open().browse("panel");
        it.expect(answer);
        it.reset().ask("Go on", END);
    });
    group.case("Resuming it", &[Front::Tui, Front::Acp], |it| {
        let id = journal::of_answer(it, &format!("{}{END}", markdown(it.size)));
        it.start(Some(id)).saw(END);
    });
    group.case("Then going to its top", &[Front::Tui], |it| {
        let id = journal::of_answer(it, &format!("{}{END}", markdown(it.size)));
        it.start(Some(id)).reset().press("\x1b[1;5H", "Step 0 ");
    });
    let code: fn(usize) -> String = |n| format!("let value_{n} = queue.take({n})?;\n");
    for (name, head, line) in [
        ("The next line of an open code block", "```rust\n", code),
        ("The next row of a table", "|a|b|\n|-|-|\n", |n| format!("| value_{n} | some words |\n")),
        ("The next line of a quote", "", |n| format!("> value_{n} is *one* of many\n")),
        ("The next item of a nested list", "- All\n", |n| format!("  - value_{n} of many\n")),
    ] {
        group.case(name, &[Front::Tui], |it| {
            let gates = stall(it, head, line);
            it.median(LINES, |it, n| {
                sleep(PAUSE);
                let sent = Instant::now();
                gates[n].open();
                it.wait(sent, |screen| screen.contains(&format!("value_{}", n + 1_000_001)));
            });
        });
    }
    group.case("A key in that code block", &[Front::Tui], |it| {
        stall(it, "```rust\n", code);
        it.echo();
    });
    group.case("As the content of a `Write`", Front::ALL, |it| {
        drop(std::fs::remove_file(it.sandbox.project.join("new.rs")));
        let input = || json!({ "file_path": "new.rs", "content": filled(it.size, code) });
        it.expect(it.prepared(|| call("Write", input())));
        it.open().turn("Go on").told(r#""tool_result""#, "new.rs");
    });
    group.case("`Edit` of each line of that file", Front::ALL, |it| {
        it.sandbox.write("large.txt", filled(it.size, code));
        let mut input =
            json!({ "file_path": "large.txt", "old_string": "take", "new_string": "pop" });
        input["replace_all"] = true.into();
        crate::file::read(it).tool("Edit", input, "Changed");
    });
}

/// Times a turn whose answer is the text that `make` gives for the size.
pub fn stream(it: &mut Trial, make: impl FnOnce(usize) -> String) {
    it.expect(it.prepared(|| chunked(make(it.size))));
    it.open().ask("Go on", END);
}

fn chunked(text: String) -> Answer {
    Answer::new().text_in_chunks(&text, DELTA_CHARS).text(&format!("\n\n{END}"))
}

/// Shows a block that is still open. Each gate lets one more line through.
fn stall(it: &mut Trial, head: &str, line: fn(usize) -> String) -> [Gate; LINES] {
    let gates = <[Gate; LINES]>::default();
    let mut answer = Answer::new().text(&format!("{head}{}", filled(it.size, line)));
    for (n, gate) in gates.iter().enumerate() {
        answer = answer.text(&line(n + 1_000_000)).stall(gate);
    }
    it.expect(answer.text(&line(LINES + 1_000_000)).stall(&Gate::default()));
    it.open().enter("Go on").press("\r", "value_1000000");
    gates
}

fn markdown(bytes: usize) -> String {
    filled(bytes, |n| {
        let code = format!("let value_{n} = queue.take({n})?;\n").repeat(5);
        format!("Step {n} takes **one job** from `src/queue.rs:{n}`.\n\n```rust\n{code}```\n\n")
    })
}

fn filled(bytes: usize, part: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for n in 0.. {
        text += &part(n);
        if text.len() >= bytes {
            break;
        }
    }
    text
}
