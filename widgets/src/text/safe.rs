//! Keeps escape sequences, control characters and bidirectional overrides from the terminal.
//! Newlines and tabs pass through: lines are split and tabs expanded where text is laid out.

use std::borrow::Cow;

const ESCAPE: char = '\x1b';
/// Where the pictures of the C0 controls (`␀`, `␛`) start.
const CONTROL_PICTURES: u32 = 0x2400;

/// What becomes of characters that must not reach the terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controls {
    /// They are removed, as by [`printable`].
    Strip,
    /// They are spelled out, as by [`visible`].
    Show,
}

/// Removes escape sequences whole, and every other control character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) || !text.contains(is_control) {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((at, control)) = rest.char_indices().find(|&(_, c)| is_control(c)) {
        kept.push_str(&rest[..at]);
        rest = &rest[at + control.len_utf8()..];
        if control == ESCAPE {
            rest = after_sequence(rest);
        }
    }
    kept.push_str(rest);
    kept.into()
}

/// Spells out control and invisible characters (`␛`, `<U+202E>`), so that nothing is hidden.
pub fn visible(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        // Emoji and several scripts are spelled with joiners; after ASCII one only hides.
        let hidden = is_control(c) || is_invisible(c) || (is_joiner(c) && previous.is_ascii());
        match c {
            _ if !hidden => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(CONTROL_PICTURES + u32::from(c))),
            _ => shown.push_str(&format!("<U+{:04X}>", u32::from(c))),
        }
        previous = if hidden { ' ' } else { c };
    }
    shown.into()
}

fn is_plain_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
}

fn is_control(c: char) -> bool {
    let reorders = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || (c.is_control() && c != '\n' && c != '\t')
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}')
}

fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}')
}

/// Skips the ECMA-48 sequence that follows an escape. One left open ends with its line.
fn after_sequence(text: &str) -> &str {
    let skip_final = |rest| str::strip_prefix(rest, |c| matches!(c, '0'..='~')).unwrap_or(rest);
    if let Some(rest) = text.strip_prefix('[') {
        skip_final(rest.trim_start_matches(|c| matches!(c, ' '..='?')))
    } else if text.starts_with([']', 'P', 'X', '^', '_']) {
        // The terminator is itself a control or a sequence, and is removed next.
        text.trim_start_matches(|c| !matches!(c, '\x07' | '\u{9c}' | '\n' | ESCAPE))
    } else {
        skip_final(text.trim_start_matches(|c| matches!(c, ' '..='/')))
    }
}
