//! How the transcript looks, folds and keeps its place.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use wych::app::{Frame, RenderCache, view};
use wych::ui::transcript::links::url;

use super::*;
use crate::harness::assert_screen;

fn top(driver: &mut Driver) -> String {
    driver.screen().lines().next().unwrap().to_owned()
}

#[test]
fn a_turn_as_it_ends_unfolded_and_later() {
    for (name, columns, rows) in [("narrow", 40, 60), ("wide", 100, 54)] {
        let mut driver = resumed(columns, rows, turn());
        let mut screens = vec![driver.screen()];
        driver.press("Ctrl+T");
        screens.push(driver.screen());
        driver.press("Ctrl+T");
        driver.submit("Thanks");
        screens.push(driver.screen());
        driver.send(Msg::Resize { columns, rows: 20 });
        for keys in ["Ctrl+F j o b Enter", "Esc Ctrl+O Down Down"] {
            driver.press(keys);
            screens.push(driver.screen());
        }
        assert_screen(&format!("transcript_{name}"), &screens.join("\n\n"));
    }
}

#[test]
fn the_end_of_a_long_answer_looks_the_same_before_and_after_all_of_it_is_laid_out() {
    let long = format!("{}\n\n", answer()).repeat(100);
    for text in [
        long.clone(),
        format!("{long}{}", numbered("1. item @\n", 0..200)),
        format!("{long}```\n{}```", numbered("line @\n\n", 0..200)),
        format!("[a]: https://example.com\n\n{long}See [a]."),
        format!("{long}Last.{}Very last.", "\n".repeat(200)),
    ] {
        let mut driver = resumed(60, 20, exchange(&text));
        let end = driver.screen();
        driver.send(Msg::Wheel(-1));
        assert_eq!(driver.screen().lines().nth(1), end.lines().next());
        driver.press("Ctrl+Home");
        assert!(driver.screen().contains("◆ The queue in"));
        driver.press("Ctrl+End");
        assert_eq!(driver.screen(), end);
    }
}

#[test]
fn a_click_unfolds_one_call_and_folds_it_again() {
    let mut driver = resumed(80, 50, turn());
    let before = driver.screen();
    for is_open in [true, false] {
        point(&mut driver, Gesture::Press, cell_of(&before, "Bash cat"));
        point(&mut driver, Gesture::Release, cell_of(&before, "Bash cat"));
        let screen = driver.screen();
        assert_eq!(screen.contains("buried needle"), is_open);
        assert!(!screen.contains("That would starve"));
    }
    assert_eq!(driver.screen(), before);
}

#[test]
fn the_wheel_visits_every_row_once_and_comes_back() {
    let mut driver = resumed(30, 12, turn());
    let end = driver.screen();
    let mut seen = vec![top(&mut driver)];
    while !seen[0].starts_with("wych") {
        driver.send(Msg::Wheel(-1));
        seen.insert(0, top(&mut driver));
    }
    let whole = resumed(30, 100, turn()).screen();
    assert_eq!(seen, whole.lines().take(seen.len()).collect::<Vec<_>>());
    driver.send(Msg::Wheel(seen.len() as isize - 1));
    assert_eq!(driver.screen(), end);
}

#[test]
fn the_reader_stays_on_the_same_word_through_output_notes_and_resizes() {
    let mut driver = resumed(120, 20, Vec::new());
    driver.submit("Go");
    let (start, rest) = (numbered("word@ ", 0..2000), numbered("\n- item @", 0..100));
    stream(&mut driver, &start);
    driver.press("PageUp PageUp PageUp");
    let first = top(&mut driver);
    let word = first.split_whitespace().next().unwrap();

    stream(&mut driver, &rest);
    assert_eq!(top(&mut driver), first);
    driver.send(Msg::Setup(setup::Done::Failed("a note that goes above the reply".into())));
    assert_eq!(top(&mut driver), first);
    driver.answer(vec![Block::text(start + &rest)]);
    assert_eq!(top(&mut driver), first);
    for (columns, rows) in [(50, 20), (77, 20), (77, 31), (120, 20)] {
        driver.send(Msg::Resize { columns, rows });
        assert!(top(&mut driver).split_whitespace().any(|it| it == word), "{columns}");
    }
    assert_eq!(top(&mut driver), first);
}

