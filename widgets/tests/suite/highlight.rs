use wych_widgets::highlight::{Highlighter, MAX_LINE_BYTES};
use wych_widgets::theme::Theme;

#[test]
fn common_languages_are_found() {
    for token in [
        "Rust", "py", "ts", "tsx", "jsx", "shell", "bash", "toml", "yaml", "jsonc", "golang",
        "c++", "csharp", "docker", "diff",
    ] {
        assert!(!Highlighter::for_token(token).is_plain(), "{token}");
    }
    for path in ["src/a.RS", "a/Makefile", "Dockerfile", "C:\\a\\b.py", "a.jsx"] {
        assert!(!Highlighter::for_path(path).is_plain(), "{path}");
    }
    assert!(Highlighter::for_token("no-such").is_plain());
}

#[test]
fn a_clone_resumes_and_a_line_depends_on_its_state() {
    let theme = Theme::default();
    let first_style = |highlighter: &Highlighter, line: &str| {
        highlighter.clone().line(line, &theme).spans().next().unwrap().1
    };
    let mut highlighter = Highlighter::for_token("rust");
    assert_eq!(first_style(&highlighter, "let a"), theme.syntax_keyword);
    assert_eq!(first_style(&highlighter, &"let a".repeat(MAX_LINE_BYTES)), theme.text);
    highlighter.line("/* open", &theme);
    assert_eq!(first_style(&highlighter, "let a"), theme.syntax_comment);
}
