//! The user's remaps, such as `jk` for Esc. What a remap stands for is never remapped again.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use crate::domain::Stamp;
use crate::ui::vim::stroke;

/// How long the start of a remap waits for the rest, like Vim's `timeoutlen`.
const TIMEOUT: Duration = Duration::from_secs(1);

/// Both sides are in Vim's notation.
type Map = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct Remapper {
    /// Strokes that may be the start of a remap.
    pub held: String,
    pub deadline: Option<Stamp>,
}

impl Remapper {
    /// False if `stroke` cannot be part of a remap after what is held.
    pub fn hold(&mut self, stroke: char, map: &Map, now: Stamp) -> bool {
        let longer = format!("{}{stroke}", self.held);
        let is_part = map.keys().any(|from| stroke::parse(from).starts_with(&longer));
        if is_part {
            let could_grow = |from: &String| {
                stroke::parse(from).strip_prefix(&longer).is_some_and(|rest| !rest.is_empty())
            };
            self.deadline = Some(if map.keys().any(could_grow) { now + TIMEOUT } else { now });
            self.held = longer;
        }
        is_part
    }

    /// What the held strokes stand for.
    pub fn release(&mut self, map: &Map) -> String {
        let Self { held, .. } = mem::take(self);
        let found = map.iter().find(|(from, _)| !held.is_empty() && stroke::parse(from) == held);
        found.map_or(held, |(_, to)| stroke::parse(to))
    }
}