#[test]
fn a_huge_answer_is_coloured_wherever_it_is_read() {
    let code = numbered("```rust\nlet a = 1; // @\n```\n", 0..500);
    let mut driver = resumed(40, 12, exchange(&code));
    for (keys, line) in [("", "let a = 1; // 499"), ("Ctrl+Home", "let a = 1; // 0")] {
        driver.press(keys);
        let cell = cell_of(&driver.screen(), line);
        assert_ne!(driver.draw()[cell].fg, ratatui::style::Color::Reset, "{line}");
    }
}

#[test]
fn an_echo_leaves_the_transcript_alone_unless_it_has_moved() {
    let (mut driver, mut cache) = (resumed(80, 20, turn()), RenderCache::default());
    let mut kept = |driver: &Driver, frame| {
        cache.frame = frame;
        view(driver.state(), &mut cache, &mut Buffer::empty(Rect::new(0, 0, 80, 20))).kept
    };
    assert_eq!(kept(&driver, Frame::Whole), 0);
    driver.type_text("a");
    assert!(kept(&driver, Frame::Echo) > 10);
    driver.press("PageUp");
    assert_eq!(kept(&driver, Frame::Echo), 0);
}

#[test]
fn a_cache_notices_another_transcript() {
    let mut cache = RenderCache::default();
    for letter in ["A", "B"] {
        let mut buffer = Buffer::empty(Rect::new(0, 0, 40, 12));
        view(resumed(40, 12, exchange(letter)).state(), &mut cache, &mut buffer);
        assert_eq!(buffer[(2, 4)].symbol(), letter);
    }
}

#[test]
fn only_files_and_plain_addresses_are_linked() {
    let url = |target| url(target, "/my project".as_ref());
    for (target, expected) in [
        ("src/a.rs:12:3", "file:///my%20project/src/a.rs#12"),
        ("a.rs#L7", "file:///my%20project/a.rs#7"),
        ("/tmp/a:b é?.txt", "file:///tmp/a:b%20%C3%A9%3F.txt"),
        ("HTTPS://Example.com/a b\x1b\\", "https://example.com/a%20b%1B/"),
        ("mailto:a@example.com", "mailto:a@example.com"),
    ] {
        assert_eq!(url(target).as_deref(), Some(expected));
    }
    let long = format!("https://example.com/{}", "a".repeat(3000));
    for target in [
        "javascript:alert(1)",
        "ssh://example.com",
        "file://example.com/a",
        "//example.com/a",
        "https://example.com@example.org",
        "#heading",
        "",
        &long,
    ] {
        assert_eq!(url(target), None, "{target}");
    }
}

fn input() -> impl Strategy<Value = Vec<Msg>> {
    let keys = ["PageUp", "PageDown", "Ctrl+Home", "Ctrl+T", "Ctrl+F", "Ctrl+O", "e", "Up", "Down"];
    let gestures = [Gesture::Press, Gesture::Drag, Gesture::Release];
    let msg = prop_oneof![
        prop::sample::select(keys.to_vec()).prop_map(|name| Msg::Key(crate::harness::key(name))),
        (prop::sample::select(gestures.to_vec()), 0..45u16, 0..25u16)
            .prop_map(|(gesture, column, row)| Msg::Mouse(Mouse { gesture, column, row })),
        (-9..9isize).prop_map(Msg::Wheel),
        (0..45u16, 0..25u16).prop_map(|(columns, rows)| Msg::Resize { columns, rows }),
    ];
    prop::collection::vec(msg, 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_input_between_frames_leaves_a_steady_screen(frames in prop::collection::vec(input(), 25)) {
        let mut driver = resumed(40, 20, turn());
        driver.submit("More");
        for msgs in frames {
            stream(&mut driver, "日本 é\n\n- e");
            msgs.into_iter().for_each(|msg| driver.send(msg));
            driver.draw();
        }
        driver.answer(vec![Block::text("Short.")]);
        prop_assert_eq!(driver.screen(), driver.screen());
    }
}
