//! The journal, the snapshot and the lock, and every way of finding them damaged.

use std::fs;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wych::domain::{Block, Compaction, Entry, Message, Session, Stamp, Trigger};

use super::format::JOURNAL;
use super::{Home, assistant, id, meta, texts, user};
use crate::harness::{Sandbox, eventually};
use crate::mock::{KEY, Provider, say};

/// Two turns, with a snapshot of the first.
fn with_snapshot() -> Home {
    let home = Home::new();
    home.turn("s", "/project", 1, "one", "two");
    home.store.snapshot(&id("s")).unwrap();
    home.turn("s", "/project", 2, "three", "four");
    home
}

fn edit(home: &Home, name: &str, change: impl FnOnce(String) -> String) {
    fs::write(home.path(name), change(fs::read_to_string(home.path(name)).unwrap())).unwrap();
}

#[test]
fn a_journal_cut_at_any_byte_loads_a_prefix_and_can_be_written_on() {
    let home = Home::new();
    let mut expected = Session::new(id("s"), "/project".into());
    let mut start = 0;
    for line in JOURNAL.lines() {
        let before = expected.clone();
        let parsed: serde_json::Value = serde_json::from_str(line).unwrap();
        expected.apply(serde_json::from_value(parsed["entry"].clone()).unwrap());
        expected.meta.id = id("s");
        let end = start + line.len();
        for cut in start..=end {
            // Into a new file, as truncating one waits for the disk.
            let _ = fs::remove_file(home.path("s.jsonl"));
            fs::write(home.path("s.jsonl"), &JOURNAL.as_bytes()[..cut]).unwrap();
            let opened = home.open("s");
            let wanted = if cut == end { &expected } else { &before };
            assert_eq!((&opened.session, opened.skipped), (wanted, 0), "cut at {cut}");
            if [start, start + 1, end - 1, end].contains(&cut) {
                opened.journal.unwrap().append(&user("more")).unwrap();
                let again = home.open("s");
                assert_eq!(texts(&again.session), [texts(wanted), vec!["more".into()]].concat());
                assert_eq!(again.skipped, 0);
            }
        }
        start = end + 1;
    }
}

#[test]
fn a_snapshot_spares_reading_the_journal_up_to_it() {
    let home = with_snapshot();
    edit(&home, "s.jsonl", |text| text.replace("\"one\"", "#####"));
    let opened = home.open("s");
    assert_eq!(texts(&opened.session), ["one", "two", "three", "four"]);
    assert_eq!(opened.warnings(), [""; 0]);
}

#[test]
fn a_missing_or_damaged_snapshot_costs_nothing() {
    for damage in [None, Some(""), Some("{\"journal_seq\":4,\"sess"), Some("[]")] {
        let home = with_snapshot();
        fs::remove_file(home.path("s.json")).unwrap();
        damage.inspect(|text| fs::write(home.path("s.json"), text).unwrap());
        assert_eq!(texts(&home.open("s").session), ["one", "two", "three", "four"]);
    }
}

#[test]
fn a_journal_that_is_lost_or_behind_is_made_whole_from_the_snapshot() {
    for kept_bytes in [None, Some(0), Some(200)] {
        let home = with_snapshot();
        match kept_bytes {
            Some(bytes) => edit(&home, "s.jsonl", |text| text[..bytes].into()),
            None => fs::remove_file(home.path("s.jsonl")).unwrap(),
        }
        assert_eq!(home.store.newest("/project".as_ref()), Some(id("s")));
        home.append("s", &[user("later")]);
        assert_eq!(texts(&home.open("s").session), ["one", "two", "later"]);
        fs::remove_file(home.path("s.json")).unwrap();
        assert_eq!(texts(&home.open("s").session), ["one", "two", "later"]);
    }
}

#[test]
fn a_damaged_snapshot_with_no_journal_is_an_error_and_stays() {
    let home = Home::new();
    fs::write(home.path("s.json"), "{\"session\":").unwrap();
    let error = home.store.open(id("s"), "/project".into()).err().unwrap();
    assert!(error.to_string().contains("s.json is damaged"), "{error}");
    assert_eq!(fs::read_to_string(home.path("s.json")).unwrap(), "{\"session\":");
}

