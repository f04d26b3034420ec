//! Times single commands in the middle of a 10,000-line draft: `cargo bench --bench vim`.
#![allow(clippy::disallowed_types, clippy::disallowed_macros)]

use std::time::{Duration, Instant};

use wych::ui::composer::Buffer;
use wych::ui::vim::{View, Vim, stroke};

const LINES: usize = 10_000;
const RUNS: usize = 21;

/// Keys to prepare with, and keys to time. Each should take under 1 ms.
#[rustfmt::skip]
const LOCAL: &[(&str, &str)] = &[
    ("", "j"), ("", "gj"), ("", "w"), ("", "ge"), ("", "f,"), ("", "%"), ("", "}"), ("", "("),
    ("", "gg"), ("", "G"), ("", "9000G"), ("magg", "`a"), ("", "*"), ("", "/second<CR>"),
    ("", "?sec.nd<CR>"), ("", "/nowhere<CR>"), ("", "?nowhere<CR>"), ("", "x"), ("", "dw"),
    ("", "dd"), ("", "dap"), ("", "das"), ("", "ci(x<Esc>"), ("", "da\""), ("", "dit"), ("", ">>"),
    ("", "J"), ("", "<C-a>"), ("yy", "p"), ("dd", "."), ("dd", "u"), ("ddu", "<C-r>"),
    ("i", "x"), ("i", "<CR>"), ("", "<C-v>9jI# <Esc>"), ("", "Vjjd"), ("", ":s/first/1st/<CR>"),
    // At the end, with no pair around the cursor, these read all of the text.
    ("G", "dat"), ("G", "da("), ("G", "da{"),
];

/// These touch every line.
#[rustfmt::skip]
const WHOLE: &[(&str, &str)] = &[
    ("gg", "yG"), ("gg", "dG"), ("gg", ">G"), ("gg", "gUG"), ("gg", "VGJ"), ("gg", "<C-v>GI# <Esc>"),
    ("", ":%s/first/1st/g<CR>"), ("qaA;<Esc>jqgg", "9999@a"),
];

fn main() {
    let line = |number| match number % 10 {
        8 => String::new(),
        _ => format!("    call(first, second[{number}]) says \"héllo\" <b>here</b>. It goes on."),
    };
    let text = (0..LINES).map(line).collect::<Vec<_>>().join("\n");
    println!("{LINES} lines, {} kB", text.len() / 1000);
    for (title, commands, runs) in [("One command", LOCAL, RUNS), ("The whole text", WHOLE, 3)] {
        println!("\n{title}, median of {runs}:");
        for (before, keys) in commands {
            let mut times: Vec<_> = (0..runs).map(|_| time(&text, before, keys)).collect();
            times.sort();
            println!("{keys:>22} {:>10.3} ms", times[runs / 2].as_secs_f64() * 1000.0);
        }
    }
}

fn time(text: &str, before: &str, keys: &str) -> Duration {
    let (mut vim, mut buffer) = (Vim::default(), Buffer::from(text.to_owned()));
    let mut press = |strokes: String| {
        for stroke in strokes.chars() {
            vim.press(stroke, &mut buffer, &View { width: 100, height: 40, ..View::default() });
        }
    };
    // A draft that was typed or pasted has room to grow, which the first insert makes here.
    press(stroke::parse(&format!("x<Esc>x{}G{before}", LINES / 2)));
    let (strokes, started) = (stroke::parse(keys), Instant::now());
    press(strokes);
    started.elapsed()
}
