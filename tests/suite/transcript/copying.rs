//! What copy mode and the mouse hand to the clipboard.

use super::*;

fn copied(driver: &Driver) -> Vec<&str> {
    let texts = driver.cmds.iter().filter_map(|cmd| match cmd {
        Cmd::Clipboard(Clipboard::Copy(text)) => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

fn drag(driver: &mut Driver, from: (u16, u16), to: (u16, u16)) {
    point(driver, Gesture::Press, from);
    point(driver, Gesture::Drag, to);
    point(driver, Gesture::Release, to);
}

#[test]
fn copy_mode_offers_code_messages_and_boxes_from_their_source() {
    let mut driver = resumed(40, 20, turn());
    for steps in 0..4 {
        driver.press(&format!("Ctrl+O {} Enter", "Down ".repeat(steps)));
    }
    let expected = [COMMAND, &answer(), "Take old jobs first", "Why do old jobs never run?"];
    assert_eq!(copied(&driver), expected);
}

#[test]
fn nothing_is_copied_that_was_not_shown() {
    let mut driver = resumed(40, 20, exchange("```\nls\x1b[201~ -l\u{202e}\n```"));
    driver.press("Ctrl+O Enter");
    assert_eq!(copied(&driver), ["ls -l"]);
}

#[test]
fn a_drag_in_either_direction_copies_code_without_breaks_or_rules() {
    let mut driver = resumed(40, 70, turn());
    let screen = driver.screen();
    let (above, below) = (cell_of(&screen, "┌─ sh"), (39, cell_of(&screen, "indented").1 + 2));
    drag(&mut driver, above, below);
    drag(&mut driver, below, above);
    assert_eq!(copied(&driver), [COMMAND, COMMAND]);
}

#[test]
fn a_drag_leaves_out_marks_and_line_numbers() {
    let mut driver = resumed(24, 90, turn());
    let screen = driver.screen();
    let cell = |text| cell_of(&screen, text);
    drag(&mut driver, cell("❯ Why"), cell("stack"));
    drag(&mut driver, (0, cell("fn take").1), (23, cell("fn take").1 + 1));
    assert_eq!(copied(&driver), ["Why do old jobs never run?\n\nA s", "fn take(&mut self) {"]);
}

#[test]
fn a_drag_holds_the_text_still_and_scrolls_at_the_edge() {
    let mut driver = resumed(40, 14, Vec::new());
    driver.submit("Go");
    stream(&mut driver, &numbered("line @\n", 0..40));
    let (_, row) = cell_of(&driver.screen(), "line 39");
    point(&mut driver, Gesture::Press, (30, row));
    point(&mut driver, Gesture::Drag, (0, 1));
    stream(&mut driver, &numbered("line @\n", 40..80));
    assert_eq!(cell_of(&driver.screen(), "line 39").1, row);
    while !driver.screen().starts_with("  line 5\n") {
        point(&mut driver, Gesture::Drag, (0, 0));
    }
    point(&mut driver, Gesture::Release, (0, 0));
    assert_eq!(copied(&driver), [numbered("line @\n", 5..40).trim_end()]);
}

#[test]
fn a_click_or_a_drag_from_the_input_box_copies_nothing() {
    let mut driver = resumed(40, 14, exchange("Some words"));
    let words = cell_of(&driver.screen(), "words");
    drag(&mut driver, words, words);
    drag(&mut driver, (3, 12), words);
    assert_eq!(copied(&driver), [""; 0]);
}

#[test]
fn a_box_is_offered_only_on_a_screen_and_within_the_prompts_budget() {
    let mut driver = resumed(40, 14, Vec::new());
    driver.submit("Go");
    let request = driver.requests()[0].1.clone();
    assert!(request.tools.iter().any(|tool| tool.description.contains("PresentCopy")));
    assert!(request.system.len() + serde_json::to_string(&request.tools).unwrap().len() < 11_000);
    driver.answer(vec![tool_call("a", "PresentCopy", json!({ "content": "a\tb" }))]);
    driver.press("Ctrl+O Enter");
    assert_eq!(copied(&driver), ["a\tb"]);

    let provider = crate::mock::Provider::script([crate::mock::say("Done.")]);
    crate::harness::Sandbox::new(&provider).run(&["-p", "Go"]);
    assert!(!provider.request(0).body.to_string().contains("PresentCopy"));
}
