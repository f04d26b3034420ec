//! Names for operations and sessions.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Names one command in flight. The executor answers it with exactly one final message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OpId(u64);

/// Hands out each [`OpId`] once, so a late answer to an abandoned operation matches nothing.
#[derive(Clone, Debug, Default)]
pub struct OpIds(u64);

impl OpIds {
    pub fn fresh(&mut self) -> OpId {
        self.0 += 1;
        OpId(self.0)
    }

    /// Those handed out since this was `earlier`.
    pub fn since(&self, earlier: &Self) -> impl Iterator<Item = OpId> {
        (earlier.0 + 1..=self.0).map(OpId)
    }
}

const MAX_SESSION_ID_BYTES: usize = 128;

/// A session's name, which is always safe to use as a file name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<uuid::Uuid> for SessionId {
    fn from(uuid: uuid::Uuid) -> Self {
        Self(uuid.to_string())
    }
}

impl TryFrom<String> for SessionId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if id.len() > MAX_SESSION_ID_BYTES || !id.chars().all(plain) || id.chars().all(|c| c == '.')
        {
            return Err(format!(
                "a session id is 1 to {MAX_SESSION_ID_BYTES} letters, digits, `-`, `_` and `.`, \
                 and not only dots"
            ));
        }
        Ok(Self(id))
    }
}

impl FromStr for SessionId {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        id.to_owned().try_into()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_id_cannot_leave_its_folder() {
        for id in ["", ".", "..", "a/b", "../a", "a\\b", "a b", "é", &"a".repeat(129)] {
            assert!(id.parse::<SessionId>().is_err(), "{id:?}");
        }
        assert_eq!("ci-run_1.2".parse::<SessionId>().unwrap().as_str(), "ci-run_1.2");
    }
}
