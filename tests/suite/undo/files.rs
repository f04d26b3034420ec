//! What comes back, what stays, and what is said of the rest.

use std::fs;

use serde_json::json;

use super::{Work, bash, numbers, read, write};
use crate::harness::Finished;
use crate::mock::{call, say};

#[test]
fn whatever_a_command_does_in_the_workspace_is_undone_and_redone_exactly() {
    let work = Work::new();
    work.shell(
        r"mkdir -p src/deep empty swap; printf 'a\r\nb' > src/a; printf '\0\1' > src/deep/bin
        echo run > tool; chmod 755 tool; ln -s tool link; echo x > $'odd\xff\nname'; echo y > file
        echo z > swap/z; echo r > frozen; chmod 444 frozen; chmod 750 src/deep",
    );
    let before = work.picture();
    work.command(
        r"rm -r src empty odd* swap file; chmod 600 tool; ln -sf nowhere link; echo now > swap
        mkdir -p file/in new/er; echo 1 > file/in/1; sed -i s/r/w/ frozen",
    );
    let after = work.picture();
    let told = work.run("/undo");
    assert_eq!(work.picture(), before);
    assert!(told.contains("Brought back src/a") && told.contains("Deleted file/in/1"), "{told}");
    work.run("/redo");
    assert_eq!(work.picture(), after);
}

#[test]
fn the_users_work_since_is_kept_even_in_the_same_file() {
    let work = Work::new();
    work.sandbox.write("a", numbers(9));
    work.sandbox.write("c", "mine\n");
    let edit = call("Edit", json!({"file_path": "a", "old_string": "2", "new_string": "two"}));
    work.turn("Go", [read("a"), edit, write("made/by/agent", "x")]);
    work.shell("echo new > b; echo more >> c; sed -i s/8/eight/ a; echo u > made/user");
    let told = work.run("/undo");
    assert!(told.contains("Restored a, keeping later edits"), "{told}");
    assert_eq!(work.text("a"), numbers(9).replace('8', "eight"));
    assert_eq!(["b", "c", "made/user"].map(|it| work.text(it)), ["new\n", "mine\nmore\n", "u\n"]);
    assert!(!work.sandbox.project.join("made/by").exists());
}

#[test]
fn a_conflict_stops_everything_until_the_user_chooses() {
    let work = Work::new();
    work.shell("echo old > a; echo old > b");
    work.command("sed -i s/old/agent/ a b");
    work.shell("echo user > a");
    let said = work.refuse("/undo");
    assert!(said.contains("Conflict in a: edited since"), "{said}");
    assert_eq!(["a", "b"].map(|it| work.text(it)), ["user\n", "agent\n"]);

    assert!(work.run("/undo skip").contains("Left a"));
    assert_eq!(["a", "b"].map(|it| work.text(it)), ["user\n", "old\n"]);
    work.run("/redo");
    assert!(work.run("/undo force").contains("Overwrote a"));
    assert_eq!(["a", "b"].map(|it| work.text(it)), ["old\n", "old\n"]);
    work.run("/redo");
    assert_eq!(["a", "b"].map(|it| work.text(it)), ["user\n", "agent\n"]);
}

#[test]
fn work_lost_to_git_comes_back_and_the_repository_is_not_touched() {
    if std::process::Command::new("git").arg("--version").output().is_err() {
        return;
    }
    let work = Work::new();
    work.shell(
        "git init -q; printf '.env\\nbuild/\\n' > .gitignore; echo 1 > a; echo 1 > b; git add .
        git -c user.name=n -c user.email=e commit -qm first
        echo days >> a; echo new > untracked; echo A=1 > .env; mkdir build; echo o > build/o",
    );
    work.command("sed -i s/1/2/ b; git reset -q --hard; git clean -qfdx");
    let repository =
        || Vec::from_iter(work.picture().into_iter().filter(|it| it.0.starts_with(".git")));
    let before = repository();
    let told = work.run("/undo");
    assert_eq!(
        ["a", "b", "untracked", ".env"].map(|it| work.text(it)),
        ["1\ndays\n", "1\n", "new\n", "A=1\n"]
    );
    assert!(told.contains("Did not restore build: an ignored folder"), "{told}");
    assert_eq!(repository(), before);
}

