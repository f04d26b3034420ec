//! What surrounds the conversation: overlays, questions, keys, themes, the window and plain mode.

mod buddy;
mod keys;
mod picker;
mod plain;
mod questions;
mod reference;
mod screens;
mod seams;
mod themes;
mod window;

use serde_json::{Value, json};
use wych::app::{Front, Msg};
use wych::domain::Block;
use wych::domain::personal::{Done, File, Files};
use wych::ui::Screen;

use crate::harness::{Driver, boot, tool_call};

fn file(path: &str, text: &str) -> File {
    File { path: path.into(), text: Ok(text.into()) }
}

/// A TUI that has read these files of the user's.
fn with_files(files: Files) -> Driver {
    let mut wych = Driver::new(boot(100, 24));
    wych.send(Msg::Personal(Done::Loaded(files)));
    wych
}

fn screen(wych: &Driver) -> &Screen {
    let Front::Tui(screen) = &wych.state().front else { panic!("not a TUI") };
    screen
}

/// One question with a single answer, and one with several.
fn two_questions() -> Value {
    json!({"questions": [
        {"question": "Which database should the service use?", "options": [
            {"label": "SQLite", "description": "One file, and no server to look after"},
            {"label": "Postgres", "description": "Many writers at once"},
        ]},
        {"question": "What should be tested?", "multiSelect": true, "options": [
            {"label": "Reads"}, {"label": "Writes"}, {"label": "Migrations"},
        ]},
    ]})
}

fn ask() -> Vec<Block> {
    vec![tool_call("ask", "AskUserQuestion", two_questions())]
}

fn last_result(wych: &Driver) -> &str {
    let history = wych.state().core.agent.history();
    &history.iter().flat_map(|message| message.results()).last().unwrap().outcome.text
}
