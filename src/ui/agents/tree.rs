//! The live tree above the input box: a row for each subagent of the turn.

use wych_widgets::text::{Styled, width};

use super::{doing, title};
use crate::agent::Core;
use crate::agent::tree::{Child, Life, shortfall};
use crate::domain::agents::ChildId;
use crate::ui::Screen;

/// The figures give way rather than cut the rest of a row to less than this.
const MIN_TEXT_CELLS: usize = 30;
const MAX_ROWS: usize = 17;

/// Each subagent that `is_wanted`, before those below it.
pub fn in_order(core: &Core, is_wanted: impl Fn(&Child) -> bool) -> Vec<&Child> {
    let lineage = |child: &&Child| {
        let above = |id: &ChildId| core.tree.get(*id)?.charter.parent;
        let mut ids: Vec<_> = std::iter::successors(Some(child.charter.id), above).collect();
        ids.reverse();
        ids
    };
    let mut children: Vec<_> = core.tree.all().filter(|child| is_wanted(child)).collect();
    children.sort_by_cached_key(lineage);
    children
}

pub fn rows(core: &Core, screen: &Screen) -> Vec<Styled> {
    // Those that have finished stay for as long as others that began before then still work.
    let Some(since) = core.tree.live().map(Child::started).min() else { return Vec::new() };
    let is_over = |child: &Child| matches!(child.life, Life::Done(_, at) if at <= since);
    let mut shown = in_order(core, |child| !is_over(child));
    let room = usize::from(screen.look.rows / 3).clamp(2, MAX_ROWS) - 1;
    if shown.len() > room {
        shown.retain(|child| child.ending().is_none());
    }
    let more = match shown.len().saturating_sub(room) {
        0 => String::new(),
        count => format!("{count} more · "),
    };
    let mut rows: Vec<_> = shown.iter().take(room).map(|child| row(child, core, screen)).collect();
    rows.push(Styled::new(
        &format!("  {more}/agents opens, steers or stops one"),
        screen.theme.dim,
    ));
    rows
}

fn row(child: &Child, core: &Core, screen: &Screen) -> Styled {
    let (theme, columns) = (&screen.theme, usize::from(screen.look.columns));
    let (mark, mark_style, style) = match &child.life {
        Life::Queued => ("○", theme.dim, theme.dim),
        Life::Done(ending, _) if shortfall(ending).is_some() => ("✗", theme.error, theme.dim),
        Life::Done(..) => ("●", theme.success, theme.dim),
        _ => ("◐", theme.accent, theme.text),
    };
    let figures = format!("  {}", child.tally(core.now).brief());
    let has_room = child.life != Life::Queued && columns >= MIN_TEXT_CELLS + width(&figures);
    let figures = if has_room { figures.as_str() } else { "" };
    let room = columns.saturating_sub(width(figures));

    let indent = "  ".repeat(child.charter.depth as usize);
    let name = Styled::new(&format!("{indent}{mark} "), mark_style).with(&title(child), style);
    let doing = format!(" · {}", doing(child, core));
    let line = name.truncated(room.saturating_sub(width(&doing)).max(room * 3 / 5));
    let line = line.with(&doing, theme.dim).truncated(room);
    let gap = " ".repeat(room.saturating_sub(line.width()));
    line.with(&(gap + figures), theme.dim)
}
