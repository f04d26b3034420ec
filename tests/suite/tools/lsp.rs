//! `LSP`. `.ci/with-tools` installs the servers for the ignored tests: Pyright, which publishes its
//! diagnostics, and ty, which is asked for them.

use serde_json::{Value, json};

use super::{Project, assert_has, headless};
use crate::harness::{Sandbox, eventually};

const LIBRARY: &str = "class Tree:\n    def height(self) -> int:\n        \"\"\"In metres.\"\"\"\n        return 30\n";
/// The emoji counts for two in the protocol, and for one in a column.
const MAIN: &str = "\u{feff}from trees import Tree\r\nold = first_typo\r\nprint(\"🌳🌳🌳🌳\", Tree().height())\r\n";

fn served_by(command: &str, args: &[&str]) -> Project {
    let mut project = Project::new();
    let server =
        json!({"name": "mine", "command": command, "args": args, "file_patterns": ["*.PY"]});
    project.equipment.language_servers = vec![serde_json::from_value(server).unwrap()];
    project.put("trees.py", LIBRARY);
    project.put("the main.py", MAIN);
    project
}

fn at(action: &str, line: usize, column: usize) -> Value {
    json!({"action": action, "file": "the main.py", "line": line, "column": column})
}

/// Edits again if the machine is so loaded that the server misses an edit's time limit.
async fn until_checked(mut edit: impl AsyncFnMut(usize) -> String) -> String {
    for round in 0..10 {
        let said = edit(round).await;
        if said.lines().count() > 1 {
            return said;
        }
    }
    panic!("no edit came back with errors");
}

async fn answers_every_action(mut project: Project) {
    assert_has(&project.ok("LSP", at("hover", 3, 22)).await, "In metres.");
    assert_eq!(
        project.ok("LSP", at("definition", 3, 22)).await,
        "trees.py:2:9: def height(self) -> int:"
    );
    let uses = "the main.py:3:22: print(\"🌳🌳🌳🌳\", Tree().height())";
    assert_has(&project.ok("LSP", at("references", 3, 22)).await, uses);
    let symbols = project.ok("LSP", json!({"action": "symbols", "file": "trees.py"})).await;
    assert!(symbols.starts_with("1:7 class Tree\n  2:9 method height"), "{symbols}");
    let found = project.ok("LSP", at("diagnostics", 0, 0)).await;
    assert!(found.starts_with("the main.py:2:7: error: ") && found.lines().count() == 1, "{found}");
    assert_has(&project.error("LSP", at("hover", 9, 1)).await, "the file has 3 lines");

    // Only the error that the edit brings is named, though the old one has moved.
    project.ok("Read", json!({"file_path": "the main.py"})).await;
    let edit = |old: &str, new: &str| json!({"file_path": "the main.py", "old_string": old, "new_string": new});
    let added = until_checked(async |round| {
        project.ok("LSP", at("diagnostics", 0, 0)).await;
        let (old, new) = if round == 0 {
            ("old =".into(), "new = typo0\nold =".into())
        } else {
            (format!("typo{}", round - 1), format!("typo{round}"))
        };
        project.ok("Edit", edit(&old, &new)).await
    });
    let said = added.await;
    assert_has(&said, "new errors:]\nthe main.py:2:7: error: ");
    assert!(said.lines().count() == 3 && !said.contains("first_typo"), "{said}");
    let made = until_checked(async |round| {
        let content = "from trees import Tree\nTree().width()\n";
        project
            .ok("Write", json!({"file_path": format!("new{round}.py"), "content": content}))
            .await
    });
    assert_has(&made.await, "width");
    assert_eq!(project.ok("Edit", edit("first_typo", "1")).await.lines().count(), 1);

    // Changes that no tool made, to a file that is open and to one that is not.
    project.put("trees.py", LIBRARY.replace("metres", "feet"));
    assert_has(&project.ok("LSP", at("hover", 4, 22)).await, "In feet.");
    project.put("park.py", "from trees import Tree\nTree().height()\n");
    assert_has(&project.ok("LSP", at("references", 4, 22)).await, "park.py:2:8: ");
    project.hidden = vec!["**/park.py".into()];
    let visible = project.ok("LSP", at("references", 4, 22)).await;
    assert!(
        !visible.contains("park") && visible.ends_with("[Permissions hide 1 path.]"),
        "{visible}"
    );
}

