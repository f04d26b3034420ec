//! Times each feature at its usual size and at ten times that, through each front end of the binary
//! in `WYCH_BIN`, and prints a Markdown table. `docs/performance.md` has the method.
//!
//! Each argument is text that a row's group, case or front end must hold, in either case of letter.
//! `--each` gives every front end its own row. `--cpu` gives wych's CPU time, for a loaded machine.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

#[allow(dead_code, unused_imports)]
#[path = "../../suite/harness/mod.rs"]
mod harness;
#[allow(dead_code, unused_imports)]
#[path = "../../suite/mock/mod.rs"]
mod mock;
#[allow(dead_code)]
#[path = "../../suite/remote/page.rs"]
mod page;
#[allow(dead_code)]
#[path = "../../suite/voice/sound.rs"]
mod sound;

mod answers;
mod conversation;
mod drafts;
mod file;
mod journal;
mod line;
mod link;
mod meter;
mod repository;
mod requests;
mod sessions;
mod table;
mod trial;

fn main() -> std::process::ExitCode {
    let table = table::Table::new(std::env::args().skip(1));
    for group in [
        repository::time,
        file::time,
        line::time,
        answers::time,
        drafts::time,
        conversation::time,
        sessions::time,
        requests::time,
    ] {
        group(&table);
    }
    table.exit_code()
}
