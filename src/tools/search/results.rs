//! Keeps the first rows, in the order of their paths, of results that arrive in any order.

use std::collections::BTreeMap;

use crate::tools::text::{add_note, count};
use crate::tools::{Args, hidden};

const DEFAULT_ROWS: usize = 200;
const MAX_ROWS: usize = 2000;
const MAX_BYTES: usize = 40_000;

/// The rows that a call asks for.
#[derive(Clone, Copy)]
pub struct Range {
    offset: usize,
    rows: usize,
}

impl Range {
    pub fn parse(args: Args) -> Result<Self, String> {
        let rows = match args.number("head_limit")? {
            None => DEFAULT_ROWS,
            Some(0) => MAX_ROWS,
            Some(rows) => rows.min(MAX_ROWS),
        };
        Ok(Self { offset: args.number("offset")?.unwrap_or(0), rows })
    }

    /// How many rows it takes to fill the range and know whether more follow.
    pub fn needed(self) -> usize {
        self.offset.saturating_add(self.rows + 1)
    }
}

pub struct Results {
    range: Range,
    kept: BTreeMap<String, Vec<String>>,
    kept_rows: usize,
    files: usize,
    matches: usize,
}

impl Results {
    pub fn new(range: Range) -> Self {
        Self { range, kept: BTreeMap::new(), kept_rows: 0, files: 0, matches: 0 }
    }

    /// Records a file, with its number of matches if they were counted and 0 if not.
    pub fn add(&mut self, path: String, rows: Vec<String>, matches: usize) {
        self.files += 1;
        self.matches += matches;
        self.kept_rows += rows.len();
        self.kept.entry(path).or_default().extend(rows);
        while let Some(last) = self.kept.last_entry()
            && self.kept_rows - last.get().len() >= self.range.needed()
        {
            self.kept_rows -= last.remove().len();
        }
    }

    /// The rows, then a note that opens with the tally.
    pub fn text(&self, hidden: usize, unreadable: usize) -> String {
        let (mut text, mut next) = (String::new(), self.range.offset);
        for row in self.kept.values().flatten().skip(next).take(self.range.rows) {
            if text.len() >= MAX_BYTES {
                break;
            }
            text.extend([row, "\n"]);
            next += 1;
        }
        let mut note = match (self.files, self.matches) {
            (0, _) => "No matches. Ignored files are skipped unless `path` names them.".to_owned(),
            (files, 0) => format!("{}.", count(files, "file")),
            (files, matches) => format!("{} in {}.", count(matches, "match"), count(files, "file")),
        };
        if next < self.kept_rows {
            note +=
                &format!(" Not all are shown: narrow the search, or continue with offset {next}.");
        }
        note += &hidden::remark(hidden);
        if unreadable > 0 {
            note += &format!(" {} could not be read.", count(unreadable, "path"));
        }
        add_note(&mut text, &note);
        text
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tools::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_order_of_arrival_gives_the_same_page(
            files in Just((0..9_usize).collect::<Vec<_>>()).prop_shuffle(),
            offset in 0..20_usize,
            rows in 1..8_usize,
        ) {
            let rows_of = |file: usize| (0..=file % 3).map(move |row| format!("{file}:{row}"));
            let mut results = Results::new(Range { offset, rows });
            for file in files {
                results.add(file.to_string(), rows_of(file).collect(), 0);
            }
            let text = results.text(0, 0);
            let (note, shown) = (text.lines().last().unwrap(), text.lines().count() - 1);
            let expected: Vec<_> = (0..9).flat_map(rows_of).skip(offset).take(rows).collect();
            prop_assert_eq!(text.lines().take(shown).collect::<Vec<_>>(), expected);
            prop_assert!(note.starts_with("[9 files."));
            prop_assert_eq!(note.contains("offset"), offset + rows < 18);
            prop_assert!(results.kept_rows <= offset + rows + 3);
        }
    }
}
