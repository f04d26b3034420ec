//! The companion.

use wych::domain::Cmd;
use wych::domain::personal::{Files, Job};

use super::{file, with_files};
use crate::harness::Driver;

fn created(wych: &Driver) -> Vec<&str> {
    let texts = wych.cmds.iter().filter_map(|cmd| match cmd {
        Cmd::Personal(Job::Create { text, .. }) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

#[test]
fn it_hatches_once_toggles_and_needs_no_timer() {
    let mut wych = with_files(Files { user: "ada".into(), ..Files::default() });
    wych.submit("/buddy ");
    let soul: serde_json::Value = serde_json::from_str(created(&wych)[0]).unwrap();
    let keys: Vec<_> = soul.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["name", "personality", "hatched_at"]);
    assert_eq!(soul["hatched_at"], "2027-01-15T08:00:00Z");
    wych.press("Esc");
    wych.wait(5000);
    let name = soul["name"].as_str().unwrap();
    assert!(wych.screen().contains(name) && wych.state().deadline().is_none());
    wych.submit("/buddy ");
    assert!(!wych.screen().contains(name));
    wych.submit("/buddy on");
    assert!(wych.screen().contains(name) && created(&wych).len() == 1);
}

#[test]
fn its_file_gives_the_name_but_cannot_change_its_rarity() {
    let card = |extra: &str| {
        let companion = Some(file("companion.json", &format!(r#"{{"name": "Vortox"{extra}}}"#)));
        let mut wych = with_files(Files { user: "ada".into(), companion, ..Files::default() });
        wych.submit("/buddy card");
        wych.screen()
    };
    assert!(card("").contains("─ Vortox"));
    assert_eq!(card(r#", "rarity": "legendary""#), card(""));
}

#[test]
fn a_damaged_file_is_named_and_left_alone() {
    let companion = Some(file("companion.json", "{"));
    let mut wych = with_files(Files { companion, ..Files::default() });
    wych.submit("/buddy on");
    assert!(wych.screen().contains("companion.json: Unterminated") && created(&wych).is_empty());
}
