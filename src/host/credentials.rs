//! The values of the user's keys. The rest of wych knows them only by name.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard};

use crate::domain::equipment::SEARCH_SERVICES;
use crate::domain::{KEY_NAMES, Settings, remote};

/// Anything shorter is a placeholder for a server that takes any key, such as `none` or `ollama`,
/// and removing it would damage ordinary text.
const MIN_SECRET_BYTES: usize = 12;
/// A title or long output may be cut in the middle of a key. This much of its start gives it away,
/// and is more than the prefix that a vendor's keys share.
const MIN_START_BYTES: usize = 16;
/// What remains of a key that comes in pieces. Ordinary text seldom agrees with one for this long.
const SHOWN_START_BYTES: usize = 8;
const REDACTED: &str = "[redacted]";

/// The variables that may hold keys.
pub fn names(settings: &Settings) -> Vec<String> {
    let own = settings.providers.values().filter_map(|provider| provider.key_variable.clone());
    let search = SEARCH_SERVICES.into_iter().filter_map(|(_, key, ..)| key);
    KEY_NAMES.into_iter().chain(search).map(str::to_owned).chain(own).collect()
}

/// Clones share the keys, so one that is stored during a run is at once kept out of every log.
#[derive(Clone, Default)]
pub struct Credentials(Arc<RwLock<Keys>>);

#[derive(Default)]
struct Keys {
    current: Vec<(String, String)>,
    /// Every name of this run.
    names: BTreeSet<String>,
    /// Every value of this run, the longest first in case one contains another.
    secrets: Vec<String>,
}

impl Credentials {
    pub fn from_vars(var: &dyn Fn(&str) -> Option<String>) -> Self {
        let this = Self::default();
        this.replace(KEY_NAMES.into_iter().filter_map(|name| Some((name.into(), var(name)?))));
        this
    }

    /// Takes names and values.
    pub fn replace(&self, keys: impl Iterator<Item = (String, String)>) {
        let mut current: Vec<_> = keys.map(|(name, key)| (name, key.trim().to_owned())).collect();
        current.sort_by_key(|(_, value)| Reverse(value.len()));
        self.conceal(current.iter().map(|(_, value)| value));
        let mut keys = self.0.write();
        keys.names.extend(current.iter().map(|(name, _)| name.clone()));
        keys.current = current;
    }

    /// Has these values redacted, whether or not they are in use.
    pub fn conceal<'a>(&self, values: impl Iterator<Item = &'a String>) {
        let secrets = &mut self.0.write().secrets;
        secrets.extend(values.map(|value| value.trim().to_owned()));
        secrets.retain(|value| value.len() >= MIN_SECRET_BYTES);
        secrets.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        secrets.dedup();
    }

    /// `text` without the value of any key, or the start of one.
    pub fn redact(&self, text: &str) -> String {
        let keys = self.keys();
        let found: Vec<_> = keys.secrets.iter().filter(|it| text.contains(start(it))).collect();
        // Whole keys first, as one may be the start of another.
        let text = found.iter().fold(text.to_owned(), |text, key| text.replace(*key, REDACTED));
        found.iter().fold(text, |text, key| without_starts(&text, key))
    }

    /// The next `piece` of a text, with stars for what goes on with a key of `all`. `tail` carries
    /// the start of a key from piece to piece.
    pub fn mask_onward(all: &[Self], tail: &mut String, piece: &str) -> String {
        let all: Vec<_> = all.iter().map(Self::keys).collect();
        let begins =
            |tail: &str| all.iter().flat_map(|it| &it.secrets).any(|it| it.starts_with(tail));
        let mask = |c| {
            tail.push(c);
            while !tail.is_empty() && !begins(tail) {
                tail.remove(0);
            }
            if tail.len() > SHOWN_START_BYTES { '*' } else { c }
        };
        piece.chars().map(mask).collect()
    }

    /// As [`redact`](Self::redact), for a program's output, which need not be text.
    pub(super) fn redact_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let mut clean = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            clean.extend(self.redact(chunk.valid()).bytes().chain(chunk.invalid().iter().copied()));
        }
        clean
    }

    /// How many bytes at the end of `bytes` are a key, or may yet become one.
    pub(super) fn open_end(&self, bytes: &[u8]) -> usize {
        let overlap = |key: &String| {
            (1..=key.len()).rev().find(|&length| bytes.ends_with(&key.as_bytes()[..length]))
        };
        self.keys().secrets.iter().filter_map(overlap).max().unwrap_or(0)
    }

    /// Whether commands must not inherit this variable.
    pub(super) fn is_key_variable(&self, name: &str) -> bool {
        KEY_NAMES.contains(&name)
            || name == remote::BRIDGE_TOKEN
            || self.keys().names.contains(name)
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.keys().current.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone())
    }

    fn keys(&self) -> RwLockReadGuard<'_, Keys> {
        self.0.read()
    }
}

fn start(key: &str) -> &str {
    key.get(..MIN_START_BYTES).unwrap_or(key)
}

fn without_starts(text: &str, key: &str) -> String {
    let key_rest = &key[start(key).len()..];
    let mut pieces = text.split(start(key));
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        // The text may be JSON, whose quotes and escapes have to stay whole.
        let same = |(a, b): &(u8, u8)| a == b && a.is_ascii() && !b"\"\\".contains(a);
        let cut = piece.bytes().zip(key_rest.bytes()).take_while(same).count();
        text + REDACTED + &piece[cut..]
    })
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.keys().current.iter().map(|(name, _)| name)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credentials() -> Credentials {
        Credentials::from_vars(&|name| {
            Some(String::from(match name {
                "ANTHROPIC_API_KEY" => "sk-0123456789ab\r\n",
                "ANTHROPIC_AUTH_TOKEN" => "sk-0123456789ab-and-more",
                "OPENAI_API_KEY" => "ollama",
                _ => return None,
            }))
        })
    }

    #[test]
    fn redaction_removes_whole_keys_and_spares_placeholders() {
        let text = credentials().redact("ollama sk-0123456789ab-and-more, sk-0123456789ab.");
        assert_eq!(text, "ollama [redacted], [redacted].");
    }

    #[test]
    fn a_key_that_was_cut_short_is_removed_too() {
        let credentials = Credentials::from_vars(&|_| Some("sk-ant-api03-0123456789abcdef".into()));
        let text = credentials.redact("sk-ant-api03-0123456789a… is like sk-ant-api03-xyz");
        assert_eq!(text, "[redacted]… is like sk-ant-api03-xyz");
    }

    #[test]
    fn debug_output_shows_only_names() {
        let shown = format!("{:?}", credentials());
        assert_eq!(shown, r#"{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"}"#);
    }
}
