use std::fs;

use serde_json::{Value, json};

use super::{assert_has, run};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::{Provider, call, say};

fn start(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command, "run_in_background": true}))
}

fn until(file: &str) -> String {
    format!("until [ -e {file} ]; do sleep 0.01; done")
}

fn is_gone(pid: &str) -> bool {
    let stat = || fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    eventually(|| Some(stat()).filter(|it| it.is_empty() || it.contains(") Z"))).is_some()
}

#[test]
fn output_is_returned_once_and_an_awaited_end_needs_no_notice() {
    let (said, request, _) = run(
        |it| it,
        &[
            start("printf 'one\\ntwo\\n'; exit 3"),
            ("BashOutput", json!({"task_id": "bg-1", "wait": 60_000, "filter": "^t"})),
            ("BashOutput", json!({"bash_id": "bg-1"})),
            ("Monitor", json!({"task_id": "bg-1"})),
            ("KillShell", json!({"task_id": "bg-7"})),
            ("Monitor", json!({"task_id": "bg-1", "match": "("})),
            start("sleep 600"),
            ("KillShell", json!({"shell_id": "bg-2"})),
        ],
    );
    assert_has(&said[0], "Started as bg-1.");
    assert_eq!(said[1..3], ["two\n[bg-1 exited with code 3]", "[bg-1 exited with code 3]"]);
    assert_has(&said[3], "bg-1 exited with code 3. BashOutput");
    assert_eq!(said[4], "There is no task bg-7. Running: none.");
    assert_has(&said[5], "`match` is not a valid regular expression");
    assert_eq!(said[7], "[bg-2 was stopped]");
    assert!(!request.contains("The background task bg-2"), "{request}");
}

#[test]
fn a_monitor_hears_earlier_and_later_lines_and_can_be_stopped() {
    let (said, request, _) = run(
        |it| it,
        &[
            start(&format!(
                "echo Listening on 1; echo noise; touch up; {}; echo late",
                until("go")
            )),
            ("Bash", json!({"command": until("up")})),
            ("Monitor", json!({"task_id": "bg-1", "match": "listening", "max_matches": 1})),
            ("Monitor", json!({"task_id": "bg-1", "match": "late", "note": "kept"})),
            ("Monitor", json!({"task_id": "bg-1", "match": "late", "note": "dropped"})),
            ("Monitor", json!({"task_id": "bg-1", "match": "LATE", "flags": ""})),
            ("MonitorStop", json!({"monitor_id": "mon-3"})),
            ("Bash", json!({"command": "touch go"})),
            ("BashOutput", json!({"task_id": "bg-1", "wait": 60_000})),
            ("MonitorStop", json!({"monitor_id": "mon-2"})),
        ],
    );
    assert_has(&request, "mon-1 (listening) matched in bg-1, and has ended");
    assert_has(&request, "mon-2 (kept) matched in bg-1");
    assert_eq!(request.matches("matched in bg-1").count(), 2, "{request}");
    assert_has(&said[9], "There is no monitor mon-2");
}

#[test]
fn a_flood_is_capped_and_tasks_end_with_wych() {
    let (said, _, sandbox) = run(
        |it| it,
        &[
            start("echo $$ >pid; yes | head -c 17000000; touch full; exec yes"),
            ("Bash", json!({"command": until("full")})),
            ("BashOutput", json!({"task_id": "bg-1"})),
        ],
    );
    assert!(said[2].len() < 31_000 && said[2].ends_with("[bg-1 is running]"));
    let saved = said[2].split_once("saved in ").unwrap().1.split_once(']').unwrap().0;
    assert_eq!(fs::metadata(saved).unwrap().len(), 16 << 20);
    assert!(is_gone(&sandbox.wait_for_line("pid")));
}

#[test]
fn the_tui_lists_and_stops_a_task_and_wakes_the_model_for_another() {
    let [server, build] = [
        start("echo serving $((40 + 2)); echo $$ >pid; sleep 600"),
        start(&format!("{}; echo built", until("go"))),
    ];
    let provider = Provider::script([
        call(server.0, server.1).call(build.0, build.1),
        say("Both run."),
        say("It is built."),
    ]);
    let sandbox = Sandbox::new(&provider);
    let mut wych = Pty::wych(&sandbox, &["--yolo"]);
    wych.submit("start them");
    wych.wait_for("Both run.");
    wych.wait_for("2 in /tasks");
    let pid = sandbox.wait_for_line("pid");
    wych.submit("/tasks ");
    wych.wait_for("Background tasks");
    wych.send("\x1b[B");
    let press_until = |wych: &mut Pty, key, text| {
        let shown = eventually(|| {
            wych.screen().contents().contains(text).then_some(()).or_else(|| {
                wych.send(key);
                std::thread::sleep(std::time::Duration::from_millis(100));
                None
            })
        });
        assert!(shown.is_some(), "never saw {text:?}");
    };
    press_until(&mut wych, "\r", "serving 42");
    // An `x` that is read together with the last Enter counts as a paste, until the keys pause.
    press_until(&mut wych, "x", "was stopped");
    assert!(is_gone(&pid));
    wych.send("\x1b");
    wych.wait_for("1 in /tasks");
    sandbox.write("go", "");
    wych.wait_for("It is built.");
    assert_has(&provider.request(2).raw, "exited with code 0");
    assert_has(&provider.request(2).raw, "was stopped by the user");
}

#[test]
fn remote_env_sets_lists_and_unsets_what_commands_get() {
    let provider = Provider::new(|request| match request.tool_results().is_empty() {
        true => call("Bash", json!({"command": "echo \"[$STAGE]\""})),
        false => say(request.tool_results()[0].text.trim()),
    });
    let sandbox = Sandbox::new(&provider);
    let wych = |prompt| sandbox.run(&["-p", prompt, "--yolo"]);
    assert_eq!(wych("/remote-env set STAGE \"a b=c\"").code, Some(0));
    assert_eq!(wych("go").stdout, "[a b=c]\n");
    let listed = wych("/remote-env").stdout;
    assert!(listed.starts_with("STAGE, set in ") && !listed.contains("b=c"), "{listed}");
    assert_has(&wych("/remote-env set a.b 1").stderr, "cannot name a variable");
    assert_has(&wych("/remote-env set OPENAI_API_KEY=x").stderr, "pass_keys");
    assert_eq!(wych("/remote-env unset STAGE").code, Some(0));
    assert_eq!(wych("go").stdout, "[]\n");
}
