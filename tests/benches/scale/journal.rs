//! Saved sessions, written straight in format 1. Their words follow Zipf's law, as real ones do.

use std::fmt::Write;
use std::sync::LazyLock;

use serde_json::json;

use crate::harness::Sandbox;
use crate::trial::{MODEL, Trial};

/// In the first prompt and the last answer of each session, and nowhere else.
pub const FIRST: &str = "Begin";
pub const LAST: &str = "Concluded";
const VOCABULARY: f64 = 20_000.0;

static WORDS: LazyLock<String> = LazyLock::new(|| {
    let rank = |n| VOCABULARY.powf(random(n, 1 << 24) as f64 / f64::from(1 << 24)) as usize;
    (0..100_000).map(|n| word(rank(n)) + " ").collect()
});

/// The word of this rank, which is longer the rarer it is.
pub fn word(rank: usize) -> String {
    let syllable = |n: usize| [b"bcdfghlmnprst"[n % 13], b"aeiou"[n / 13 % 5]].map(char::from);
    let digits = std::iter::successors(Some(rank), |rest| Some(rest / 65).filter(|it| *it > 0));
    digits.flat_map(syllable).chain(['s']).collect()
}

/// Turns of four messages: a prompt, a command, 2 KB of its output and an answer.
pub fn write(sandbox: &Sandbox, number: usize, turns: usize) -> String {
    let mut draws = number << 20;
    let mut words = |bytes: usize| {
        draws += 1;
        WORDS[random(draws, WORDS.len() - bytes)..][..bytes].trim()
    };
    let title = words(40);
    let mut messages = Vec::new();
    for turn in 0..turns {
        let first = if turn == 0 { FIRST } else { "" };
        let last = if turn + 1 == turns { LAST } else { "" };
        let call = format!(r#""id":"c{turn}","name":"Bash","input":{{"command":"{}"}}"#, words(30));
        let output = [(); 8].map(|()| words(250)).join("\\n");
        messages.extend([
            format!(r#""type":"text","text":"{first} {}""#, words(170)),
            format!(r#""type":"tool_call",{call}"#),
            format!(r#""type":"tool_result","call_id":"c{turn}","text":"{output}""#),
            format!(r#""type":"text","text":"{} {last}""#, words(600)),
        ]);
    }
    let id = format!("s{number}");
    save(sandbox, &id, title, number, &messages);
    id
}

/// A session of one prompt and this answer.
pub fn of_answer(it: &Trial, answer: &str) -> &'static str {
    let blocks = [FIRST, answer].map(|text| format!(r#""type":"text","text":{}"#, json!(text)));
    it.forget("sessions");
    save(it.sandbox, "answer", "One answer", 0, &blocks);
    "answer"
}

/// Each message is the fields of one block. The user and the model take turns.
fn save(sandbox: &Sandbox, id: &str, title: &str, updated: usize, messages: &[String]) {
    let meta = json!({
        "type": "meta", "format": 1, "id": id, "title": title, "model": MODEL,
        "cwd": sandbox.project, "cost_usd": 0.0, "updated": updated,
    });
    let (meta, mut lines, mut seq) = (meta.to_string(), String::new(), 0);
    let mut add = |entry: &str| {
        seq += 1;
        writeln!(lines, r#"{{"seq":{seq},"entry":{entry}}}"#).unwrap();
    };
    add(&meta);
    add(r#"{"type":"truncate","len":0}"#);
    for (block, role) in messages.iter().zip(["user", "assistant"].iter().cycle()) {
        add(&format!(
            r#"{{"type":"message","message":{{"role":"{role}","content":[{{{block}}}]}}}}"#
        ));
    }
    add(&meta);
    sandbox.write(&format!("../home/.wych/sessions/{id}.jsonl"), lines);
}

fn random(seed: usize, below: usize) -> usize {
    xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) as usize % below
}
