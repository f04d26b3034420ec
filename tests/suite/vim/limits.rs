//! Keys that are wrong, or that ask for too much.

use wych::ui::composer::Buffer;
use wych::ui::vim::{Effect, Mode, View, Vim, stroke};

use super::generate::Dice;

const VIEW: View = View { width: 12, height: 4, messages: &[], code_blocks: &[] };

/// The text that `keys` leave, from Normal mode at the start of `text`, and the last thing said.
fn run(text: &str, keys: &str) -> (String, String) {
    let (mut vim, mut buffer) = (Vim::default(), Buffer::from(text.to_owned()));
    let strokes = stroke::parse(&format!("<Esc>{keys}"));
    let effects = strokes.chars().flat_map(|stroke| vim.press(stroke, &mut buffer, &VIEW));
    let said = effects.filter_map(|it| if let Effect::Tell(text) = it { Some(text) } else { None });
    let said = said.last().unwrap_or_default();
    assert_eq!((vim.mode(), vim.pending()), (Mode::Normal, ""), "after {keys}");
    (buffer.text().into(), said)
}

#[test]
fn unknown_keys_do_nothing() {
    for keys in
        ["Q", "\\", "zq", "gz", "dZ9", "ciz", "\"!", "m!", "f<Esc>", "d/a<Esc>", "<C-k>", ":<BS>"]
    {
        assert_eq!(run("one two", &format!("{keys}x")).0, "ne two", "{keys}");
    }
}

#[test]
fn a_macro_that_calls_itself_stops() {
    let (text, said) = run("a", "qaqqa~0@aq@a");
    assert_eq!(text.to_lowercase(), "a");
    assert_eq!(said, "Stopped: one command replays at most 100000 keys");
    assert_eq!(run("a\nb\nc", "qaqqaA;<Esc>j@aq@a").0, "a;\nb;\nc;");
    assert_eq!(run("a\nb\nc", "qaA;<Esc>jq999999@a").0, "a;\nb;\nc;");
    let big = format!("{}\n", "x".repeat(4 << 20));
    assert_eq!(run(&big, "qaqqaddP@aq@a").1, "Stopped: one command changes at most 64 MiB");
}

#[test]
fn huge_counts_are_refused_or_run_out() {
    let huge = "99999999999999999999999";
    for keys in ["w", "b", "j", ")", "(", "}", "/o<CR>", "|", "G", "u", "yas", "yip", "yaw", "yi("]
    {
        assert_eq!(run("one. (two)\n\nfour", &format!("{huge}{keys}")).0, "one. (two)\n\nfour");
    }
    let line = "a line of more than sixteen bytes";
    let too_long = "That would make the text longer than 16 MiB";
    assert_eq!(run(line, &format!("yy{huge}p")), (line.into(), too_long.into()));
    let (text, said) = run("", &format!("{huge}iab<Esc>"));
    assert_eq!((&*text, said.starts_with("Stopped")), ("ab", true));
}

#[test]
fn faults_are_named() {
    for (keys, said) in [
        ("/x<CR>", "Not found: x"),
        ("/\\(a<CR>", "Not a valid pattern: \\(a"),
        ("/a\\zsb<CR>", "Patterns cannot use \\z"),
        (":s/a/b/c<CR>", ":s has the flags g, i, I and e, but not c"),
        (":5d<CR>", "The text has only 1 lines"),
        ("\"zp", "Nothing in register z"),
        ("`z", "Mark z is not set"),
    ] {
        assert_eq!(run("ab", keys), ("ab".into(), said.into()));
    }
}

#[test]
fn the_cursor_never_splits_what_shows_as_one() {
    assert_eq!(run("👩‍👩‍👧🇳🇴👍🏽!", "lx").0, "👩‍👩‍👧👍🏽!");
}

#[test]
fn gj_moves_by_rows_of_the_screen() {
    assert_eq!(run("one two three four", "lgjx").0, "one two tree four");
}

#[test]
fn any_keys_leave_a_text_that_undo_brings_back() {
    let keys = "hjklwbeWBE0^$_|gGftT;,%{}()nN*#dcy<>uU~xXsSDCYrRJpPoOaAiIvV.m`'\"qq@a/?:2 é本\u{301}\u{200d}😀";
    let named =
        "<Esc><Esc><Esc><CR><BS><Del><Tab><C-v><C-v><C-r><C-o><C-w><C-u><C-a><Up><Down><End>";
    let strokes: Vec<char> = (keys.to_owned() + &stroke::parse(named)).chars().collect();
    for seed in 0..1000 {
        let mut dice = Dice(seed);
        let text = dice.script().0.text;
        let (mut vim, mut buffer) = (Vim::default(), Buffer::from(text.clone()));
        for _ in 0..80 {
            vim.press(strokes[dice.below(strokes.len())], &mut buffer, &VIEW);
            assert!(buffer.text().is_char_boundary(buffer.caret()), "seed {seed}");
            assert!(vim.selected(&buffer, 4).iter().all(|it| it.start <= it.end), "seed {seed}");
        }
        (0..buffer.depth()).for_each(|_| buffer.undo());
        assert_eq!(buffer.text(), text, "seed {seed}");
    }
}
