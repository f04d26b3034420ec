//! What the page shows besides the transcript: the state of things, and what waits for an answer.

use serde::Serialize;
use wych_widgets::text::visible;
use xxhash_rust::xxh3::xxh3_64;

use super::html;
use crate::agent::Core;
use crate::ui::approval::{Dialog, Focus, words};
use crate::ui::overlay::{Canvas, Wants};
use crate::ui::{Screen, footer, plain, status};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Panel {
    pub title: String,
    pub mode: &'static str,
    pub facts: String,
    /// What is going on. Empty if nothing is.
    pub activity: String,
    pub waiting: Vec<String>,
    pub question: Option<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Question {
    /// Differs whenever what an answer would mean does.
    pub id: String,
    pub title: String,
    pub html: String,
    pub choices: Vec<Choice>,
    /// What the input box asks for, if its text is the answer.
    pub wants: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub slot: usize,
    pub label: String,
    pub detail: String,
    pub ticked: Option<bool>,
}

/// The slot of an overlay's one button.
pub const CLOSE: usize = 0;

impl Panel {
    pub fn of(core: &Core, screen: &Screen) -> Self {
        let Core { agent, record, shared, now, .. } = core;
        let folder = record.meta.cwd.file_name().unwrap_or_default().to_string_lossy();
        let title = if record.meta.title.is_empty() { &*folder } else { &record.meta.title };
        let cost = record.cost_usd(&shared.ledger);
        let cost = if cost > 0.0 { format!(" · ${cost:.2}") } else { String::new() };
        let is_busy = !core.is_idle() || screen.composer.outbox.task.is_some();
        let activity = agent.turn().map(|turn| status::activity(agent, turn, *now));
        let waiting = screen.composer.waiting(agent).map(|(text, when)| format!("{when}: {text}"));
        Self {
            title: title.into(),
            mode: footer::mode(&shared.policy, &screen.theme).0,
            facts: format!("{}{cost}", agent.setup.model.id),
            activity: activity.or(is_busy.then(|| "Working".into())).unwrap_or_default(),
            waiting: waiting.collect(),
            question: Question::of(core, screen),
        }
    }
}

impl Question {
    /// As on the screen, an overlay comes before a dialog.
    pub fn of(core: &Core, screen: &Screen) -> Option<Self> {
        match screen.overlays.spoken(Canvas::of(screen)) {
            Some((text, wants)) => Some(Self::overlay(&text, wants)),
            None => Self::dialog(screen.dialog.as_ref()?, core),
        }
    }

    fn overlay(text: &str, wants: Wants) -> Self {
        let (title, rest) = text.split_once('\n').unwrap_or((text, ""));
        let body = if wants == Wants::Secret { "Type this in the terminal." } else { rest };
        let close = Choice { slot: CLOSE, label: "Close".into(), detail: "".into(), ticked: None };
        Self {
            id: format!("{:x}", xxh3_64(text.as_bytes())),
            title: title.into(),
            html: html::code(body),
            choices: vec![close],
            wants: (wants == Wants::Line).then_some("Your answer"),
        }
    }

    fn dialog(dialog: &Dialog, core: &Core) -> Option<Self> {
        let pending = dialog.pending(core)?;
        let lines = plain::question(dialog, core);
        let title_lines = lines.len().min(1 + words::asker(pending).iter().len());
        let (title, rest) = lines.split_at(title_lines);
        let mut html: String = rest.iter().map(|text| html::code(&visible(text))).collect();
        html.extend(plain::diffs(dialog, core).iter().map(|(path, it)| html::diff(Some(path), it)));
        let choices = dialog.choices().into_iter().map(|choice| Choice {
            slot: choice.slot,
            label: visible(choice.label.trim_end_matches(" (Esc)")).into(),
            detail: choice.detail,
            ticked: choice.is_ticked,
        });
        Some(Self {
            id: format!("{:x}", xxh3_64(format!("{:?}{lines:?}", dialog.id).as_bytes())),
            title: visible(&title.join(". ")).into(),
            html,
            choices: choices.collect(),
            wants: (dialog.focus == Focus::Instead).then(|| dialog.placeholder()),
        })
    }
}
