//! Choosing a theme, and what becomes of it on lesser terminals.

use ratatui::style::Color;
use wych::domain::personal::Files;
use wych_widgets::theme::{ColorDepth, Theme};

use super::{file, screen, with_files};
use crate::harness::{Driver, Pty, Sandbox, eventually};
use crate::mock::{Provider, say};

fn colour_of_the_header(wych: &mut Driver) -> Color {
    let buffer = wych.draw();
    buffer.content.iter().find(|cell| cell.symbol() == "w").unwrap().fg
}

#[test]
fn moving_previews_on_the_whole_screen_and_esc_puts_it_back() {
    let mut wych = with_files(Files::default());
    let before = colour_of_the_header(&mut wych);
    wych.submit("/theme ");
    wych.press("Down");
    assert_eq!(screen(&wych).theme, Theme::built_in("dark").unwrap());
    assert_ne!(colour_of_the_header(&mut wych), before);
    wych.press("Esc");
    assert_eq!(colour_of_the_header(&mut wych), before);
    assert_eq!(wych.state().core.shared.settings.theme, "terminal");
}

#[test]
fn a_faulty_or_unknown_theme_is_refused_with_its_cause() {
    let themes = vec![file("themes/mine.json", r#"{"accent": "puce"}"#)];
    for (name, cause) in [("mine", r#"mine.json: "accent": "puce""#), ("zzz", "no theme `zzz`")] {
        let mut wych = with_files(Files { themes: themes.clone(), ..Files::default() });
        wych.submit(&format!("/theme {name}"));
        assert!(wych.screen().contains(cause), "{}", wych.screen());
        assert_eq!(screen(&wych).theme, Theme::default());
    }
}

#[test]
fn the_environment_gives_the_depth() {
    for (vars, depth) in [
        ("TERM=xterm-kitty COLORTERM=truecolor NO_COLOR=1", ColorDepth::None),
        ("TERM=linux", ColorDepth::Ansi16),
        ("TERM=tmux-256color", ColorDepth::Ansi256),
        ("TERM=xterm-256color COLORTERM=truecolor", ColorDepth::TrueColor),
    ] {
        let var = |name: &str| {
            vars.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
        };
        assert_eq!(ColorDepth::of_terminal(var), depth);
    }
}

#[test]
fn a_theme_of_ones_own_is_saved_and_comes_back_within_the_terminals_colours() {
    let provider = Provider::new(|_| say("`code`"));
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/.wych/themes/Rust.json", r##"{"accent": "#d75f00", /* orange */}"##);
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.submit("/theme");
    pty.wait_for("Your own");
    pty.send("rust");
    pty.wait_for("› rust");
    pty.send("\r");
    let saved = || sandbox.read("../home/.wych/settings.json").filter(|it| it.contains("rust"));
    eventually(saved).unwrap();

    let pty = Pty::wych(&sandbox, &[]);
    eventually(|| pty.raw().contains("38;5;166").then_some(())).unwrap();
    let sandbox = sandbox.with("NO_COLOR", "1");
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.submit("/theme");
    pty.wait_for("Your own");
    assert!(!pty.raw().contains("38;") && !pty.raw().contains("48;"));
}
