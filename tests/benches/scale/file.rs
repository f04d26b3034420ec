//! One large file.

use serde_json::json;

use crate::harness::Sandbox;
use crate::table::Table;
use crate::trial::{Front, Trial};

const FILE: &str = "large.txt";
const LINE_BYTES: usize = 50;

pub fn time(table: &Table) {
    let group = table.group("A file of 10 or 100 MB", 10_000_000, plant);
    group.case("`Read`, its last lines", Front::ALL, |it| {
        let input = json!({ "file_path": FILE, "offset": it.size / LINE_BYTES - 100 });
        it.open().tool("Read", input, "needle");
    });
    group.case("`Grep`", Front::ALL, |it| {
        it.open().tool("Grep", json!({ "pattern": "needle", "output_mode": "content" }), FILE);
    });
    group.case("An `@` mention", &[Front::Tui], |it| {
        it.open().turn("Look at @large.txt please").told(r#""messages""#, "status=200");
    });
    group.case("`cat` in `Bash`", Front::ALL, |it| _ = it.open().bash("cat large.txt", "needle"));
    group.case("`Edit` of text that is not there", &[Front::Headless], |it| {
        let old = "  request 17 of the logs, status=404\n  and more";
        let input = json!({ "file_path": FILE, "old_string": old, "new_string": "" });
        read(it).tool("Edit", input, r#""is_error":true"#);
    });
    group.case("`Edit`", Front::ALL, |it| _ = edit(it));
    group.case("`/diff` of that", &[Front::Tui], |it| edit(it).reset().diff());
    group.case("`/undo` of it", &[Front::Tui], |it| edit(it).reset().undo());
}

/// Starts, and reads the file as an edit requires.
pub fn read<'a, 'b>(it: &'a mut Trial<'b>) -> &'a mut Trial<'b> {
    it.open().tool("Read", json!({ "file_path": FILE, "limit": 5 }), "1→").reset()
}

/// Changes one word, in a file of which there is no checkpoint yet.
pub fn edit<'a, 'b>(it: &'a mut Trial<'b>) -> &'a mut Trial<'b> {
    it.forget("checkpoints");
    let input = json!({ "file_path": FILE, "old_string": "needle", "new_string": "new needle" });
    read(it).tool("Edit", input, "Changed")
}

fn plant(sandbox: &Sandbox, bytes: usize) {
    let line = |n| format!("request {n:07} of the log, all is OK: status=200\n");
    let block: String = (0..10_000).map(line).collect();
    assert_eq!(block.len(), 10_000 * LINE_BYTES);
    sandbox.write(FILE, block.repeat(bytes / block.len()) + "needle\n");
}
