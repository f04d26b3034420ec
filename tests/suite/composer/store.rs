//! The files behind the history.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use wych::domain::composer::Draft;
use wych::host::credentials::Credentials;
use wych::host::prompts::{Prompts, history, recover};

const KEY: &str = "sk-test-0123456789abcdefghij";

fn run() -> Prompts {
    Prompts::new(Credentials::from_vars(&|name| (name == "OPENAI_API_KEY").then(|| KEY.into())))
}

fn draft(text: &str) -> Draft {
    Draft { text: text.into(), ..Draft::default() }
}

fn texts(folder: &Path) -> Vec<String> {
    history(folder).unwrap().into_iter().map(|entry| entry.text).collect()
}

#[test]
fn runs_share_a_private_history_that_holds_no_key() {
    let root = tempfile::tempdir().unwrap();
    let folder = &root.path().join("project");
    std::thread::scope(|scope| {
        for name in 0..4 {
            let entry = move |n| draft(&format!("{name} {n} {KEY}"));
            scope.spawn(move || (0..25).for_each(|n| run().remember(folder, &entry(n)).unwrap()));
        }
    });
    assert_eq!(texts(folder).iter().filter(|text| !text.contains(KEY)).count(), 100);
    for path in [folder.clone(), folder.join("history.jsonl")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_history_as_an_editor_or_a_crash_leaves_it_is_still_read() {
    let root = tempfile::tempdir().unwrap();
    let text = "\u{feff}{\"text\":\"a\"}\r\n\r\n{\"text\":\"b\",\"later\":1}\r\n{\"text\":\"cut";
    fs::write(root.path().join("history.jsonl"), text).unwrap();
    run().remember(root.path(), &draft("c")).unwrap();
    assert_eq!(texts(root.path()), ["c", "b", "a"]);
}

#[test]
fn large_pastes_push_out_only_each_other() {
    let root = tempfile::tempdir().unwrap();
    let (path, large) = (root.path().join("history.jsonl"), "x".repeat(3 << 20));
    fs::write(&path, format!("{{\"text\":\"short\"}}\n{large}\n{large}\n{large}")).unwrap();
    run().remember(root.path(), &draft("new")).unwrap();
    assert_eq!(texts(root.path()), ["new", "short"]);
    assert!(path.metadata().unwrap().len() < 4 << 20);
}

#[test]
fn only_the_draft_of_a_run_that_has_ended_is_recovered_and_only_once() {
    let root = tempfile::tempdir().unwrap();
    let (folder, mut living, mut ended) = (root.path(), run(), run());
    living.save(folder, &draft("living")).unwrap();
    ended.save(folder, &draft("en")).unwrap();
    ended.save(folder, &draft("ended")).unwrap();
    drop(ended);
    // A child that another test is starting holds the lock for a moment.
    assert!(crate::harness::eventually(|| recover(folder).unwrap().then_some(())).is_some());
    living.save(folder, &draft("")).unwrap();
    assert!(!recover(folder).unwrap());
    assert_eq!(texts(folder), ["ended"]);
}
