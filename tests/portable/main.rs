//! The tests that run on Linux, macOS and Windows alike: the real binary at its main job, and each
//! part that is written once for each system.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

mod files;
#[allow(dead_code, unused_imports)]
#[path = "../suite/mock/mod.rs"]
mod mock;
#[allow(dead_code)]
#[path = "../suite/harness/sandbox.rs"]
mod sandbox;
mod shell;
#[cfg(any(windows, target_os = "macos"))]
mod spelling;
#[path = "../suite/harness/wait.rs"]
mod wait;

use mock::{Answer, Provider, say};
use sandbox::Sandbox;
use wait::eventually;

/// Without these, Windows programs find neither the network nor Git Bash.
const OF_WINDOWS: [&str; 7] =
    ["SystemRoot", "ProgramFiles", "PATH", "PATHEXT", "TEMP", "TMP", "WYCH_BASH"];

fn sandbox(provider: &Provider) -> Sandbox {
    let sandbox = Sandbox::new(provider);
    if !cfg!(windows) {
        return sandbox;
    }
    let home = sandbox.home.display().to_string();
    let inherited = OF_WINDOWS.into_iter().filter_map(|it| Some((it, std::env::var(it).ok()?)));
    inherited.fold(sandbox.with("USERPROFILE", &home), |it, (name, value)| it.with(name, &value))
}

/// Has a model make the calls that `prepare` returns, one a turn. Gives the text of each result.
fn results(args: &[&str], prepare: impl FnOnce(&Sandbox) -> Vec<Answer>) -> (Sandbox, Vec<String>) {
    let (script, answers) = std::sync::mpsc::channel();
    let provider = Provider::new(move |_| answers.try_recv().unwrap_or_else(|_| say("Done.")));
    let sandbox = sandbox(&provider);
    prepare(&sandbox).into_iter().for_each(|answer| script.send(answer).unwrap());
    let run = sandbox.run(&[&["-p", "go"], args].concat());
    assert!(run.stdout.ends_with("Done.\n"), "{run:?}");
    let last = |request: &mock::Request| Some(request.tool_results().pop()?.text);
    (sandbox, provider.requests().iter().filter_map(last).collect())
}