#[test]
fn named_files_are_covered_in_ignored_folders_and_outside_the_workspace() {
    let work = Work::new();
    work.shell("echo out/ > .gitignore; mkdir out; echo 1 > out/a; echo 1 > ~/notes");
    work.turn("Go", [read("out/a"), write("out/a", "2\n"), bash("echo 2 >> ~/notes")]);
    assert_eq!(work.text("../home/notes"), "1\n2\n");
    work.run("/undo");
    assert_eq!(["out/a", "../home/notes"].map(|it| work.text(it)), ["1\n", "1\n"]);
}

#[test]
fn a_folder_that_stops_being_ignored_is_not_taken_for_new() {
    let work = Work::new();
    work.shell("echo data/ > .gitignore; mkdir data; echo precious > data/x");
    work.command("rm .gitignore");
    work.run("/undo");
    assert_eq!(["data/x", ".gitignore"].map(|it| work.text(it)), ["precious\n", "data/\n"]);
}

#[test]
fn what_may_be_the_only_copy_is_not_deleted() {
    let work = Work::new();
    work.shell("echo data/ > .gitignore; mkdir data; echo 1 > data/x; echo 2 > ~/far; sleep 0.1");
    work.command("from=~/far; mv $from near");
    assert!(work.run("/undo").contains("Did not restore near: moved here"));
    work.command("cat data/x > packed; rm -r data");
    assert!(work.run("/undo").contains("Did not restore packed"));
    assert_eq!(["near", "packed"].map(|it| work.text(it)), ["2\n", "1\n"]);
}

#[test]
fn nothing_is_written_through_a_link_that_has_taken_a_folders_place() {
    let work = Work::new();
    work.shell("mkdir d ~/other; echo 1 > d/a");
    work.command("rm d/a");
    work.shell("rmdir d; ln -s ~/other d");
    assert!(work.refuse("/undo").contains("Failed on d/a: its folder is now a link"));
    assert_eq!(work.text("d/a"), "(none)");
    work.shell("rm d");
    work.run("/undo");
    assert_eq!(work.text("d/a"), "1\n");
}

#[test]
fn a_hard_link_stays_one() {
    let work = Work::new();
    work.shell("echo 1 > a; ln a b");
    work.turn("Go", [read("a"), write("a", "2\n")]);
    work.run("/undo");
    work.shell("echo 3 >> a");
    assert_eq!(work.text("b"), "1\n3\n");
}

#[test]
fn rewind_by_number_leaves_the_conversation() {
    let work = Work::new();
    work.turn("First", [write("a", "1"), bash("echo 2 > a; touch b"), bash("ls"), write("c", "3")]);
    let list = "1. Write a\n2. Bash echo 2 > a; touch b (a, b)\n3. Write c\n";
    assert!(work.run("/rewind").starts_with(list), "{}", work.run("/rewind"));
    assert!(work.refuse("/rewind 4").contains("no checkpoint 4"));
    assert!(work.refuse("/rewind two").contains("/rewind takes"));
    work.run("/rewind 2");
    assert_eq!(["a", "b", "c"].map(|it| work.text(it)), ["1", "(none)", "(none)"]);
    assert_eq!(work.prompts(), ["First", "Next"]);
}

#[test]
fn a_subagents_changes_are_undone() {
    let work = Work::new();
    work.sandbox.write("old", "kept");
    let task = json!({"prompt": "Do it", "description": "Work", "subagent_type": "general"});
    work.turn("Go", [call("Agent", task), write("new", "x"), bash("rm old"), say("Did.")]);
    assert_eq!(["old", "new"].map(|it| work.text(it)), ["(none)", "x"]);
    work.run("/undo");
    assert_eq!(["old", "new"].map(|it| work.text(it)), ["kept", "(none)"]);
}

