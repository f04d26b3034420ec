//! Themes: a style for each thing the interface means, read from JSON.
//!
//! A theme file is one object. Each key is a field of [`Theme`] and each value a style such as
//! `"bold yellow on #202020"`. Keys that are left out come from the built-in theme that `extends`
//! names, or else from `terminal`.

mod depth;
mod style;

use std::fmt;

use ratatui::style::{Modifier, Style};
use serde_json::{Map, Value};

pub use depth::ColorDepth;

/// The first is the default.
const BUILT_IN: [(&str, &str); 5] = [
    ("terminal", include_str!("../../themes/terminal.json")),
    ("dark", include_str!("../../themes/dark.json")),
    ("light", include_str!("../../themes/light.json")),
    ("colorblind", include_str!("../../themes/colorblind.json")),
    ("high-contrast", include_str!("../../themes/high-contrast.json")),
];
const EXTENDS: &str = "extends";

macro_rules! theme {
    ($($(#[$doc:meta])* $key:ident,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Theme {
            $($(#[$doc])* pub $key: Style,)*
        }

        impl Theme {
            const UNSTYLED: Self = Self { $($key: Style::new(),)* };
            /// The styles that a theme file can set.
            pub const KEYS: &[&str] = &[$(stringify!($key),)*];

            fn styles_mut(&mut self) -> impl Iterator<Item = (&str, &mut Style)> {
                Self::KEYS.iter().copied().zip([$(&mut self.$key,)*])
            }
        }
    };
}

theme! {
    text,
    dim,
    accent,
    user,
    error,
    warning,
    success,
    border,
    selection,
    /// Inline code.
    code,
    heading,
    link,
    quote,
    /// Laid over the syntax colours of an unchanged line, as the next two are over changed ones.
    diff_context,
    diff_added,
    diff_removed,
    diff_added_word,
    diff_removed_word,
    /// The line number and the `+`.
    diff_added_sign,
    diff_removed_sign,
    syntax_keyword,
    syntax_string,
    syntax_comment,
    syntax_type,
    syntax_function,
    syntax_number,
}

/// Why a theme file was refused, naming the key at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThemeError(String);

impl fmt::Display for ThemeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ThemeError {}

impl Default for Theme {
    /// `terminal`, which uses only the terminal's own palette.
    fn default() -> Self {
        read(BUILT_IN[0].1, || Self::UNSTYLED).expect("the default theme is valid")
    }
}

impl Theme {
    /// The names of the built-in themes, the default first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(name, _)| *name)
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let (_, json) = BUILT_IN.iter().find(|(n, _)| n.eq_ignore_ascii_case(name))?;
        Some(Self::parse(json).expect("built-in themes are valid"))
    }

    /// Reads a theme file.
    pub fn parse(json: &str) -> Result<Self, ThemeError> {
        read(json.trim_start_matches('\u{feff}'), Self::default)
    }

    /// The nearest theme that a terminal with `depth` can show.
    #[must_use]
    pub fn degraded(mut self, depth: ColorDepth) -> Self {
        // These mark out text that looks like its neighbours once their colour is gone.
        for style in [&mut self.selection, &mut self.diff_added_word, &mut self.diff_removed_word] {
            if style.bg.is_some_and(|bg| depth.background(bg).is_none()) {
                *style = style.add_modifier(Modifier::REVERSED);
            }
        }
        for style in [&mut self.dim, &mut self.border, &mut self.syntax_comment] {
            if style.fg.is_some_and(|fg| depth.foreground(fg).is_none()) {
                *style = style.add_modifier(Modifier::DIM);
            }
        }
        for (_, style) in self.styles_mut() {
            style.fg = style.fg.and_then(|fg| depth.foreground(fg));
            style.bg = style.bg.and_then(|bg| depth.background(bg));
        }
        self
    }
}

fn read(json: &str, fallback: fn() -> Theme) -> Result<Theme, ThemeError> {
    let entries: Map<String, Value> = serde_json::from_str(json)
        .map_err(|error| ThemeError(format!("a theme must be a JSON object: {error}")))?;
    let fault = |key: &str, problem: &str| ThemeError(format!("{key:?}: {problem}"));
    let mut theme = match entries.get(EXTENDS) {
        None => fallback(),
        Some(name) => name.as_str().and_then(Theme::built_in).ok_or_else(|| {
            let names = Theme::names().collect::<Vec<_>>().join(", ");
            fault(EXTENDS, &format!("expected one of {names}"))
        })?,
    };
    for (key, value) in entries.iter().filter(|(key, _)| *key != EXTENDS) {
        let Some((_, slot)) = theme.styles_mut().find(|(name, _)| name == key) else {
            let keys = Theme::KEYS.join(", ");
            return Err(fault(key, &format!("unknown key; the keys are {EXTENDS}, {keys}")));
        };
        let words =
            value.as_str().ok_or_else(|| fault(key, "expected a string such as \"bold red\""))?;
        *slot = style::parse(words).map_err(|problem| fault(key, &problem))?;
    }
    Ok(theme)
}
