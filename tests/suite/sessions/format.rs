//! Format 1, as the first release wrote it. The files in `format-1/` must never be changed: a
//! release that fails these tests cannot open its users' sessions.

use std::fs;

use serde_json::Value;
use wych::domain::{Entry, Mark, Session};

use super::{Home, texts};
use crate::harness::Sandbox;
use crate::mock::{APIS, Provider, say};

pub const JOURNAL: &str = include_str!("format-1/first.jsonl");
const SNAPSHOT: &str = include_str!("format-1/first.json");

pub fn session() -> Session {
    load(&[("first.jsonl", JOURNAL)])
}

fn load(files: &[(&str, &str)]) -> Session {
    let home = Home::new();
    files.iter().for_each(|(name, text)| fs::write(home.path(name), text).unwrap());
    let opened = home.open("first");
    assert_eq!(opened.warnings(), [""; 0]);
    opened.session
}

/// A later release may add fields.
fn keeps(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(key, old)| keeps(&new[key], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| keeps(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn no_field_of_any_entry_is_lost() {
    for line in JOURNAL.lines() {
        let old = serde_json::from_str::<Value>(line).unwrap()["entry"].take();
        let entry: Entry = serde_json::from_value(old.clone()).unwrap();
        assert!(keeps(&serde_json::to_value(entry).unwrap(), &old), "{line}");
    }
}

#[test]
fn the_journal_the_snapshot_and_both_give_the_same_session() {
    let session = session();
    assert_eq!(load(&[("first.json", SNAPSHOT)]), session);
    assert_eq!(load(&[("first.json", SNAPSHOT), ("first.jsonl", JOURNAL)]), session);

    assert_eq!((&*session.meta.title, session.meta.cost_usd), ("Fix the sum", 0.25));
    assert_eq!(texts(&session), ["", "And the docs?", "", "", "They are right."]);
    assert_eq!(session.messages[0].summary(), Some("The sum is fixed, in calc.py."));
    assert!(session.messages[1].marks.has(0, Mark::Pinned));
    assert_eq!((session.compactions.len(), session.unabridged().count()), (1, 8));
}

#[test]
fn the_conversation_goes_on_under_its_own_system_prompt() {
    for api in APIS {
        let provider = Provider::script([say("Yes.")]);
        let sandbox = Sandbox::speaking(api, &provider);
        sandbox.write("../home/.wych/sessions/first.jsonl", JOURNAL);
        let run = sandbox.run(&["Sure?", "--resume=first", "--model=some-model"]);
        assert_eq!((&*run.stdout, &*run.stderr), ("Yes.\n", ""));
        let request = provider.request(0);
        assert_eq!(request.system(), "Be brief.");
        assert!(
            request.raw.contains("The sum is fixed") && request.raw.contains("They are right.")
        );
    }
}
