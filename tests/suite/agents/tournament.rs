//! Tournaments in real repositories.

use std::fs;

use serde_json::Value;

use super::{bash, dirty, git, last, leftovers, play, repository, unborn};
use crate::harness::{Finished, Pty, Sandbox, eventually};
use crate::mock::{Answer, Gate, Provider, http_error, say};

const RULING: &str = r#"Here: ```json
{"ranking": [{"entry": 2, "verdict": "Complete."}, {"entry": 9}, {"entry": 1, "verdict": "Thin."}]}
```"#;

/// A contestant is known by the end of its worktree's name. The third changes nothing.
fn contest(judge: Answer, last_words: Answer) -> Provider {
    let second =
        r"echo second >> a.txt; printf '\0\377' > 'b é.bin'; chmod +x a.txt; rm -f new.txt";
    play([
        ("# Entry", vec![judge]),
        ("-1 (in a git", vec![bash("echo first >> a.txt"), last_words.clone()]),
        ("-2 (in a git", vec![bash(second), last_words]),
        ("-3 (in a git", vec![say("Gave up.")]),
    ])
}

fn patches(sandbox: &Sandbox) -> usize {
    sandbox.home.join(".wych/tournaments").read_dir().map_or(0, Iterator::count)
}

#[test]
fn headless_the_judge_s_pick_lands_on_the_work_in_progress() {
    let provider = contest(say(RULING), say("Did it."));
    let sandbox = dirty(&provider);
    let state =
        || (fs::read(sandbox.project.join(".git/index")).unwrap(), git(&sandbox, "for-each-ref"));
    let before = state();
    let run = sandbox.run(&["-p", "/tournament add a line", "--yolo", "--output-format", "json"]);

    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(sandbox.read("a.txt").unwrap(), "one\nstaged\nunstaged\nsecond\n");
    assert_eq!(fs::read(sandbox.project.join("b é.bin")).unwrap(), [0, 255]);
    assert!(sandbox.read("new.txt").is_none() && sandbox.read("ignored").is_some());
    assert!(state() == before && leftovers(&sandbox) == 0);
    let said = run.result()["result"].as_str().unwrap().to_owned();
    let places =
        ["**Entry 2**", "Complete.", "**Entry 1**", "**Entry 3**", "Applied entry 2 (3 files"];
    assert!(places.map(|it| said.find(it).expect(&said)).is_sorted(), "{said}");
    assert_eq!(run.result()["usage"]["input_tokens"], 600);

    let judge = last(&provider, "# Entry");
    let dossier = judge.user_texts().concat();
    assert!(judge.tools().is_empty() && dossier.contains("+first") && !dossier.contains("Entry 3"));

    assert_eq!(sandbox.run(&["-c", "-p", "/undo"]).code, Some(0));
    assert_eq!(sandbox.read("a.txt").unwrap(), "one\nstaged\nunstaged\n");
    assert!(sandbox.read("new.txt").is_some() && !sandbox.project.join("b é.bin").exists());
}

#[test]
fn it_works_before_the_first_commit_and_with_a_model_each() {
    let provider = contest(say(RULING), say("Did it."));
    let sandbox = unborn(&provider);
    sandbox.write("a.txt", "draft\n");
    let run =
        sandbox.run(&["-p", "/tournament --models haiku,claude-opus-4-6 add a line", "--yolo"]);
    assert_eq!(sandbox.read("a.txt").unwrap(), "draft\nsecond\n", "{run:?}");
    assert!(leftovers(&sandbox) == 0 && !sandbox.project.join(".git/index").exists());
    let model = |mark| last(&provider, mark).body["model"].as_str().unwrap().to_owned();
    assert!(model("-1 (in").starts_with("claude-haiku-") && model("-2 (in") == "claude-opus-4-6");
}

#[test]
fn without_a_ranking_nothing_is_applied_and_nothing_lost() {
    for judge in [say("They are all lovely."), http_error(400, "No")] {
        let provider = contest(judge, say("Did it."));
        let sandbox = repository(&provider);
        let run = sandbox.run(&["-p", "/tournament 2 add a line", "--yolo"]);
        assert!(run.code == Some(1) && run.stdout.contains("not ranked"), "{run:?}");
        assert_eq!((git(&sandbox, "status --porcelain"), patches(&sandbox)), (String::new(), 2));
    }
}

#[test]
fn the_user_may_overrule_the_judge_and_a_diff_that_no_longer_applies_changes_nothing() {
    let gate = Gate::default();
    let provider = contest(say(RULING).after(&gate), say("Did it."));
    let sandbox = repository(&provider);
    let mut pty = Pty::wych(&sandbox, &["--yolo"]);
    pty.submit("/tournament 2 add a line");
    pty.wait_for("Judging");
    // A draft keeps the results from opening by themselves.
    pty.send("/tournament");
    pty.wait_for("Race agents");
    gate.open();
    pty.wait_for("Nothing has been applied");
    pty.send("\r");
    ["Best first", "Complete.", "second"].iter().for_each(|text| pty.wait_for(text));

    sandbox.write("a.txt", "rewritten\n");
    pty.send("\r");
    pty.wait_for("git apply failed");
    assert_eq!(git(&sandbox, "status --porcelain"), " M a.txt\n");
    assert_eq!((sandbox.read("a.txt").unwrap().as_str(), patches(&sandbox)), ("rewritten\n", 2));

    sandbox.write("a.txt", "one\n");
    eventually(|| {
        let is_open = pty.screen().contents().contains("Best first");
        is_open.then(|| pty.send("\x03"));
        (!is_open).then_some(())
    });
    pty.submit("/tournament apply 1");
    pty.wait_for("Applied entry 1");
    assert_eq!(sandbox.read("a.txt").unwrap(), "one\nfirst\n");
}

#[test]
fn worktrees_are_cleared_after_a_cancel_and_after_a_crash() {
    for signal in [rustix::process::Signal::INT, rustix::process::Signal::KILL] {
        let provider = contest(say(RULING), say("Never.").after(&Gate::default()));
        let sandbox = dirty(&provider);
        let wych = sandbox.spawn(&["-p", "/tournament 2 add a line", "--yolo"]);
        provider.request(3);
        // Another wych leaves those of a live one alone.
        sandbox.run(&["-p", "/agents"]);
        assert_eq!(leftovers(&sandbox), 6);

        rustix::process::kill_process(rustix::process::Pid::from_child(&wych), signal).unwrap();
        let run = Finished::of(wych);
        let _next = run.code.is_none().then(|| Pty::wych(&sandbox, &[]));
        assert!(run.code.is_none() || leftovers(&sandbox) == 0);
        assert!(eventually(|| (leftovers(&sandbox) == 0).then_some(())).is_some());
        assert_eq!((sandbox.read("a.txt").unwrap().lines().count(), patches(&sandbox)), (3, 2));
    }
}

#[test]
fn short_runs_that_cut_off_the_tidying_after_a_crash_lose_no_work() {
    let provider = contest(say(RULING), say("Never.").after(&Gate::default()));
    let sandbox = dirty(&provider);
    let mut wych = sandbox.spawn(&["-p", "/tournament 2 add a line", "--yolo"]);
    provider.request(3);
    wych.kill().unwrap();
    wych.wait().unwrap();
    // Each lives a little longer than the last, waiting for its prompt.
    for millis in (0..60_000).step_by(10).take_while(|_| leftovers(&sandbox) > 0) {
        let short = sandbox.spawn(&["-p", "/agents", "--input-format=stream-json"]);
        std::thread::sleep(std::time::Duration::from_millis(millis));
        assert_eq!(Finished::of(short).code, Some(0));
    }
    let files = sandbox.home.join(".wych/tournaments").read_dir().unwrap();
    let all: String = files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    assert!(all.contains("+first") && all.contains("+second"), "{all}");
}

#[test]
fn what_cannot_start_says_why_and_asks_no_model() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    for (line, mode, why) in [
        ("/tournament", "default", "Usage"),
        ("/tournament 3", "default", "Usage"),
        ("/tournament --fast go", "default", "Usage"),
        ("/tournament 1 go", "default", "2 to 5"),
        ("/tournament 99999999999 go", "default", "2 to 5"),
        ("/tournament 3 --models opus,haiku go", "default", "no other number"),
        ("/tournament --models opus,gemini/x go", "default", "GEMINI_API_KEY"),
        ("/tournament apply 2", "default", "no tournament"),
        ("/tournament go", "plan", "read-only"),
        ("/tournament go", "default", "needs a git repository"),
    ] {
        let run = sandbox.run(&["-p", line, "--permission-mode", mode, "--output-format", "json"]);
        let error = run.result().get("error").and_then(Value::as_str).map(str::to_owned);
        assert!(run.code == Some(1) && error.unwrap().contains(why), "{line}: {run:?}");
    }
}

#[test]
fn ignored_files_are_named_and_an_entry_with_nothing_else_keeps_its_worktree() {
    let provider = play([
        ("# Entry", vec![say(RULING)]),
        ("-1 (in a git", vec![bash("echo first | tee a.txt ignored"), say("Did it.")]),
        ("-2 (in a git", vec![bash("echo second > ignored"), say("Did it.")]),
    ]);
    let sandbox = repository(&provider);
    let said = sandbox.run(&["-p", "/tournament 2 add a line", "--yolo"]).stdout;
    assert!(said.contains("Not kept, as git ignores it: ignored."), "{said}");
    assert!(said.contains("Git ignores all that it made") && leftovers(&sandbox) == 2, "{said}");
}

#[test]
fn the_models_may_have_spaces_between_them_or_follow_the_task() {
    for line in [
        "/tournament --models haiku, claude-opus-4-6 add a --models flag",
        "/tournament add a --models flag --models=haiku,claude-opus-4-6",
    ] {
        let provider = contest(say(RULING), say("Did it."));
        let run = dirty(&provider).run(&["-p", line, "--yolo"]);
        assert_eq!(run.code, Some(0), "{run:?}");
        let second = last(&provider, "-2 (in");
        let told = second.user_texts().concat();
        assert_eq!(second.body["model"], "claude-opus-4-6");
        assert!(told.contains("add a --models flag") && !told.contains("haiku"), "{told}");
    }
}
