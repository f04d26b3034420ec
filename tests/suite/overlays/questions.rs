//! `AskUserQuestion`, which like an approval is answered on purpose or not at all.

use serde_json::json;

use super::{ask, last_result};
use crate::harness::{Driver, Sandbox, boot, tool_call};
use crate::mock::{Provider, say};

fn asked(draft: &str) -> Driver {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("go");
    wych.type_text(draft);
    wych.answer(ask());
    wych
}

#[test]
fn choices_ticks_and_own_words_reach_the_model() {
    let mut wych = asked("");
    wych.wait(400);
    wych.press("1 Left Down Enter 3");
    wych.type_text(" ");
    wych.press("1 2 4");
    wych.submit("backups");
    assert_eq!(
        last_result(&wych),
        "Which database should the service use?\n→ Postgres\n\n\
         What should be tested?\n→ Reads, Writes, backups"
    );
    assert_eq!(wych.requests().len(), 2);
}

#[test]
fn keys_that_were_being_typed_stay_in_the_draft() {
    let mut wych = asked("use ");
    for c in "1 or 2".chars() {
        wych.wait(900);
        wych.type_text(&c.to_string());
    }
    wych.wait(5000);
    wych.type_text("2 3");
    assert_eq!(wych.draft(), "use 1 or 22 3");
    for _ in 0..100 {
        wych.wait(30);
        wych.press("Enter");
    }
    assert!(wych.screen().contains("Question 1 of 2"));
}

#[test]
fn an_overlay_keeps_its_keys_from_a_question_beneath_it() {
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("go");
    wych.submit("/help");
    wych.answer(ask());
    wych.wait(5000);
    assert!(wych.screen().contains("needs an answer"));
    wych.press("1 Enter Enter");
    assert!(wych.screen().contains("Question 1 of 2"));
}

#[test]
fn declining_or_interrupting_gives_the_call_a_result_and_ends_the_turn() {
    for (key, told) in [("Esc", "declined"), ("Ctrl+C", "Not run")] {
        let mut wych = asked("");
        wych.wait(400);
        wych.press(key);
        assert!(wych.state().core.agent.is_idle() && last_result(&wych).contains(told));
    }
}

#[test]
fn malformed_questions_go_back_to_the_model() {
    let many = json!([{"question": "?", "options": vec![json!({"label": "a"}); 8]}]);
    for (questions, told) in [
        (json!([]), "1 to 4"),
        (json!([{"options": []}]), "In `questions[0]`: `question` is required"),
        (many, "at most 7"),
    ] {
        let mut wych = Driver::new(boot(80, 24));
        wych.submit("go");
        wych.answer(vec![tool_call("a", "AskUserQuestion", json!({ "questions": questions }))]);
        assert!(last_result(&wych).contains(told), "{}", last_result(&wych));
    }
}

#[test]
fn the_prompt_and_tools_of_the_tui_stay_small() {
    let wych = asked("");
    let request = wych.requests()[0].1;
    let bytes = request.system.len() + serde_json::to_string(&request.tools).unwrap().len();
    assert!(request.tools.iter().any(|tool| tool.name == "AskUserQuestion"));
    assert!(bytes <= 11_000, "{bytes}");
}

#[test]
fn a_headless_run_does_not_offer_it() {
    let provider = Provider::script([say("Done.")]);
    let run = Sandbox::new(&provider).run(&["-p", "go", "--output-format", "stream-json"]);
    let tools = run.events()[0]["tools"].to_string();
    assert!(tools.contains("Read") && !tools.contains("AskUserQuestion"));
}
