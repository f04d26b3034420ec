//! What the sandbox and checkpoints add to a tool turn. It runs the binary (`WYCH_BIN`, or else the
//! one that Cargo built) against a scripted model, and times each turn from one request to the next.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

#[allow(dead_code, unused_imports)]
#[path = "../suite/mock/mod.rs"]
mod mock;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs};

use mock::{Answer, Provider, call, say};
use serde_json::json;
use wych::domain::Api;

const TURNS: usize = 41;
const YOLO: &str = "bypassPermissions";
/// Gives the sandbox something to hide.
const LIVE_IN: &str =
    "mkdir -p .ssh .aws .config/gh .cargo/{registry,git} .npm; touch .npmrc .bashrc";

type Turn = fn(usize) -> Answer;

fn main() {
    let project = tempfile::tempdir().unwrap();
    assert!(
        Command::new("git").args(["init", "-q"]).arg(project.path()).status().unwrap().success()
    );
    let time = |mode| run(project.path(), |turn| bash(format!("hash -r; echo {turn}")), 0, mode).1;
    // They take turns, so that both meet the same load.
    let mut pairs: Vec<_> = (0..15).map(|_| (time(YOLO), time("sandboxed"))).collect();
    pairs.sort_by_key(|(bare, confined)| confined.saturating_sub(*bare));
    let (bare, confined) = pairs[pairs.len() / 2];
    println!("a command: median {bare:.2?}, and {confined:.2?} in the sandbox");

    let cases: [(&str, Turn); 4] = [
        ("a command that only reads", |turn| bash(format!("echo {turn}"))),
        ("a command that may write", |turn| bash(format!("hash -r; echo {turn}"))),
        ("a command that writes a file", |turn| bash(format!("hash -r; echo {turn} > out"))),
        ("Write", |turn| {
            call("Write", json!({"file_path": "written", "content": turn.to_string()}))
        }),
    ];
    for files in [1, 50_000] {
        let project = tempfile::tempdir().unwrap();
        plant(project.path(), files);
        println!("{files} files: median without, with, added; the very first turn with");
        for (label, turn) in cases {
            let (_, without) = run(project.path(), turn, 0, YOLO);
            let (first, with) = run(project.path(), turn, 2048, YOLO);
            let added = with.saturating_sub(without);
            println!("  {label:<30} {without:>9.2?} {with:>9.2?} {added:>9.2?} {first:>9.2?}");
        }
    }
}

fn bash(command: String) -> Answer {
    call("Bash", json!({"command": command}))
}

fn plant(root: &Path, files: usize) {
    fs::create_dir(root.join(".git")).unwrap();
    fs::write(root.join(".gitignore"), "target/\n*.log\n").unwrap();
    let line = |n| format!("pub fn compute_{n}(value: usize) -> usize {{ value + {n} }}\n");
    let body: String = (0..60).map(line).collect();
    for file in 0..files {
        let folder = root.join(format!("package{}/module{}", file / 1000, file / 25 % 40));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("file{file}.rs")), format!("// {file}\n{body}")).unwrap();
    }
}

/// The first turn, and the median of the others.
fn run(project: &Path, turn: Turn, limit_mb: u64, mode: &str) -> (Duration, Duration) {
    let home = tempfile::tempdir().unwrap();
    assert!(
        Command::new("bash").args(["-ec", LIVE_IN]).current_dir(&home).status().unwrap().success()
    );
    let settings = json!({"checkpoint_limit_mb": limit_mb});
    fs::create_dir(home.path().join(".wych")).unwrap();
    fs::write(home.path().join(".wych/settings.json"), settings.to_string()).unwrap();
    drop(fs::remove_file(project.join("written")));
    let ((arrivals, times), mut count) = (mpsc::channel(), 0);
    let provider = Provider::new(move |_| {
        arrivals.send(Instant::now()).unwrap();
        count += 1;
        if count > TURNS { say("Done.") } else { turn(count) }
    });
    let binary = env::var("WYCH_BIN").unwrap_or_else(|_| env!("CARGO_BIN_EXE_wych").into());
    let mut wych = Command::new(fs::canonicalize(binary).unwrap());
    wych.args(["--permission-mode", mode, "Go"])
        .current_dir(project)
        .stdin(Stdio::null())
        .env_clear();
    wych.env("HOME", home.path());
    wych.envs([("PATH", "/usr/bin:/bin"), ("WYCH_NO_PROBE", "1")]);
    let output = wych.envs(provider.env(Api::AnthropicMessages)).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && !said.contains("checkpoint") && !said.contains("Denied"),
        "{said}"
    );

    let times: Vec<_> = times.try_iter().collect();
    let mut turns: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let first = turns.remove(0);
    turns.sort_unstable();
    (first, turns[turns.len() / 2])
}
