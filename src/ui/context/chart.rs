//! Draws the window as a bar, by category. Each category has a glyph as well as a colour.

use ratatui::style::Style;
use wych_widgets::text::Styled;
use wych_widgets::theme::Theme;

use super::items::{Kind, pieces};
use crate::agent::window::size::{self, short};
use crate::agent::{Agent, Core};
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

/// The chart's figures, for where there is no screen.
pub fn breakdown(core: &Core) -> String {
    let rows = categories(&core.agent).map(|(name, tokens)| format!("{name}: {}", short(tokens)));
    format!("{}\n{}", usage(core).concat(), rows.join("\n"))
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

fn headline(core: &Core, theme: &Theme) -> Styled {
    let [used, limit] = usage(core);
    Styled::new(&used, theme.text).with(&limit, theme.dim)
}

/// How full the window is, and when that leads to a compaction.
fn usage(Core { agent, shared, .. }: &Core) -> [String; 2] {
    let fill = agent.fill();
    let (used, window) = (short(fill.tokens), short(fill.window));
    let limit = match shared.settings.auto_compact {
        true => format!(" · compacts at {}", short(agent.setup.threshold(&shared.settings))),
        false => " · automatic compaction is off".into(),
    };
    [format!("{used} of {window} tokens ({}%)", fill.percent()), limit]
}

/// What fills the window, and last what is free. These are estimates, scaled so that they add up to
/// the provider's count.
pub fn categories(agent: &Agent) -> [(&'static str, u64); 8] {
    let of = |kinds: &[Kind]| {
        let pieces = pieces(agent.history()).filter(|piece| kinds.contains(&piece.kind));
        pieces.map(|piece| piece.tokens).sum()
    };
    let mut all = [
        ("System prompt", size::text(&agent.setup.system)),
        ("Tool definitions", agent.setup.tool_tokens()),
        ("Instructions and notes", of(&[Kind::Notice])),
        ("Summary", of(&[Kind::Summary])),
        ("Messages", of(&[Kind::Prompt, Kind::Reply, Kind::Reasoning])),
        ("Tool calls", of(&[Kind::Call])),
        ("Tool results", of(&[Kind::Result])),
        ("Free", 0),
    ];
    let (fill, [used @ .., (_, free)]) = (agent.fill(), &mut all);
    let scale = fill.tokens as f64 / used.iter().map(|it| it.1).sum::<u64>().max(1) as f64;
    used.iter_mut().for_each(|(_, tokens)| *tokens = (*tokens as f64 * scale).round() as u64);
    *free = fill.window.saturating_sub(fill.tokens);
    all
}

fn slices(core: &Core, theme: &Theme) -> Vec<Slice> {
    let looks = [
        ("█", theme.syntax_keyword),
        ("▓", theme.syntax_type),
        ("▒", theme.syntax_number),
        ("▞", theme.warning),
        ("■", theme.accent),
        ("▚", theme.syntax_function),
        ("▆", theme.success),
        ("·", theme.dim),
    ];
    let slices = categories(&core.agent).into_iter().zip(looks);
    slices.map(|((name, tokens), (glyph, style))| Slice { name, glyph, style, tokens }).collect()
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
