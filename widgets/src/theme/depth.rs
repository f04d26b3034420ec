//! Reduces colours to what a terminal can show.

use ratatui::style::Color;
use serde::{Deserialize, Serialize};

/// Channel values of the 6x6x6 cube in the 256-colour palette.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const CUBE_START: u8 = 16;
const GREYS_START: u8 = 232;
/// A colour whose channels differ by less than this counts as grey.
const MIN_CHROMA: u8 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColorDepth {
    /// Attributes only, as `NO_COLOR` asks.
    None,
    Ansi16,
    Ansi256,
    TrueColor,
}

impl ColorDepth {
    /// What the environment says of the terminal. `var` gives a variable that is set and not empty.
    pub fn of_terminal(var: impl Fn(&str) -> Option<String>) -> Self {
        let [term, colors] = ["TERM", "COLORTERM"].map(|name| var(name).unwrap_or_default());
        let is_one_of = |names: &[&str]| names.iter().any(|name| term.contains(name));
        if var("NO_COLOR").is_some() {
            Self::None
        } else if ["truecolor", "24bit"].contains(&colors.as_str())
            // Windows Terminal sets neither.
            || (term.is_empty() && var("WT_SESSION").is_some())
            // SSH passes on TERM but not COLORTERM.
            || is_one_of(&["direct", "kitty", "ghostty", "alacritty", "wezterm", "foot"])
        {
            Self::TrueColor
        } else if is_one_of(&["256"]) {
            Self::Ansi256
        } else {
            Self::Ansi16
        }
    }

    pub(super) fn foreground(self, color: Color) -> Option<Color> {
        match (self, rgb(color)) {
            (Self::None, _) => None,
            (Self::Ansi16, Some(rgb)) => by_hue(rgb),
            (Self::Ansi256, Some(rgb)) if matches!(color, Color::Rgb(..)) => Some(indexed(rgb)),
            _ => Some(color),
        }
    }

    /// None of the 16 colours is faint enough to stand in for a tint behind text.
    pub(super) fn background(self, color: Color) -> Option<Color> {
        self.foreground(color).filter(|_| self != Self::Ansi16 || rgb(color).is_none())
    }
}

/// The channels of a colour that is not one of the terminal's own 16.
fn rgb(color: Color) -> Option<[u8; 3]> {
    match color {
        Color::Rgb(r, g, b) => Some([r, g, b]),
        Color::Indexed(index @ GREYS_START..) => Some([8 + 10 * (index - GREYS_START); 3]),
        Color::Indexed(index @ CUBE_START..) => {
            Some([36, 6, 1].map(|step| CUBE_LEVELS[usize::from((index - CUBE_START) / step % 6)]))
        }
        _ => None,
    }
}

/// The middle of the weakest and strongest channel, and whether they are close enough for grey.
fn lightness([r, g, b]: [u8; 3]) -> (u8, bool) {
    let (low, high) = (r.min(g).min(b), r.max(g).max(b));
    (low.midpoint(high), high - low < MIN_CHROMA)
}

fn indexed(rgb: [u8; 3]) -> Color {
    if let (level, true) = lightness(rgb) {
        return Color::Indexed(GREYS_START + (level.saturating_sub(3) / 10).min(23));
    }
    let [r, g, b] = rgb.map(|channel| {
        let nearest = (0..6u8).min_by_key(|&i| CUBE_LEVELS[usize::from(i)].abs_diff(channel));
        nearest.unwrap_or(0)
    });
    Color::Indexed(CUBE_START + 36 * r + 6 * g + b)
}

/// Greys have no hue and become the terminal's text colour, which is readable on any background.
fn by_hue(rgb: [u8; 3]) -> Option<Color> {
    let (middle, grey) = lightness(rgb);
    match rgb.map(|channel| channel > middle) {
        _ if grey => None,
        [true, false, false] => Some(Color::Red),
        [false, true, false] => Some(Color::Green),
        [true, true, _] => Some(Color::Yellow),
        [false, false, _] => Some(Color::Blue),
        [true, false, true] => Some(Color::Magenta),
        [false, true, true] => Some(Color::Cyan),
    }
}
