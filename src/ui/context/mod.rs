//! What the user sees of the window and of what it costs.

mod browser;
mod chart;
mod cost;
mod items;

use wych_widgets::text::Styled;
use wych_widgets::theme::Theme;

pub use browser::{browse, draft_summary, toggle};
pub use chart::{breakdown, categories, chart};
pub use cost::cost;

use super::Screen;
use super::transcript::Level;
use crate::agent::Core;
use crate::agent::window::size::{Fill, Pressure, short};
use crate::domain::{Compaction, Entry, Trigger};

/// For the footer.
pub fn gauge(fill: Fill, theme: &Theme) -> Styled {
    let (style, sign) = match fill.pressure() {
        Pressure::Low => (theme.dim, ""),
        Pressure::High => (theme.warning, " !"),
        Pressure::Critical => (theme.error, " !!"),
    };
    Styled::new(&format!("{}% context{sign}", fill.percent()), style)
}

pub fn compacted(record: &Compaction) -> String {
    let why = match record.trigger {
        Trigger::Threshold => " to make room",
        Trigger::Overflow => ", as the provider found it too long",
        Trigger::Manual => "",
    };
    let (before, after) = (short(record.tokens_before), short(record.tokens_after));
    let flaw = if record.summarised { "" } else { " The model did not summarise all of it." };
    format!("Compacted the conversation{why}: {before} → {after} tokens.{flaw}")
}

/// Tells the user of a change to the history.
pub fn observe(entry: &Entry, core: &Core, screen: &mut Screen) {
    let settings = &core.shared.settings;
    let is_full = core.agent.fill().tokens >= core.agent.setup.threshold(settings);
    let text = match entry {
        Entry::Compaction { record, .. } => {
            screen.transcript.shed();
            compacted(record) + " /context edits or undoes it."
        }
        Entry::UndoCompaction if is_full && settings.auto_compact => {
            "Compaction undone. Drop items in /context, or the next prompt compacts again.".into()
        }
        Entry::UndoCompaction => "Compaction undone.".into(),
        Entry::Summary { .. } => "Summary replaced.".into(),
        _ => return,
    };
    screen.transcript.note(Level::Info, text);
}
