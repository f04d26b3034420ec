use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;
use wych_widgets::editor::{self, Editor, Scroll};
use wych_widgets::theme::Theme;

use crate::samples::{assert_safe, awkward, seeded};

fn draw(editor: Editor<'_>, width: u16, height: u16, scroll: &mut Scroll) -> (Buffer, Position) {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    let caret = editor.render(buffer.area, &mut buffer, scroll, &Theme::default());
    (buffer, caret)
}

fn lines(buffer: &Buffer) -> Vec<String> {
    let rows = buffer.content.chunks(buffer.area.width.into());
    rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().into())
        .collect()
}

fn at(text: &str, caret: usize) -> Editor<'_> {
    Editor { text, caret, ..Editor::default() }
}

#[test]
fn the_caret_is_counted_in_cells() {
    let text = "한글 test 日本";
    let (_, caret) = draw(at(text, text.len() - "日本".len()), 40, 1, &mut Scroll::default());
    assert_eq!(caret, Position::new(10, 0));
}

#[test]
fn words_wrap_and_the_caret_always_has_a_cell() {
    let editor = at("one two three 4 ", 16);
    assert_eq!((editor.height(8, 9), editor.height(8, 2)), (3, 2));
    let (buffer, caret) = draw(editor, 8, 3, &mut Scroll::default());
    assert_eq!(lines(&buffer), ["one two", "three 4", ""]);
    assert_eq!(caret, Position::new(0, 2));
}

#[test]
fn the_view_scrolls_only_when_the_caret_leaves_it() {
    let mut scroll = Scroll::default();
    let mut show = |text, caret| lines(&draw(at(text, caret), 9, 2, &mut scroll).0).concat();
    assert_eq!(show("a\nb\nc\nd", 7), "cd");
    assert_eq!(show("a\nb\nc\nd", 4), "cd");
    assert_eq!(show("a\nb\nc\nd", 2), "bc");
    assert_eq!(show("a\nb", 2), "ab");
}

#[test]
fn hints_follow_the_text() {
    let show = |text, caret, ghost| {
        let editor = Editor { ghost, placeholder: "Ask anything", ..at(text, caret) };
        lines(&draw(editor, 9, 1, &mut Scroll::default()).0).concat()
    };
    assert_eq!(
        [show("", 0, ""), show("ru", 2, "n it"), show("ru", 1, "n it")],
        ["Ask anyt…", "run it", "ru"]
    );
}

#[test]
fn selections_cover_their_cells_and_line_endings() {
    let editor = Editor { selections: &[2..3, 4..7], ..at("é\tab\ncd", 0) };
    let (buffer, _) = draw(editor, 9, 2, &mut Scroll::default());
    let marks = buffer
        .content
        .iter()
        .map(|cell| if cell.modifier == Modifier::REVERSED { '#' } else { '.' });
    assert_eq!(marks.collect::<String>(), ".####.##.#........");
}

#[test]
fn a_huge_line_wraps_the_same_in_both_directions() {
    let text = "日本 e\u{301}👩‍👧 word".repeat(2000);
    let down: Vec<_> = editor::rows_from(&text, 0, 50).collect();
    assert_eq!(down.iter().map(|row| &text[row.clone()]).collect::<String>(), text);
    assert!(editor::rows_above(&text, text.len(), 50).eq(down.into_iter().rev().skip(1)));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_draft_draws_at_any_size(text in awkward(&[]), caret in 0..200usize, other in 0..200usize, width in 0..=80u16, height in 0..5u16) {
        let selection = caret.min(other)..caret.max(other);
        let editor = Editor { selections: std::slice::from_ref(&selection), ghost: &text, ..at(&text, caret) };
        let (buffer, position) = draw(editor, width, height, &mut Scroll::default());
        prop_assert!(buffer.area.is_empty() || buffer.area.contains(position));
        buffer.content.iter().for_each(|cell| assert_safe(cell.symbol()));
    }

    #[test]
    fn moving_to_a_row_lands_on_it(text in awkward(&[]), column in 0..30usize, width in 0..=30usize) {
        for row in editor::rows_from(&text, 0, width) {
            let offset = editor::offset_in(&text, row.clone(), column, width);
            prop_assert_eq!(editor::row_at(&text, offset, width), row);
            prop_assert!(editor::column(&text, offset, width) <= column);
        }
    }
}
