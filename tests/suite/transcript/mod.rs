//! Reading, searching and copying the conversation.

mod clipboard;
mod copying;
mod reading;
mod searching;
mod terminal;

use std::sync::Arc;

use serde_json::json;
use unicode_width::UnicodeWidthStr;
use wych::agent::Report;
use wych::app::Msg;
use wych::domain::*;

use crate::harness::{Driver, boot, tool_call};

const COMMAND: &str = "curl --silent --show-error --header 'Accept: application/json' \
    --data-urlencode 'query=jobs that were set aside' --output /tmp/jobs.json \
    https://example.com/api/v2/queues/shared/jobs && cat <<EOF\n\tindented\nEOF";

fn answer() -> String {
    format!(
        "The queue in `src/queue.rs:12` took the **newest job** first, so old ones starved.\n\n\
        1. Fetch the jobs:\n\n   ```sh\n   {}\n   ```\n2. Compare\n   - by age\n\n\
        | Queue | Jobs |\n|---|--:|\n| shared | 1200 |\n\n> See <https://example.com/guide>.",
        COMMAND.replace('\n', "\n   ")
    )
}

fn result(call_id: &str, outcome: Outcome) -> Block {
    Block::ToolResult(ToolResult { call_id: call_id.into(), outcome })
}

/// A turn with every kind of entry.
fn turn() -> Vec<Message> {
    let change = FileChange {
        path: "/project/src/queue.rs".into(),
        created: false,
        added: 1,
        removed: 1,
        diff: "@@ -11,2 +11,2 @@\n fn take(&mut self) {\n-    self.pop_back()\n+    self.pop_front()\n"
            .into(),
    };
    let todos = [("Fix the order", TodoStatus::Completed), ("Test it", TodoStatus::InProgress)];
    let todos = todos.map(|(content, status)| Todo { content: content.into(), status });
    vec![
        Message::user(vec![Block::text("Why do old jobs never run?")]),
        Message::assistant(vec![
            Block::Thinking { text: "A stack?\nThat would starve them.".into(), signature: None },
            tool_call("a", "Bash", json!({ "command": "cat <<EOF\nprobe\nEOF" })),
            tool_call("b", "Edit", json!({ "file_path": "/project/src/queue.rs" })),
            tool_call("c", "TodoWrite", json!({})),
            tool_call("d", "Bash", json!({ "command": "cargo test" })),
            tool_call(
                "e",
                "PresentCopy",
                json!({ "label": "commit", "content": "Take old jobs first" }),
            ),
        ]),
        Message::user(vec![
            result("a", Outcome::ok("first line\nburied needle\nlast line")),
            result("b", Outcome::ok("Edited.").with(Fact::Changed(change))),
            result("c", Outcome::ok("Updated.").with(Fact::Todos(todos.into()))),
            result("d", Outcome::error("1 test failed")),
            result("e", Outcome::ok("Shown.")),
        ]),
        Message::assistant(vec![Block::text(answer())]),
    ]
}

fn resumed(columns: u16, rows: u16, messages: Vec<Message>) -> Driver {
    let mut boot = boot(columns, rows);
    boot.session.messages = messages.into_iter().map(Arc::new).collect();
    Driver::new(boot)
}

fn exchange(answer: &str) -> Vec<Message> {
    vec![Message::user(vec![Block::text("Go")]), Message::assistant(vec![Block::text(answer)])]
}

fn numbered(template: &str, numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| template.replace('@', &n.to_string())).collect()
}

fn stream(driver: &mut Driver, text: &str) {
    driver.model(Report::Streamed(vec![Delta::Text(text.into())]));
}

/// The column and row at which `text` starts.
fn cell_of(screen: &str, text: &str) -> (u16, u16) {
    let mut lines = (0..).zip(screen.lines());
    let found = lines.find_map(|(row, line)| Some((line[..line.find(text)?].width() as u16, row)));
    found.unwrap_or_else(|| panic!("no {text:?} in:\n{screen}"))
}

fn point(driver: &mut Driver, gesture: Gesture, (column, row): (u16, u16)) {
    driver.send(Msg::Mouse(Mouse { gesture, column, row }));
    driver.draw();
}
