//! The footer's warning, the charts and `/cost`.

use wych::agent::window::size::{Fill, Pressure};

use super::*;
use crate::harness::assert_screen;

#[test]
fn the_warning_turns_yellow_and_then_red() {
    let pressure = |tokens, window| Fill { tokens, window }.pressure();
    assert_eq!(pressure(159_999, 200_000), Pressure::Low);
    assert_eq!(pressure(160_000, 200_000), Pressure::High);
    assert_eq!(pressure(44_000, 64_000), Pressure::High);
    assert_eq!(pressure(3000, 16_000), Pressure::Low);
    assert_eq!(pressure(190_000, 200_000), Pressure::Critical);
    assert_eq!(pressure(300_000, 200_000), Pressure::Critical);

    let theme = wych_widgets::theme::Theme::default();
    for (tokens, style) in [(20_000, theme.dim), (160_000, theme.warning), (190_000, theme.error)] {
        let mut wych = Driver::new(start(json!({})));
        wych.submit("go");
        say(&mut wych, "Done.", tokens);
        let buffer = wych.draw();
        let percent = buffer.content.iter().rfind(|cell| cell.symbol() == "%").unwrap();
        assert_eq!(percent.fg, style.fg.unwrap_or_default());
    }
}

#[test]
fn the_chart_adds_up_to_the_providers_count_in_the_real_window() {
    let mut wych = Driver::new(start(json!({})));
    wych.submit("go");
    run(&mut wych, "cat", Outcome::ok("x".repeat(100_000)), 3000);
    say(&mut wych, "Done.", 50_000);
    for command in ["/ctx-viz", "/ctx", "/context-visualizer"] {
        wych.submit(command);
        assert_shows(&mut wych, "50k of 200k tokens (25%) · compacts at 168k");
        assert_shows(&mut wych, "Free 150k 75.0%");
        wych.press("Esc");
    }
}

#[test]
fn cost_names_each_miss_of_the_cache() {
    let mut wych = Driver::new(start(json!({})));
    let turn = |wych: &mut Driver, read, written| {
        wych.submit("go");
        let (cache_read_input_tokens, cache_creation_input_tokens) = (read, written);
        let usage =
            Usage { cache_read_input_tokens, cache_creation_input_tokens, ..Usage::default() };
        bill(wych, vec![Block::text("Done.")], Usage { output_tokens: 100, ..usage });
    };
    turn(&mut wych, 0, 20_000);
    turn(&mut wych, 20_000, 1000);
    wych.wait(600_000);
    turn(&mut wych, 0, 22_000);
    turn(&mut wych, 2000, 21_000);
    wych.submit("/compact");
    say(&mut wych, "Summary.", 9000);
    turn(&mut wych, 2000, 6000);
    wych.submit("/cost");
    let screen = wych.screen();
    assert_screen("cost", &screen[screen.find("─ Cost").unwrap()..]);
}
