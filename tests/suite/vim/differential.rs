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
    ("Backspace in Replace mode after r", &[5798, 7527, 17402, 23731, 28033]),
    ("a case operator over nothing", &[
        5558, 5712, 5844, 8269, 11722, 17293, 18894, 20130, 21323, 22450, 23410, 24087, 24402,
        24836, 25692, 25728, 26822, 27527,
    ]),
    ("repeating v$", &[1001, 1753, 1835, 9222, 9733, 11191, 18742, 21191, 28902]),
    ("a mark inside a character", &[12934, 17401]),
    ("marks and the cursor after undo", &[5596, 7881, 13856, 16760, 20213, 21853, 22720]),
    ("the edge of a block", &[
        1935, 2027, 2416, 3558, 4292, 10695, 11331, 12398, 15293, 16917, 22097, 22432, 24169, 25633,
        29271,
    ]),
    ("objects on blank lines", &[
        161, 2191, 3686, 5186, 6177, 8195, 12778, 15164, 17451, 20950, 21537, 23716, 24014, 24905,
        28442,
    ]),
    ("( from just after a quote", &[11922]),
    ("Ctrl+A on part of a number", &[20568]),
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
