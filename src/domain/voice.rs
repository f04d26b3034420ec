//! Dictation: what the reducer asks of the microphone and the engine, and what it hears back.
//!
//! Audio stays in the runtime. It is cut at pauses into clips, of which only the ids come here.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::OpId;

/// Samples a second, in all audio past the microphone.
pub const RATE: usize = 16_000;
/// The most that one transcription takes. Whisper hears 30 s at once.
pub const MAX_BATCH: Duration = Duration::from_secs(27);

pub const ENDPOINT_VARIABLE: &str = "WHISPER_ENDPOINT_URL";
pub const DEFAULT_MODEL: &str = "base";
/// The models that wych can download, and their megabytes.
pub const MODELS: [(&str, u64); 3] = [("tiny", 154), (DEFAULT_MODEL, 293), ("small", 970)];

/// What turns speech into text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Engine {
    Device(Weights),
    Server(Server),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub name: String,
    pub folder: PathBuf,
    /// Of the download. `None` for a folder of the user's own.
    pub megabytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub url: String,
    pub model: String,
    /// The name of the credential to send.
    pub key_name: Option<String>,
}

impl Server {
    /// The rest of an address can hold a secret.
    pub fn host(&self) -> String {
        let host = |url: Url| url[Position::BeforeHost..Position::AfterPort].to_owned();
        Url::parse(&self.url).map(host).unwrap_or_default()
    }
}

/// Where the audio goes, as it ends a sentence that starts with "Audio".
impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Device(_) => f.write_str("stays on this machine"),
            Self::Server(server) => write!(f, "goes to {}", server.host()),
        }
    }
}

/// How to transcribe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub engine: Engine,
    /// Detected if `None`.
    pub language: Option<String>,
    pub repository: Option<Repository>,
    pub glossary: Vec<String>,
    /// What is heard, and what to write in its place.
    pub replacements: Vec<(String, String)>,
    /// Names from the conversation, the latest first.
    pub recent: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repository {
    pub root: PathBuf,
    /// Globs of the files that permissions hide.
    pub hidden: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// The system's default if `None`.
    Device(Option<String>),
    /// A shell command that writes WAV.
    Command(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// For the settings.
    pub id: String,
    pub name: String,
}

/// A stretch of speech that the runtime keeps until it is told to [`Forget`](Job::Forget) it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub id: u64,
    pub length: Duration,
}

/// How many of the first clips, by their lengths, fit in one transcription.
pub fn batch(lengths: impl Iterator<Item = Duration>) -> usize {
    let mut total = Duration::ZERO;
    let fits = |(index, length): &(usize, Duration)| {
        total += *length;
        *index == 0 || total <= MAX_BATCH
    };
    lengths.enumerate().take_while(fits).count()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    /// Ends with [`Done::Closed`].
    Listen(OpId, Source),
    /// Gets the engine and the repository's words ready. Ends with [`Done::Prepared`].
    Prepare(OpId, Box<Request>),
    /// `before` is what has been dictated so far. Ends with [`Done::Transcribed`].
    Transcribe {
        op: OpId,
        request: Box<Request>,
        clips: Vec<Clip>,
        before: String,
    },
    /// Ends with [`Done::Downloaded`].
    Download(OpId, Weights),
    /// Ends one of those early. A microphone still hands over what it has heard.
    Stop(OpId),
    Forget(Vec<Clip>),
    /// Frees the model and the repository's words.
    Rest,
    /// Looks at the microphone and the engine, and records nothing.
    Examine(Source, Engine),
    ListDevices,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Done {
    /// With what looks wrong about the microphone, though it works.
    Opened(OpId, Option<String>),
    Sound(OpId, Sound),
    Heard(OpId, Clip),
    Closed(OpId, Result<(), String>),
    Prepared(OpId, Result<(), Unready>),
    Transcribed(OpId, Result<String, String>),
    /// Percent.
    Downloading(OpId, u8),
    Downloaded(OpId, Result<(), String>),
    Examined {
        microphone: Result<String, String>,
        engine: Result<(), Unready>,
    },
    Devices(Result<Vec<Device>, String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sound {
    /// From 0 to 100.
    pub level: u8,
    pub length: Duration,
    /// Since the last speech, if there has been any.
    pub quiet: Option<Duration>,
    /// Whether there has been nothing at all so far, not even a room's noise.
    pub is_dead: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unready {
    /// The model has yet to be downloaded.
    Missing(Weights),
    Failed(String),
}

impl From<String> for Unready {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

impl fmt::Display for Unready {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing(weights) => write!(f, "{} has not been downloaded.", weights.name),
            Self::Failed(why) => f.write_str(why),
        }
    }
}
