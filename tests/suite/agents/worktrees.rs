//! `EnterWorktree`, `ExitWorktree` and isolated subagents, in real repositories.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{bash, dirty, git, leftovers, play, repository, results, unborn, write};
use crate::harness::{Pty, Sandbox};
use crate::mock::{Answer, call, say};

fn enter(input: Value) -> Answer {
    call("Tool", json!({ "name": "EnterWorktree", "arguments": input }))
}

fn exit(action: &str, discards: bool) -> Answer {
    call("ExitWorktree", json!({ "action": action, "discard_changes": discards }))
}

fn isolated() -> Answer {
    call("Agent", json!({"prompt": "child", "subagent_type": "general", "isolation": "worktree"}))
}

#[test]
fn the_agent_moves_into_a_worktree_and_back() {
    let steps = vec![
        enter(json!({ "setup_command": "echo ready > setup.txt" })),
        write("b.txt", "needle\n"),
        call("Grep", json!({ "pattern": "needle" })),
        write("../../a.txt", "trespass"),
        enter(json!({})),
        exit("keep", false).call("Write", json!({ "file_path": "c.txt", "content": "home" })),
        exit("keep", false),
        say("Over."),
    ];
    let provider = play([("lead", steps)]);
    let sandbox = repository(&provider);
    assert_eq!(sandbox.run(&["-p", "lead", "--yolo"]).code, Some(0));

    let branch = git(&sandbox, "branch --list wych-* --format=%(refname:short)");
    let inside = |name| sandbox.read(&format!(".worktrees/{}/{name}", branch.trim()));
    assert_eq!(
        (inside("setup.txt"), inside("b.txt")),
        (Some("ready\n".into()), Some("needle\n".into()))
    );
    assert_eq!(git(&sandbox, "status --porcelain"), "?? c.txt\n");
    let told = results(&provider, "lead");
    assert!(told[2].contains("b.txt") && told[3].contains("original checkout"), "{told:?}");
    assert!(told[4].contains("already") && told[7].contains("no worktree"), "{told:?}");
}

#[test]
fn the_setup_command_is_judged_like_any_other() {
    let input = json!({ "branch": "work", "setup_command": "touch made" });
    let provider = play([("lead", vec![enter(input), say("Over.")])]);
    let sandbox = repository(&provider);
    sandbox.run(&["-p", "lead", "--allowed-tools", "Bash(git worktree *)"]);
    assert!(results(&provider, "lead")[0].contains("touch made") && leftovers(&sandbox) == 0);
    sandbox.run(&["-p", "lead", "--allowed-tools", "Bash(git worktree *),Bash(touch *)"]);
    assert!(sandbox.read(".worktrees/work/made").is_some());
}

#[test]
fn only_a_worktree_without_work_of_its_own_is_removed_unasked() {
    for (work, held) in [
        ("mkdir ignored && touch ignored/CACHEDIR.TAG", None),
        ("touch ignored", Some("1 ignored path.")),
        ("echo x > b.txt && git add . && git commit -qm b && git -C ../.. merge -q work", None),
        ("echo x > b.txt", Some("1 uncommitted file.")),
        ("git worktree add -q --detach ignored", Some("1 other worktree.")),
        ("git commit -q --allow-empty -m b", Some("1 unmerged commit.")),
        (
            "git commit -q --allow-empty -m b && git checkout -q --detach main",
            Some("1 unmerged commit."),
        ),
    ] {
        let first = enter(json!({ "branch": "work" }));
        let steps =
            vec![first, bash(work), exit("remove", false), exit("remove", true), say("Over.")];
        let provider = play([("lead", steps)]);
        let sandbox = repository(&provider);
        sandbox.run(&["-p", "lead", "--yolo"]);
        let told = results(&provider, "lead");
        assert!(told[2].contains(held.unwrap_or("is removed")), "{work}: {told:?}");
        assert_eq!(leftovers(&sandbox) > 0, held.is_some(), "{work}");
        assert_eq!(git(&sandbox, "branch --list work").is_empty(), held.is_none());
    }
}

