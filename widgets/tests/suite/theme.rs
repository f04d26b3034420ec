use ratatui::style::{Color, Style};
use wych_widgets::theme::{ColorDepth, Theme};

#[test]
fn the_default_needs_only_the_terminals_own_colours() {
    assert_eq!(Theme::built_in("terminal"), Some(Theme::default()));
    assert_eq!(Theme::default().degraded(ColorDepth::Ansi16), Theme::default());
}

#[test]
fn marks_survive_in_every_theme_at_every_depth() {
    for name in Theme::names() {
        for depth in [ColorDepth::None, ColorDepth::Ansi16, ColorDepth::Ansi256] {
            let theme = Theme::built_in(name).unwrap().degraded(depth);
            assert_ne!(theme.selection, theme.text, "{name}");
            assert_ne!(theme.diff_added_word, theme.diff_added, "{name}");
            let described = format!("{theme:?}");
            assert!(!described.contains("Rgb"), "{described}");
        }
    }
}

#[test]
fn colours_degrade_by_hue() {
    let error = |depth| Theme::built_in("dark").unwrap().degraded(depth).error.fg;
    assert_eq!(error(ColorDepth::Ansi256), Some(Color::Indexed(210)));
    assert_eq!(error(ColorDepth::Ansi16), Some(Color::Red));
    assert_eq!(error(ColorDepth::None), None);
}

#[test]
fn a_users_theme_extends_a_built_in_one() {
    let theme = Theme::parse(
        "\u{feff}{\r\n\"accent\": \"Bold bright-red on #010203\",\r\n\"extends\": \"Light\"}",
    );
    let accent = Style::new().bold().light_red().bg(Color::Rgb(1, 2, 3));
    assert_eq!(theme, Ok(Theme { accent, ..Theme::built_in("light").unwrap() }));
}

#[test]
fn errors_name_the_key() {
    for (json, start) in [
        (r#"{"acent": "red"}"#, r#""acent": unknown key"#),
        (r#"{"link": "blu"}"#, r#""link": "blu" is not a colour"#),
        (r##"{"link": "#1é456"}"##, r##""link": "#1é456" is not"##),
        (r#"{"dim": 3}"#, r#""dim": expected a string"#),
        (r#"{"extends": "x"}"#, r#""extends": expected one of"#),
        ("[]", "a theme must be a JSON object"),
    ] {
        let message = Theme::parse(json).unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
