//! The list of prompts to go back to, and the preview that comes before any restore.

use wych_widgets::text::Styled;

use super::words::{self, LIMITS};
use crate::agent::undo::{Ask, Goal, Parts, Point, Rewind};
use crate::domain::undo::{Checkpoint, Fate, OnConflict, Restoration};
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Dismiss, Flow, Handler, Item, Page, Picked, Picker, Text};
use crate::ui::transcript::Level;

/// Of each kind, in the preview. A key lists all.
const MAX_PREVIEWED_FILES: usize = 4;

pub fn choose(points: Vec<Point>, checkpoints: &[Checkpoint], screen: &mut Screen) {
    let Some(newest) = points.last().map(|point| point.index) else {
        return screen.transcript.note(Level::Info, "There is no prompt to go back to.");
    };
    let items = points.iter().enumerate().map(|(at, point)| {
        let next = points.get(at + 1).and_then(|next| next.sent);
        let is_its = |it: &Checkpoint| {
            point.sent.is_some_and(|sent| sent <= it.prompt)
                && next.is_none_or(|next| it.prompt < next)
        };
        let own = (1..).zip(checkpoints).filter(|(_, it)| is_its(it));
        let own: Vec<_> = own.map(|(number, it)| words::checkpoint(number, it)).collect();
        let mark = if point.is_compacted { "[compacted] " } else { "" };
        let label = format!("{mark}{}", point.text.trim().lines().next().unwrap_or_default());
        let detail = if own.is_empty() { "" } else { "changed files" };
        let preview = if own.is_empty() { "Changed no files.".into() } else { own.join("\n") };
        Item::new(label, point.index).detail(detail).preview(preview)
    });
    let mut picker = Picker::new("Go back to before", items).accept("previews");
    picker.select(|index| *index == newest);
    screen.overlays.open(picker, Choose);
}

#[derive(Debug)]
struct Choose;

impl Handler for Choose {
    type Widget = Picker<usize>;

    fn handle(&mut self, picked: Picked<usize>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(index) if !cx.core.undo.is_waiting() => {
                super::ask(
                    Ask::Preview(Goal::Prompt(Some(index), Parts::Both)),
                    cx.core,
                    cx.screen,
                );
                Flow::Stay
            }
            Picked::Cancelled => Flow::Close,
            _ => Flow::Stay,
        }
    }
}

pub fn confirm(Rewind { goal, point, files }: &Rewind, screen: &mut Screen) {
    // By its index, in case the conversation grows while this is open.
    let at = |parts| Goal::Prompt(point.as_ref().map(|point| point.index), parts);
    let goals = match *goal {
        Goal::Prompt(_, Parts::Both) => vec![
            ("Restore the conversation and the files", at(Parts::Both)),
            ("Restore only the conversation", at(Parts::Conversation)),
            ("Restore only the files", at(Parts::Files)),
        ],
        Goal::Prompt(_, Parts::Conversation) => {
            vec![("Restore only the conversation", at(Parts::Conversation))]
        }
        Goal::Prompt(_, Parts::Files) => vec![("Restore only the files", at(Parts::Files))],
        Goal::Files(_) => vec![("Restore the files", *goal)],
        Goal::Redo => vec![("Redo", *goal)],
    };
    // After a conflict, Enter alone does nothing.
    let mut items =
        Vec::from_iter(files.has_conflicts().then(|| Item::new("Change nothing", None)));
    for (label, goal) in goals {
        let ways: &[_] = match goal {
            Goal::Prompt(_, Parts::Conversation) => &[("", OnConflict::Stop)],
            _ if !files.has_conflicts() => &[("", OnConflict::Stop)],
            Goal::Redo => &[(", leaving the conflicts", OnConflict::Skip)],
            _ => &[
                (", leaving the conflicts", OnConflict::Skip),
                (", overwriting the conflicts", OnConflict::Force),
            ],
        };
        items.extend(
            ways.iter().map(|(how, way)| Item::new(format!("{label}{how}"), Some((goal, *way)))),
        );
    }
    let title = match point {
        Some(point) => format!("Go back to before {}?", words::quoted(&point.text)),
        None if *goal == Goal::Redo => "Redo?".into(),
        None => "Restore these files?".into(),
    };
    let menu = Picker::menu(title, items).intro(listed(files, MAX_PREVIEWED_FILES, screen));
    screen.overlays.open(menu.key("l", "lists every file"), Confirm(files.clone()));
}

fn listed(files: &Restoration, most: usize, screen: &Screen) -> Text {
    let theme = &screen.theme;
    if files.0.is_empty() {
        return "No file will change.".into();
    }
    let lines = words::fates(files, false, most).into_iter().map(|(fate, line)| {
        let style = match fate {
            Fate::Conflict(_) => theme.error,
            Fate::Uncovered(_) => theme.warning,
            _ => theme.text,
        };
        Styled::new(&line, style)
    });
    Text::Lines(lines.chain([Styled::new(LIMITS, theme.dim)]).collect())
}

#[derive(Debug)]
struct Confirm(Restoration);

impl Handler for Confirm {
    type Widget = Picker<Option<(Goal, OnConflict)>>;

    fn handle(&mut self, picked: Picked<Option<(Goal, OnConflict)>>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(Some((goal, on_conflict))) => {
                cx.screen.overlays.close::<Choose>();
                super::ask(Ask::Restore(goal, on_conflict), cx.core, cx.screen);
            }
            Picked::Chosen(None) | Picked::Cancelled => {}
            Picked::Pressed(..) => {
                let page = Page::new("Files", listed(&self.0, usize::MAX, cx.screen));
                cx.screen.overlays.open(page, Dismiss);
                return Flow::Stay;
            }
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
