//! Remembered places, which follow their lines as lines come and go.

use std::collections::BTreeMap;
use std::ops::Range;

use super::command::Shape;
use super::text::Spot;

/// Where the last jump began.
pub const JUMP: char = '\'';
/// Where Insert mode was last left.
pub const INSERT: char = '^';

#[derive(Clone, Debug)]
pub struct Marks {
    named: BTreeMap<char, Spot>,
    pub selection: Option<PastSelection>,
}

/// What `gv` brings back.
#[derive(Clone, Copy, Debug)]
pub struct PastSelection {
    pub shape: Shape,
    pub anchor: Spot,
    pub cursor: Spot,
    pub goal: usize,
}

impl Default for Marks {
    fn default() -> Self {
        Self { named: [(JUMP, Spot::default())].into(), selection: None }
    }
}

impl Marks {
    pub fn set(&mut self, name: char, spot: Spot) {
        self.named.insert(name, spot);
    }

    pub fn get(&self, name: char) -> Option<Spot> {
        if !matches!(name, '<' | '>') {
            return self.named.get(&name).copied();
        }
        let PastSelection { shape, anchor, cursor, .. } = self.selection?;
        let (spot, edge) = match name {
            '<' => (anchor.min(cursor), 0),
            _ => (anchor.max(cursor), usize::MAX),
        };
        Some(if shape == Shape::Lines { Spot { byte: edge, ..spot } } else { spot })
    }

    /// `count` lines took the place of `lines`. Named marks on those are lost.
    pub fn replace_lines(&mut self, lines: Range<usize>, count: usize) {
        self.named.retain(|_, spot| !lines.contains(&spot.line));
        self.shift(|spot| match spot.line {
            line if line >= lines.end => Spot { line: line - lines.len() + count, ..spot },
            line => Spot { line: line.min(lines.start), ..spot },
        });
    }

    pub fn shift(&mut self, moved: impl Fn(Spot) -> Spot) {
        let ends = self.selection.iter_mut().flat_map(|it| [&mut it.anchor, &mut it.cursor]);
        for spot in self.named.values_mut().chain(ends) {
            *spot = moved(*spot);
        }
    }

    /// Undo puts back the marks that were set when a change was made.
    pub fn restore(&mut self, earlier: Self) {
        let letters = earlier.named.into_iter().filter(|(name, _)| name.is_ascii_lowercase());
        self.named.extend(letters);
        self.selection = earlier.selection.or(self.selection);
    }
}
