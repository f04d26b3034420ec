//! Remote control: what the reducer asks of its server, and what comes back.

use serde::{Deserialize, Serialize};

/// The variable that holds the relay's secret.
pub const BRIDGE_TOKEN: &str = "WYCH_BRIDGE_TOKEN";
pub const BRIDGE_URL: &str = "WYCH_BRIDGE_URL";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// With a fresh token. `url` is where browsers reach `address`, if not there itself.
    Start {
        address: String,
        url: Option<String>,
    },
    Stop,
    /// How to transcribe the speech that [`Done::Spoke`] told of, or why not to.
    Transcribe(u64, Result<Box<super::voice::Request>, String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    /// The page can be reached, for the first time or again.
    Open(Offer),
    /// The relay is out of reach for this reason, and is being tried again.
    Lost(String),
    /// It has stopped for this reason.
    Failed(String),
    /// A page has shown the token, or such a page has gone.
    Joined,
    Left,
    Request(Request),
    /// A page has sent speech, which is kept under this number.
    Spoke(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// With the token.
    pub link: String,
    pub reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    ThisMachine,
    /// Over TLS, with a certificate of its own that has this SHA-256 fingerprint.
    Network(String),
    Proxy,
    Relay,
}

/// What a page sends. `question` names what it was showing, so that an answer never lands on
/// a later one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Prompt { text: String },
    Choose { question: String, slot: usize },
    Say { question: String, text: String },
    Interrupt,
    CycleMode,
}
