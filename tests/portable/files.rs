//! Reading, searching and changing files, and what wych keeps of a session.

use std::fs::{self, OpenOptions};
use std::io::Write;

use serde_json::json;

use crate::mock::{Answer, Provider, call, say};
use crate::{results, sandbox};

fn read(path: &str) -> Answer {
    call("Read", json!({ "file_path": path }))
}

fn edit(path: &str) -> Answer {
    call("Edit", json!({ "file_path": path, "old_string": "old", "new_string": "new" }))
}

#[test]
fn files_are_found_read_edited_and_written() {
    let (sandbox, results) = results(&["--permission-mode", "acceptEdits"], |sandbox| {
        sandbox.write("src/é.txt", "one\r\nold\r\n");
        sandbox.write(".env", "old secret");
        vec![
            call("Grep", json!({ "pattern": "old" })),
            call("Glob", json!({ "pattern": "src/*.txt" })),
            read(sandbox.project.join("src").join("é.txt").to_str().unwrap()),
            edit("src/é.txt"),
            call("Write", json!({ "file_path": "new/folder/b", "content": "b\n" })),
        ]
    });
    assert!(results[0].contains("é.txt") && !results[0].contains(".env"), "{results:?}");
    assert!(results[1].contains("é.txt") && results[2].contains("old"), "{results:?}");
    assert_eq!(sandbox.read("src/é.txt").unwrap(), "one\r\nnew\r\n", "{results:?}");
    assert_eq!(sandbox.read("new/folder/b").unwrap(), "b\n");
    assert_eq!(sandbox.project.join("src").read_dir().unwrap().count(), 1, "a draft was left");
}

#[test]
fn an_edit_keeps_hard_links_and_spares_a_read_only_file() {
    let (sandbox, results) = results(&["--yolo"], |sandbox| {
        ["a", "locked"].iter().for_each(|name| sandbox.write(name, "old"));
        fs::hard_link(sandbox.project.join("a"), sandbox.project.join("b")).unwrap();
        let mut permissions = sandbox.project.join("locked").metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(sandbox.project.join("locked"), permissions).unwrap();
        vec![read("a"), edit("a"), read("locked"), edit("locked")]
    });
    assert_eq!(["a", "b", "locked"].map(|it| sandbox.read(it).unwrap()), ["new", "new", "old"]);
    assert!(results[3].contains("read-only"), "{results:?}");
}

#[test]
fn a_session_goes_on_after_its_last_line_was_cut_short() {
    let provider = Provider::script([read("a"), say("Read."), edit("a"), say("Edited."), say("3")]);
    let sandbox = sandbox(&provider);
    sandbox.write("a", "old");
    let id = sandbox.run(&["one", "--output-format=json"]).result()["session_id"].clone();
    let journal = sandbox.home.join(format!(".wych/sessions/{}.jsonl", id.as_str().unwrap()));
    OpenOptions::new().append(true).open(&journal).unwrap().write_all(b"{\"seq\":").unwrap();

    let run = sandbox.run(&["two", "-c", "--yolo"]);
    assert_eq!(sandbox.read("a").unwrap(), "new", "{run:?}");
    sandbox.run(&["three", "--resume", id.as_str().unwrap()]);
    let last = provider.request(4);
    let prompts: Vec<_> = last.user_texts().into_iter().filter(|it| !it.starts_with('<')).collect();
    assert_eq!(prompts, ["one", "two", "three"]);
}

#[test]
fn undo_takes_back_an_edit_and_a_new_file() {
    let (sandbox, _) = results(&["--yolo"], |sandbox| {
        sandbox.write("a", "old");
        vec![read("a"), edit("a"), call("Write", json!({ "file_path": "b", "content": "b" }))]
    });
    assert_eq!(sandbox.read("a").unwrap(), "new");
    let run = sandbox.run(&["-c", "-p", "/undo"]);
    assert_eq!([sandbox.read("a"), sandbox.read("b")], [Some("old".into()), None], "{run:?}");
}

#[test]
fn a_stored_key_is_its_owners_alone() {
    let provider = Provider::script([]);
    let sandbox = sandbox(&provider);
    for vendor in ["openai", "groq"] {
        let run = sandbox.pipe(&["auth", "login", vendor], "sk-0123456789abcdef\n");
        assert_eq!(run.code, Some(0), "{run:?}");
    }
    let file = fs::File::open(sandbox.home.join(".wych/auth.json")).unwrap();
    assert_eq!(std::io::read_to_string(&file).unwrap().matches("sk-01").count(), 2);
    assert_private(&file);
}

#[cfg(unix)]
fn assert_private(file: &fs::File) {
    use std::os::unix::fs::PermissionsExt;
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(windows)]
fn assert_private(file: &fs::File) {
    use windows_permissions::constants::{SeObjectType, SecurityInformation};
    use windows_permissions::{utilities, wrappers};
    let kind = SeObjectType::SE_FILE_OBJECT;
    let descriptor = wrappers::GetSecurityInfo(file, kind, SecurityInformation::Dacl).unwrap();
    let (list, user) = (descriptor.dacl().unwrap(), utilities::current_process_sid().unwrap());
    let others = (0..list.len()).map(|at| list.get_ace(at).unwrap().sid().unwrap());
    // Wine adds the system's own account.
    let mut others = others.filter(|it| **it != *user).map(ToString::to_string);
    assert_eq!(others.find(|it| it != "S-1-5-18"), None);
}
