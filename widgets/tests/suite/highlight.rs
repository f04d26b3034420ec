use wych_widgets::highlight::{self, Highlighter, MAX_LINE_BYTES};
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

#[test]
fn a_deferring_thread_goes_without_until_another_has_loaded() {
    // Deferring lasts as long as the thread, so it gets one of its own.
    std::thread::scope(|scope| {
        scope.spawn(|| {
            highlight::defer();
            assert!(Highlighter::for_token("rust").is_plain());
            assert!(Highlighter::for_token("rust").is_plain());
            let [name] = &highlight::take_wanted()[..] else { panic!("asked for once") };
            name.load().adopt();
            assert_eq!(highlight::generation(), 1);
            assert!(!Highlighter::for_path("src/other.rs").is_plain());
            assert!(Highlighter::for_token("no-such").is_plain());
            assert_eq!(highlight::take_wanted(), []);
        });
    });
}
