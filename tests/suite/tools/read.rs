use std::os::unix::fs::symlink;

use serde_json::json;
use wych::host::paths::resolve;

use super::{Project, assert_has};

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let mut project = Project::new();
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| "\u{feff}é\r\n\tb".encode_utf16().flat_map(bytes).collect();
    let forms = ["é\n\tb\n", "é\r\n\tb\r\n", "é\r\tb", "\u{feff}é\n\tb"].map(Vec::from);
    for bytes in forms.into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        project.put("f", bytes);
        assert_eq!(project.ok("Read", json!({"file_path": "f"})).await, "1→é\n2→\tb\n");
    }
    project.put("f", b"caf\xe9");
    assert_has(&project.ok("Read", json!({"file_path": "f"})).await, "Not valid UTF-8");
}

#[tokio::test]
async fn a_page_says_where_to_continue() {
    let mut project = Project::new();
    project.put("f", "a\nb\nc\nd\n");
    let page = project.ok("Read", json!({"file_path": "f", "offset": 2, "limit": 2})).await;
    assert_eq!(page, "2→b\n3→c\n[Lines 2-3 of 4. Continue with offset 4.]");
    assert_has(&project.error("Read", json!({"file_path": "f", "offset": 5})).await, "has 4 lines");
    project.put("f", "");
    assert_eq!(project.ok("Read", json!({"file_path": "f"})).await, "[The file is empty.]");
}

#[tokio::test]
async fn long_lines_and_long_files_are_bounded() {
    let mut project = Project::new();
    project.put("f", ("é".repeat(50_000) + "\n").repeat(40));
    let page = project.ok("Read", json!({"file_path": "f", "limit": 1_000_000})).await;
    assert!(page.len() < 70_000);
    assert_has(&page, "é[… line cut]\n2→é");
    assert_has(&page, "of 40. Continue");
}

#[tokio::test]
async fn what_is_not_text_is_refused() {
    let mut project = Project::new();
    project.put("binary", b"\x7fELF\0\0");
    project.ok("Bash", json!({"command": "mkfifo fifo"})).await;
    assert_has(&project.error("Read", json!({"file_path": "binary"})).await, "binary file");
    assert_has(&project.error("Read", json!({"file_path": "fifo"})).await, "not a regular file");
    let write = json!({"file_path": "fifo", "content": "a"});
    assert_has(&project.error("Write", write).await, "not a regular file");
}

#[tokio::test]
async fn a_folder_is_listed_without_what_is_hidden() {
    let mut project = Project::new();
    for name in ["b", "a/x", ".env"] {
        project.put(name, "");
    }
    project.hidden = vec!["**/.env".into()];
    let listing = project.ok("Read", json!({"file_path": "."})).await;
    assert_eq!(listing, "a/\nb\n[The folder has 2 items. Permissions hide 1 path.]");
    assert!(!project.error("Read", json!({"file_path": ".envy"})).await.contains("Did you mean"));
}

#[tokio::test]
async fn a_misspelt_path_gets_a_suggestion() {
    let mut project = Project::new();
    project.put("source/main.tsx", "");
    for path in ["source/mian.tsx", "Sources/main.js"] {
        let error = project.error("Read", json!({"file_path": path})).await;
        assert_has(&error, "Did you mean source/main.tsx?");
    }
}

#[test]
fn paths_resolve_to_where_a_write_would_land() {
    let project = Project::new();
    let root = &project.root;
    project.put("a/b/f", "");
    for (link, destination) in [("deep", "a/b"), ("dangling", "deep/../new"), ("loop", "loop")] {
        symlink(destination, root.join(link)).unwrap();
    }
    for (path, real) in [
        ("deep/../x", "a/x"),
        ("dangling", "a/new"),
        ("missing/../deep/./f", "a/b/f"),
        ("loop/x", "loop/x"),
    ] {
        assert_eq!(resolve(&root.join(path)), root.join(real));
    }
}
