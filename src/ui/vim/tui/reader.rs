//! The transcript's source text, as it was when the cursor moved into it.

use std::ops::Range;

use crate::ui::composer::Buffer;
use crate::ui::transcript::source::{Kind, Source};

#[derive(Debug)]
pub struct Reader {
    pub buffer: Buffer,
    pub(super) messages: Vec<Range<usize>>,
    pub(super) code_blocks: Vec<Range<usize>>,
}

impl Reader {
    /// Starts on the last answer. `None` if nothing has been said.
    pub(super) fn new(Source { text, spans }: Source) -> Option<Self> {
        let start =
            spans.iter().rfind(|span| span.kind == Kind::Answer).or(spans.last())?.range.start;
        let ranges = |is_code| {
            let spans = spans.iter().filter(|span| (span.kind == Kind::Code) == is_code);
            spans.map(|span| span.range.clone()).filter(|range| !range.is_empty()).collect()
        };
        let mut buffer = Buffer::from(text);
        buffer.move_to(start);
        Some(Self { buffer, messages: ranges(false), code_blocks: ranges(true) })
    }
}
