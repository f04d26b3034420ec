//! Positions in laid-out text that mean the same at every width.

use serde::{Deserialize, Serialize};

use super::Row;
use super::measure::{fitting, grapheme_width, graphemes, width};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    /// Where the line starts in the source.
    pub line: usize,
    /// Bytes into the line as it is shown, without gutters.
    pub offset: usize,
}

/// Gives the rows from `first` on their spots, each later than the one above.
pub fn locate_rows(rows: &mut [Row], first: usize) {
    for index in first..rows.len() {
        let line = rows[index].source.start;
        rows[index].spot = match index.checked_sub(1).map(|above| &rows[above]) {
            Some(above) if line <= above.spot.line => {
                let step = above.body().len() + rows[index].wrapped.unwrap_or(1);
                Spot { offset: above.spot.offset + step.max(1), ..above.spot }
            }
            _ => Spot { line, offset: 0 },
        };
    }
}

/// Which of the located `rows` holds `spot`.
pub fn row_holding(rows: &[Row], spot: Spot) -> usize {
    rows.partition_point(|row| row.spot <= spot).saturating_sub(1)
}

impl Row {
    /// Where the row starts, once it has been through [`locate_rows`].
    pub fn spot(&self) -> Spot {
        self.spot
    }

    pub fn spot_at(&self, cell: usize) -> Spot {
        let bytes = fitting(self.text(), cell).saturating_sub(self.gutter);
        Spot { offset: self.spot.offset + bytes, ..self.spot }
    }

    /// The first cell at or after `spot`.
    pub fn cell_from(&self, spot: Spot) -> usize {
        width(&self.text()[..self.byte_of(spot)])
    }

    /// The first cell after the character at `spot`.
    pub fn cell_past(&self, spot: Spot) -> usize {
        let next = graphemes(&self.text()[self.byte_of(spot)..]).next();
        let own = next.filter(|_| spot >= self.spot).map_or(0, |(_, it)| grapheme_width(it));
        self.cell_from(spot) + own
    }

    fn byte_of(&self, spot: Spot) -> usize {
        match spot.line.cmp(&self.spot.line) {
            std::cmp::Ordering::Less => self.gutter,
            std::cmp::Ordering::Greater => self.text().len(),
            std::cmp::Ordering::Equal => {
                let inside = spot.offset.saturating_sub(self.spot.offset);
                self.text().floor_char_boundary(self.gutter.saturating_add(inside))
            }
        }
    }
}
