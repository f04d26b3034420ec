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

/// WCAG's ratio, of which body text needs 4.5.
fn contrast(colors: [Color; 2]) -> f64 {
    let [a, b] = colors.map(|color| {
        let Color::Rgb(r, g, b) = color else { panic!("{color} is not RGB") };
        let [r, g, b] = [r, g, b].map(|channel| match f64::from(channel) / 255.0 {
            low @ ..=0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
    });
    (a / b).max(b / a)
}

#[test]
fn dark_and_light_text_is_readable_on_its_background_and_in_diffs() {
    for (name, page) in [("dark", Color::Rgb(30, 30, 30)), ("light", Color::Rgb(255, 255, 255))] {
        let it = Theme::built_in(name).unwrap();
        let prose = [it.dim, it.accent, it.user, it.error, it.warning, it.success, it.link];
        let code = [it.syntax_keyword, it.syntax_string, it.syntax_comment, it.syntax_type];
        let code = code.into_iter().chain([it.syntax_function, it.syntax_number]);
        let changes = [it.diff_added, it.diff_removed, it.diff_added_word, it.diff_removed_word];
        let changed = code.clone().flat_map(|code| changes.map(|change| code.patch(change)));
        for style in prose.into_iter().chain(code).chain(changed) {
            let ratio = contrast([style.fg.unwrap(), style.bg.unwrap_or(page)]);
            assert!(ratio >= 4.5, "{name}: {style:?} has {ratio:.2}");
        }
    }
}
