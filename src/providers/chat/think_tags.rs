//! Separates thinking that a server leaves in the text, between `<think>` and `</think>`.
//! Only a tag at the very start counts, so a reply may still talk about such tags.

use crate::providers::Fault;
use crate::providers::draft::Kind;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
/// A reply that opens with more white space than this is plain text.
const MAX_LEADING_SPACE: usize = 64;

type Sink<'a> = &'a mut dyn FnMut(Kind, &str) -> Result<(), Fault>;

#[derive(Default)]
pub struct ThinkTags {
    place: Place,
    /// Text that may turn out to be the start of a tag.
    held: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Inside,
    /// In the blank lines after the closing tag.
    After,
    Text,
}

impl ThinkTags {
    pub fn split(&mut self, piece: &str, sink: Sink) -> Result<(), Fault> {
        if self.place == Place::Text {
            return sink(Kind::Text, piece);
        }
        let text = std::mem::take(&mut self.held) + piece;
        let trimmed = text.trim_start();
        let near_start = text.len() - trimmed.len() <= MAX_LEADING_SPACE;
        let (next, rest) = match self.place {
            Place::Start if near_start && trimmed.starts_with(OPEN) => {
                (Place::Inside, &trimmed[OPEN.len()..])
            }
            Place::Start if near_start && OPEN.starts_with(trimmed) => {
                self.held = text;
                return Ok(());
            }
            Place::Start | Place::Text => (Place::Text, &*text),
            Place::Inside => {
                let Some((thought, rest)) = text.split_once(CLOSE) else {
                    let tag = text.rfind('<').filter(|&at| CLOSE.starts_with(&text[at..]));
                    let (thought, held) = text.split_at(tag.unwrap_or(text.len()));
                    self.held = held.to_owned();
                    return sink(Kind::Thinking, thought);
                };
                sink(Kind::Thinking, thought)?;
                (Place::After, rest)
            }
            Place::After if trimmed.is_empty() => return Ok(()),
            Place::After => (Place::Text, trimmed),
        };
        self.place = next;
        self.split(rest, sink)
    }

    /// Lets go of held text, once no more of a tag can follow.
    pub fn flush(&mut self, sink: Sink) -> Result<(), Fault> {
        let kind = if self.place == Place::Inside { Kind::Thinking } else { Kind::Text };
        sink(kind, &std::mem::take(&mut self.held))
    }
}