#[test]
fn a_line_that_is_not_understood_is_reported_and_never_removed() {
    for (odd, ending) in [(r#"{"seq":5,"entry":{"type":"later"}}"#, "\n"), ("not JSON", "")] {
        let home = Home::new();
        home.turn("s", "/project", 1, "one", "two");
        edit(&home, "s.jsonl", |text| text + odd + ending);
        home.turn("s", "/project", 2, "three", "four");
        home.store.snapshot(&id("s")).unwrap();
        let opened = home.open("s");
        assert_eq!(texts(&opened.session), ["one", "two", "three", "four"]);
        assert_eq!(opened.warnings(), ["Skipped 1 damaged line of this session's journal."]);
        assert!(fs::read_to_string(home.path("s.jsonl")).unwrap().contains(odd));
    }
}

#[test]
fn line_ends_a_bom_and_zeros_from_a_power_cut_change_nothing() {
    let changes: [fn(String) -> String; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', "\n\n"),
        |text| text + "{\"seq\":9,\0\0\0\0",
    ];
    for change in changes {
        let home = with_snapshot();
        edit(&home, "s.jsonl", change);
        home.append("s", &[user("five")]);
        let opened = home.open("s");
        assert_eq!(texts(&opened.session), ["one", "two", "three", "four", "five"]);
        assert_eq!(opened.warnings(), ["Recovered 1 message of a turn that was cut off."]);
    }
}

#[test]
fn a_later_format_is_refused_even_if_its_meta_is_unreadable() {
    for later in ["\"format\":2", "\"format\":2,\"title\":{}"] {
        let home = Home::new();
        home.turn("s", "/project", 1, "one", "two");
        edit(&home, "s.jsonl", |text| text.replace("\"format\":1", later));
        let error = home.store.open(id("s"), "/project".into()).err().unwrap();
        assert_eq!(error.to_string(), "it was saved by a newer release of wych");
    }
}

#[test]
fn a_second_writer_may_read_but_neither_write_nor_delete() {
    let home = with_snapshot();
    let first = home.open("s");
    let second = home.open("s");
    assert!(second.journal.is_none() && second.session == first.session);
    assert!(second.warnings()[0].starts_with("Another wych is writing"));
    assert_eq!(home.store.delete(&id("s")).unwrap_err().to_string(), "another wych is writing it");
    drop(first);
    home.store.delete(&id("s")).unwrap();
    assert!(!home.store.exists(&id("s")) && home.store.last_in("/project".as_ref()).is_none());
}

#[test]
fn entries_that_could_not_be_written_go_out_with_the_next() {
    let home = Home::new();
    let mut journal = home.open("s").journal.unwrap();
    fs::create_dir(home.path("s.jsonl")).unwrap();
    for entry in [Entry::Meta(meta("s")), user("one")] {
        assert!(journal.append(&entry).unwrap_err().to_string().contains("s.jsonl"));
    }
    fs::remove_dir(home.path("s.jsonl")).unwrap();
    journal.append(&assistant("two")).unwrap();
    assert_eq!(texts(&home.store.read(&id("s")).unwrap()), ["one", "two"]);
}

#[test]
fn a_long_journal_gets_a_snapshot_by_itself_and_a_short_one_does_not() {
    let home = Home::new();
    home.turn("short", "/project", 1, "one", "two");
    home.turn("long", "/project", 1, &"x".repeat(1 << 20), "two");
    eventually(|| home.path("long.json").exists().then_some(())).unwrap();
    assert!(!home.path("short.json").exists());
    assert_eq!(texts(&home.open("long").session)[1], "two");
}

#[test]
fn a_folders_latest_session_is_the_one_last_written_from_it() {
    let home = Home::new();
    for (name, cwd) in [("a", "/one"), ("b", "/one"), ("c", "/two"), ("a", "/one")] {
        home.turn(name, cwd, 1, "prompt", "answer");
    }
    let newest = |cwd: &str| home.store.newest(cwd.as_ref());
    assert_eq!([newest("/one"), newest("/two"), newest("/")], [Some(id("a")), Some(id("c")), None]);
    home.store.delete(&id("a")).unwrap();
    assert_eq!(newest("/one"), Some(id("b")));
}

#[test]
fn resuming_writes_only_what_is_new_and_never_a_key() {
    let provider = Provider::new(|_| say("Noted."));
    let sandbox = Sandbox::new(&provider);
    let journal = sandbox.home.join(".wych/sessions/s.jsonl");
    let sizes = [(); 5].map(|()| {
        sandbox.run(&[&format!("my key is {KEY}"), "--session-id=s"]);
        journal.metadata().unwrap().len()
    });
    assert!(sizes.windows(2).all(|pair| pair[1] - pair[0] < 1500), "{sizes:?}");
    let latest = fs::read_dir(journal.with_file_name("latest")).unwrap().next().unwrap().unwrap();
    for path in [journal, latest.path()] {
        let text = fs::read_to_string(path).unwrap();
        assert!(text.contains("my key is [redacted]") && !text.contains(KEY));
    }
    assert!(!sandbox.home.join(".wych/sessions.db").exists(), "a one-shot does not index");
}

fn step() -> impl Strategy<Value = Entry> {
    let compaction = (1..5usize).prop_map(|messages_after| Entry::Compaction {
        record: Compaction {
            at: Stamp(0),
            trigger: Trigger::Manual,
            summary_uuid: String::new(),
            messages_before: 0,
            messages_after,
            tokens_before: 0,
            tokens_after: 0,
            summarised: true,
        },
        summary: Arc::new(Message::user(vec![Block::notice("summary")])),
    });
    prop_oneof![
        6 => "[a-z]{4}".prop_map(|text| user(&text)),
        2 => compaction,
        1 => (1..4usize).prop_map(|len| Entry::Truncate { len }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_session_restated_over_itself_has_the_same_messages(
        steps in prop::collection::vec(step(), 0..30),
    ) {
        let mut session = Session::new(id("s"), "/project".into());
        for entry in steps {
            let len = session.messages.len();
            // A compaction always replaces something.
            if !matches!(&entry, Entry::Compaction { record, .. } if record.messages_after > len) {
                session.apply(entry);
            }
        }
        let mut restated = session.clone();
        session.entries().into_iter().for_each(|entry| restated.apply(entry));
        prop_assert_eq!(&restated.messages, &session.messages);
        prop_assert!(restated.unabridged().eq(session.unabridged()));
    }
}
