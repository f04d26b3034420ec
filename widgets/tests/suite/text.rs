use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use wych_widgets::text::{self, Controls, Link, Row, Styled, Wrap, copy_rows};

use crate::samples::{assert_drawable, awkward, joined, seeded, texts};

const PLAIN: Style = Style::new();

fn rows(wrap: &Wrap, text: &str) -> Vec<Row> {
    wrap.text(text, PLAIN, Controls::Strip).collect()
}

#[test]
fn sequences_are_removed_whole() {
    let noisy = "\x1b[1;31mred\x1b[0m \x1b]8;;http://a\x1b\\link\x1b]8;;\x07 \x1b(Bx\u{202e}\x1b]0;open\nnext";
    assert_eq!(text::printable(noisy), "red link x\nnext");
}

#[test]
fn hidden_characters_can_be_shown() {
    assert_eq!(text::visible("ls\r\x1b[2K\u{202e}a\u{200d} 👩‍👧"), "ls␍␛[2K<U+202E>a<U+200D> 👩‍👧");
}

#[test]
fn a_progress_bar_shows_its_last_state() {
    assert_eq!(texts(&rows(&Wrap::words(20), "1%\r99%\r\x1b[0m\r\ndone")), ["99%", "done"]);
}

#[test]
fn words_wrap_under_a_hanging_marker() {
    let wrap = Wrap::words(12).hanging(Styled::new("> ", PLAIN));
    let rows = rows(&wrap, "one two three\n日本語の長い文章");
    assert_eq!(texts(&rows), ["> one two", "  three", "  日本語の長", "  い文章"]);
    assert_eq!(
        (rows[1].continues(), rows[1].gutter_width(), rows[1].source.clone()),
        (true, 2, 0..13)
    );
    assert_eq!(copy_rows(&rows[..3], 6, 6), "two three\n日本");
}

#[test]
fn truncation_keeps_graphemes_whole() {
    assert_eq!(text::truncate("a👩‍👩‍👧bc", 3), "a…");
    assert_eq!(text::truncate("a👩‍👩‍👧bc", 4), "a👩‍👩‍👧…");
    assert_eq!(text::truncate_start("src/日本.rs", 6), "…本.rs");
}

#[test]
fn rows_paint_styles_and_report_links() {
    let mut line = Styled::new("日 ", PLAIN);
    line.push_link("ab", PLAIN.bold(), "file:///a\x07");
    let row = Row::from(line);
    assert_eq!(row.links().collect::<Vec<_>>(), [Link { cells: 3..5, target: "file:///a" }]);
    let mut buffer = Buffer::empty(Rect::new(0, 0, 4, 1));
    row.paint(Rect::new(0, 0, 9, 9), &mut buffer);
    let mut expected = Buffer::with_lines(["日 a"]);
    expected[(3, 0)].set_style(PLAIN.bold());
    assert_eq!(buffer, expected);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_fits_any_width(source in awkward(&[]), width in 0..=80usize) {
        for wrap in [Wrap::words(width).hanging(Styled::new("• ", PLAIN)), Wrap::anywhere(width)] {
            for controls in [Controls::Strip, Controls::Show] {
                assert_drawable(&wrap.text(&source, PLAIN, controls).collect::<Vec<_>>(), width);
            }
        }
        let line = Styled::new(&source, PLAIN);
        prop_assert!(text::width(&text::truncate(line.text(), width)) <= width);
        prop_assert!(text::width(&text::truncate_start(line.text(), width)) <= width);
        prop_assert!(line.truncated(width).width() <= width);
    }

    #[test]
    fn copying_undoes_wrapping(source in joined(vec!["a", "word", " ", "\t", "\n", "日本"], 40), width in 0..30usize) {
        let source = source + ".";
        let wrap = Wrap::anywhere(width).hanging(Styled::new("> ", PLAIN));
        prop_assert_eq!(&copy_rows(&rows(&wrap, &source), 0, usize::MAX), &source);
        let prose = source.replace(['\t', '\n'], "");
        prop_assert_eq!(copy_rows(&rows(&Wrap::words(width), &prose), 0, usize::MAX), prose);
    }
}
