//! The key table, help, and `keybindings.json`.

use std::collections::HashSet;

use wych::domain::personal::Files;
use wych::ui::keymap::{BINDINGS, Keymap};

use super::{file, screen, with_files};
use crate::harness::{Driver, Pty, Sandbox};
use crate::mock::Provider;

fn remapped(json: &str) -> Driver {
    with_files(Files { keybindings: vec![file("keys.json", json)], ..Files::default() })
}

fn faults(json: &str) -> Vec<String> {
    let mut faults = Vec::new();
    Keymap::read(&[file("keys.json", json)], &mut faults);
    faults
}

#[test]
fn no_name_or_key_is_in_the_table_twice_and_each_can_be_written_in_the_file() {
    let mut seen = HashSet::new();
    for binding in BINDINGS {
        assert!(binding.keys.iter().chain([&binding.name]).all(|it| seen.insert(*it)));
        let json = serde_json::json!({ binding.name: binding.keys }).to_string();
        assert_eq!(screen(&remapped(&json)).keymap.keys(binding.action), binding.keys);
        assert_eq!(faults(&json), [""; 0]);
    }
}

#[test]
fn keys_can_be_swapped_and_help_follows() {
    let mut wych = remapped(r#"{"newline": "enter", /* mine */ "submit": ["ctrl+j", "alt-s"],}"#);
    wych.press("a Enter b Alt+Enter");
    assert_eq!(wych.draft(), "a\nb");
    wych.press("Alt+S ?");
    assert_eq!(wych.requests().len(), 1);
    assert!(wych.screen().lines().any(|it| it.starts_with("Ctrl+J") && it.contains("Send")));
}

#[test]
fn each_fault_names_its_cause() {
    for (json, cause) in [
        (r#"{"newlin": "Ctrl+J"}"#, "did you mean `newline`?"),
        (r#"{"newline": "Hyper+J"}"#, "`hyper` in `Hyper+J` is not Ctrl, Alt or Shift"),
        (r#"{"newline": "Ctrl+Jay"}"#, "`Ctrl+Jay` is not a key"),
        (r#"{"newline": "j"}"#, "`j` is for typing"),
        (r#"{"newline": 3}"#, "expected a key"),
        (r#"{"newline": "Alt+X", "undo": "alt+x"}"#, "Alt+X is already given to `newline`"),
        (r#"{"newline": "Enter"}"#, "leaves `submit` without a key"),
        ("[]", "expected an object"),
        ("{\n\"newline\" 1}", "line 2"),
    ] {
        let faults = faults(json);
        assert!(faults[0].starts_with("keys.json: ") && faults[0].contains(cause), "{faults:?}");
    }
}

#[test]
fn a_faulty_entry_is_shown_and_the_others_apply() {
    let mut wych = remapped(r#"{"nope": "Alt+X", "newline": "Alt+Y"}"#);
    wych.press("Alt+Y");
    assert_eq!(wych.draft(), "\n");
    assert!(wych.screen().contains("keys.json: `nope`: no such action"));
}

#[test]
fn a_question_mark_is_help_only_in_an_empty_draft() {
    let mut wych = with_files(Files::default());
    wych.press("?");
    assert!(wych.screen().contains("─ Keys"));
    wych.type_text("?why?");
    assert_eq!(wych.draft(), "?why?");
    wych.press("Ctrl+U");
    wych.type_text("?quick");
    assert!(wych.draft() == "quick" && !wych.screen().contains("─ Keys"));
}

#[test]
fn the_file_is_read_as_windows_saves_it() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/.wych/keybindings.json", "\u{feff}{\r\n\"Help\": \"ALT+H\"\r\n}\r\n");
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.wait_for("Alt+H for keys");
    pty.send("\x1bh");
    pty.wait_for("─ Keys");
}

#[test]
fn a_projects_keys_count_only_once_they_are_trusted() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/.wych/keybindings.json", r#"{"help": "Alt+H"}"#);
    sandbox.write(".wych/keybindings.json", r#"{"help": "Alt+P"}"#);
    for (answer, key) in [("\x03", "Alt+H"), ("2", "Alt+P")] {
        let mut pty = Pty::wych(&sandbox, &[]);
        pty.wait_for(".wych/keybindings.json: key bindings");
        pty.send(answer);
        pty.wait_for(&format!("{key} for keys"));
    }
}
