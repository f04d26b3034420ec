//! Speech: from a microphone or a file to 16 kHz mono, from that to clips, and from clips to text.

pub mod capture;
pub mod decode;
pub mod download;
pub mod pauses;
mod resample;
pub mod server;
#[cfg(feature = "on-device-speech")]
pub mod whisper;

/// Stands in for the model in a build without it.
#[cfg(not(feature = "on-device-speech"))]
pub mod whisper {
    use tokio_util::sync::CancellationToken;

    pub enum Whisper {}

    impl Whisper {
        pub fn load(_: &std::path::Path) -> Result<Self, String> {
            Err("this wych was built without the on-device-speech feature".into())
        }

        pub fn knows(&self, _: &str) -> bool {
            match *self {}
        }

        pub fn transcribe(
            &mut self,
            _: &super::Speech,
            _: &CancellationToken,
        ) -> Result<String, String> {
            match *self {}
        }
    }
}

/// What an engine is given.
#[derive(Clone, Debug, Default)]
pub struct Speech {
    pub samples: Vec<f32>,
    /// Detected if `None`.
    pub language: Option<String>,
    /// Words to expect, the likeliest first.
    pub hints: Vec<String>,
    /// The end of what was said just before.
    pub before: String,
    /// An English sentence to stand in for that. Only the model on the device is given it, since
    /// only there is the language known in time.
    pub example: Option<String>,
}

impl Speech {
    /// Whisper takes its prompt for earlier speech, and heeds the end of it most. It also copies
    /// the style, so the hints must be words and not code.
    fn prompt(&self) -> String {
        let hints: Vec<_> = self.hints.iter().rev().map(String::as_str).collect();
        let stop = if hints.is_empty() { "" } else { ". " };
        format!("{}{stop}{}", hints.join(", "), self.before).trim_end().to_owned()
    }
}
