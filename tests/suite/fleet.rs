//! Many headless runs at once on one home.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Finished, Sandbox};
use crate::mock::{Provider, call, say};

/// Has each prompt written to a file of its own, and then says it back.
fn echoing() -> Provider {
    Provider::new(|request| {
        let prompt = request.user_texts().last().unwrap().to_string();
        let file = format!("out/{}", prompt.replace([' ', '/'], "_"));
        match request.tool_results().len() {
            0 => call("Write", json!({"file_path": file, "content": "x"})),
            _ => say(&prompt),
        }
    })
}

#[test]
fn fifty_runs_at_once_lose_no_session() {
    let provider = echoing();
    let sandbox = Sandbox::new(&provider);
    let flags = ["--output-format=json", "--permission-mode=acceptEdits"];
    let start = |job| {
        let mut child = sandbox.spawn(&[&flags[..], &[&format!("job {job}")]].concat());
        child.stdin = None;
        child
    };
    let runs: Vec<_> = (0..50).map(start).collect();
    let runs: Vec<_> = runs.into_iter().map(Finished::of).collect();
    let mut ids = BTreeSet::new();
    for (job, run) in runs.iter().enumerate() {
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        let id = run.result()["session_id"].as_str().unwrap().to_owned();
        assert_eq!(sandbox.run(&["--resume", &id, "again"]).stdout, "again\n");
        let resumed = provider.requests().pop().unwrap();
        assert!(resumed.user_texts().contains(&format!("job {job}").as_str()));
        assert_eq!(resumed.messages().len(), 5);
        ids.insert(id);
    }
    assert_eq!(ids.len(), 50);
}

/// Runs the documented shell block that follows `heading`.
fn run_example(heading: &str, sandbox: &Sandbox) -> Finished {
    let page = include_str!("../../docs/fleets.md");
    let block = page.split(heading).nth(1).unwrap().split("```").nth(1).unwrap();
    let bin = std::path::Path::new(Sandbox::BINARY).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", block.strip_prefix("sh").unwrap()]).current_dir(&sandbox.project);
    shell.env_clear().envs(sandbox.env.iter().cloned());
    let output = shell.env("PATH", format!("{}:/usr/bin:/bin", bin.display())).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Finished { code: output.status.code(), stdout, stderr }
}

#[test]
fn the_documented_fan_out_works() {
    let provider = echoing();
    let sandbox = Sandbox::new(&provider);
    let files = ["src/a.py", "src/it's b.py", "src/deep/c.py"];
    files.iter().for_each(|file| sandbox.write(file, ""));
    let run = run_example("## Fanning out", &sandbox);
    assert_eq!(run.code, Some(0), "{run:?}");
    for file in files {
        let result = sandbox.read(&format!("results/{file}.json")).unwrap();
        let result: Value = result.parse().unwrap();
        assert!(result["result"].as_str().unwrap().contains(file));
    }
}

#[test]
fn the_documented_ci_job_follows_the_verdict() {
    for is_ready in [true, false] {
        let verdict = call("StructuredOutput", json!({"ready": is_ready, "why": "Because."}));
        let provider = Provider::script([verdict, say("Reviewed.")]);
        let sandbox = Sandbox::new(&provider);
        sandbox.write("change.diff", "+ new line");
        let run = run_example("## In a CI job", &sandbox);
        assert_eq!(run.code == Some(0), is_ready, "{run:?}");
        assert!(provider.request(0).user_texts().concat().contains("+ new line"));
    }
}
