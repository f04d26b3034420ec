//! Large pastes, each folded to a token in the draft's plain text.
//!
//! A token is made from its content, so it can be moved, copied, undone or recalled from the
//! history by anything that edits text, and still mean the same.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::domain::composer::Draft;

/// Up to these sizes a paste stays in sight, so that prose can be proofread.
const MAX_OPEN_LINES: usize = 20;
const MAX_OPEN_BYTES: usize = 4000;
const OPENING: &str = "[Pasted ";
const MAX_TOKEN_BYTES: usize = 48;
/// Hexadecimal digits.
const ID_LENGTH: usize = 8;

#[derive(Debug, Default)]
pub struct Pastes(BTreeMap<String, Arc<str>>);

impl Pastes {
    /// What to put in the draft for `text`: itself, or a token.
    pub fn fold(&mut self, text: &str) -> String {
        let size = match text.lines().count() {
            ..=MAX_OPEN_LINES if text.len() <= MAX_OPEN_BYTES => return text.into(),
            ..=MAX_OPEN_LINES => format!("{} KB", text.len() / 1000),
            lines => format!("{lines} lines"),
        };
        let token = format!("{OPENING}{size} {:0ID_LENGTH$x}]", xxh3_64(text.as_bytes()) as u32);
        self.0.insert(token.clone(), self.unfold(text).into());
        token
    }

    /// `text` with each token replaced by what it stands for.
    pub fn unfold(&self, text: &str) -> String {
        let (mut whole, mut done) = (String::new(), 0);
        for token in self.tokens(text) {
            whole += &text[done..token.start];
            whole += &self.0[&text[token.clone()]];
            done = token.end;
        }
        whole + &text[done..]
    }

    /// Folds again each paste that is in `text` unchanged.
    pub fn refold(&self, text: &str) -> String {
        let mut pastes: Vec<_> = self.0.iter().collect();
        pastes.sort_by_key(|(_, paste)| std::cmp::Reverse(paste.len()));
        pastes.into_iter().fold(text.into(), |text, (token, paste)| text.replace(&**paste, token))
    }

    /// The token that holds the byte at `offset`.
    pub fn token_at(&self, text: &str, offset: usize) -> Option<Range<usize>> {
        let start = text.floor_char_boundary(offset.saturating_sub(MAX_TOKEN_BYTES));
        let near = &text[start..text.floor_char_boundary(offset + MAX_TOKEN_BYTES)];
        let mut tokens = self.tokens(near).map(|token| start + token.start..start + token.end);
        tokens.find(|token| token.contains(&offset))
    }

    /// A token of which `text` holds only a part, and whose paste would so be lost.
    pub fn damaged(&self, text: &str) -> Option<&str> {
        let is_damaged = |token: &&String| {
            let (head, id) = token.trim_end_matches(']').rsplit_once(' ').unwrap_or_default();
            let is_stump = |(at, _)| self.token_at(text, at).is_none();
            !text.contains(*token) && (text.contains(id) || text.match_indices(head).any(is_stump))
        };
        self.0.keys().find(is_damaged).map(String::as_str)
    }

    /// `text` with the pastes that it needs.
    pub fn pack(&self, text: String) -> Draft {
        let used = self.tokens(&text).filter_map(|token| self.0.get_key_value(&text[token]));
        let pastes = used.map(|(token, paste)| (token.clone(), Arc::clone(paste))).collect();
        Draft { text, pastes }
    }

    pub fn unpack(&mut self, draft: Draft) -> String {
        self.0.extend(draft.pastes);
        draft.text
    }

    fn tokens(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        text.match_indices(OPENING).filter_map(move |(start, _)| {
            let length = text[start..].bytes().take(MAX_TOKEN_BYTES).position(|it| it == b']')?;
            let token = start..start + length + 1;
            self.0.contains_key(&text[token.clone()]).then_some(token)
        })
    }
}
