//! The companion. It has no timer: its face changes only when the agent's state does.

mod bones;
mod species;

use serde::{Deserialize, Serialize};
use wych_widgets::text::{Styled, truncate};
use wych_widgets::theme::Theme;

use self::bones::{Bones, Dice, STATS};
use super::overlay::Text;
use crate::domain::Stamp;
use crate::domain::personal::File;

const NAME_STARTS: [&str; 12] =
    ["Bram", "Cob", "Fen", "Gor", "Mab", "Nim", "Pip", "Quil", "Sor", "Tam", "Wim", "Zel"];
const NAME_ENDS: [&str; 8] = ["ble", "kin", "let", "o", "rel", "sy", "wick", "zle"];
/// For each stat, what a companion is if that is its best, and what it does if that is its worst.
const TRAITS: [(&str, &str); 5] = [
    ("sharp-eyed", "has never found a bug on purpose"),
    ("patient", "cannot sit through a build"),
    ("reckless", "sorts its imports by hand"),
    ("wise", "learns every lesson twice"),
    ("sarcastic", "has a kind word for any code"),
];
const MAX_NAME_CELLS: usize = 12;
const BAR_CELLS: u32 = 20;

/// All that `companion.json` holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Soul {
    pub name: String,
    #[serde(default)]
    pub personality: String,
    /// In RFC 3339.
    #[serde(default)]
    pub hatched_at: String,
}

#[derive(Debug)]
pub struct Buddy {
    bones: Bones,
    /// `None` before hatching, and an error if its file is damaged.
    pub soul: Result<Option<Soul>, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Resting,
    Working,
    Listening,
}

impl Buddy {
    pub fn read(user: &str, file: Option<&File>) -> Self {
        let soul = file.map(|file| file.parse(serde_json::from_value)).transpose();
        Self { bones: Bones::of(user), soul }
    }

    /// Gives it a soul, and returns the text of its file.
    pub fn hatch(&mut self, seed: u64, at: Stamp) -> String {
        let (mut dice, Bones { species, peak, dump, .. }) = (Dice(seed as u32), &self.bones);
        let time = jiff::Timestamp::from_second((at.0 / 1000) as i64).unwrap_or_default();
        let soul = Soul {
            name: format!("{}{}", dice.pick(&NAME_STARTS), dice.pick(&NAME_ENDS)),
            personality: format!("a {} {} who {}", TRAITS[*peak].0, species.name, TRAITS[*dump].1),
            hatched_at: time.to_string(),
        };
        let text = serde_json::to_string_pretty(&soul).expect("strings always serialize");
        self.soul = Ok(Some(soul));
        text + "\n"
    }

    /// One short line, once it has hatched.
    pub fn face(&self, mood: Mood, theme: &Theme) -> Option<Styled> {
        let soul = self.soul.as_ref().ok()?.as_ref()?;
        let eye = match mood {
            Mood::Resting => self.bones.eye,
            Mood::Working => '-',
            Mood::Listening => 'O',
        };
        let name = format!(" {}", truncate(&soul.name, MAX_NAME_CELLS));
        Some(self.drawn(self.bones.species.face, eye, theme).with(&name, theme.dim))
    }

    /// Its name, and everything else about it.
    pub fn card(&self, theme: &Theme) -> Option<(&str, Text)> {
        let soul = self.soul.as_ref().ok()?.as_ref()?;
        let Bones { rarity, species, eye, hat, is_shiny, stats, .. } = &self.bones;
        let mut lines: Vec<_> =
            hat.iter().map(|(_, art)| Styled::new(&format!("  {art}"), theme.warning)).collect();
        lines.extend(species.portrait.map(|art| self.drawn(art, *eye, theme)));
        let shiny = if *is_shiny { "shiny " } else { "" };
        let hat = hat.map(|(name, _)| format!(" with a {name}")).unwrap_or_default();
        let kind = format!(" {shiny}{} {}{hat}", rarity.name, species.name);
        lines.push(Styled::default());
        lines.push(Styled::new(&"★".repeat(rarity.stars), theme.warning).with(&kind, theme.text));
        lines.push(Styled::new(&soul.personality, theme.quote));
        let day = soul.hatched_at.split('T').next().filter(|day| !day.is_empty());
        lines.extend(day.map(|day| Styled::new(&format!("Hatched {day}"), theme.dim)));
        lines.push(Styled::default());
        lines.extend(STATS.iter().zip(stats).map(|(name, value)| {
            let bar = "━".repeat((value * BAR_CELLS).div_ceil(100) as usize);
            Styled::new(&format!("{name:<10}{value:>3} "), theme.text).with(&bar, theme.accent)
        }));
        Some((&soul.name, Text::Lines(lines)))
    }

    fn drawn(&self, art: &str, eye: char, theme: &Theme) -> Styled {
        let style = if self.bones.is_shiny { theme.warning } else { theme.accent };
        Styled::new(&art.replace('E', eye.encode_utf8(&mut [0; 4])), style)
    }
}
