//! What comes from the terminal, and what is drawn on it.

use ratatui::style::Style;
use wych::runtime::terminal::decode::Decoder;
use wych::ui::composer::Buffer;
use wych::ui::vim::{View, Vim, stroke};
use wych_widgets::diff;
use wych_widgets::markdown::{Page, Stream, code_blocks, render};
use wych_widgets::text::{Styled, printable, visible};
use wych_widgets::theme::Theme;

use super::{Corpus, fuzz, fuzz_bytes};
use crate::harness::{Driver, boot};

const MAX_KEYS: usize = 300;

fn assert_harmless(text: &str) {
    let is_harmless = |c: char| !c.is_control() || "\n\t".contains(c);
    assert!(text.chars().all(is_harmless), "a control gets through");
}

/// The keys go on to the whole TUI, slash commands included. Nothing runs its commands.
#[test]
fn terminal_input() {
    fuzz_bytes("terminal", Corpus::named("terminal"), |bytes| {
        let mut decoder = Decoder::default();
        let mut msgs = Vec::new();
        for burst in bytes.split_inclusive(|&byte| byte == b'\r') {
            msgs.extend(burst.chunks(1 + bytes.len() % 7).flat_map(|it| decoder.feed(it)));
            msgs.extend(decoder.flush());
        }
        let mut wych = Driver::new(boot(bytes.len() as u16 % 60, 12));
        for (at, msg) in msgs.into_iter().take(MAX_KEYS).enumerate() {
            wych.send(msg);
            if at % 16 == bytes.len() % 16 {
                wych.draw();
            }
        }
    });
}

/// The first line is the keys, and the rest the text.
#[test]
fn vim_keys() {
    fuzz("vim", |input| {
        let (keys, text) = input.split_once('\n').unwrap_or((input, ""));
        let (mut vim, mut buffer) = (Vim::default(), Buffer::from(text.to_owned()));
        let view = View { width: 12, height: 4, messages: &[], code_blocks: &[] };
        for stroke in stroke::parse(&format!("<Esc>{keys}")).chars().take(MAX_KEYS) {
            vim.press(stroke, &mut buffer, &view);
            assert!(buffer.text().is_char_boundary(buffer.caret()), "the caret splits a character");
            vim.selected(&buffer, 4);
            // Further keys would only be slow.
            if buffer.text().len() > 1 << 16 {
                break;
            }
        }
    });
}

#[test]
fn markdown() {
    let theme = Theme::default();
    fuzz("markdown", move |text| {
        let width = text.len() % 50;
        let mut stream = Stream::new(Page::new(width, &theme), 0);
        for end in (0..text.len()).step_by(1 + text.len() / 12) {
            stream.update(&text[..text.floor_char_boundary(end)]);
        }
        let rows = render(text, width, &theme);
        assert!(stream.finish(text) == rows, "the stream ends unlike the whole");
        rows.iter().for_each(|row| assert_harmless(row.text()));
        code_blocks(text);
    });
}

#[test]
fn ansi() {
    fuzz("ansi", |text| {
        assert_harmless(&printable(text));
        assert_harmless(&visible(text));
        assert_harmless(Styled::new(text, Style::default()).truncated(text.len() % 20).text());
    });
}

#[test]
fn diffs() {
    let theme = Theme::default();
    fuzz("diffs", move |text| {
        diff::rows("a.txt", text, text.len() % 50, &theme)
            .for_each(|it| assert_harmless(it.text()));
    });
}
