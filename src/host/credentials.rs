//! The values of the user's keys. The rest of wych knows them only by name.

use std::cmp::Reverse;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use crate::domain::{KEY_NAMES, Settings};

/// Anything shorter is a placeholder for a server that takes any key, such as `none` or `ollama`,
/// and removing it would damage ordinary text.
const MIN_SECRET_BYTES: usize = 12;
const REDACTED: &str = "[redacted]";

/// The variables that hold keys, which commands must not inherit.
pub fn names(settings: &Settings) -> Vec<String> {
    let own = settings.providers.values().filter_map(|provider| provider.key_variable.clone());
    KEY_NAMES.map(str::to_owned).into_iter().chain(own).collect()
}

/// Clones share the keys, so one that is stored during a run is at once kept out of every log.
#[derive(Clone, Default)]
pub struct Credentials(Arc<RwLock<Keys>>);

#[derive(Default)]
struct Keys {
    current: Vec<(String, String)>,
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
        let Keys { current, secrets } =
            &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        *current = keys.map(|(name, value)| (name, value.trim().to_owned())).collect();
        current.sort_by_key(|(_, value)| Reverse(value.len()));
        secrets.extend(current.iter().map(|(_, value)| value.clone()));
        secrets.retain(|value| value.len() >= MIN_SECRET_BYTES);
        secrets.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        secrets.dedup();
    }

    /// `text` without the value of any key.
    pub fn redact(&self, text: &str) -> String {
        let keys = self.keys();
        let found = keys.secrets.iter().filter(|secret| text.contains(*secret));
        found.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.keys().current.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone())
    }

    fn keys(&self) -> RwLockReadGuard<'_, Keys> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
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
    fn debug_output_shows_only_names() {
        let shown = format!("{:?}", credentials());
        assert_eq!(shown, r#"{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"}"#);
    }
}
