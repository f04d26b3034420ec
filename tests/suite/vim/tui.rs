//! Vim mode among the other layers of the TUI.

use serde_json::{Value, json};
use wych::app::Msg;
use wych::domain::composer::Done;
use wych::domain::{Block, Clipboard, Clipped, Cmd};

use crate::harness::{Driver, Pty, Sandbox, boot, tool_call};
use crate::mock::Provider;

fn start(settings: Value) -> Driver {
    let mut boot = boot(70, 20);
    boot.config.layers.run["vim"] = true.into();
    for (key, value) in settings.as_object().unwrap() {
        boot.config.layers.run[key] = value.clone();
    }
    Driver::new(boot)
}

fn footer(wych: &mut Driver) -> String {
    wych.screen().lines().last().unwrap().into()
}

/// Types `keys` in Normal mode.
fn normal(wych: &mut Driver, keys: &str) {
    wych.press("Esc");
    wych.type_text(keys);
}

fn is_stopped(wych: &Driver) -> bool {
    wych.cmds.iter().any(|cmd| matches!(cmd, Cmd::Cancel(_))) || wych.state().core.agent.is_idle()
}

fn asked_to_run() -> Driver {
    let mut wych = start(json!({}));
    wych.submit("go");
    wych.answer(vec![tool_call("call", "Bash", json!({"command": "make"}))]);
    wych
}

fn answered() -> Driver {
    let mut wych = start(json!({}));
    wych.submit("why?");
    let text = "It fails:\n\n```\nerror: one\n  two\n  three\n```\n\nThat is **all**.";
    wych.answer(vec![Block::Text { text: text.into() }]);
    wych
}

#[test]
fn the_footer_shows_the_mode_and_what_is_pending() {
    let mut wych = start(json!({}));
    assert!(footer(&mut wych).starts_with("INSERT · ask first"));
    normal(&mut wych, "qa2d");
    assert!(footer(&mut wych).starts_with("NORMAL recording @a 2d · "));
    wych.type_text("/ab");
    assert_eq!(footer(&mut wych), "/ab");
    assert_eq!(wych.cursor, Some((3, 19).into()));
}

#[test]
fn enter_sends_and_the_next_prompt_starts_in_insert_mode() {
    let mut wych = start(json!({}));
    wych.type_text("one two");
    normal(&mut wych, "bD");
    wych.press("Enter");
    assert_eq!(wych.requests().len(), 1);
    wych.type_text("x");
    normal(&mut wych, "p");
    assert_eq!(wych.draft(), "xtwo");
}

#[test]
fn esc_shuts_the_pop_up_and_k_recalls_a_prompt() {
    let mut wych = answered();
    wych.type_text("/he");
    assert!(wych.screen().contains("/help"));
    wych.press("Esc");
    assert!(!wych.screen().contains("/help"));
    wych.type_text("k");
    wych.send(Msg::Composer(Done::History(Vec::new())));
    assert_eq!(wych.draft(), "why?");
    wych.type_text("jx");
    assert_eq!(wych.draft(), "/h");
}

#[test]
fn enter_can_start_a_line_instead() {
    let mut wych = start(json!({"vim_enter_sends": false}));
    wych.submit("one");
    assert_eq!((wych.draft(), wych.requests().len()), ("one\n", 0));
    normal(&mut wych, ":w");
    wych.press("Enter");
    assert_eq!((wych.draft(), wych.requests().len()), ("", 1));
}

#[test]
fn a_key_that_comes_with_esc_is_esc_and_that_key() {
    let mut wych = start(json!({}));
    wych.type_text("one two");
    wych.press("Alt+B x");
    assert_eq!(wych.draft(), "one wo");
}

#[test]
fn remaps_wait_for_their_second_key() {
    let maps = json!({"vim_insert_map": {"jk": "<Esc>"}, "vim_normal_map": {"H": "^"}});
    let mut wych = start(maps);
    wych.type_text("jam Hj");
    wych.wait(1000);
    wych.type_text("kjjkHfHx");
    assert_eq!(wych.draft(), "jam jkj");
}

#[test]
fn esc_never_interrupts_and_the_status_names_the_key_that_does() {
    let mut wych = start(json!({}));
    wych.submit("go");
    wych.type_text("more");
    wych.press("Esc Esc Esc");
    assert!(!is_stopped(&wych));
    assert!(wych.screen().contains("Ctrl+C interrupts"));
    wych.press("Ctrl+C");
    assert!(is_stopped(&wych));
}

