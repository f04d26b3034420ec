//! Draws the window as a bar, by category. Each category has a glyph as well as a colour.

use ratatui::style::Style;
use wych_widgets::text::Styled;
use wych_widgets::theme::Theme;

use super::items::{Kind, pieces};
use crate::agent::Core;
use crate::agent::window::size::{self, short};
use crate::ui::Screen;
use crate::ui::overlay::Text;

struct Slice {
    name: &'static str,
    glyph: &'static str,
    style: Style,
    tokens: u64,
}

/// The bar, with a row for each category.
pub fn chart(core: &Core, screen: &Screen) -> Text {
    let (theme, window) = (&screen.theme, core.agent.setup.model.window.max(1));
    let slices = slices(core, theme);
    let mut lines = vec![headline(core, theme), bar(&slices, screen.look.columns.into())];
    lines.extend(slices.iter().map(|Slice { name, glyph, style, tokens }| {
        let share = *tokens as f64 * 100.0 / window as f64;
        let row = format!(" {name:<22}{:>6}{share:>7.1}%", short(*tokens));
        Styled::new(glyph, *style).with(&row, theme.text)
    }));
    Text::Lines(lines)
}

/// The bar, with the categories run together under it.
pub(super) fn brief(core: &Core, screen: &Screen) -> Vec<Styled> {
    let theme = &screen.theme;
    let slices = slices(core, theme);
    let mut legend = Styled::default();
    for Slice { name, glyph, style, tokens } in slices.iter().filter(|slice| slice.tokens > 0) {
        legend.push(glyph, *style);
        // Lines break only between categories.
        let entry = format!(" {name} {}", short(*tokens)).replace(' ', "\u{a0}");
        legend.push(&(entry + "  "), theme.dim);
    }
    vec![headline(core, theme), bar(&slices, screen.look.columns.into()), legend]
}

fn headline(Core { agent, shared, .. }: &Core, theme: &Theme) -> Styled {
    let fill = agent.fill();
    let (used, window) = (short(fill.tokens), short(fill.window));
    let limit = match shared.settings.auto_compact {
        true => format!(" · compacts at {}", short(agent.setup.threshold(&shared.settings))),
        false => " · automatic compaction is off".into(),
    };
    let used = format!("{used} of {window} tokens ({}%)", fill.percent());
    Styled::new(&used, theme.text).with(&limit, theme.dim)
}

/// The categories are estimates, scaled so that they add up to the provider's count.
fn slices(Core { agent, .. }: &Core, theme: &Theme) -> Vec<Slice> {
    let slice = |name, glyph, style, tokens| Slice { name, glyph, style, tokens };
    let of = |kinds: &[Kind]| {
        let pieces = pieces(agent.history()).filter(|piece| kinds.contains(&piece.kind));
        pieces.map(|piece| piece.tokens).sum()
    };
    let talk = of(&[Kind::Prompt, Kind::Reply, Kind::Reasoning]);
    let mut slices = vec![
        slice("System prompt", "█", theme.syntax_keyword, size::text(&agent.setup.system)),
        slice("Tool definitions", "▓", theme.syntax_type, agent.setup.tool_tokens()),
        slice("Instructions and notes", "▒", theme.syntax_number, of(&[Kind::Notice])),
        slice("Summary", "▞", theme.warning, of(&[Kind::Summary])),
        slice("Messages", "■", theme.accent, talk),
        slice("Tool calls", "▚", theme.syntax_function, of(&[Kind::Call])),
        slice("Tool results", "▆", theme.success, of(&[Kind::Result])),
    ];
    let fill = agent.fill();
    let scale = fill.tokens as f64 / total(&slices);
    slices.iter_mut().for_each(|slice| slice.tokens = (slice.tokens as f64 * scale).round() as u64);
    slices.push(slice("Free", "·", theme.dim, fill.window.saturating_sub(fill.tokens)));
    slices
}

fn total(slices: &[Slice]) -> f64 {
    slices.iter().map(|slice| slice.tokens as f64).sum::<f64>().max(1.0)
}

fn bar(slices: &[Slice], width: usize) -> Styled {
    let (mut bar, mut drawn) = (Styled::default(), 0);
    for (index, slice) in slices.iter().enumerate().filter(|(_, slice)| slice.tokens > 0) {
        let end = (total(&slices[..=index]) / total(slices) * width as f64).round() as usize;
        let end = end.clamp(drawn, width);
        bar.push(&slice.glyph.repeat(end - drawn), slice.style);
        drawn = end;
    }
    bar
}
