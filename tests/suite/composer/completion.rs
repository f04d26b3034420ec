//! `/`, `@` and how the box looks.

use wych::agent::Report;
use wych::app::Msg;
use wych::domain::composer::{Done, Job};
use wych::domain::{Cmd, Outcome};

use super::{find, idle, jobs, log, sent};
use crate::harness::{Driver, assert_screen, boot};

#[test]
fn tab_completes_commands_and_arguments_and_enter_never_guesses() {
    let mut wych = idle();
    wych.type_text("/them");
    wych.press("Tab h i g Tab");
    assert_eq!(wych.draft(), "/theme high-contrast");

    wych.press("Ctrl+U");
    wych.submit("/xit");
    assert!(wych.screen().contains("There is no /xit"));
    wych.press("Ctrl+U");
    wych.submit("/exi");
    assert_eq!(wych.cmds.last(), Some(&Cmd::Exit(0)));
}

#[test]
fn keys_that_outrun_the_search_complete_what_was_typed() {
    let mut wych = idle();
    wych.type_text("see @m");
    wych.send(Msg::Composer(Done::Indexed));
    wych.press("y Tab");
    find(&mut wych, &["main.rs"]);
    assert_eq!(wych.draft(), "see @my");
    find(&mut wych, &["my docs/"]);
    assert_eq!(wych.draft(), "see @\"my docs/");
    find(&mut wych, &["my docs/", "my docs/a.md"]);
    wych.press("Down Enter");
    assert_eq!(wych.draft(), "see @\"my docs/a.md\" ");
    assert_eq!(jobs(&wych).filter(|job| matches!(job, Job::Index { .. })).count(), 1);
}

#[test]
fn esc_closes_the_list_before_it_interrupts() {
    let mut wych = idle();
    wych.submit("go");
    wych.type_text("ask @bob");
    wych.send(Msg::Composer(Done::Indexed));
    find(&mut wych, &["bobbin.rs"]);
    wych.press("Esc");
    assert!(!wych.screen().contains("bobbin") && !wych.state().core.agent.is_idle());
}

#[test]
fn a_prompt_waits_for_its_files_and_comes_back_if_one_cannot_be_read() {
    let mut wych = idle();
    wych.submit("read @a.bin ");
    wych.submit("then this");
    let op = jobs(&wych).find_map(|job| match job {
        Job::Attach { op, .. } => Some(*op),
        _ => None,
    });
    wych.send(Msg::Composer(Done::Attached(op.unwrap(), Err("a.bin is binary.".into()))));
    assert_eq!((sent(&wych).len(), wych.draft()), (0, "read @a.bin\n\nthen this"));
    assert!(wych.screen().contains("Not sent. a.bin is binary."));
}

#[test]
fn the_box_looks_right() {
    for (size, columns, rows) in [("wide", 100, 24), ("narrow", 40, 10)] {
        let (mut wych, mut all) = (Driver::new(boot(columns, rows)), String::new());
        // The rest of the screen, and the footer, have snapshots of their own.
        let mut look = |name: &str, height: usize, wych: &mut Driver| {
            let screen = wych.screen();
            let lines: Vec<_> = screen.lines().collect();
            all += &format!(
                "# {name}\n{}\n",
                lines[lines.len() - 1 - height..lines.len() - 1].join("\n")
            );
        };
        wych.type_text("/theme high");
        look("command", 3, &mut wych);
        wych.press("Ctrl+U");
        wych.send(Msg::Paste(log(500)));
        wych.type_text(" @mod");
        wych.send(Msg::Composer(Done::Indexed));
        find(&mut wych, &["src/mod.rs", "crates/a-long-name/src/with/many/folders/model.rs"]);
        look("files", 4, &mut wych);
        wych.press("Ctrl+U");
        wych.submit("!make");
        wych.tool("shell", Report::Progress("one\n\x1b[31mtwo\n".into()));
        look("shell", 5, &mut wych);
        wych.finish("shell", Outcome::ok("one\ntwo\n"));
        wych.submit("go");
        wych.submit("use tabs");
        wych.type_text("then commit");
        wych.press("Tab a n d");
        look("queue", 6, &mut wych);
        assert_screen(&format!("composer_{size}"), &all);
    }
}
