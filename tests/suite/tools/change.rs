use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use rustix::fs::{XattrFlags, getxattr, setxattr};
use serde_json::{Value, json};
use wych::domain::{Fact, Outcome};

use super::{Project, assert_has};

fn edit(old: &str, new: &str) -> Value {
    json!({"file_path": "f", "old_string": old, "new_string": new})
}

fn write(content: &str) -> Value {
    json!({"file_path": "f", "content": content})
}

/// A project whose file `f` the model has read.
async fn with(content: impl AsRef<[u8]>) -> Project {
    let mut project = Project::new();
    project.put("f", content);
    project.ok("Read", json!({"file_path": "f"})).await;
    project
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn diff(outcome: &Outcome) -> &str {
    let Fact::Changed(change) = &outcome.facts[0] else { panic!("{outcome:?}") };
    &change.diff
}

#[tokio::test]
async fn an_edit_changes_no_other_byte() {
    let cases: [(&[u8], &[u8]); 6] = [
        (b"a\r\nb\r\nc\n", b"a\r\nx\r\ny\r\nc\n"),
        (b"1\r2\nb\n", b"1\r2\nx\ny\n"),
        (b"\xef\xbb\xbfb", b"\xef\xbb\xbfx\ny"),
        (b"caf\xe9\nb\n", b"caf\xe9\nx\ny\n"),
        (b"\xc4\xe3\xba\xc3 b", b"\xc4\xe3\xba\xc3 x\ny"),
        (&utf16("\u{feff}😀\r\nb"), &utf16("\u{feff}😀\r\nx\r\ny")),
    ];
    for (before, after) in cases {
        let mut project = with(before).await;
        project.ok("Edit", edit("b", "x\ny")).await;
        assert_eq!(project.get("f"), after);
    }
}

#[tokio::test]
async fn what_would_corrupt_a_legacy_file_is_refused() {
    // In Shift JIS, 0x95 0x5c is one character.
    let mut project = with(b"\x95\x5c a").await;
    assert_has(&project.error("Edit", edit("\\", "/")).await, "two-byte character");
    assert_has(&project.error("Edit", edit("a", "é")).await, "not UTF-8");
    assert_has(&project.error("Write", write("\u{fffd}\\ b")).await, "not UTF-8");
    assert_eq!(project.get("f"), b"\x95\x5c a");
}

#[tokio::test]
async fn write_keeps_the_mark_the_encoding_and_the_endings() {
    let cases: [(&[u8], &[u8]); 3] = [
        (b"\xef\xbb\xbfa\r\n", b"\xef\xbb\xbfa\r\nb\r\n"),
        (b"a\r\nc\n", b"a\r\nb\n"),
        (&utf16("\u{feff}x\r\n"), &utf16("\u{feff}a\r\nb\r\n")),
    ];
    for (before, after) in cases {
        let mut project = with(before).await;
        project.ok("Write", write("a\nb\n")).await;
        assert_eq!(project.get("f"), after);
    }
}

#[tokio::test]
async fn a_change_needs_a_current_read() {
    let mut project = Project::new();
    project.put("f", "a");
    assert_has(&project.error("Write", write("b")).await, "have not read");
    project.ok("Read", json!({"file_path": "f"})).await;
    project.ok("Edit", edit("a", "b")).await;
    project.ok("Edit", edit("b", "c")).await;
    project.put("f", "c, by the user");
    assert_has(&project.error("Edit", edit("c", "d")).await, "has changed since");
    assert_eq!(project.get("f"), b"c, by the user");
}

#[tokio::test]
async fn edits_apply_in_order_or_not_at_all() {
    let mut project = with("a a\n").await;
    let first = json!({"old_string": "a", "new_string": "b", "replace_all": true});
    let edits = |second| json!({"file_path": "f", "edits": [first, second]});
    assert_has(&project.error("Edit", edits(edit("a", "c"))).await, "Edit 2 of 2");
    assert_eq!(project.get("f"), b"a a\n");
    assert_has(&project.ok("Edit", edits(edit("b b", "c"))).await, "Replaced 2 matches");
    assert_eq!(project.get("f"), b"c\n");
}

#[tokio::test]
async fn a_miss_says_where_to_look() {
    let mut project = with("func a() {\n\treturn one\n}\nfunc b() {\n\treturn two\n}\n").await;
    assert_has(&project.error("Edit", edit("return", "x")).await, "at lines 2, 5.");
    let miss = project.error("Edit", edit("func b() {\n\treturn 2\n}", "x")).await;
    assert_has(&miss, "differs at line 5:\n4→func b() {\n5→\treturn two\n6→}\n");
    assert_has(&project.error("Edit", edit("retrun two", "x")).await, "5→\treturn two");
}

#[tokio::test]
async fn spaces_match_tabs_and_the_tabs_stay() {
    let mut project = with("all:\r\n\tcc a\r\n").await;
    project.ok("Edit", edit("all:\n    cc a", "all:\n    cc b\n    strip b")).await;
    assert_eq!(project.get("f"), b"all:\r\n\tcc b\r\n\tstrip b\r\n");
}

#[tokio::test]
async fn links_and_metadata_survive() {
    for hard_linked in [false, true] {
        let mut project = Project::new();
        let real = project.put("real", "long text");
        symlink("real", project.root.join("f")).unwrap();
        if hard_linked {
            fs::hard_link(&real, project.root.join("twin")).unwrap();
        }
        // Only root can give a file away, and not every file system has attributes.
        _ = chown(&real, Some(1234), Some(4321));
        let tagged = setxattr(&real, "user.tag", b"v", XattrFlags::empty()).is_ok();
        fs::set_permissions(&real, Permissions::from_mode(0o751)).unwrap();
        let identity = || real.metadata().map(|m| (m.mode(), m.uid(), m.gid(), m.nlink())).unwrap();
        let before = identity();

        project.ok("Read", json!({"file_path": "real"})).await;
        project.ok("Edit", edit("long ", "")).await;
        assert_eq!(project.get(if hard_linked { "twin" } else { "real" }), b"text");
        assert_eq!(identity(), before);
        assert!(project.root.join("f").is_symlink());
        assert_eq!(getxattr(&real, "user.tag", &mut [0; 8][..]).is_ok(), tagged);
        assert_eq!(project.root.read_dir().unwrap().count(), 2 + usize::from(hard_linked));
    }
}

#[tokio::test]
async fn a_read_only_file_is_refused() {
    let mut project = with("a").await;
    fs::set_permissions(project.root.join("f"), Permissions::from_mode(0o444)).unwrap();
    assert_has(&project.error("Edit", edit("a", "b")).await, "read-only");
}

#[tokio::test]
async fn a_new_file_gets_its_folders_and_the_usual_mode() {
    let mut project = Project::new();
    project.ok("Write", json!({"file_path": "a/b/c", "content": "x\r\n"})).await;
    assert_eq!(project.get("a/b/c"), b"x\r\n");
    let usual = project.put("usual", "").metadata().unwrap().mode();
    assert_eq!(project.root.join("a/b/c").metadata().unwrap().mode(), usual);
}

#[tokio::test]
async fn a_dry_run_shows_the_whole_diff_and_touches_nothing() {
    let mut project = Project::new();
    let input = json!({"file_path": "a/f", "content": "line\n".repeat(20_000)});
    project.dry_run = true;
    let preview = project.call("Write", input.clone()).await;
    assert_eq!((diff(&preview).lines().count(), preview.facts.len()), (20_001, 1));
    assert!(!project.root.join("a").exists());
    project.dry_run = false;
    assert_has(diff(&project.call("Write", input).await), "\\ Diff cut");
}

#[tokio::test]
async fn a_cancelled_edit_writes_nothing() {
    let mut project = with("a").await;
    project.cancel.cancel();
    assert_has(&project.error("Edit", edit("a", "b")).await, "Interrupted");
    assert_eq!(project.get("f"), b"a");
}
