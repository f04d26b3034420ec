//! What the TUI keeps around the machine: remaps, the transcript's text, and the keys of lists.

mod list;
mod reader;
mod remap;
pub mod view;

pub use list::ListKeys;
pub use reader::Reader;
pub use remap::Remapper;

use super::{Effect, Mode, Pane, View, Vim};
use crate::ui::composer::Buffer;
use crate::ui::transcript::Transcript;

#[derive(Debug, Default)]
pub struct Modal {
    pub machine: Vim,
    pub remapper: Remapper,
    pub list: ListKeys,
    /// While the cursor is in the transcript.
    pub reader: Option<Reader>,
    /// The strokes that wait for the system clipboard to be read.
    pub waiting: Option<String>,
    /// The transcript's length and the cursor's place in it when it was last left.
    bookmark: (usize, usize),
}

impl Modal {
    /// `width` is the draft's.
    pub fn press(
        &mut self,
        stroke: char,
        draft: &mut Buffer,
        width: usize,
        screen: View,
    ) -> Vec<Effect> {
        match &mut self.reader {
            Some(Reader { buffer, messages, code_blocks }) => {
                self.machine.press(stroke, buffer, &View { messages, code_blocks, ..screen })
            }
            None => self.machine.press(stroke, draft, &View { width, ..screen }),
        }
    }

    /// False if there is nothing there to move to.
    pub fn focus(&mut self, pane: Pane, transcript: &Transcript) -> bool {
        if let Some(Reader { buffer, .. }) = self.reader.take() {
            self.bookmark = (buffer.text().len(), buffer.caret());
        }
        if pane == Pane::Transcript {
            let Some(mut reader) = Reader::new(transcript.source()) else { return false };
            // If nothing has been said since, the user is coming back for more.
            let (length, caret) = self.bookmark;
            if length == reader.buffer.text().len() {
                reader.buffer.move_to(reader.buffer.text().floor_char_boundary(caret));
            }
            self.reader = Some(reader);
        }
        self.machine.focus(pane);
        true
    }

    pub fn start_prompt(&mut self) {
        self.reader = None;
        self.machine.start_prompt();
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.machine.mode(), Mode::Insert | Mode::Replace)
    }

    /// Whether it is in the midst of something, and so has first claim to keys such as Enter.
    pub fn is_engaged(&self) -> bool {
        let is_selecting = matches!(self.machine.mode(), Mode::Visual(_));
        is_selecting || self.reader.is_some() || !self.machine.pending().is_empty()
    }
}
