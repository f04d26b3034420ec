//! A server's prompt, and how the words after its command become its arguments.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// `mcp__server__prompt`.
    pub name: String,
    pub own_name: String,
    pub description: String,
    /// Each name, and whether it is required.
    pub arguments: Vec<(String, bool)>,
}

impl Prompt {
    /// Such as `<file> [focus]`.
    pub fn usage(&self) -> String {
        let word = |(name, is_required): &(String, bool)| match is_required {
            true => format!("<{name}>"),
            false => format!("[{name}]"),
        };
        self.arguments.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    /// A word for each argument in order, or `name=value`. The last takes all the words left.
    pub fn arguments(&self, mut typed: &str) -> Result<Map<String, Value>, String> {
        let mut open: Vec<_> = self.arguments.iter().map(|(name, _)| name.as_str()).collect();
        let mut given = Map::new();
        while !open.is_empty() && !typed.trim().is_empty() {
            typed = typed.trim();
            let named = typed.split_once('=');
            let named =
                named.and_then(|(key, rest)| Some((open.iter().position(|it| *it == key)?, rest)));
            let (at, text) = named.unwrap_or((0, typed));
            let quote = text.chars().next().filter(|c| ['"', '\''].contains(c));
            let quoted = quote.and_then(|quote| text[1..].split_once(quote));
            let value;
            (value, typed) = match open.len() {
                1 => quoted.filter(|(_, rest)| rest.is_empty()),
                _ => quoted.or(text.split_once(char::is_whitespace)),
            }
            .unwrap_or((text, ""));
            given.insert(open.remove(at).into(), value.into());
        }
        match self
            .arguments
            .iter()
            .find(|(name, is_required)| *is_required && !given.contains_key(name))
        {
            Some((name, _)) => Err(format!("`{name}` is missing: /{} {}", self.name, self.usage())),
            None => Ok(given),
        }
    }
}
