//! What the user can set. A key is one field of [`Settings`]: its type checks the files, and its
//! doc comment describes it in `/config` and in the JSON Schema.

mod file;
mod layers;
pub mod schema;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use file::{Change, Edit};
pub use layers::{Layer, Layers, Scope};
use schema::harmless;

/// A project's value for a key counts only in a trusted folder, unless the key is `harmless`:
/// whatever its value, it runs no code, widens no access and sends nothing to a new address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "wych settings", description = "")]
pub struct Settings {
    /// The model, as `provider/model` or a bare id.
    #[schemars(transform = harmless)]
    pub model: Option<String>,
    /// Seconds that a model may take to start its reply.
    #[schemars(transform = harmless)]
    pub first_token_timeout: Seconds,
    /// Seconds that a model may stay silent in the middle of a reply.
    #[schemars(transform = harmless)]
    pub idle_timeout: Seconds,
    /// Whether anything on the screen moves, such as the spinner.
    #[schemars(transform = harmless)]
    pub animations: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            // Long, because a local model may be reading the prompt.
            first_token_timeout: Seconds(Duration::from_secs(600)),
            idle_timeout: Seconds(Duration::from_secs(180)),
            animations: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64", into = "f64")]
#[schemars(inline, extend("exclusiveMinimum" = 0))]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = String;

    fn try_from(seconds: f64) -> Result<Self, String> {
        super::parse_seconds(&seconds.to_string()).map(Self)
    }
}

impl From<Seconds> for f64 {
    fn from(seconds: Seconds) -> Self {
        seconds.0.as_secs_f64()
    }
}
