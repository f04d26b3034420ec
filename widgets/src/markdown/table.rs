//! Fits a table in a width: columns wrap, and if they would be slivers each row becomes a record.

use std::ops::Range;

use pulldown_cmark::Alignment;

use crate::text::{Row, Styled, Wrap};
use crate::theme::Theme;

const GAP: &str = "  ";
/// No column is squeezed below this.
const MIN_COLUMN_CELLS: usize = 8;

/// A cell's lines.
type Cell = Vec<Styled>;
/// A line to draw and the source of its table row.
type Line = (Styled, Range<usize>);

pub(super) struct Table {
    alignments: Vec<Alignment>,
    /// The header comes first.
    rows: Vec<(Vec<Cell>, Range<usize>)>,
}

impl Table {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, rows: Vec::new() }
    }

    pub fn open_row(&mut self, source: Range<usize>) {
        self.rows.push((Vec::new(), source));
    }

    pub fn open_cell(&mut self) {
        if let Some((cells, _)) = self.rows.last_mut() {
            cells.push(Cell::new());
        }
    }

    pub fn push_line(&mut self, line: Styled) {
        if let Some(cell) = self.rows.last_mut().and_then(|(cells, _)| cells.last_mut()) {
            cell.push(line);
        }
    }

    pub fn lines(&self, width: usize, theme: &Theme) -> Vec<Line> {
        let natural: Vec<usize> = (0..self.alignments.len())
            .map(|column| {
                let cells = self.rows.iter().filter_map(|(cells, _)| cells.get(column));
                cells.flatten().map(Styled::width).max().unwrap_or(0).max(1)
            })
            .collect();
        let room = width.saturating_sub(GAP.len() * natural.len().saturating_sub(1));
        match share(&natural, room) {
            Some(widths) => self.grid(&widths, widths != natural, theme),
            None => self.records(theme),
        }
    }

    /// Once cells wrap, it takes a rule between all rows to tell them apart.
    fn grid(&self, widths: &[usize], wrapped: bool, theme: &Theme) -> Vec<Line> {
        let dashes: Vec<String> = widths.iter().map(|&cells| "─".repeat(cells)).collect();
        let rule = Styled::new(&dashes.join(GAP), theme.border);
        let mut lines = Vec::new();
        for (index, (cells, source)) in self.rows.iter().enumerate() {
            if wrapped && index > 1 {
                lines.push((rule.clone(), source.clone()));
            }
            let columns: Vec<Vec<Row>> = std::iter::zip(cells, widths)
                .map(|(cell, &width)| {
                    let wrap = Wrap::words(width);
                    cell.iter().flat_map(|line| wrap.line(line)).collect()
                })
                .collect();
            let height = columns.iter().map(Vec::len).max().unwrap_or(0).max(1);
            lines.extend(
                (0..height).map(|y| (self.across(&columns, y, widths, theme), source.clone())),
            );
            if index == 0 {
                lines.push((rule.clone(), source.clone()));
            }
        }
        lines
    }

    fn across(&self, columns: &[Vec<Row>], y: usize, widths: &[usize], theme: &Theme) -> Styled {
        let mut line = Styled::default();
        let (mut left, mut used) = (0, 0);
        for ((column, &width), alignment) in columns.iter().zip(widths).zip(&self.alignments) {
            if let Some(row) = column.get(y) {
                let spare = width.saturating_sub(row.width());
                let start = left
                    + match alignment {
                        Alignment::Right => spare,
                        Alignment::Center => spare / 2,
                        Alignment::Left | Alignment::None => 0,
                    };
                line.push(&" ".repeat(start.saturating_sub(used)), theme.text);
                line.append(row.styled());
                used = start + row.width();
            }
            left += width + GAP.len();
        }
        line
    }

    fn records(&self, theme: &Theme) -> Vec<Line> {
        let Some(((names, header_source), body)) = self.rows.split_first() else {
            return Vec::new();
        };
        if body.is_empty() {
            return names.iter().map(|name| (joined(name, theme), header_source.clone())).collect();
        }
        let mut lines = Vec::new();
        for (cells, source) in body {
            if !lines.is_empty() {
                lines.push((Styled::default(), source.clone()));
            }
            for (name, cell) in names.iter().zip(cells) {
                let mut line = joined(name, theme);
                if !line.is_empty() {
                    line.push(": ", theme.dim);
                }
                line.append(&joined(cell, theme));
                lines.push((line, source.clone()));
            }
        }
        lines
    }
}

fn joined(cell: &Cell, theme: &Theme) -> Styled {
    let mut whole = Styled::default();
    for line in cell {
        if !whole.is_empty() {
            whole.push(" ", theme.text);
        }
        whole.append(line);
    }
    whole
}

/// Narrow columns keep their width, and wide ones share what is left equally.
fn share(natural: &[usize], mut room: usize) -> Option<Vec<usize>> {
    let mut order: Vec<usize> = (0..natural.len()).collect();
    order.sort_by_key(|&column| natural[column]);
    let mut widths = natural.to_vec();
    for (done, &column) in order.iter().enumerate() {
        widths[column] = natural[column].min(room / (order.len() - done));
        if widths[column] < natural[column].min(MIN_COLUMN_CELLS) {
            return None;
        }
        room -= widths[column];
    }
    Some(widths)
}
