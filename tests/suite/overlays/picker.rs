//! The widgets by themselves.

use wych::domain::Key;
use wych::ui::keymap::Keymap;
use wych::ui::overlay::*;
use wych_widgets::theme::Theme;

use crate::harness::key;

fn on<T>(width: usize, height: usize, work: impl FnOnce(Canvas) -> T) -> T {
    work(Canvas { width, height, theme: &Theme::default(), keymap: &Keymap::default() })
}

fn give<W: Widget>(widget: &mut W, input: Input) -> Response<W::Outcome> {
    on(60, 12, |canvas| widget.input(&input, canvas))
}

fn press<W: Widget>(widget: &mut W, name: &str) -> Response<W::Outcome> {
    give(widget, key(name).into())
}

fn type_text(widget: &mut impl Widget, text: &str) {
    text.chars().for_each(|c| drop(give(widget, Key::char(c).into())));
}

fn shown(widget: &impl Widget, width: usize, height: usize) -> String {
    let rows = on(width, height, |canvas| widget.view(canvas).rows);
    rows.iter().map(|row| row.text()).collect::<Vec<_>>().join("\n")
}

fn trees() -> [Item<&'static str>; 4] {
    ["oak", "Wych Elm", "Éléagnus 日本", "elm"].map(|name| Item::new(name, name))
}

#[test]
fn typing_ranks_by_fit_whatever_the_case_or_accents() {
    for (query, first) in [("ELM", "elm"), ("w e", "Wych Elm"), ("elea", "Éléagnus 日本")] {
        let mut picker = Picker::new("Trees", trees());
        type_text(&mut picker, query);
        assert_eq!(press(&mut picker, "Enter"), Response::Outcome(Picked::Chosen(first)));
    }
    let mut picker = Picker::new("Trees", trees()).with_query("ash");
    assert_eq!(press(&mut picker, "Enter"), Response::Outcome(Picked::Unlisted("ash".into())));
}

#[test]
fn it_opens_on_the_current_item_and_wraps_around() {
    let mut picker = Picker::new("Trees", trees().map(|it| it.clone().current(it.value == "elm")));
    assert_eq!(press(&mut picker, "Down"), Response::Outcome(Picked::Moved("oak")));
    let last = give(&mut picker, Input::Move(Move::Last));
    assert_eq!(last, Response::Outcome(Picked::Moved("elm")));
}

#[test]
fn a_search_asks_for_items_and_does_not_filter_them() {
    let mut picker = Picker::search("Trees", []);
    assert_eq!(press(&mut picker, "z"), Response::Outcome(Picked::Query("z".into())));
    picker.set_items(trees());
    assert_eq!(picker.selected().unwrap().value, "oak");
}

#[test]
fn a_menu_takes_digits_and_its_own_keys() {
    let mut menu = Picker::menu("Trees", trees()).key("d", "drops");
    assert_eq!(press(&mut menu, "d"), Response::Outcome(Picked::Pressed("drops", "oak")));
    assert_eq!(press(&mut menu, "9"), Response::Ignored);
    assert_eq!(press(&mut menu, "4"), Response::Outcome(Picked::Chosen("elm")));
    let dropped = give(&mut menu, Input::Line("2 drop".into()));
    assert_eq!(dropped, Response::Outcome(Picked::Pressed("drops", "Wych Elm")));
}

#[test]
fn a_masked_field_shows_its_secret_nowhere() {
    let mut field = Field::new("Key").masked();
    give(&mut field, Input::Paste("sk-secret\r\n".into()));
    let (spoken, wants) = on(60, 12, |canvas| field.spoken(canvas));
    assert!(!format!("{field:?}{}{spoken}", shown(&field, 60, 12)).contains("secret"));
    assert_eq!(wants, Wants::Secret);
    assert_eq!(press(&mut field, "Enter"), Response::Outcome(Entered::Text("sk-secret".into())));
}

#[test]
fn paging_shows_every_line_of_a_page() {
    let lines: Vec<_> = (0..50).map(|n| format!("line {n:02}")).collect();
    let (mut page, mut seen) = (Page::new("Lines", lines.join("\n")), String::new());
    for _ in 0..5 {
        seen += &shown(&page, 60, 12);
        press(&mut page, "PageDown");
    }
    assert!(lines.iter().all(|line| seen.contains(line)));
}

#[test]
fn widgets_stay_within_any_size_and_pass_on_no_controls() {
    let nasty = "日本\x1b]0;x\x07 e\u{301}\t👩‍👩‍👧 and more\nlines";
    let items = || (0..30).map(|n| Item::new(nasty, n).detail(nasty).preview(nasty));
    let picker = Picker::new(nasty, items()).intro(nasty).with_query("日 m");
    let (menu, field) = (Picker::menu(nasty, items()), Field::new(nasty).intro(nasty).text(nasty));
    let page = Page::new(nasty, Text::Table(vec![(nasty.into(), nasty.into()); 3]));
    for width in [0, 1, 2, 3, 5, 9, 20, 40, 100] {
        for height in 0..8 {
            let panels = on(width, height, |it| {
                [picker.view(it), menu.view(it), field.view(it), page.view(it)]
            });
            for Panel { rows, caret } in panels {
                assert!(rows.len() <= height);
                assert!(caret.is_none_or(|(row, column)| row < rows.len() && column < width));
                assert!(rows.iter().all(|row| !row.text().contains(char::is_control)));
                assert!(width < 9 || rows.iter().all(|row| row.width() <= width));
            }
        }
    }
}
