//! Where the user is in the transcript. The reducer does not know how entries are laid out, so it
//! asks in rows and cells, and the view answers in places, which outlast any change of layout.

use serde::{Deserialize, Serialize};
use wych_widgets::text::Spot;

use crate::domain::{Gesture, Mouse};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub(super) entry: usize,
    /// `None` is the blank row above the entry.
    pub(super) spot: Option<Spot>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scroll {
    /// On the top row of the screen. Without one, the view follows the end.
    pub anchor: Option<Place>,
    /// Rows to move by; up is negative.
    pub nudge: isize,
    /// Whether the search's current match is to be brought into view.
    pub(super) seeks_match: bool,
    pub(super) selection: Option<Selection>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Selection {
    pub from: End,
    pub to: End,
    pub hold: Hold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum End {
    Cell { column: u16, row: u16 },
    At(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Hold {
    Down,
    /// The button is up, and the view has yet to say what came of it.
    Released,
    Done,
}

/// The view's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    pub scroll: Scroll,
    pub released: Option<Released>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Released {
    /// On this entry, which folds.
    Click(usize),
    /// Over this text.
    Drag(String),
}

impl Scroll {
    pub fn top() -> Self {
        Self { anchor: Some(Place::default()), ..Self::default() }
    }

    pub fn point(&mut self, Mouse { gesture, column, row }: Mouse) {
        let to = End::Cell { column, row };
        let held = self.selection.as_mut().filter(|selection| selection.hold == Hold::Down);
        match (gesture, held) {
            (Gesture::Press, _) => {
                self.selection = Some(Selection { from: to, to, hold: Hold::Down })
            }
            (Gesture::Drag, Some(selection)) => selection.to = to,
            // The text under a pointer that has not moved may have, which must not make a drag.
            (Gesture::Release, Some(selection)) => selection.hold = Hold::Released,
            (_, None) => {}
        }
    }

    /// Lets go of a selection that has been copied.
    pub fn deselect(&mut self) {
        self.selection.take_if(|selection| selection.hold == Hold::Done);
    }

    /// Keeps to the same text when an entry is put in at `index`.
    pub(super) fn make_room(&mut self, index: usize) {
        let ends = self.selection.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]);
        let ends = ends.filter_map(|end| if let End::At(place) = end { Some(place) } else { None });
        for place in ends.chain(&mut self.anchor).filter(|place| place.entry >= index) {
            place.entry += 1;
        }
    }
}

impl From<Scroll> for Found {
    fn from(scroll: Scroll) -> Self {
        Self { scroll, released: None }
    }
}