#[tokio::test]
#[ignore = "needs Pyright"]
async fn pyright_answers_every_action() {
    answers_every_action(served_by("pyright-langserver", &["--stdio"])).await;
}

#[tokio::test]
#[ignore = "needs ty"]
async fn ty_answers_every_action() {
    answers_every_action(served_by("ty", &["server"])).await;
}

#[test]
#[ignore = "needs Pyright"]
fn a_well_known_server_is_found_but_starts_only_with_trust() {
    let mut sandbox = Sandbox::bare().with("PATH", &std::env::var("PATH").unwrap());
    sandbox.write("trees.py", LIBRARY);
    let calls = [("LSP", json!({"action": "symbols", "file": "trees.py"}))];
    assert_has(&headless(&mut sandbox, &[], &calls).1[0], "may run this project's code");
    for flag in ["--trust", "--allowed-tools=LSP"] {
        assert_has(&headless(&mut sandbox, &[flag], &calls).1[0], "class Tree");
    }
}

#[tokio::test]
async fn a_server_that_is_missing_or_dies_is_explained_and_edits_go_on() {
    let failure = served_by("wych-no-such-server", &[]).error("LSP", at("symbols", 0, 0)).await;
    assert_has(&failure, "mine did not start: cannot run wych-no-such-server");
    let mut project = served_by("sh", &["-c", "echo banner; echo no toolchain >&2"]);
    assert_has(&project.error("LSP", at("symbols", 0, 0)).await, "it has ended. no toolchain");
    assert_eq!(
        project.ok("Write", json!({"file_path": "a.py", "content": "?"})).await.lines().count(),
        1
    );
    assert_has(
        &project.error("LSP", json!({"action": "symbols", "file": "a.txt"})).await,
        "lsp_servers",
    );
    assert_has(&project.error("LSP", at("hover", 1, 0)).await, "`column` is required");
}

#[test]
fn a_server_that_never_answers_ends_with_wych() {
    let provider = crate::mock::Provider::script([crate::mock::call("LSP", at("symbols", 0, 0))]);
    let sandbox = Sandbox::new(&provider);
    let args = ["-c", "read -r header; sleep 600 & echo $! >pid; wait"];
    let server = json!({"name": "mute", "command": "sh", "args": args, "file_patterns": ["*.py"]});
    sandbox.write("../home/.wych/settings.json", json!({"lsp_servers": [server]}).to_string());
    sandbox.write("the main.py", MAIN);
    let mut wych = super::Running(sandbox.spawn(&["-p", "go"]));
    drop(wych.0.stdin.take());
    let state = format!("/proc/{}/stat", sandbox.wait_for_line("pid"));
    drop(wych);
    let is_gone = || std::fs::read_to_string(&state).map_or(true, |it| it.contains(") Z "));
    assert!(eventually(|| is_gone().then_some(())).is_some());
}

#[test]
fn a_well_known_server_starts_unasked_once_the_folder_is_trusted() {
    use std::os::unix::fs::PermissionsExt;
    for (file, before) in [("a.txt", "/trust"), (".wych/settings.json", "")] {
        let mut sandbox = Sandbox::bare();
        sandbox.write("../home/bin/gopls", "#!/bin/sh\necho >> started\n");
        let bin = sandbox.home.join("bin");
        std::fs::set_permissions(bin.join("gopls"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox = sandbox.with("PATH", &format!("{}:/usr/bin:/bin", bin.display()));
        sandbox.write("a.go", "package a\n");
        sandbox.write(file, r#"{"env": {"A": "b"}}"#);
        let calls = [("LSP", json!({"action": "symbols", "file": "a.go"}))];
        assert_has(&headless(&mut sandbox, &[], &calls).1[0], "the folder is not trusted");
        assert!(sandbox.read("started").is_none());

        let mut pty = crate::harness::Pty::wych(&sandbox, &[]);
        if !before.is_empty() {
            pty.wait("the first frame", |screen| !screen.contents().trim().is_empty());
            pty.submit(before);
        }
        pty.wait_for("language servers may run its code");
        pty.send("\x1b[B\r");
        pty.wait_for("Settings reloaded.");
        drop(pty);
        headless(&mut sandbox, &[], &calls);
        assert!(sandbox.read("started").is_some());
    }
}
