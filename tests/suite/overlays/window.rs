//! The title, and being called back.

use serde_json::json;
use wych::app::Msg;
use wych::domain::personal::Window;
use wych::domain::{Block, Cmd};

use crate::harness::{Driver, Pty, Sandbox, boot, eventually, tool_call};
use crate::mock::{Provider, say};

fn notices(wych: &Driver) -> Vec<&str> {
    let notices = wych.cmds.iter().filter_map(|cmd| match cmd {
        Cmd::Window(Window::Notify(text)) => Some(text.as_str()),
        _ => None,
    });
    notices.collect()
}

#[test]
fn only_a_user_who_is_away_is_called() {
    for (focus, millis, is_called) in [
        (Some(false), 100, true),
        (Some(true), 60_000, false),
        (None, 100, false),
        (None, 60_000, true),
    ] {
        let mut wych = Driver::new(boot(80, 24));
        wych.submit("go");
        focus.into_iter().for_each(|is_focused| wych.send(Msg::Focus(is_focused)));
        wych.wait(millis);
        wych.answer(vec![Block::text("Done.")]);
        assert_eq!(notices(&wych).len(), usize::from(is_called), "{focus:?} {millis}");
    }
}

#[test]
fn an_approval_calls_once_and_marks_the_title_and_a_refusal_calls_nobody() {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("go");
    wych.send(Msg::Focus(false));
    wych.answer(vec![tool_call("a", "Bash", json!({"command": "make"}))]);
    wych.wait(60_000);
    assert!(wych.cmds.contains(&Cmd::Window(Window::Title("? go · wych".into()))));
    wych.press("3");
    assert_eq!(notices(&wych), ["go: needs an answer"]);
}

#[test]
fn the_terminal_gets_a_bell_unless_told_not_to_and_its_title_back() {
    for is_silenced in [false, true] {
        let provider = Provider::script([say("Done.")]);
        let no_notify = if is_silenced { "1" } else { "" };
        let sandbox = Sandbox::new(&provider).with("WYCH_NO_NOTIFY", no_notify);
        let mut pty = Pty::wych(&sandbox, &[]);
        pty.send("\x1b[O");
        pty.submit("a;b");
        eventually(|| pty.raw().contains("\x1b]2;a;b · wych").then_some(())).unwrap();
        pty.send("\x04");
        pty.finish();
        let raw = pty.raw();
        assert_eq!(raw.contains("\x07\x1b]777;notify;wych;a,b: finished\x1b\\"), !is_silenced);
        assert!(raw.rfind("\x1b[23;2t") > raw.rfind("\x1b]2;"));
    }
}
