//! The same keys must leave the same text, cursor and registers as in Vim.

use super::generate::case;
use super::oracle::{Answer, Case, ask_vim, ask_wych};

const SEEDS: u64 = 30_000;
/// Vim's answers for the first seeds. `WYCH_RECORD=1` makes the test against Vim rewrite them.
const SAMPLE: &str = "tests/suite/vim/sample.jsonl";
const SAMPLE_SEEDS: usize = 600;

/// The seeds that run into a difference which `docs/vim.md` lists.
#[rustfmt::skip]
const DIFFERENT: &[(&str, &[u64])] = &[
    ("repeating v$", &[1753, 8155, 9733, 15746, 28902]),
    ("I on a block that cuts a character", &[
        1935, 3673, 5646, 6358, 7922, 12628, 13988, 16673, 18545, 22432, 22515, 24425, 24874, 25521,
        28756, 28975, 29723,
    ]),
    ("A on a block that cuts a character", &[10056, 13122, 18890]),
    ("Backspace in Replace mode after r", &[27865]),
    ("a mark inside a character", &[3296, 12280, 13422]),
    ("Ctrl+A after $ at the top of a selection", &[27791]),
];

/// What is wrong with wych's answer, if anything. A listed difference must still be one.
fn fault(seed: u64, case: &Case, vim: &Answer) -> Option<String> {
    let wych = ask_wych(case);
    match DIFFERENT.iter().find(|(_, seeds)| seeds.contains(&seed)) {
        None if wych != *vim => {
            Some(format!("seed {seed}: {case:?}\n vim: {vim:?}\nwych: {wych:?}"))
        }
        Some((why, _)) if wych == *vim => Some(format!("seed {seed} no longer differs by: {why}")),
        _ => None,
    }
}

fn assert_agrees<'a>(answers: impl Iterator<Item = (&'a Case, &'a Answer)>) {
    let faults: Vec<_> =
        (0..).zip(answers).filter_map(|(seed, (case, vim))| fault(seed, case, vim)).collect();
    assert!(
        faults.is_empty(),
        "{} cases:\n{}",
        faults.len(),
        faults[..faults.len().min(20)].join("\n")
    );
}

#[test]
fn agrees_with_a_recording_of_vim() {
    let sample = std::fs::read_to_string(SAMPLE).unwrap();
    let sample: Vec<(Case, Answer)> =
        sample.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(sample.len(), SAMPLE_SEEDS);
    assert_agrees(sample.iter().map(|(case, answer)| (case, answer)));
}

#[test]
#[ignore = "needs Vim: run it through .ci/with-vim"]
fn agrees_with_vim() {
    let cases: Vec<Case> = (0..SEEDS).map(case).collect();
    let answers: Vec<Answer> = cases.chunks(2000).flat_map(ask_vim).collect();
    if std::env::var_os("WYCH_RECORD").is_some() {
        let line = |pair| serde_json::to_string(&pair).unwrap() + "\n";
        let lines = cases.iter().zip(&answers).take(SAMPLE_SEEDS).map(line);
        std::fs::write(SAMPLE, lines.collect::<String>()).unwrap();
    }
    assert_agrees(cases.iter().zip(&answers));
}
