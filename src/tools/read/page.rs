//! Picks a window of numbered lines out of a stream of bytes, in memory that does not depend on
//! the size of the file or of its lines. LF, CRLF and a bare CR each end a line.

use encoding_rs::{Decoder, UTF_8};

use super::Window;
use crate::tools::text::{add_note, clip, count, numbered};

pub const MAX_PAGE_BYTES: usize = 64 * 1024;
const MAX_LINE_BYTES: usize = 4000;

pub struct Page {
    window: Window,
    decoder: Decoder,
    malformed: bool,
    after_cr: bool,
    /// How many lines have ended.
    total: usize,
    /// Whether the text so far stops within a line.
    open: bool,
    line: String,
    shown: usize,
    text: String,
}

impl Page {
    pub fn new(window: Window) -> Self {
        Self {
            window,
            // A byte order mark switches it to UTF-16.
            decoder: UTF_8.new_decoder(),
            malformed: false,
            after_cr: false,
            total: 0,
            open: false,
            line: String::new(),
            shown: 0,
            text: String::new(),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.decode(bytes, false);
    }

    /// The page with its notes, or an error if the window starts past the end.
    pub fn finish(mut self) -> Result<String, String> {
        self.decode(&[], true);
        if self.open {
            self.end_line();
        }
        let Self { window: Window { first, .. }, total, shown, mut text, .. } = self;
        if total == 0 {
            add_note(&mut text, "The file is empty.");
        } else if shown == 0 {
            return Err(format!("`offset` is {first}, but the file has {}.", count(total, "line")));
        } else if let next = first + shown
            && next <= total
        {
            let note =
                format!("Lines {first}-{} of {total}. Continue with offset {next}.", next - 1);
            add_note(&mut text, &note);
        }
        if self.malformed {
            add_note(&mut text, "Not valid UTF-8: \u{fffd} stands for bytes that cannot be shown.");
        }
        Ok(text)
    }

    fn decode(&mut self, bytes: &[u8], last: bool) {
        let room = self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut text = String::with_capacity(room);
        self.malformed |= self.decoder.decode_to_string(bytes, &mut text, last).2;

        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            self.extend_line(&text[start..end]);
            let is_cr = text.as_bytes()[end] == b'\r';
            if is_cr || !self.after_cr {
                self.end_line();
            }
            self.after_cr = is_cr;
            start = end + 1;
        }
        self.extend_line(&text[start..]);
    }

    fn wants_line(&self) -> bool {
        self.total + 1 >= self.window.first
            && self.shown < self.window.lines
            && self.text.len() < MAX_PAGE_BYTES
    }

    fn extend_line(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        (self.open, self.after_cr) = (true, false);
        if self.wants_line() && self.line.len() <= MAX_LINE_BYTES {
            self.line.push_str(text);
        }
    }

    fn end_line(&mut self) {
        if self.wants_line() {
            self.text.push_str(&numbered(self.total + 1, &clip(&self.line, MAX_LINE_BYTES)));
            self.shown += 1;
            self.line.clear();
        }
        self.total += 1;
        self.open = false;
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
        fn a_page_does_not_depend_on_where_reads_end(text in "[aé\r\n]{1,20}", size in 1..5_usize) {
            let mut page = Page::new(Window { first: 1, lines: 100 });
            text.as_bytes().chunks(size).for_each(|chunk| page.push(chunk));
            let lf = text.replace("\r\n", "\n").replace('\r', "\n");
            let expected: String = lf.lines().zip(1..).map(|(line, n)| numbered(n, line)).collect();
            prop_assert_eq!(page.finish(), Ok(expected));
        }
    }
}
