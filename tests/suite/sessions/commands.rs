//! The commands on sessions, through the reducer alone.

use std::time::Duration;

use serde_json::json;
use wych::app::{Boot, Msg};
use wych::domain::sessions::{Done, Found, Job, Listing};
use wych::domain::{Block, Cmd, Entry, Meta, Outcome, Stamp};

use super::{format, id, meta, texts};
use crate::harness::{Driver, START, assert_screen, boot, tool_call};

fn jobs(wych: &Driver) -> Vec<&Job> {
    let jobs = wych.cmds.iter().filter_map(|cmd| match cmd {
        Cmd::Sessions(job) if !matches!(job, Job::Index(_)) => Some(job),
        _ => None,
    });
    jobs.collect()
}

/// Four messages: a prompt, a call, its result and an answer.
fn after_a_turn() -> Driver {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("look");
    wych.answer(vec![tool_call("1", "Read", json!({ "file_path": "a" }))]);
    wych.finish("1", Outcome::ok("content"));
    wych.answer(vec![Block::text("Seen.")]);
    wych
}

fn found(query: &str, names: &[&str]) -> Msg {
    let listing = |(at, name): (usize, &&str)| Listing {
        id: id(name),
        title: format!("About {name}"),
        cwd: if at == 0 { "/project" } else { "/work/billing" }.into(),
        model: "anthropic/claude-sonnet-4-6".into(),
        updated: Stamp(START.0 - 7_200_000 * (1 + 30 * at as u64)),
        prompts: 2,
        matched: if query.is_empty() { String::new() } else { format!("…the {query} is\nslow") },
        last_prompt: "Why?".into(),
        last_answer: "It \x1b[31mwaits.".into(),
    };
    let sessions = names.iter().enumerate().map(listing).collect();
    Msg::Sessions(Done::Found(Found { query: query.into(), sessions, total: names.len() }))
}

#[test]
fn clear_starts_a_session_that_knows_only_its_surroundings_and_offers_the_old_one() {
    let mut wych = after_a_turn();
    wych.submit("/clear");
    let screen = wych.screen();
    assert!(
        screen.contains("last conversation here (just now)") && !screen.contains("Seen."),
        "{screen}"
    );
    let core = &wych.state().core;
    assert_eq!(core.record.cost_usd(&core.shared.ledger), 0.0);
    assert!(matches!(jobs(&wych)[..], [Job::Begin(new)] if new.meta.id != id("test")));
    wych.submit("afresh");
    let messages = &wych.requests().last().unwrap().1.messages;
    assert!(messages.len() == 1 && format!("{messages:?}").contains("Working directory"));
}

#[test]
fn clear_tells_the_new_session_the_mode_and_folders_as_they_now_are() {
    let mut start = boot(80, 24);
    start.policy.workspace.push("/extra".into());
    let mut wych = Driver::new(start);
    wych.press("Shift+Tab");
    wych.submit("/clear");
    wych.submit("afresh");
    let told = format!("{:?}", wych.requests()[0].1.messages);
    assert!(told.contains("mode: acceptEdits") && told.contains("workspace: /extra"), "{told}");
}

#[test]
fn an_unsaved_conversation_is_left_only_on_a_second_try_and_is_not_offered() {
    for line in ["/clear", "/resume other"] {
        let mut wych = after_a_turn();
        wych.send(Msg::Sessions(Done::Unsaved));
        wych.submit(line);
        assert!(wych.screen().contains("is not saved") && jobs(&wych).is_empty(), "{line}");
        wych.press("Enter");
        assert!(jobs(&wych).len() == 1 && !wych.screen().contains("Last here"), "{line}");
    }
}

#[test]
fn a_fork_never_parts_a_call_from_its_result() {
    for (line, kept) in [("/fork", 4), ("/fork 1", 1), ("/fork 2", 3)] {
        let mut wych = after_a_turn();
        wych.submit(line);
        let [Job::Begin(fork)] = jobs(&wych)[..] else { panic!("{line}") };
        assert_eq!((texts(fork).len(), &*fork.meta.title), (kept, "Fork of look"));
        assert_eq!(wych.state().core.session(), **fork);
    }
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    let busy = || {
        let mut wych = after_a_turn();
        wych.submit("more");
        wych
    };
    for (mut wych, line, reason) in [
        (after_a_turn(), "/fork 5", "from 1 to 4"),
        (after_a_turn(), "/fork x", "from 1 to 4"),
        (after_a_turn(), "/rename", "takes a title"),
        (Driver::new(boot(80, 24)), "/export", "nothing to export"),
        (busy(), "/clear", "Wait for this turn"),
        (busy(), "/resume other", "Wait for this turn"),
    ] {
        wych.submit(line);
        assert!(wych.screen().contains(reason) && jobs(&wych).is_empty(), "{line}");
    }
}

#[test]
fn a_new_title_is_journalled_at_once() {
    let mut wych = after_a_turn();
    wych.cmds.clear();
    wych.submit("/rename  Reading  a ");
    let is_it = |cmd: &Cmd| matches!(cmd, Cmd::Journal(Entry::Meta(it)) if it.title == "Reading a");
    assert!(wych.cmds.iter().any(is_it));
}

#[test]
fn the_offered_session_is_one_key_away_and_keeps_its_system_prompt() {
    let last = Meta { title: "Fix the sum".into(), updated: START, ..meta("first") };
    let mut wych = Driver::new(Boot { last: Some(last), ..boot(80, 24) });
    assert!(wych.screen().contains("Ctrl+S continues"));
    wych.press("Ctrl+S");
    assert_eq!(jobs(&wych), [&Job::Resume(id("first"))]);
    let session = Box::new(format::session());
    wych.now = session.meta.updated + Duration::from_secs(1);
    wych.send(Msg::Sessions(Done::Resumed { session, warnings: Vec::new() }));
    let screen = wych.screen();
    assert!(screen.contains("It no longer subtracts") && screen.contains("They are right."));
    wych.submit("Sure?");
    let request = wych.requests()[0].1;
    assert_eq!((&*request.system, request.messages.len()), ("Be brief.", 6));
}

#[test]
fn the_browser_shows_only_the_answer_to_what_is_typed() {
    let mut wych = Driver::new(boot(100, 20));
    wych.submit("/session parser");
    wych.send(found("parser", &["one", "two"]));
    wych.send(found("", &["stale"]));
    assert_screen("session_browser", &wych.screen());
    wych.press("Down");
    wych.send(found("parser", &["fresh", "one", "two"]));
    wych.press("Enter");
    assert_eq!(jobs(&wych).pop(), Some(&Job::Resume(id("two"))));
}

#[test]
fn enter_ahead_of_the_answer_takes_the_best_match_and_not_the_old_list() {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("/resume");
    wych.send(found("", &["old"]));
    wych.submit("x");
    wych.send(found("x", &["match"]));
    assert_eq!(jobs(&wych).pop(), Some(&Job::Resume(id("match"))));
}

#[test]
fn a_session_is_deleted_only_on_a_second_word() {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("/session");
    wych.send(found("", &["one"]));
    wych.press("Ctrl+X Enter");
    assert_eq!(jobs(&wych).pop(), Some(&Job::IndexAll));
    wych.press("Ctrl+X Down Enter");
    assert_eq!(jobs(&wych).pop(), Some(&Job::Delete(id("one"))));
}
