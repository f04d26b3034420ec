//! Ctrl+F.

use ratatui::style::Modifier;

use super::*;

fn find(driver: &mut Driver, query: &str) -> String {
    driver.press("Ctrl+F");
    driver.type_text(query);
    driver.screen()
}

/// The text of the cells that have `modifier`.
fn marked(driver: &mut Driver, modifier: Modifier) -> String {
    let buffer = driver.draw();
    let cells = buffer.content.iter().filter(|cell| cell.modifier.contains(modifier));
    cells.map(|cell| cell.symbol()).collect()
}

const CURRENT: Modifier = Modifier::REVERSED.union(Modifier::UNDERLINED);

#[test]
fn matches_are_visited_from_the_latest_back_and_round_again() {
    let mut driver = resumed(60, 14, exchange(&numbered("- Line @.\n", 0..500)));
    assert!(find(&mut driver, "line").contains("1 of 500"));
    for n in (0..500).step_by(20).rev().map(|n| n + 19).chain([499]) {
        let cell = cell_of(&driver.screen(), &format!("Line {n}."));
        assert!(driver.draw()[cell].modifier.contains(CURRENT), "{n}");
        driver.press(&"Enter Up ".repeat(10));
    }
    assert_eq!(marked(&mut driver, CURRENT), "Line");
    assert!(marked(&mut driver, Modifier::REVERSED).starts_with("LineLineLine"));
}

#[test]
fn folded_output_is_searched_and_stays_open_where_the_search_ends() {
    let mut driver = resumed(60, 14, turn());
    driver.type_text("my draft");
    assert!(find(&mut driver, "needle").contains("buried needle"));
    driver.press("Esc");
    assert!(driver.screen().contains("buried needle"));
    assert_eq!(marked(&mut driver, CURRENT), "");
    assert_eq!(driver.draft(), "my draft");
}

#[test]
fn a_phrase_is_found_across_emphasis_and_wrapping() {
    let mut driver = resumed(20, 14, exchange("It took the **newest job** first."));
    assert!(find(&mut driver, "the newest job first").contains("1 of 1"));
    assert_eq!(marked(&mut driver, CURRENT).replace(' ', ""), "thenewestjobfirst");
}

#[test]
fn capitals_count_and_punctuation_is_literal() {
    for (query, tally) in
        [("élan", "1 of 2"), ("Élan", "1 of 1"), (".*", "no match"), ("(a", "1 of 1")]
    {
        let mut driver = resumed(60, 14, exchange("Élan and élan (again)"));
        assert!(find(&mut driver, query).contains(tally), "{query}");
    }
}

#[test]
fn the_reply_that_is_streaming_is_searched_too() {
    let mut driver = resumed(60, 14, Vec::new());
    driver.submit("Go");
    stream(&mut driver, &numbered("- item @.\n", 0..100));
    assert!(find(&mut driver, "item 3.").contains("• item 3."));
}

#[test]
fn inside_the_draft_the_key_moves_right() {
    let mut driver = resumed(60, 14, Vec::new());
    driver.press("a c Ctrl+A Ctrl+F b");
    assert_eq!(driver.draft(), "abc");
}