#[test]
fn esc_never_declines() {
    let mut wych = asked_to_run();
    for _ in 0..3 {
        wych.wait(2000);
        wych.press("Esc");
    }
    wych.wait(2000);
    assert!(wych.screen().contains("❯ 1 Yes") && !wych.screen().contains("Esc"));
    wych.type_text("jk");
    assert!(wych.jobs().is_empty() && !is_stopped(&wych));
    wych.press("Enter");
    assert_eq!(wych.jobs().len(), 1);
}

#[test]
fn an_approval_takes_no_key_of_a_command_or_of_the_transcript() {
    let mut wych = asked_to_run();
    normal(&mut wych, "\"");
    wych.wait(2000);
    wych.type_text("1");
    wych.press("Esc Ctrl+W k");
    wych.wait(2000);
    wych.press("1 Enter q 1");
    assert!(wych.jobs().is_empty() && wych.state().core.pending().next().is_some());
}

#[test]
fn the_transcript_is_searched_yanked_and_put() {
    let mut wych = answered();
    wych.press("Esc Ctrl+W k");
    assert!(wych.screen().contains("That is **all**."));
    wych.submit("/error");
    wych.type_text("Vjj\"+y");
    let block = "error: one\n  two\n  three\n";
    assert_eq!(wych.cmds.last(), Some(&Cmd::Clipboard(Clipboard::Copy(block.into()))));
    wych.type_text("ddP");
    assert_eq!(wych.draft(), block);
}

#[test]
fn messages_and_code_blocks_are_jumped_to() {
    let mut wych = answered();
    wych.press("Esc Ctrl+W k");
    wych.type_text("[[\"ayw]c\"byic]]q\"aP\"bp");
    assert_eq!(wych.draft(), "why\nerror: one\n  two\n  three");
}

#[test]
fn putting_from_the_clipboard_waits_for_it() {
    let mut wych = start(json!({}));
    normal(&mut wych, "\"+pa!");
    assert_eq!(wych.cmds.last(), Some(&Cmd::Clipboard(Clipboard::Read)));
    wych.send(Msg::Clipboard(Clipped::Read(Ok("out\x1b[31mside".into()))));
    assert_eq!(wych.draft(), "outside!");
}

#[test]
fn the_colon_line_runs_slash_commands_and_keeps_the_draft() {
    let mut wych = start(json!({}));
    wych.type_text("draft");
    normal(&mut wych, ":q");
    wych.press("Enter");
    assert!(footer(&mut wych).contains("The draft is not sent"));
    wych.submit(":theme");
    wych.press("Esc G k k q");
    assert!(footer(&mut wych).starts_with("NORMAL"));
    assert_eq!(wych.draft(), "draft");
    wych.submit(":q!");
    assert_eq!(wych.cmds.last(), Some(&Cmd::Exit(0)));
}

#[test]
fn lists_take_vim_keys() {
    let mut wych = start(json!({}));
    wych.submit("/theme");
    let selected = |wych: &mut Driver| wych.screen().rsplit_once('❯').unwrap().0.lines().count();
    wych.press("Esc g g");
    let first = selected(&mut wych);
    wych.type_text("jjk");
    assert_eq!(selected(&mut wych), first + 1);
}

#[test]
fn the_switch_is_saved_and_the_cursor_shape_is_given_back() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    let mut wych = Pty::wych(&sandbox, &[]);
    wych.wait_for("Ask for anything");
    wych.submit("/vim");
    wych.wait_for("INSERT");
    wych.send("\x1b[91;5u");
    wych.wait_for("NORMAL");
    wych.submit(":q");
    assert_eq!(wych.finish(), 0);
    let raw = wych.raw();
    let shapes: String = raw
        .match_indices(" q")
        .filter_map(|(at, _)| {
            raw[..at].rsplit_once("\x1b[").map(|it| it.1).filter(|it| it.len() == 1)
        })
        .collect();
    assert!(shapes.starts_with("62") && shapes.ends_with('0'), "{shapes}");

    Pty::wych(&sandbox, &[]).wait_for("INSERT");
}
