//! `/context`: the window's items in a list, to read, drop and pin.

use std::cmp::Reverse;

use wych_widgets::text::Styled;

use super::chart;
use super::items::{Kind, Piece, pieces};
use crate::agent::Core;
use crate::agent::window::size::short;
use crate::agent::window::{Edit, clip};
use crate::domain::Mark;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Dismiss, Flow, Handler, Item, Page, Picked, Picker, Text};

/// The arguments of a smaller call are not worth a row.
const MIN_CALL_TOKENS: u64 = 200;
/// A page is laid out whole.
const MAX_PAGE_BYTES: usize = 64 << 10;

const DROP: &str = "drops";
const PIN: &str = "pins";
const SORT: &str = "sorts";
const EDIT: &str = "edits summary";
const UNDO: &str = "undoes";

type Place = (usize, usize);

#[derive(Debug, Default)]
struct Browser {
    largest_first: bool,
}

pub fn browse(core: &Core, screen: &mut Screen) {
    let mut picker =
        Picker::menu("Context", []).accept("shows").key("d", DROP).key("p", PIN).key("s", SORT);
    if summary(core).is_ok() {
        picker = picker.key("e", EDIT).key("u", UNDO);
    }
    picker.empty = "The conversation is empty".into();
    let browser = Browser::default();
    browser.fill(&mut picker, core, screen, None);
    screen.overlays.open(picker, browser);
}

/// Puts the summary in the input box, behind the command that saves it, so that it is edited with
/// the user's own keys.
pub fn draft_summary(core: &Core, screen: &mut Screen) -> Result<(), String> {
    screen.composer.restore(&[format!("/context summary\n{}", summary(core)?)]);
    screen.hint("Enter saves the summary", core.now);
    Ok(())
}

/// Toggles `mark` on the item that has this number in the list, for a user who cannot press keys
/// in it. Returns what the item now is.
pub fn toggle(number: &str, mark: Mark, core: &mut Core) -> Result<String, String> {
    let nth = |core: &Core| {
        let piece = listed(core).nth(number.trim().parse::<usize>().ok()?.checked_sub(1)?)?;
        Some(item(&piece))
    };
    let (message, block) = nth(core).ok_or("Give the number of an item in /context.")?.value;
    let (agent, mut cx) = core.lend();
    agent.edit(Edit::Toggle { message, block, mark }, &mut cx)?;
    Ok(nth(core).map(|item| item.label).unwrap_or_default().trim_start().into())
}

fn listed(core: &Core) -> impl Iterator<Item = Piece<'_>> {
    pieces(core.agent.history()).filter(|piece| match piece.kind {
        Kind::Reasoning => false,
        Kind::Call => piece.stored_tokens() >= MIN_CALL_TOKENS,
        _ => true,
    })
}

fn summary(core: &Core) -> Result<&str, &'static str> {
    let first = core.agent.history().first();
    first.and_then(|first| first.summary()).ok_or("This conversation has not been compacted.")
}

impl Browser {
    fn fill(
        &self,
        picker: &mut Picker<Place>,
        core: &Core,
        screen: &Screen,
        error: Option<String>,
    ) {
        let mut pieces: Vec<_> = listed(core).collect();
        if self.largest_first {
            // Dropping an item must not move it from under the selection.
            pieces.sort_by_cached_key(|piece| Reverse(piece.stored_tokens()));
        }
        picker.set_items(pieces.iter().map(item));
        let mut lines = chart::brief(core, screen);
        lines.extend(error.map(|error| Styled::new(&error, screen.theme.error)));
        picker.intro = Text::Lines(lines);
    }
}

fn item(piece: &Piece) -> Item<Place> {
    let state = piece.marks().filter_map(|mark| match mark {
        Mark::Pinned => Some("[pinned] "),
        Mark::Dropped => Some("[dropped] "),
        Mark::Trimmed(_) => Some("[trimmed] "),
        Mark::Summary | Mark::Quoted | Mark::Relayed => None,
    });
    let label =
        format!("{:>5}  {}{}", short(piece.tokens), state.collect::<String>(), piece.label());
    Item::new(label, piece.place)
}

impl Handler for Browser {
    type Widget = Picker<Place>;

    fn handle(&mut self, picked: Picked<Place>, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        let toggle = |(message, block), mark| Edit::Toggle { message, block, mark };
        let mut edit = |edit| {
            let (agent, mut cx) = core.lend();
            agent.edit(edit, &mut cx)
        };
        let result = match picked {
            Picked::Pressed(DROP, place) => edit(toggle(place, Mark::Dropped)).map(|()| Flow::Stay),
            Picked::Pressed(PIN, place) => edit(toggle(place, Mark::Pinned)).map(|()| Flow::Stay),
            Picked::Pressed(UNDO, _) => edit(Edit::UndoCompaction).map(|()| Flow::Close),
            Picked::Pressed(EDIT, _) => draft_summary(core, screen).map(|()| Flow::Close),
            Picked::Pressed(SORT, _) => {
                self.largest_first ^= true;
                self.fill(widget, core, screen, None);
                widget.select(|_| true);
                return Flow::Stay;
            }
            Picked::Chosen(place) => return show(place, core, screen),
            Picked::Cancelled => return Flow::Close,
            _ => return Flow::Stay,
        };
        self.fill(widget, core, screen, result.clone().err());
        result.unwrap_or(Flow::Stay)
    }
}

fn show(place: Place, core: &Core, screen: &mut Screen) -> Flow {
    if let Some(piece) = pieces(core.agent.history()).find(|piece| piece.place == place) {
        let page = Page::new(piece.label(), clip(&piece.text(), MAX_PAGE_BYTES));
        screen.overlays.open(page, Dismiss);
    }
    Flow::Stay
}
