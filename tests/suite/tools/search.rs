use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{Project, assert_has};

fn project() -> Project {
    let project = Project::new();
    project.put(".gitignore", "built/\n*.log\n");
    for name in ["a.rs", "src/b.rs", "src/[id]/c.ts", ".ci/d", ".git/e", "built/f.rs", "g.log"] {
        project.put(name, "needle\n");
    }
    project
}

async fn rows(project: &mut Project, tool: &str, input: Value) -> String {
    let text = project.ok(tool, input).await;
    text.lines().filter(|line| !line.starts_with('[')).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn glob_finds_what_git_would_see() {
    let mut project = project();
    for (pattern, expected) in [
        ("**", ".ci/d .gitignore a.rs src/[id]/c.ts src/b.rs"),
        ("*.rs", "a.rs src/b.rs"),
        ("./*.rs", "a.rs"),
        ("src/*", "src/b.rs"),
        ("src/**/*.{ts,js}", "src/[id]/c.ts"),
        ("src/[id]/c.ts", "src/[id]/c.ts"),
        ("built/*.rs", "built/f.rs"),
        ("{../*,x}/*", ""),
    ] {
        assert_eq!(rows(&mut project, "Glob", json!({"pattern": pattern})).await, expected);
    }
}

#[tokio::test]
async fn grep_picks_files_by_path_glob_and_type() {
    let mut project = project();
    project.put("binary", "needle\0");
    for (mut input, expected) in [
        (json!({}), ".ci/d a.rs src/[id]/c.ts src/b.rs"),
        (json!({"glob": "*.{rs,log}, !src"}), "a.rs"),
        (json!({"glob": "src/*.rs", "path": "src"}), "src/b.rs"),
        (json!({"type": "ts"}), "src/[id]/c.ts"),
        (json!({"path": "g.log"}), "g.log"),
        (json!({"offset": 1, "head_limit": 1}), "a.rs"),
    ] {
        input["pattern"] = "needle".into();
        assert_eq!(rows(&mut project, "Grep", input).await, expected);
    }
}

#[tokio::test]
async fn grep_shows_lines_context_and_counts() {
    let mut project = Project::new();
    let text = "one\r\nTwo\r\nthree\r\ntwo\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        project.put("f", bytes);
        for (input, expected) in [
            (json!({"pattern": "^one$", "-A": 1}), "f:1:one f-2-Two"),
            (json!({"pattern": "two", "-B": 1}), "f-3-three f:4:two"),
            (json!({"pattern": "two", "-i": true, "output_mode": "count"}), "f:2"),
            (
                json!({"pattern": "one.*Two", "multiline": true, "output_mode": "content"}),
                "f:1:one f:2:Two",
            ),
        ] {
            assert_eq!(rows(&mut project, "Grep", input).await, expected);
        }
    }
}

#[tokio::test]
async fn results_are_bounded_and_a_long_line_shows_its_match() {
    let mut project = Project::new();
    project.put("f", format!("{0}needle{0}\n", "€".repeat(1000)).repeat(300));
    let text = project.ok("Grep", json!({"pattern": "needle", "output_mode": "content"})).await;
    assert!(text.len() < 42_000 && !text.contains('\u{fffd}'));
    assert_has(&text, "€needle€");
    assert_has(&text, "[300 matches in 1 file. Not all are shown");
}

#[tokio::test]
async fn a_search_keeps_out_of_links_pipes_and_hidden_paths() {
    let mut project = Project::new();
    let secret = project.put("private/key", "needle");
    symlink(&secret, project.root.join("to-file")).unwrap();
    symlink("private", project.root.join("to-folder")).unwrap();
    project.ok("Bash", json!({"command": "mkfifo fifo"})).await;
    project.hidden = vec!["**/private/**".into()];
    let text = project.ok("Grep", json!({"pattern": "needle"})).await;
    assert!(text.starts_with("[No matches.") && text.ends_with("Permissions hide 1 path.]"));
    assert_eq!(rows(&mut project, "Glob", json!({"pattern": "key"})).await, "");
    // A file that the call names has been put to the policy.
    let named = json!({"pattern": "needle", "path": "private/key"});
    assert_eq!(rows(&mut project, "Grep", named).await, "private/key");
}

#[tokio::test]
async fn an_ignore_file_above_a_repository_does_not_apply() {
    let mut project = project();
    project.put("../.gitignore", "*.rs\n");
    assert_eq!(rows(&mut project, "Glob", json!({"pattern": "a.*"})).await, "a.rs");
}

#[tokio::test]
async fn a_bad_search_says_why() {
    let mut project = project();
    assert_has(&project.error("Grep", json!({"pattern": "f("})).await, "unclosed group");
    assert_has(&project.error("Grep", json!({"pattern": "a\\nb"})).await, "`multiline`");
    assert_has(&project.error("Glob", json!({"pattern": "srcs/*"})).await, "Did you mean src?");
}
