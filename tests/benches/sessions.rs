//! Times opening a session of 10,000 messages and browsing 5,000 sessions, and counts the bytes
//! that saving writes. `WYCH_BENCH_DIVISOR=10` makes it all a tenth of the size.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use wych::domain::{Block, Entry, Message, Outcome, Session, Stamp, ToolCall, ToolResult};
use wych::host::credentials::Credentials;
use wych::host::sessions::Store;
use wych::ui::transcript::Transcript;

const MESSAGES: usize = 10_000;
const SESSIONS: usize = 5_000;
/// Of four messages each.
const TURNS_PER_SESSION: usize = 5;
const VOCABULARY: f64 = 20_000.0;
const RUNS: usize = 11;
const PROJECT: &str = "/project";

fn main() {
    let divisor = std::env::var("WYCH_BENCH_DIVISOR").map_or(1, |it| it.parse().unwrap());
    open(MESSAGES / divisor);
    browse(SESSIONS / divisor);
    for messages in [MESSAGES / 4, MESSAGES / 2, MESSAGES] {
        count_bytes(messages / divisor);
    }
}

fn open(messages: usize) {
    let (home, store) = home();
    write(&store, 0, messages / 4);
    await_snapshots();
    let id = || "s0".parse().unwrap();
    let open = || {
        let session = store.open(id(), PROJECT.into()).unwrap().session;
        assert_eq!(session.messages.len(), messages / 4 * 4);
        (Transcript::new(&session), session)
    };
    let megabytes = home.path().join("sessions/s0.jsonl").metadata().unwrap().len() as f64 / 1e6;
    time(&format!("open {messages} messages ({megabytes:.1} MB)"), open);
    drop(fs::remove_file(home.path().join("sessions/s0.json")));
    time("  from the journal alone", open);
}

fn browse(sessions: usize) {
    let (_home, store) = home();
    (0..sessions).for_each(|number| write(&store, number, TURNS_PER_SESSION));
    let project = Path::new(PROJECT);
    time(&format!("-c among {sessions} sessions"), || store.newest(project).unwrap());
    let started = Instant::now();
    store.index_all().unwrap();
    report("index them all from nothing", started.elapsed());
    time("find that none has changed", || store.index_all().unwrap());
    let [common, usual, rare] = [1, 300, 15_000].map(word);
    for (label, query) in [
        ("list", String::new()),
        ("search, a rare word", rare),
        ("search, a word in most passages", common.clone()),
        ("search, the start of many words", usual[..3].into()),
        ("search, two words", format!("{common} {usual}")),
    ] {
        let search = || store.search(&query, project).unwrap().total;
        time(&format!("{label} ({} found)", search()), search);
    }
}

fn count_bytes(messages: usize) {
    let written = || {
        let counters = fs::read_to_string("/proc/self/io").ok()?;
        counters.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse::<usize>().ok())
    };
    let ((_home, store), before) = (home(), written());
    write(&store, 0, messages / 4);
    await_snapshots();
    if let Some((before, after)) = before.zip(written()) {
        let label = format!("bytes written per message, of {messages}");
        println!("{label:<48}{:>9}", (after - before) / messages);
    }
}

fn home() -> (tempfile::TempDir, Store) {
    let home = tempfile::tempdir().unwrap();
    let store = Store::new(home.path(), Credentials::default());
    (home, store)
}

/// Turns of a prompt, a command, 2 KB of its output and an answer.
fn write(store: &Store, number: usize, turns: usize) {
    let mut random = number as u64 + 1;
    let mut words = |count| {
        let pick = |_| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            // Zipf's law, as in real text.
            word(VOCABULARY.powf((random >> 40) as f64 / f64::from(1 << 24)) as usize)
        };
        (0..count).map(pick).collect::<Vec<_>>().join(" ")
    };
    let mut session = Session::new(format!("s{number}").parse().unwrap(), PROJECT.into());
    (session.meta.title, session.meta.updated) = (words(6), Stamp(number as u64));
    let meta = Entry::Meta(session.meta.clone());
    let mut journal = store.create(session).unwrap().journal.unwrap();
    for turn in 0..turns {
        let (id, input) = (format!("call_{turn}"), json!({ "command": words(5) }));
        let outcome = Outcome::ok((words(10) + "\n").repeat(40));
        let messages = [
            Message::user(vec![Block::text(words(30))]),
            Message::assistant(vec![Block::ToolCall(ToolCall {
                id: id.clone(),
                name: "Bash".into(),
                input,
            })]),
            Message::user(vec![Block::ToolResult(ToolResult { call_id: id, outcome })]),
            Message::assistant(vec![Block::text(words(100))]),
        ];
        let messages = messages.map(|message| Entry::Message { message: Arc::new(message) });
        for entry in [&meta].into_iter().chain(&messages).chain([&meta]) {
            journal.append(entry).unwrap();
        }
    }
}

/// The word of this rank, which is longer the rarer it is.
fn word(rank: usize) -> String {
    let syllable = |n: usize| [b"bcdfghlmnprst"[n % 13], b"aeiou"[n / 13 % 5]].map(char::from);
    let digits = std::iter::successors(Some(rank), |rest| Some(rest / 65).filter(|it| *it > 0));
    digits.flat_map(syllable).chain(['s']).collect()
}

/// Snapshots are written on threads of their own, which Linux lists.
fn await_snapshots() {
    while fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1) {
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn time<T>(label: &str, work: impl Fn() -> T) {
    let mut times = [(); RUNS].map(|()| {
        let started = Instant::now();
        let _kept = work();
        started.elapsed()
    });
    times.sort();
    report(label, times[RUNS / 2]);
}

fn report(label: &str, time: Duration) {
    println!("{label:<48}{:>9.2} ms", time.as_secs_f64() * 1000.0);
}
