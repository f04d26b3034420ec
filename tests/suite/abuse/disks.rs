//! Full and read-only disks: each a small tmpfs in a mount namespace of the test's own.

use serde_json::json;

use super::linux::{assert_has, script};
use crate::harness::{Finished, Sandbox};
use crate::mock::{Answer, Provider, call, say};

const FULL: &str = "No space left on device";
const READ_ONLY: &str = "Read-only file system";
const NAMESPACES: [&str; 2] = ["unshare", "-Urm"];

/// Runs `steps` with a disk of 1 MB at `folder`. `None` on a machine without user namespaces.
fn on_a_small_disk(sandbox: &Sandbox, folder: &str, steps: &str) -> Option<Finished> {
    let mount = format!("mount -t tmpfs -o size=1m disk {folder} && cd \"$PWD\" || exit");
    if script(sandbox, &NAMESPACES, &mount).code != Some(0) {
        eprintln!("skipped: this machine gives no mount namespace");
        return None;
    }
    let fill = format!("fill() {{ cat /dev/zero > {folder}/filler 2>/dev/null; }}");
    Some(script(sandbox, &NAMESPACES, &format!("{mount}\n{fill}\n{steps}")))
}

fn edit(answer: Answer, name: &str, old: &str, new: &str) -> Answer {
    let answer = answer.call("Read", json!({ "file_path": name }));
    answer.call("Edit", json!({ "file_path": name, "old_string": old, "new_string": new }))
}

#[test]
fn with_a_home_that_takes_no_writes_work_goes_on_and_what_was_saved_stays() {
    for (spoil, mend, cause) in [
        ("fill", "rm ~/filler", FULL),
        ("mount -o remount,ro ~", "mount -o remount,rw ~", READ_ONLY),
    ] {
        let long = json!({ "command": "seq 100000" });
        let provider = Provider::script([
            edit(Answer::new(), "a", "one", "two"),
            say("Saved."),
            edit(say(&"Much. ".repeat(2000)), "a", "two", "three").call("Bash", long),
            say("Unsaved."),
            say("Resumed."),
        ]);
        let sandbox = Sandbox::new(&provider);
        let steps = format!(
            "echo one > a; wych first --yolo >/dev/null 2>&1
            wych mcp add --scope user kept -- true >/dev/null; cp ~/.wych/mcp.json before
            {spoil}
            wych second -c --yolo --strict-mcp-config | tail -1; cat a
            wych mcp add --scope user lost -- true; echo \"add: $?\"
            echo sk-not-a-real-key-0123 | wych auth login openai; echo \"login: $?\"
            wych -c /undo --strict-mcp-config; echo \"undo: $?\"
            wych doctor | grep Home
            {mend}
            cmp before ~/.wych/mcp.json && ls -A ~/.wych | grep -c '^[.]'
            wych third -c --strict-mcp-config; wych -c /rewind --strict-mcp-config"
        );
        let Some(run) = on_a_small_disk(&sandbox, "~", &steps) else { return };
        let outcomes = "Unsaved.\nthree\nadd: 1\nlogin: 1\nundo: 1\n✗ Home";
        assert_has(&run.stdout, &[outcomes, cause, "\n0\nResumed.\n1. Edit a\n"]);
        let complaints = ["is not being saved", "No checkpoint of", "mcp.json", "auth.json"];
        for complaint in complaints {
            let is_clear = |line: &str| line.contains(complaint) && line.contains(cause);
            assert!(run.stderr.lines().any(is_clear), "{complaint}: {}", run.stderr);
        }
        assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
        let output = provider.request(3).tool_results().pop().unwrap().text;
        assert_has(&output, &["1\n2\n", "100000", "could not be saved"]);
        assert!(provider.request(4).raw.contains("Saved."));
    }
}

#[test]
fn on_a_full_disk_no_change_to_the_project_is_half_made() {
    let much = "x".repeat(20_000);
    let patch =
        format!("*** Begin Patch\n*** Delete File: a\n*** Add File: c\n+{much}\n*** End Patch");
    let changes = edit(edit(Answer::new(), "a", "old", &much), "linked", "old", &much)
        .call("Write", json!({ "file_path": "new", "content": much }))
        .call("ApplyPatch", json!({ "input": patch }));
    let provider = Provider::script([changes, say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    // One page is left, in which the copy of the linked file fits and its new content does not.
    let steps = "echo old | tee a page > linked; ln linked twin; fill; rm page
        wych go --yolo; cat a linked twin; ls -A";
    let Some(run) = on_a_small_disk(&sandbox, "\"$PWD\"", steps) else { return };
    assert_eq!(run.stdout, "Done.\nold\nold\nold\na\nfiller\nlinked\ntwin\n");
    let errors = provider.request(1).tool_results().into_iter().filter(|it| it.is_error);
    let expected = [("a", ""), ("linked", ""), ("new", ""), ("c", " No file was changed.")];
    let expected =
        expected.map(|(name, more)| format!("Cannot write {name}: {FULL} (os error 28).{more}"));
    assert_eq!(errors.map(|it| it.text).collect::<Vec<_>>(), expected);
}

#[test]
fn an_undo_that_finds_the_disk_full_works_once_there_is_room() {
    let command = json!({ "command": "rm a; echo short > b" });
    let provider = Provider::script([call("Bash", command), say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    let steps = "seq 30000 | tee a > b; wych go --yolo; fill
        wych -c /undo; echo \"undo: $?\"; cat b; rm filler
        wych -c /undo >/dev/null; cmp a b && wc -l < a; ls -A";
    let Some(run) = on_a_small_disk(&sandbox, "\"$PWD\"", steps) else { return };
    assert_eq!(run.stdout, "Done.\nundo: 1\nshort\n30000\na\nb\n");
    assert_has(&run.stderr, &[&format!("Failed on a: {FULL}")]);
}