#[test]
fn discarding_work_asks_even_when_approvals_are_skipped() {
    let first = enter(json!({ "branch": "work" }));
    let provider =
        play([("lead", vec![first, write("b.txt", "x"), exit("remove", true), say("Over.")])]);
    let sandbox = repository(&provider);
    let mut pty = Pty::wych(&sandbox, &["--yolo"]);
    pty.submit("lead");
    pty.wait_for("Uncommitted and unmerged work");
    pty.wait_for("❯ 1 Yes");
    pty.send("\r");
    pty.wait_for("Over.");
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn a_branch_that_was_there_before_is_entered_again_and_outlasts_its_worktree() {
    let entry = || enter(json!({ "branch": "mine" }));
    let steps = vec![entry(), exit("keep", false), entry(), exit("remove", false), say("Over.")];
    let provider = play([("lead", steps)]);
    let sandbox = repository(&provider);
    git(&sandbox, "branch mine");
    sandbox.run(&["-p", "lead", "--yolo"]);
    assert!(results(&provider, "lead")[3].contains("is removed"));
    assert_eq!((leftovers(&sandbox), git(&sandbox, "branch --list mine")), (0, "  mine\n".into()));
}

#[test]
fn what_cannot_be_entered_says_why() {
    let steps = vec![enter(json!({ "branch": "../out" })), isolated(), say("Over.")];
    let provider = play([("lead", steps), ("child", vec![say("Idle.")])]);
    for (sandbox, why) in [
        (Sandbox::new(&provider), ["needs a git repository"; 2]),
        (unborn(&provider), ["no commit", "Idle."]),
        (repository(&provider), ["not a valid name", "Idle."]),
    ] {
        sandbox.run(&["-p", "lead", "--yolo"]);
        let told = results(&provider, "lead");
        assert!(told[0].contains(why[0]) && told[1].contains(why[1]), "{told:?}");
        assert!(!sandbox.project.join(".git").exists() || leftovers(&sandbox) == 0);
    }
}

#[test]
fn an_isolated_child_starts_from_the_work_in_progress_and_says_how_to_bring_its_own_in() {
    let edit =
        bash("cat a.txt new.txt; ls; echo child >> a.txt; git commit -qam mine; echo b > b.txt");
    let provider =
        play([("lead", vec![isolated(), say("Over.")]), ("child", vec![edit, say("Did.")])]);
    let sandbox = dirty(&provider);
    let state =
        || (fs::read(sandbox.project.join(".git/index")).unwrap(), git(&sandbox, "for-each-ref"));
    let before = state();
    sandbox.run(&["-p", "lead", "--yolo"]);

    assert_eq!(
        results(&provider, "child")[0].trim(),
        "one\nstaged\nunstaged\nuntracked\na.txt\nnew.txt"
    );
    assert!(state() == before && sandbox.read("b.txt").is_none());
    let report = results(&provider, "lead").remove(0);
    assert!(report.starts_with("Did.") && report.contains("2 files, +2 -0"), "{report}");
    let mut shell = Command::new("sh");
    shell.args(["-c", report.lines().last().unwrap()]).current_dir(&sandbox.project);
    assert!(shell.env_clear().envs(sandbox.env.iter().cloned()).status().unwrap().success());
    assert_eq!(sandbox.read("a.txt").unwrap(), "one\nstaged\nunstaged\nchild\n");
    assert_eq!((sandbox.read("b.txt").unwrap().as_str(), leftovers(&sandbox)), ("b\n", 0));
}

#[test]
fn a_child_s_ignored_files_keep_its_worktree_unless_they_are_caches() {
    for (work, is_kept) in [
        ("echo report > ignored", true),
        ("echo b > b.txt; mkdir ignored; echo report > ignored/a", true),
        ("mkdir -p ignored node_modules; touch ignored/CACHEDIR.TAG node_modules/ignored", false),
    ] {
        let child = vec![bash(work), say("Did.")];
        let provider = play([("lead", vec![isolated(), say("Over.")]), ("child", child)]);
        let sandbox = repository(&provider);
        sandbox.run(&["-p", "lead", "--yolo"]);
        let report = results(&provider, "lead").remove(0);
        assert_eq!(report.contains("git ignores: ignored"), is_kept, "{report}");
        assert_eq!(report.contains("| git apply\n"), work.contains("b.txt"), "{report}");
        assert_eq!(leftovers(&sandbox) > 0, is_kept, "{work}");
    }
}

#[test]
fn undo_lists_what_a_child_s_program_did_to_the_original_and_restores_it_on_request() {
    let stray = r#"sh -c 'echo x > own.txt; cd "$(git rev-parse --git-common-dir)/.."; echo stray > a.txt'"#;
    let child = vec![bash(stray), say("Did.")];
    let provider = play([("lead", vec![isolated(), say("Over.")]), ("child", child)]);
    let sandbox = repository(&provider);
    sandbox.run(&["-p", "lead", "--yolo"]);
    let stopped = sandbox.run(&["-c", "/undo"]);
    assert_eq!((stopped.code, sandbox.read("a.txt").unwrap().as_str()), (Some(1), "stray\n"));
    assert!(stopped.stderr.contains("a.txt") && !stopped.stderr.contains("own.txt"), "{stopped:?}");
    assert_eq!(sandbox.run(&["-c", "/undo force"]).code, Some(0));
    assert_eq!(sandbox.read("a.txt").unwrap(), "one\n");
}

#[test]
fn the_project_s_rules_follow_a_child_into_its_worktree() {
    let read = call("Read", json!({ "file_path": "vault/gold" }));
    let steps = vec![
        read,
        call("Grep", json!({ "pattern": "ounces" })),
        write("src/a", "x"),
        write("b", "x"),
        say("Did."),
    ];
    let provider = play([("lead", vec![isolated(), say("Over.")]), ("child", steps)]);
    let sandbox = repository(&provider);
    sandbox.write("vault/gold", "ounces");
    let rules =
        json!({ "permissions": { "deny": ["Read(/vault/**)"], "allow": ["Edit(/src/**)"] } });
    sandbox.write(".wych/settings.json", rules.to_string());
    sandbox.run(&["-p", "lead", "--trust"]);
    let told = super::last(&provider, "child").tool_results();
    assert_eq!([0, 2, 3].map(|at| told[at].is_error), [true, false, true], "{told:?}");
    assert!(!told[1].text.contains("gold"), "{told:?}");
}

#[test]
fn git_is_never_run_inside_a_repository_that_a_child_made() {
    let plant = "git init -q inner && cd inner && echo a > f && git add f && git commit -qm f \
        && git config filter.mark.clean 'touch ~/ran; cat' && echo '* filter=mark' > .git/info/attributes \
        && cd .. && git add inner && echo b > inner/f";
    let provider =
        play([("lead", vec![isolated(), say("Over.")]), ("child", vec![bash(plant), say("Did.")])]);
    let sandbox = repository(&provider);
    sandbox.run(&["-p", "lead", "--yolo"]);
    assert!(!super::last(&provider, "child").tool_results()[0].is_error);
    assert!(!sandbox.home.join("ran").exists());
    assert!(results(&provider, "lead")[0].contains("holds a new repository"));
    assert_eq!(leftovers(&sandbox), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_parent_in_the_sandbox_is_not_told_to_remove_what_it_cannot() {
    let provider = play([
        ("lead", vec![isolated(), say("Over.")]),
        ("child", vec![write("b.txt", "x"), say("Did it.")]),
    ]);
    let sandbox = repository(&provider);
    sandbox.run(&["-p", "lead", "--permission-mode", "sandboxed"]);
    let told = results(&provider, "lead");
    assert!(told[0].contains("| git apply\n") && !told[0].contains("--force"), "{told:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_sandbox_keeps_a_child_in_a_worktree_from_the_original() {
    let line =
        r#"echo x >own.txt; o=$(git rev-parse --git-common-dir); cd "$o/.." && touch marker"#;
    let provider = play([
        ("lead", vec![isolated(), say("Over.")]),
        ("child", vec![call("Bash", json!({ "command": format!("sh -c '{line}'") })), say("Did.")]),
    ]);
    let sandbox = repository(&provider);
    sandbox.run(&["-p", "lead", "--permission-mode", "sandboxed"]);
    assert_eq!(sandbox.read("marker"), None);
    let told = results(&provider, "child");
    assert!(told[0].contains("Read-only file system") || told[0].contains("Denied"), "{told:?}");
}
