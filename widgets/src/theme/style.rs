//! The words that a style is written in: attributes, a colour, and `on` with a background.

use ratatui::style::{Color, Modifier, Style};

pub(super) fn parse(text: &str) -> Result<Style, String> {
    let text = text.to_ascii_lowercase();
    let mut words = text.split_whitespace();
    let mut style = Style::new();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "strike" => style.add_modifier(Modifier::CROSSED_OUT),
            "on" => style.bg(color(words.next().ok_or("\"on\" needs a colour after it")?)?),
            _ => style.fg(color(word)?),
        };
    }
    Ok(style)
}

fn color(word: &str) -> Result<Color, String> {
    word.parse().map_err(|_| {
        format!(
            "{word:?} is not a colour (red, bright-red, 0 to 255, #rrggbb) \
             or an attribute (bold, dim, italic, underline, reverse, strike)"
        )
    })
}
