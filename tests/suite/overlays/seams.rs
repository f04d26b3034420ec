//! Where two features want the same key, or the same cells.

use serde_json::json;
use wych::app::Msg;
use wych::domain::personal::Window;
use wych::domain::{Block, Cmd};

use super::{last_result, screen};
use crate::harness::{Driver, boot, tool_call};

fn working(columns: u16, is_vim: bool) -> Driver {
    let mut boot = boot(columns, 40);
    boot.config.layers.run["vim"] = is_vim.into();
    let mut wych = Driver::new(boot);
    wych.submit("go");
    wych
}

fn ask_to_run(wych: &mut Driver, command: &str) {
    wych.answer(vec![tool_call("call", "Bash", json!({"command": command}))]);
    wych.wait(5000);
}

#[test]
fn the_pop_up_keeps_its_keys_however_long_the_user_reads_it() {
    let mut wych = working(80, false);
    wych.type_text("/ren");
    ask_to_run(&mut wych, "make");
    assert!(wych.screen().contains("Esc to answer") && wych.screen().contains("❯ /rename"));
    assert_eq!(wych.state().deadline(), None);
    wych.press("Enter");
    assert_eq!((wych.draft(), wych.jobs().len()), ("/rename ", 0));
}

#[test]
fn an_approval_gets_the_keys_a_pause_after_the_pop_up_closes() {
    let mut wych = working(80, false);
    wych.type_text("/ren");
    ask_to_run(&mut wych, "make");
    wych.press("Esc");
    assert!(!wych.screen().contains("❯ 1 Yes"));
    wych.wait(1500);
    wych.press("Enter");
    assert_eq!((wych.draft(), wych.jobs().len()), ("/ren", 1));
}

#[test]
fn a_selection_stays_in_sight_beneath_an_approval() {
    let mut wych = working(80, true);
    wych.type_text("some words");
    wych.press("Esc v b");
    ask_to_run(&mut wych, "make");
    assert!(wych.screen().contains("❯ some words") && !wych.screen().contains("❯ 1 Yes"));
}

#[test]
fn a_count_never_answers() {
    let mut wych = working(80, true);
    wych.press("Esc");
    ask_to_run(&mut wych, "make");
    wych.type_text("2");
    assert!(wych.jobs().is_empty() && wych.screen().contains("❯ 2 Yes, and"));
    wych.press("1 Enter");
    assert_eq!(wych.jobs().len(), 1);
    assert!(wych.state().core.shared.policy.allow.is_empty());
}

#[test]
fn vim_mode_reaches_copy_mode_the_history_and_the_scrollback() {
    let mut wych = working(100, true);
    wych.answer(vec![Block::text("Done.")]);
    wych.press("?");
    let keys = wych.screen();
    assert!(keys.contains("Ctrl+Up") && !keys.contains("Ctrl+R") && !keys.contains("Alt+S"));
    assert_eq!(keys.matches("Ctrl+C").count(), 1);
    wych.press("Esc Ctrl+Up");
    assert!(wych.screen().contains("─ History"));
    wych.press("Ctrl+C Esc Ctrl+O");
    assert!(wych.screen().contains("─ Copy"));
    wych.press("Ctrl+C");
    wych.submit(":scrollback");
    assert!(screen(&wych).transcript.is_aside);
}

#[test]
fn a_key_works_from_the_page_that_lists_it() {
    let mut wych = working(80, false);
    wych.press("? Ctrl+O");
    assert!(wych.screen().contains("─ Copy"));
    wych.press("Esc");
    assert!(screen(&wych).overlays.is_empty());
}

#[test]
fn no_title_is_set_until_the_terminal_is_back() {
    let done = Cmd::Window(Window::Title("go · wych".into()));
    for (away, back) in
        [("Ctrl+G", Msg::Returned(Ok("x".into()))), ("Alt+S", Msg::Paste("x".into()))]
    {
        let mut wych = working(80, false);
        wych.press(away);
        wych.answer(vec![Block::text("Done.")]);
        wych.send(back);
        assert!(!wych.cmds.contains(&done), "{away}");
        wych.send(Msg::Resize { columns: 80, rows: 40 });
        assert!(wych.cmds.contains(&done), "{away}");
    }
}

#[test]
fn a_narrow_screen_still_names_the_key_that_interrupts() {
    let mut wych = working(40, true);
    wych.type_text("more");
    assert!(wych.screen().contains("Thinking  0s · Ctrl+C interrupts"));
}

#[test]
fn a_figure_in_the_footer_is_whole_or_absent() {
    let mut wych = working(40, false);
    wych.answer(vec![Block::text("Done.")]);
    wych.press("x Ctrl+C");
    assert_eq!(wych.screen().lines().last(), Some("Ctrl+_ brings the draft back"));
}

#[test]
fn a_command_is_shown_once_and_its_refusal_without_the_models_orders() {
    let mut wych = working(120, false);
    ask_to_run(&mut wych, "python3 -c 'import app; app.run()'");
    assert!(!wych.screen().contains("no rule allows it"));
    wych.press("3");
    assert!(wych.screen().contains("│ Not run: the user declined.\n"));
    assert!(last_result(&wych).contains("Do not try"));
}