#[test]
fn a_second_wych_at_work_in_the_same_folder_keeps_its_changes() {
    let work = Work::new();
    work.queue([bash(
        "echo 1 | tee mine; until [ -e theirs ] && [ -e ~/go ]; do sleep 0.02; done",
    )]);
    let mut first = work.sandbox.spawn(&["--yolo", "--session-id", "one", "Go"]);
    drop(first.stdin.take());
    work.sandbox.wait_for_line("mine");
    work.queue([write("theirs", "2")]);
    work.run_in("two", "Go");
    work.shell("touch ~/go");
    assert_eq!(Finished::of(first).code, Some(0));

    work.run("/undo");
    assert_eq!(["mine", "theirs"].map(|it| work.text(it)), ["(none)", "2"]);
    work.run_in("two", "/undo");
    assert!(work.picture().is_empty());
}

#[test]
fn what_a_killed_command_did_can_be_undone() {
    let work = Work::new();
    work.shell("echo 1 > a; echo 1 > b");
    let before = work.picture();
    work.killed_after("rm a; echo 2 > b");
    work.run("/undo force");
    assert_eq!(work.picture(), before);
}

#[test]
fn a_change_after_a_kill_is_never_taken_for_the_agents() {
    let work = Work::new();
    work.killed_after("true");
    work.sandbox.write("mine", "1");
    work.run_in("one", "/undo");
    assert_eq!(work.text("mine"), "1");
}

#[test]
fn without_its_checkpoints_a_rewind_deletes_nothing_and_says_so() {
    for is_damaged in [false, true] {
        let work = Work::new();
        work.command("touch made");
        fs::remove_dir_all(work.store()).unwrap();
        if is_damaged {
            work.sandbox.write("../home/.wych/checkpoints/store.db", "nonsense".repeat(999));
            assert!(work.refuse("/undo").contains("damaged"));
        }
        assert!(work.run("/undo").contains("No changes to files are on record"));
        assert_eq!(work.text("made"), "");
    }
}

#[test]
fn a_turn_that_only_reads_makes_no_checkpoint() {
    let work = Work::new();
    work.sandbox.write("a", "1");
    work.turn("Go", [read("a"), bash("cat a | wc -l; ls > /dev/null")]);
    assert!(!work.store().exists());
    work.sandbox.write("../home/.wych/settings.json", r#"{"checkpoint_limit_mb": 0}"#);
    work.command("rm a");
    assert!(!work.store().exists());
}

#[test]
fn a_checkpoint_that_cannot_be_made_is_reported() {
    let work = Work::new();
    work.sandbox.write("../home/.wych/checkpoints", "in the way");
    work.queue([write("a", "1")]);
    assert!(work.run_in("one", "Go").stderr.contains("No checkpoint of \"Write a\" was made"));
}

#[test]
fn diff_shows_only_the_agents_changes_and_no_secrets() {
    let work = Work::new();
    work.sandbox.write("a", numbers(20));
    work.command("sed -i 's/^2$/two/' a");
    work.command("echo new > b; echo TOKEN=hush | tee .env > /dev/null");
    work.shell("sed -i s/19/user/ a");
    let turn = "--- a/.env\n+++ b/.env\n\\ Changed; its content is hidden\n";
    let b = "--- a/b\n+++ b/b\n@@ -0,0 +1,1 @@\n+new\n";
    let a = "--- a/a\n+++ b/a\n@@ -1,5 +1,5 @@\n 1\n-2\n+two\n 3\n 4\n 5\n";
    assert_eq!(work.run("/diff"), [turn, b].concat());
    assert_eq!(work.run("/diff all"), [turn, a, b].concat());
}
