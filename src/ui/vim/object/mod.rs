//! Text objects. Like motions, they only read.

mod enclosed;
mod prose;
mod tag;
mod word;

use super::View;
use super::command::{Kind, Object};
use super::motion::Reach;
use super::motion::word::Words;
use super::region::Span;
use super::text::Text;

/// A request for an object.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub text: Text<'a>,
    pub at: usize,
    /// The other end of the selection, in Visual mode.
    pub anchor: Option<usize>,
    pub is_linewise: bool,
    pub count: usize,
    pub object: Object,
}

impl Pick<'_> {
    /// Fails with as much as was found, if that moves the cursor.
    pub fn span(self, view: &View) -> Result<Span, Option<Span>> {
        let found = match self.object.kind {
            Kind::Word(size) => return word::pick(self, Words(self.text, size)).map_err(Some),
            Kind::Sentence => Some(prose::sentence(self)),
            Kind::Paragraph => return prose::paragraph(self),
            Kind::Quote(quote) => enclosed::quoted(self, quote),
            Kind::Brackets(open, close) => enclosed::bracketed(self, (open, close)),
            Kind::Tag => tag::pick(self),
            Kind::Landmark(kind) => {
                // The one that the cursor is in, or else the next.
                let found = view.landmarks(kind).iter().find(|range| self.at < range.end);
                found.map(|range| {
                    Span::new(range.start, self.text.previous(range.end), Reach::Lines)
                })
            }
        };
        found.ok_or(None)
    }

    /// The anchor of a selection that is more than the cursor, and so is to be enlarged.
    fn grows_from(self) -> Option<usize> {
        self.anchor.filter(|&anchor| anchor != self.at)
    }

    /// From the first selected character to the last, or just the cursor.
    fn ends(self) -> (usize, usize) {
        let anchor = self.anchor.unwrap_or(self.at);
        (anchor.min(self.at), anchor.max(self.at))
    }
}
