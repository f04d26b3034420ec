//! What the user's own files have made of the screen. They are read after the first frame.

use super::buddy::Buddy;
use super::themes::Themes;
use crate::domain::personal::Files;

#[derive(Debug, Default)]
pub struct Personal {
    pub themes: Themes,
    /// `None` until the files have been read.
    pub buddy: Option<Buddy>,
    /// The project's files, as they were when the user's were last asked for.
    pub asked_with: Option<Files>,
    /// What was wrong with the files at the last load, which need not be said twice.
    pub faults: Vec<String>,
}

impl Personal {
    pub fn reload(&mut self) {
        self.asked_with = None;
    }
}
