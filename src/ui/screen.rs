//! All that the TUI remembers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use wych_widgets::theme::{ColorDepth, Theme};

use super::approval::Dialog;
use super::composer::Composer;
use super::external::AfterGuest;
use super::keymap::Keymap;
use super::overlay::Overlays;
use super::personal::Personal;
use super::plain::Plain;
use super::sessions::Sessions;
use super::transcript::Transcript;
use super::vim::tui::Modal;
use super::voice::Voice;
use super::window::Window;
use crate::agent::Extractor;
use crate::domain::Stamp;

/// How long a hint stays in the footer.
const HINT_TIME: Duration = Duration::from_secs(2);

/// What the terminal can show, and what the user wants of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub columns: u16,
    pub rows: u16,
    pub colors: ColorDepth,
    pub animations: bool,
}

#[derive(Debug)]
pub struct Screen {
    pub look: Look,
    pub theme: Theme,
    pub keymap: Keymap,
    pub transcript: Transcript,
    pub composer: Composer,
    /// In vim mode.
    pub vim: Option<Modal>,
    pub voice: Voice,
    pub dialog: Option<Dialog>,
    pub overlays: Overlays,
    pub extractor: Extractor,
    pub sessions: Sessions,
    pub remote: super::remote::Remote,
    /// Whether there was a draft at the last update.
    pub had_draft: bool,
    /// Set while another program has the terminal.
    pub guest: Option<Box<dyn AfterGuest>>,
    pub personal: Personal,
    pub window: Window,
    /// In plain mode, which tells all this in lines instead of drawing it.
    pub plain: Option<Plain>,
    /// A passing message, and when it goes.
    pub hint: Option<(String, Stamp)>,
}

impl Screen {
    pub fn new(look: Look, transcript: Transcript) -> Self {
        Self {
            look,
            theme: Theme::default(),
            transcript,
            composer: Composer::default(),
            vim: None,
            voice: Voice::default(),
            dialog: None,
            keymap: Keymap::default(),
            overlays: Overlays::default(),
            extractor: Extractor::default(),
            sessions: Sessions::default(),
            remote: Default::default(),
            had_draft: false,
            guest: None,
            personal: Personal::default(),
            window: Window::default(),
            plain: None,
            hint: None,
        }
    }

    pub fn hint(&mut self, text: impl Into<String>, at: Stamp) {
        self.hint = Some((text.into(), at + HINT_TIME));
    }

    pub fn is_hinting(&self, text: &str) -> bool {
        self.hint.as_ref().is_some_and(|(shown, _)| shown == text)
    }
}
