//! The results of a tournament: each entry's diff, cost and verdict, and the choice of one.

use std::mem;
use std::time::Duration;

use crate::agent::Core;
use crate::agent::tree::tournament::Entry;
use crate::domain::FileChange;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Dismiss, Flow, Handler, Item, Page, Picked, Picker, Text};

/// Enter applies an entry, so the results never open under a user who is typing.
const TYPING_PAUSE: Duration = Duration::from_secs(1);
/// A preview has room for no more.
const PREVIEWED_FILES: usize = 6;

#[derive(Debug)]
struct Choose;

/// Opens the results once they are in.
pub(super) fn offer(core: &mut Core, screen: &mut Screen) {
    let is_idle = core.is_idle();
    if !core.tree.tournament.as_mut().is_some_and(|it| is_idle && mem::take(&mut it.is_due)) {
        return;
    }
    let has_paused = core.now.since(screen.window.touched) >= TYPING_PAUSE;
    if !(has_paused
        && screen.composer.is_empty()
        && screen.overlays.is_empty()
        && open(core, screen))
    {
        screen.hint("/tournament shows the results", core.now);
    }
}

/// False if there are none.
pub fn open(core: &Core, screen: &mut Screen) -> bool {
    let Some(tournament) = core.tree.tournament.as_ref().filter(|it| it.activity().is_none())
    else {
        return false;
    };
    let pick = tournament.pick().map(|entry| entry.number);
    let item = |entry: &Entry| {
        let item = Item::new(format!("Entry {}, {}", entry.number, entry.model.id), entry.number);
        let cost = entry.attempt.as_ref().map(|attempt| attempt.tally.brief()).unwrap_or_default();
        item.detail(cost).preview(page(entry, PREVIEWED_FILES)).current(pick == Some(entry.number))
    };
    // Not a menu, whose numbers would be places and not those of the entries.
    let title = if tournament.unranked.is_some() { "Not ranked" } else { "Best first" };
    let picker = Picker::new(format!("Tournament · {title}"), tournament.entries.iter().map(item));
    screen.overlays.open(picker.accept("applies").key("Tab", "shows all of it"), Choose);
    true
}

fn page(entry: &Entry, files: usize) -> Text {
    let head = format!("{}\n{}", entry.figures(), entry.remarks());
    let changes = entry.work().into_iter().flat_map(|work| &work.changes).take(files);
    let file = |change: &FileChange| {
        let name = Text::Table(vec![(change.path.display().to_string(), String::new())]);
        if change.diff.is_empty() { vec![name] } else { vec![name, diff(change)] }
    };
    Text::Parts([head.trim_end().into()].into_iter().chain(changes.flat_map(file)).collect())
}

pub(super) fn diff(change: &FileChange) -> Text {
    Text::Diff { path: change.path.to_string_lossy().into(), hunks: change.diff.clone() }
}

impl Handler for Choose {
    type Widget = Picker<usize>;

    fn handle(&mut self, picked: Picked<usize>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(number) => match core.apply_entry(Some(number)) {
                Ok(()) => return Flow::Close,
                Err(why) => screen.hint(why, core.now),
            },
            Picked::Pressed(_, number) => {
                let mut entries = core.tree.tournament.iter().flat_map(|it| &it.entries);
                if let Some(entry) = entries.find(|entry| entry.number == number) {
                    let report =
                        entry.attempt.as_ref().map(|it| it.report.clone()).unwrap_or_default();
                    let text = Text::Parts(vec![page(entry, usize::MAX), Text::Markdown(report)]);
                    screen.overlays.open(Page::new(format!("Entry {number}"), text), Dismiss);
                }
            }
            Picked::Cancelled => return Flow::Close,
            _ => {}
        }
        Flow::Stay
    }
}
