use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};
use wych::domain::Fact;

use super::{Project, assert_has};
use crate::harness::{Pty, Sandbox};
use crate::mock::{Provider, call, say};

fn patch(body: &str) -> Value {
    json!({"input": format!("*** Begin Patch\n{body}\n*** End Patch\n")})
}

/// A project whose files the model has read.
async fn knowing(files: &[(&str, &[u8])]) -> Project {
    let mut project = Project::new();
    for (name, content) in files {
        project.put(name, content);
        project.ok("Read", json!({"file_path": name})).await;
    }
    project
}

fn names(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(&project.root).unwrap().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

const EVERYTHING: &str = "*** Add File: new\n+one\n+\n\n*** Update File: kept\n@@\n-a\n+A\n\
    *** Delete File: gone\n*** Update File: old\n*** Move to: moved\n@@\n m\n+n";
const FILES: [(&str, &[u8]); 3] = [("kept", b"a\n"), ("gone", b"g\n"), ("old", b"m\n")];

#[tokio::test]
async fn one_patch_adds_updates_deletes_and_moves() {
    let mut project = knowing(&FILES).await;
    fs::set_permissions(project.root.join("old"), fs::Permissions::from_mode(0o775)).unwrap();

    project.dry_run = true;
    let preview = project.call("ApplyPatch", patch(EVERYTHING)).await;
    let diffs = preview.facts.iter().map(|fact| match fact {
        Fact::Changed(change) => change.diff.lines().next().unwrap(),
        fact => panic!("{fact:?}"),
    });
    assert!(diffs.eq(["@@ -0,0 +1,2 @@", "@@ -1 +1 @@", "\\ Deleted", "\\ Moved from \"old\""]));
    assert_eq!(names(&project), ["gone", "kept", "old"]);

    project.dry_run = false;
    assert_has(
        &project.ok("ApplyPatch", patch(EVERYTHING)).await,
        "Moved old to moved (+1 -0 lines).",
    );
    assert_eq!(names(&project), ["kept", "moved", "new"]);
    assert_eq!(
        ["kept", "moved", "new"].map(|it| project.get(it)),
        [&b"A\n"[..], b"m\nn\n", b"one\n\n"]
    );
    assert_eq!(project.root.join("moved").metadata().unwrap().permissions().mode() & 0o777, 0o775);
    project.ok("ApplyPatch", patch("*** Update File: moved\n-n")).await;
}

#[test]
fn the_user_is_shown_every_file_before_and_after() {
    let reads = ["gone", "old"]
        .into_iter()
        .fold(call("Read", json!({"file_path": "kept"})), |all, name| {
            all.call("Read", json!({"file_path": name}))
        });
    let provider =
        Provider::script([reads, call("ApplyPatch", patch(EVERYTHING)), say("Patched.")]);
    let sandbox = Sandbox::speaking(wych::domain::Api::Responses, &provider);
    FILES.iter().for_each(|(name, content)| sandbox.write(name, content));
    let mut pty = Pty::wych(&sandbox, &["--model", "xai/gpt-6-sol"]);
    pty.resize(80, 40);
    pty.submit("go");
    for last in ["❯ 1", "Patched."] {
        for shown in [last, "+ one", "+ A", "Deleted", "Moved from"] {
            pty.wait_for(shown);
        }
        assert_eq!(sandbox.read("gone").is_none(), last == "Patched.");
        pty.send("\r");
    }
}

#[tokio::test]
async fn a_failure_at_any_stage_leaves_every_file_as_it_was() {
    for (last, said) in [
        ("*** Update File: missing\n-x", "missing does not exist"),
        ("*** Update File: ./kept\n-a", "names kept twice"),
        // Only the write can find that `new` has by then become a file.
        ("*** Add File: new/inner\n+x", "Cannot write new/inner"),
    ] {
        let mut project = knowing(&FILES).await;
        let error = project.error("ApplyPatch", patch(&format!("{EVERYTHING}\n{last}"))).await;
        assert_has(&error, said);
        assert_has(&error, "No file was changed.");
        assert_eq!(names(&project), ["gone", "kept", "old"]);
        assert!(FILES.iter().all(|(name, content)| project.get(name) == *content));
    }
}

#[tokio::test]
async fn hunks_land_where_they_say_and_leave_other_bytes_alone() {
    let twins = b"fn a\n  x\nfn b\n  x\n";
    let cases: [(&[u8], &str, &[u8]); 9] = [
        (twins, "@@ fn b\n-  x\n+  y", b"fn a\n  x\nfn b\n  y\n"),
        (twins, "@@ fn b\n fn b\n+  w", b"fn a\n  x\nfn b\n  w\n  x\n"),
        (twins, "-  x\n+  y\n*** End of File", b"fn a\n  x\nfn b\n  y\n"),
        (twins, "@@ -1,2 +1,2 @@\n-fn a\n+fn A\n@@\n-fn b\n+fn B", b"fn A\n  x\nfn B\n  x\n"),
        (b"a\n", "@@\n+b", b"a\nb\n"),
        (b"a\n\nb", " a\n\n b\n+c", b"a\n\nb\nc"),
        (b"\xef\xbb\xbfa \r\nb\r\nc\n", " a\n-b\n+B\n+\n c", b"\xef\xbb\xbfa \r\nB\r\n\r\nc\n"),
        (b"\xff\xfea\0\n\0", "-a\n+é", b"\xff\xfe\xe9\0\n\0"),
        (b"caf\xe9\nx\n", "-x\n+y", b"caf\xe9\ny\n"),
    ];
    for (old, hunks, new) in cases {
        let mut project = knowing(&[("f", old)]).await;
        project.ok("ApplyPatch", patch(&format!("*** Update File: f\n{hunks}"))).await;
        assert_eq!(project.get("f"), new, "{hunks}");
    }
}

#[tokio::test]
async fn what_would_be_a_guess_or_a_loss_is_refused() {
    let mut project = knowing(&[("f", b"x\ny\nx\n"), ("other", b"o\n")]).await;
    project.put("unread", "u\n");
    symlink("f", project.root.join("link")).unwrap();
    for (body, said) in [
        ("*** Update File: f\n-x\n+z", "more than one place"),
        ("*** Update File: f\n-  y\n+z", "has the line `  y`"),
        ("*** Update File: f\n@@ nowhere\n-y", "starts at `nowhere`"),
        ("*** Update File: f\n y\n y\n+z", "not together"),
        ("*** Update File: f\ny", "Line 3 of the patch must start with"),
        ("*** Update File: f", "has no lines"),
        ("*** Update File: f\n*** Move to: other", "other exists"),
        ("*** Add File: f\n+new", "f exists"),
        ("*** Delete File: unread", "you have not read it"),
        ("*** Delete File: link", "may be a link"),
        ("", "names no file"),
    ] {
        assert_has(&project.error("ApplyPatch", patch(body)).await, said);
    }
    let cut = json!({"input": "*** Begin Patch\n*** Add File: half\n+a"});
    assert_has(&project.error("ApplyPatch", cut).await, "*** End Patch");
    assert_eq!(names(&project), ["f", "link", "other", "unread"]);
    assert_eq!(project.get("f"), b"x\ny\nx\n");
}
