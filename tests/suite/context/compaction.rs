//! When a conversation is compacted, and what is left of it.

use super::*;

/// Whether a tool step after which the window holds about `tokens` leads to a compaction.
fn compacts_at(boot: Boot, tokens: u64) -> bool {
    let mut wych = Driver::new(boot);
    wych.submit("go");
    run(&mut wych, "ls", Outcome::ok("a"), tokens);
    is_side_call(&wych)
}

#[test]
fn the_threshold_follows_the_window_the_reply_and_the_settings() {
    let mut short_replies = start(json!({}));
    short_replies.config.max_tokens = Some(1000);
    let mut small = start(json!({}));
    small.model.window = 32_000;
    let half = start(json!({ "compact_threshold": 0.5 }));
    let cases =
        [(start(json!({})), 168_000), (short_replies, 180_000), (small, 24_000), (half, 100_000)];
    for (boot, threshold) in cases {
        assert!(!compacts_at(boot.clone(), threshold - 50), "{threshold}");
        assert!(compacts_at(boot, threshold), "{threshold}");
    }
    assert!(!compacts_at(start(json!({ "auto_compact": false })), 199_000));
    assert!(start(json!({ "compact_threshold": 90 })).config.layers.settings().is_err());
}

#[test]
fn output_that_the_provider_has_not_counted_yet_counts() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("go");
    run(&mut wych, "cat", Outcome::ok("word ".repeat(8000)), 160_000);
    assert!(is_side_call(&wych));
}

#[test]
fn the_setting_decides_how_much_is_kept() {
    for (keep, kept_steps) in [(16_000, 5), (7000, 2), (0, 1)] {
        let mut wych = Driver::new(start(json!({ "compact_keep_tokens": keep })));
        wych.submit("go");
        for step in 1..=17 {
            run(&mut wych, &format!("cat {step}"), Outcome::ok("x".repeat(10_000)), step * 10_000);
        }
        say(&mut wych, "Summary.", 1000);
        assert_eq!(last(&wych).messages.len(), 1 + 2 * kept_steps);
    }
}

#[test]
fn rules_tasks_files_and_surroundings_outlive_forgetful_summaries_and_a_resume() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("Never touch vendor/.");
    let todo = Todo { content: "Port the lexer".into(), status: TodoStatus::InProgress };
    let (path, diff) = ("/project/lexer.rs".into(), String::new());
    let change = FileChange { path, created: true, added: 1, removed: 0, diff };
    run(
        &mut wych,
        "work",
        Outcome::ok("").with(Fact::Todos(vec![todo])).with(Fact::Changed(change)),
        1,
    );
    for round in 0..4 {
        if round == 3 {
            say(&mut wych, "Pausing.", 1);
            wych = resume(&wych);
            wych.submit("Go on.");
        }
        run(&mut wych, &format!("step {round}"), Outcome::ok("x".repeat(70_000)), 170_000);
        assert_shows(&mut wych, "Compacting");
        say(&mut wych, "Nothing happened.", 1000);

        let sent = sent(&wych);
        assert!(!is_side_call(&wych) && sent.contains(&format!("step {round}")));
        let tasks = "[in progress] Port the lexer";
        for kept in ["Never touch vendor/.", tasks, "/project/lexer.rs (new)", "Working directory"]
        {
            assert_eq!(sent.matches(kept).count(), 1, "{kept} in round {round}");
        }
        assert!(!sent.contains("signed"), "reasoning is bound to the history that it saw");
    }
    run(&mut wych, "after", Outcome::ok(""), 30_000);
    assert_eq!(sent(&wych).matches("signed").count(), 1);
}

#[test]
fn a_turn_that_only_rereads_is_stopped() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("go");
    for _ in 0..4 {
        run(&mut wych, "cat big", Outcome::ok("the same"), 170_000);
        say(&mut wych, "Summary.", 1000);
    }
    assert!(wych.state().core.agent.is_idle());
    assert_shows(&mut wych, "3 compactions without progress: the model only repeated calls");
}

#[test]
fn compact_takes_instructions_and_can_be_interrupted() {
    let mut wych = Driver::new(start(json!({ "auto_compact": false })));
    wych.submit("/compact");
    assert_shows(&mut wych, "nothing to compact");
    wych.press("Ctrl+C");
    wych.submit("hello");
    say(&mut wych, "Hi.", 50_000);
    let before = saved(&wych).messages;
    wych.submit("/compact");
    wych.press("Esc");
    assert_eq!(wych.state().core.agent.history(), before);

    wych.submit("/compact focus on the schema");
    assert!(sent(&wych).contains("focus on the schema") && sent(&wych).contains("hello"));
    fail(&mut wych, ErrorKind::Transient { retry_after: None });
    wych.wait(500);
    say(&mut wych, "They said hello.", 100);
    assert!(wych.state().core.agent.is_idle());
    assert_shows(&mut wych, "Compacted the conversation: 50k →");
    wych.submit("again");
    assert!(sent(&wych).contains("They said hello.") && !sent(&wych).contains("interrupted"));
}

#[test]
fn a_failed_summary_loses_nothing_until_the_provider_refuses() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("The task.");
    say(&mut wych, "Early words.", 170_000);
    wych.submit("More.");
    fail(&mut wych, ErrorKind::Fatal);
    assert!(!is_side_call(&wych) && sent(&wych).contains("Early words."));
    fail(&mut wych, ErrorKind::Overflow);
    say(&mut wych, " ", 1);
    assert!(
        !is_side_call(&wych) && sent(&wych).contains("The task.") && sent(&wych).contains("More.")
    );
    assert!(!saved(&wych).compactions[0].record.summarised);
}

#[test]
fn a_summary_counts_against_the_budget() {
    let mut boot = start(json!({}));
    boot.config.limits.max_budget_usd = Some(0.6);
    let mut wych = Driver::new(boot);
    wych.submit("go");
    run(&mut wych, "ls", Outcome::ok("a"), 170_000);
    say(&mut wych, "Summary.", 100_000);
    assert_eq!(wych.requests().len(), 2);
    assert_shows(&mut wych, "cost limit");
}

#[test]
fn a_long_turn_lets_go_of_old_output() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("go");
    let mut outputs = Vec::new();
    for step in 0..60 {
        run(&mut wych, &format!("cat {step}"), Outcome::ok("x".repeat(250_000)), 170_000);
        outputs.push(std::sync::Arc::downgrade(wych.state().core.agent.history().last().unwrap()));
        wych.cmds.drain(..wych.cmds.len() - 1);
        say(&mut wych, "Summary.", 1000);
    }
    let held = outputs.iter().filter(|output| output.strong_count() > 0).count();
    assert!((30..=35).contains(&held), "8 MB is 33 outputs, and {held} are held");
}
