//! A seeded mutation fuzzer for the parsers that wych has of its own.
//!
//! Each target gets [`CASES`] inputs, and then more until `WYCH_FUZZ_SECONDS` have passed. The input
//! in hand is kept in `target/tmp/fuzz-NAME`, where it outlasts a stack overflow.

mod files;
mod mutate;
mod protocols;
mod screen;

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use self::mutate::Corpus;
use super::seed;
use crate::harness::{Rng, knob};

const CASES: u64 = 60;
const PATIENCE: Duration = Duration::from_secs(60);
/// That of wych's own threads.
const STACK_BYTES: usize = 2 << 20;
const MAX_PANICS: usize = 30;
const SHRINKING: Duration = Duration::from_secs(10);

/// Fuzzes `target`, which may also assert what must hold of any input.
fn fuzz_bytes(name: &str, corpus: Corpus, target: impl Fn(&[u8]) + Send + 'static) {
    let path = format!("{}/fuzz-{name}", env!("CARGO_TARGET_TMPDIR"));
    let (pulse, pulses) = channel();
    let kept = path.clone();
    let attempt = move |input: &[u8]| {
        // Writing over a file would wait for the disk.
        drop(fs::remove_file(&kept));
        fs::write(&kept, input).unwrap();
        pulse.send(()).unwrap();
        let payload = catch_unwind(AssertUnwindSafe(|| target(input))).err()?;
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Some(text.chars().filter(|c| !c.is_ascii_digit()).take(24).collect::<String>())
    };
    let builder = thread::Builder::new().name(format!("fuzz-{name}")).stack_size(STACK_BYTES);
    let worker = builder.spawn(move || search(&corpus, attempt)).unwrap();
    let end = std::iter::repeat_with(|| pulses.recv_timeout(PATIENCE)).find_map(Result::err);
    assert!(end == Some(RecvTimeoutError::Disconnected), "{name} hangs on {path}");
    let faults = worker.join().unwrap();
    assert!(faults.is_empty(), "{name} fails on: {faults:#?}");
}

/// The same for text, with the corpus in `corpus/NAME.txt`.
fn fuzz(name: &str, target: impl Fn(&str) + Send + 'static) {
    fuzz_bytes(name, Corpus::named(name), move |bytes| target(&String::from_utf8_lossy(bytes)));
}

/// A short input for each kind of failure that `attempt` names.
fn search(corpus: &Corpus, attempt: impl Fn(&[u8]) -> Option<String>) -> BTreeMap<String, String> {
    let (mut rng, started) = (Rng::new(seed()), Instant::now());
    let time = Duration::from_secs(knob("WYCH_FUZZ_SECONDS").unwrap_or(0));
    let (mut faults, mut cases, mut panics, mut slowest) = (BTreeMap::new(), 0, 0, Duration::ZERO);
    while (cases < CASES || started.elapsed() < time) && panics < MAX_PANICS {
        let input = corpus.samples.get(cases as usize).cloned();
        let (input, began) = (input.unwrap_or_else(|| corpus.mutant(&mut rng)), Instant::now());
        let fault = attempt(&input);
        (cases, slowest) = (cases + 1, slowest.max(began.elapsed()));
        let Some(fault) = fault else { continue };
        panics += 1;
        faults.entry(fault).or_insert_with_key(|fault| {
            shrink(input, |it| attempt(it).as_ref() == Some(fault)).escape_ascii().to_string()
        });
    }
    println!("{}: {cases} inputs, the slowest in {slowest:?}", thread::current().name().unwrap());
    faults
}

fn shrink(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let (mut size, started) = (input.len() / 2, Instant::now());
    while size > 0 {
        let mut at = 0;
        while at + size <= input.len() && started.elapsed() < SHRINKING {
            let shorter = [&input[..at], &input[at + size..]].concat();
            if fails(&shorter) { input = shorter } else { at += size }
        }
        size /= 2;
    }
    input
}
