//! A picture that is ready for any provider. `host::images` makes one. Stored in session files.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// `image/png` or `image/jpeg`.
    pub media_type: String,
    pub width: u32,
    pub height: u32,
    /// The file, in base64.
    pub data: Arc<str>,
}

impl Image {
    /// The usual rate at which a picture fills a window.
    const PIXELS_PER_TOKEN: u64 = 750;

    /// An estimate: the length of `data` says nothing about it.
    pub fn tokens(&self) -> u64 {
        (u64::from(self.width) * u64::from(self.height)).div_ceil(Self::PIXELS_PER_TOKEN)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({}, {}x{})", self.media_type, self.width, self.height)
    }
}
