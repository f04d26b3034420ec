//! The values of the user's keys. The rest of wych knows them only by name.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use crate::domain::KEY_NAMES;

/// Anything shorter is a placeholder for a server that takes any key, such as `none` or `ollama`,
/// and removing it would damage ordinary text.
const MIN_SECRET_BYTES: usize = 12;
const REDACTED: &str = "[redacted]";

/// The variables that hold keys, which commands must not inherit.
pub fn names() -> Vec<String> {
    KEY_NAMES.map(str::to_owned).into()
}

/// Names and values, the longest value first in case one contains another.
#[derive(Clone, Default)]
pub struct Credentials(Arc<[(&'static str, String)]>);

impl Credentials {
    pub fn from_env() -> Self {
        Self::from_vars(&|name| std::env::var(name).ok())
    }

    pub fn from_vars(var: &dyn Fn(&str) -> Option<String>) -> Self {
        let read = |name| Some((name, var(name)?.trim().to_owned()));
        let mut keys: Vec<_> = KEY_NAMES.into_iter().filter_map(read).collect();
        keys.sort_by_key(|(_, value)| Reverse(value.len()));
        Self(keys.into())
    }

    /// `text` without the value of any key.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.0.iter().map(|(_, value)| value.as_str());
        let found = secrets.filter(|value| value.len() >= MIN_SECRET_BYTES && text.contains(value));
        found.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.iter().map(|(name, _)| name)).finish()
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
