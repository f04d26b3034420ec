//! Snapshots of the overlays and dialogs, narrow and wide.

use serde_json::json;
use wych::app::Msg;
use wych::domain::personal::{Done, Files};

use super::ask;
use crate::harness::{Driver, assert_screen, boot, tool_call};

fn tour(columns: u16, rows: u16, mut look: impl FnMut(&str, &mut Driver)) {
    let mut wych = Driver::new(boot(columns, rows));
    wych.send(Msg::Personal(Done::Loaded(Files { user: "ada".into(), ..Files::default() })));
    wych.submit("/theme ");
    look("theme", &mut wych);
    wych.press("Esc");

    wych.submit("/buddy ");
    look("hatched", &mut wych);
    wych.press("Esc");
    look("buddy", &mut wych);

    wych.submit("Set up the service");
    wych.answer(ask());
    wych.wait(400);
    look("question", &mut wych);
    wych.press("2 1 3");
    look("ticks", &mut wych);
    wych.press("4");
    look("own_words", &mut wych);
    wych.submit("Backups");

    wych.answer(vec![
        tool_call("a", "Bash", json!({"command": "ls && cargo test"})),
        tool_call("b", "Read", json!({"file_path": "/etc/app/main.conf"})),
    ]);
    wych.wait(400);
    look("part_of_a_command", &mut wych);
    wych.press("1");
    wych.finish("a", wych::domain::Outcome::ok(""));
    wych.wait(400);
    look("read_outside", &mut wych);
}

#[test]
fn they_look_right() {
    for (size, columns, rows) in [("wide", 100, 24), ("narrow", 40, 10)] {
        let mut screens = String::new();
        tour(columns, rows, |name, wych| screens += &format!("# {name}\n{}\n", wych.screen()));
        assert_screen(&format!("overlays_{size}"), &screens);
    }
}

/// Only the top of each page, which a new command or key leaves as it is.
#[test]
fn help_looks_right() {
    let mut screens = String::new();
    for (columns, rows) in [(100, 24), (40, 10)] {
        for (name, is_vim, typed) in
            [("/help", false, "/help "), ("?", false, "?"), ("? in vim mode", true, "?")]
        {
            let mut boot = boot(columns, rows);
            boot.config.layers.run["vim"] = is_vim.into();
            let mut wych = Driver::new(boot);
            wych.type_text(typed);
            wych.press(if typed == "?" { "" } else { "Enter" });
            let screen = wych.screen();
            let page = screen.lines().skip_while(|line| !line.starts_with("─ ")).take(4);
            // The column of meanings moves with the longest name.
            let page = page.map(|line| line.split("  ").map(str::trim).filter(|it| !it.is_empty()));
            let page: Vec<_> = page.map(|cells| cells.collect::<Vec<_>>().join(" | ")).collect();
            let keys = screen.lines().last().unwrap();
            screens += &format!("# {name}, {columns} columns\n{}\n…\n{keys}\n", page.join("\n"));
        }
    }
    assert_screen("help", &screens);
}

#[test]
fn no_size_is_too_small() {
    tour(80, 24, |_, wych| {
        for (columns, rows) in (0..12).flat_map(|columns| (0..7).map(move |rows| (columns, rows))) {
            wych.send(Msg::Resize { columns, rows });
            assert!(wych.screen().lines().count() <= rows.into());
        }
    });
}
