//! A unified diff as rows, with line numbers, signs, syntax colours and changed words.
//!
//! Users approve edits by it, so nothing is hidden: long lines wrap and control characters are
//! spelled out. Only a carriage return that ends every line is left out.

mod hunks;
mod words;

use std::ops::Range;

use ratatui::style::Style;

use crate::highlight::Highlighter;
use crate::text::{Row, Styled, Wrap, visible};
use crate::theme::Theme;
use hunks::{Kind, Line};

/// Line numbers are dropped when they would leave the code fewer cells than this.
const MIN_CODE_CELLS: usize = 12;
const BETWEEN_HUNKS: &str = "⋮";

/// The rows of `hunks`: `@@ -a,b +c,d @@` headers, each followed by ` `, `-` and `+` lines.
/// Lines are highlighted as they are taken, so the first few rows of a large diff are cheap.
/// A row's `source` is a range of `hunks`.
pub fn rows<'a>(
    path: &str,
    hunks: &'a str,
    width: usize,
    theme: &'a Theme,
) -> impl Iterator<Item = Row> + use<'a> {
    let lines = hunks::parse(hunks);
    let digits = lines.iter().map(|line| line.number).max().unwrap_or(0).to_string().len();
    let start = Highlighter::for_path(path);
    let mut painter = Painter {
        width,
        theme,
        digits: (width >= digits + " + ".len() + MIN_CODE_CELLS).then_some(digits),
        old: start.clone(),
        new: start.clone(),
        start,
    };
    (0..lines.len()).flat_map(move |index| {
        let line = &lines[index];
        painter.rows(line, line.partner.map(|partner| lines[partner].text))
    })
}

struct Painter<'a> {
    width: usize,
    theme: &'a Theme,
    /// The width of the line numbers, if there is room for them.
    digits: Option<usize>,
    start: Highlighter,
    old: Highlighter,
    new: Highlighter,
}

impl Painter<'_> {
    fn rows(&mut self, line: &Line<'_>, partner: Option<&str>) -> Vec<Row> {
        let theme = self.theme;
        let (sign, sign_style, base) = match line.kind {
            Kind::Added => ('+', theme.diff_added_sign, theme.diff_added),
            Kind::Removed => ('-', theme.diff_removed_sign, theme.diff_removed),
            Kind::Context => (' ', theme.dim, theme.diff_context),
            Kind::Note => (' ', theme.dim, theme.dim),
            Kind::Gap => return vec![self.gap(line.source.start)],
        };
        let fill = Style { bg: base.bg, ..Style::new() };
        let gutter = |number: &str| {
            let text = match self.digits {
                Some(digits) => format!("{number:>digits$} {sign} "),
                None => sign.to_string(),
            };
            Styled::new(&text, fill.patch(sign_style))
        };
        let number = if line.kind == Kind::Note { String::new() } else { line.number.to_string() };
        let wrap = Wrap { first: gutter(&number), rest: gutter(""), ..Wrap::anywhere(self.width) };
        let rows = wrap.line(self.code(line, partner, base));
        rows.map(|mut row| {
            row.source = line.source.clone();
            row.fill = fill;
            row
        })
        .collect()
    }

    /// What lies between hunks is unknown, so highlighting starts afresh.
    fn gap(&mut self, at: usize) -> Row {
        self.old = self.start.clone();
        self.new = self.start.clone();
        let text = format!("{BETWEEN_HUNKS:>0$}", self.digits.unwrap_or(0));
        Row::gap(Styled::new(&text, self.theme.dim).truncated(self.width), at)
    }

    fn code(&mut self, line: &Line<'_>, partner: Option<&str>, base: Style) -> Styled {
        let theme = self.theme;
        let text = visible(line.text);
        let partner = partner.map(visible);
        let (syntax, changed, word_style) = match line.kind {
            Kind::Added => {
                let changed = partner.map(|old| words::changed(&old, &text).new);
                (self.new.styles(&text, theme), changed, theme.diff_added_word)
            }
            Kind::Removed => {
                let changed = partner.map(|new| words::changed(&text, &new).old);
                (self.old.styles(&text, theme), changed, theme.diff_removed_word)
            }
            Kind::Context => {
                self.old.styles(&text, theme);
                (self.new.styles(&text, theme), None, base)
            }
            Kind::Note | Kind::Gap => return Styled::new(&text, base),
        };
        layered(&text, &syntax, base, &changed.unwrap_or_default(), word_style)
    }
}

/// Lays `base` over the syntax styles, and `word_style` over that in the `changed` ranges.
fn layered(
    text: &str,
    syntax: &[(usize, Style)],
    base: Style,
    changed: &[Range<usize>],
    word_style: Style,
) -> Styled {
    let mut styled = Styled::default();
    let mut start = 0;
    for &(token_end, style) in syntax {
        while start < token_end {
            let style = style.patch(base);
            let (end, style) = match changed.get(changed.partition_point(|word| word.end <= start))
            {
                Some(word) if word.start <= start => (word.end, style.patch(word_style)),
                Some(word) => (word.start, style),
                None => (token_end, style),
            };
            let end = end.min(token_end);
            styled.push(&text[start..end], style);
            start = end;
        }
    }
    styled
}
