//! The lines that say what dictation is doing.

use std::time::Duration;

use wych_widgets::text::{Row, Styled};

use super::{MAX_RECORDING, Microphone};
use crate::domain::voice::{Engine, Sound};
use crate::ui::Screen;
use crate::ui::keymap::Action;

const METER_CELLS: usize = 8;
const PROGRESS_CELLS: usize = 20;
/// After this long with no signal at all, the microphone is taken to be muted.
const DEAD_AFTER: Duration = Duration::from_secs(2);
const LIMIT_WARNING: Duration = Duration::from_secs(60);

pub const OFF: &str = "Voice is off. /voice turns it on";
pub const DEAD: &str = "The microphone gives no signal. Is it muted, or is access to it denied?";

/// `can_discard` says whether the key that interrupts is free to drop audio that failed.
pub fn rows(screen: &Screen, can_discard: bool, is_hands_free: bool) -> Vec<Row> {
    let (voice, theme) = (&screen.voice, &screen.theme);
    let (key, cancel) =
        (screen.keymap.label(Action::Dictate), screen.keymap.label(Action::Interrupt));
    let mut lines = Vec::new();
    let mut line = |head: Styled, notes: &[&str]| {
        let columns = usize::from(screen.look.columns);
        let fitted = notes.iter().fold(head, |line, note| {
            let longer = line.clone().with(&format!(" · {note}"), theme.dim);
            if longer.width() <= columns { longer } else { line }
        });
        lines.push(fitted.truncated(columns).into());
    };
    if let Some(download) = &voice.download {
        let head = Styled::new(&progress(&download.name, download.percent), theme.accent);
        line(head, &["/voice off stops it"]);
    }
    let Some(take) = &voice.take else { return lines };
    let place = match &take.engine {
        Engine::Device(_) => "on this machine".into(),
        Engine::Server(server) => format!("to {}", server.host()),
    };
    match &voice.microphone {
        Some(microphone) => {
            if let Some(warning) = warning(microphone, voice.failure.as_deref()) {
                line(Styled::new(&warning, theme.warning), &[]);
            }
            let head = match microphone.sound {
                Some(Sound { level, length, .. }) => Styled::new("● ", theme.error)
                    .with(&clock(length), theme.text)
                    .with(&format!(" {}", bar(level, METER_CELLS)), theme.accent),
                None => Styled::new("○ Opening the microphone", theme.dim),
            };
            let ends =
                if is_hands_free { "a silence sends".into() } else { format!("{key} stops") };
            line(head, &[&place, &ends, "Esc cancels"]);
        }
        None if voice.is_stuck() => {
            let length = clock(voice.clips.iter().map(|clip| clip.length).sum());
            let head = Styled::new(&format!("{length} of speech is kept"), theme.warning);
            let notes = [&format!("{key} tries again")[..], &format!("{cancel} discards it")];
            line(head, &notes[..1 + usize::from(can_discard)]);
        }
        None => {
            let then = if take.sending.is_some() { ", then sending" } else { "" };
            let head = Styled::new(&format!("◌ Transcribing{then}"), theme.text);
            line(head, &[&place, &format!("{cancel} cancels")]);
        }
    }
    lines
}

pub fn progress(name: &str, percent: u8) -> String {
    format!("Downloading {name} {} {percent}%", bar(percent, PROGRESS_CELLS))
}

fn warning(microphone: &Microphone, failure: Option<&str>) -> Option<String> {
    let sound = microphone.sound?;
    if let Some(why) = failure {
        return Some(format!("Your speech is kept. {why}"));
    }
    if sound.length + LIMIT_WARNING >= MAX_RECORDING {
        return Some(format!("Recording stops at {}.", clock(MAX_RECORDING)));
    }
    let is_dead = sound.is_dead && sound.length >= DEAD_AFTER;
    microphone.doubt.clone().filter(|_| sound.quiet.is_none()).or(is_dead.then(|| DEAD.into()))
}

fn bar(percent: u8, cells: usize) -> String {
    let full = (usize::from(percent) * cells + 50) / 100;
    (0..cells).map(|cell| if cell < full { '█' } else { '░' }).collect()
}

fn clock(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}
