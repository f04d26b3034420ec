//! Snapshots of the main job's screens, narrow and wide.

use serde_json::json;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::{Block, Delta, Fact, FileChange, ModelError, Outcome};

use crate::harness::{Driver, assert_screen, boot, tool_call};

const ANSWER: &str = "Fixed: `add` **subtracted** its arguments.\n\n```rust\na + b\n```\n";

fn main_job(columns: u16, rows: u16, mut look: impl FnMut(&str, &mut Driver)) {
    let mut wych = Driver::new(boot(columns, rows));
    look("start", &mut wych);

    wych.submit("Why does add(2, 3) give -1?");
    wych.model(Report::Replied(Err(ModelError::transient("HTTP 529 overloaded"))));
    wych.wait(2000);
    let deltas = vec![Delta::Thinking("A sign error?".into()), Delta::Text("Let me lo".into())];
    wych.model(Report::Streamed(deltas));
    look("streaming", &mut wych);

    let edit = json!({ "file_path": "src/lib.rs", "old_string": "-", "new_string": "+" });
    wych.answer(vec![
        Block::text("Let me look."),
        tool_call("edit", "Edit", edit),
        tool_call("test", "Bash", json!({ "command": "cargo test" })),
    ]);
    let edited = Outcome::ok("Edited.").with(Fact::Changed(FileChange {
        path: "/project/src/lib.rs".into(),
        created: false,
        added: 1,
        removed: 1,
        diff: "@@ -1,3 +1,3 @@\n fn add(a: i32, b: i32) -> i32 {\n-    a - b\n+    a + b\n }\n"
            .into(),
    }));
    wych.finish("edit", edited.clone());
    wych.wait(400);
    look("approve_edit", &mut wych);

    wych.press("Enter");
    wych.type_text("and then");
    wych.finish("edit", edited);
    look("approve_while_typing", &mut wych);

    wych.wait(1500);
    wych.press("Enter");
    wych.tool("test", Report::Progress("\x1b[32mCompiling\x1b[0m calc\nrunning 1 test\n".into()));
    look("running", &mut wych);

    wych.finish("test", Outcome::ok("ok"));
    wych.answer(vec![Block::text(ANSWER)]);
    look("done", &mut wych);
}

#[test]
fn the_main_job_looks_right() {
    for (size, columns, rows) in [("wide", 100, 24), ("narrow", 40, 10)] {
        let mut screens = String::new();
        main_job(columns, rows, |name, wych| screens += &format!("# {name}\n{}\n", wych.screen()));
        assert_screen(&format!("main_job_{size}"), &screens);
    }
}

#[test]
fn no_size_is_too_small() {
    main_job(80, 24, |_, wych| {
        for (columns, rows) in (0..12).flat_map(|columns| (0..7).map(move |rows| (columns, rows))) {
            wych.send(Msg::Resize { columns, rows });
            assert!(wych.screen().lines().count() <= rows.into());
        }
    });
}
