//! Picks cases, repeats them, and prints their rows.

use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::harness::Sandbox;
use crate::mock::Answer;
use crate::trial::{Front, Trial};

/// A case is repeated this often, unless its runs have taken this long.
const RUNS: (usize, Duration) = (5, Duration::from_millis(250));
/// Front ends share a row if they are within this factor, or this close.
const ALIKE: (f64, Duration) = (1.3, Duration::from_millis(10));

pub struct Table {
    filters: Vec<String>,
    is_cpu: bool,
    has_each: bool,
    has_failed: Cell<bool>,
}

/// Cases that share a project at each size. It is made for the first that is picked.
pub struct Group<'a> {
    table: &'a Table,
    title: &'a str,
    sizes: [usize; 2],
    plant: fn(&Sandbox, usize),
    sandboxes: OnceCell<[Sandbox; 2]>,
}

struct Row {
    fronts: Vec<Front>,
    times: [Duration; 2],
    peak_kb: u64,
}

impl Table {
    pub fn new(arguments: impl Iterator<Item = String>) -> Self {
        let (flags, filters): (Vec<_>, _) =
            arguments.map(|it| it.to_lowercase()).partition(|it| it.starts_with("--"));
        let [is_cpu, has_each] = ["--cpu", "--each"].map(|flag| flags.iter().any(|it| it == flag));
        println!("| Case | Front end | Usual size (ms) | Ten times (ms) | Peak memory (MB) |");
        println!("|---|---|--:|--:|--:|");
        Self { filters, is_cpu, has_each, has_failed: Cell::new(false) }
    }

    pub fn group<'a>(
        &'a self,
        title: &'a str,
        usual: usize,
        plant: fn(&Sandbox, usize),
    ) -> Group<'a> {
        Group { table: self, title, sizes: [usual, 10 * usual], plant, sandboxes: OnceCell::new() }
    }

    pub fn exit_code(&self) -> ExitCode {
        u8::from(self.has_failed.get()).into()
    }
}

impl Group<'_> {
    pub fn case(&self, name: &str, fronts: &[Front], run: impl Fn(&mut Trial)) {
        let (mut rows, answers) = (Vec::new(), <[OnceCell<Answer>; 2]>::default());
        for &front in fronts {
            let words = format!("{} {name} {}", self.title, front.name()).to_lowercase();
            if !self.table.filters.iter().all(|filter| words.contains(filter)) {
                continue;
            }
            let sandboxes = self.sandboxes.get_or_init(|| self.start());
            let measure = |at: usize| {
                self.median(
                    || Trial::new(&sandboxes[at], front, self.sizes[at], &answers[at]),
                    &run,
                )
            };
            match catch_unwind(AssertUnwindSafe(|| [0, 1].map(measure))) {
                Ok([(usual, _), (large, peak_kb)]) => {
                    rows.push(Row { fronts: vec![front], times: [usual, large], peak_kb });
                }
                Err(_) => {
                    println!("| {name} | {} | Failed | | |", front.name());
                    self.table.has_failed.set(true);
                }
            }
        }
        for row in if self.table.has_each { rows } else { merged(rows) } {
            row.print(name);
        }
    }

    fn start(&self) -> [Sandbox; 2] {
        println!("| **{}** | | | | |", self.title);
        self.sizes.map(|size| {
            let mut sandbox = Sandbox::bare();
            if let Some(binary) = std::env::var_os("WYCH_BIN") {
                sandbox.binary = std::fs::canonicalize(binary).unwrap();
            }
            (self.plant)(&sandbox, size);
            sandbox
        })
    }

    /// The time and the peak memory of the middle run.
    fn median<'a>(&self, new: impl Fn() -> Trial<'a>, run: impl Fn(&mut Trial)) -> (Duration, u64) {
        let (started, mut runs) = (Instant::now(), Vec::new());
        while runs.is_empty() || (runs.len() < RUNS.0 && started.elapsed() < RUNS.1) {
            let mut trial = new();
            run(&mut trial);
            let (time, used) = trial.finish();
            runs.push((if self.table.is_cpu { used.cpu } else { time }, used.peak_kb));
        }
        runs.sort_unstable();
        runs[(runs.len() - 1) / 2]
    }
}

/// A shared row has the worst of each figure.
fn merged(mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by_key(|row| std::cmp::Reverse(row.times[1]));
    rows.dedup_by(|next, row| {
        let time = next.times[1];
        let is_alike = row.times[1] <= time.mul_f64(ALIKE.0).max(time + ALIKE.1);
        if is_alike {
            row.fronts.append(&mut next.fronts);
            row.fronts.sort_unstable();
            row.times[0] = row.times[0].max(next.times[0]);
            row.peak_kb = row.peak_kb.max(next.peak_kb);
        }
        is_alike
    });
    rows.sort_by_key(|row| row.fronts[0]);
    rows
}

impl Row {
    fn print(&self, name: &str) {
        let fronts = match self.fronts == Front::ALL {
            true => "All".into(),
            false => Vec::from_iter(self.fronts.iter().map(|it| it.name())).join(", "),
        };
        let [usual, large] = self.times.map(|time| match time.as_secs_f64() * 1000.0 {
            millis @ ..10.0 => format!("{millis:.1}"),
            millis => format!("{millis:.0}"),
        });
        println!("| {name} | {fronts} | {usual} | {large} | {} |", self.peak_kb / 1024);
    }
}
