//! Awkward input, and what must hold for any row made from it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use wych_widgets::text::Row;

const AWKWARD: &[&str] = &[
    "a",
    "word",
    " ",
    "  ",
    "\t",
    "\n",
    "\r",
    "\r\n",
    "日本語",
    "한글",
    "👩‍👩‍👧",
    "🇳🇴",
    "❤️",
    "\u{202f}",
    "e\u{301}",
    "\u{301}",
    "\u{200d}",
    "\u{200b}",
    "ｶﾞ",
    "\x1b[31m",
    "\x1b]0;title\x07",
    "\x1b",
    "\0",
    "\x7f",
    "\u{9b}",
    "\u{202e}",
    "\u{2066}",
];

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    }
}

pub fn joined(pieces: Vec<&'static str>, most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..most).prop_map(|pieces| pieces.concat())
}

pub fn awkward(extra: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    joined([AWKWARD, extra].concat(), 40)
}

pub fn assert_safe(text: &str) {
    let unsafe_char = |c: char| c.is_control() || c == '\u{202e}' || c == '\u{2066}';
    assert!(!text.contains(unsafe_char), "{text:?}");
}

pub fn assert_drawable(rows: &[Row], width: usize) {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width as u16, 1));
    for row in rows {
        assert_safe(row.text());
        row.links().for_each(|link| assert_safe(link.target));
        // One grapheme may be wider than a very narrow row.
        assert!(row.width() <= width.max(4), "{:?} at {width}", row.text());
        row.paint(buffer.area, &mut buffer);
    }
}

pub fn texts(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(Row::text).collect()
}

/// Compares rows with a stored snapshot: their text, and then each span that has a style.
pub fn assert_snapshot(name: &str, rows: &[Row]) {
    let mut shown =
        texts(rows).iter().map(|text| format!("{}\n", text.trim_end())).collect::<String>();
    shown.push_str("\n=== styles ===\n");
    for (text, style) in
        rows.iter().flat_map(Row::spans).filter(|(_, style)| *style != Style::new())
    {
        shown.push_str(&format!("{text:?}{}\n", format!("{style:?}").replace("Style::new()", " ")));
    }
    insta::with_settings!({snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, shown);
    });
}
