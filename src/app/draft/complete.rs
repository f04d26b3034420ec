//! Keeps the pop-up in step with the draft, and gives it first pick of the keys.

use std::time::Duration;

use super::{draft, run};
use crate::agent::Core;
use crate::domain::composer::Job;
use crate::slash::{self, Completion};
use crate::tools::Place;
use crate::ui::Screen;
use crate::ui::composer::popup::{Popup, Target};
use crate::ui::composer::{Edit, Request, mentions};
use crate::ui::keymap::Action;

/// A new mention lists the project's files again if the list is older than this.
const INDEX_LIFE: Duration = Duration::from_secs(5);

/// False if the pop-up leaves `action` to the draft.
pub fn act(core: &mut Core, screen: &mut Screen, action: Action) -> bool {
    let popup = &mut screen.composer.popup;
    if !popup.is_open() {
        return false;
    }
    match action {
        Action::Interrupt => popup.is_dismissed = true,
        Action::Edit(edit @ (Edit::Up | Edit::Down)) => popup.step(edit == Edit::Up),
        Action::Draft(Request::Advance) if popup.is_stale => {
            draft(core, screen, |composer| composer.popup.is_owed = true);
            return true;
        }
        Action::Draft(Request::Advance) => drop(accept(core, screen)),
        Action::Submit if !popup.is_stale => {
            let chosen = popup.selected.and_then(|at| popup.items.get(at));
            if chosen.is_none_or(|item| item.text == popup.typed()) || accept(core, screen) {
                return false;
            }
        }
        _ => return false,
    }
    draft(core, screen, |_| ());
    true
}

/// Keeps the pop-up shut for text that the user did not type.
pub fn dismiss(screen: &mut Screen) {
    let target = screen.composer.target();
    screen.composer.popup = Popup { target, is_dismissed: true, ..Popup::default() };
}

pub fn step(core: &mut Core, screen: &mut Screen) {
    let target = screen.composer.target();
    if target != screen.composer.popup.target {
        screen.composer.popup = retarget(target, core, screen);
    }
    screen.composer.popup.is_dismissed |= screen.vim.as_ref().is_some_and(|it| !it.is_typing());
    let (popup, files) = (&screen.composer.popup, &mut screen.composer.files);
    if let Some(Target::File(_, typed)) = &popup.target
        && popup.is_stale
        && files.asked.is_none()
    {
        let (folder, query) = split(typed);
        let place = Place {
            dir: &core.dir(),
            home: &core.shared.policy.home,
            equipment: &core.shared.equipment,
        };
        let folder = (!folder.is_empty()).then(|| place.path(folder));
        if folder.is_some() || files.has_index {
            files.asked = Some(typed.clone());
            run(Job::Find { folder, query: query.into() }, core);
        }
    }
}

pub fn indexed(screen: &mut Screen) {
    let (popup, files) = (&mut screen.composer.popup, &mut screen.composer.files);
    (files.has_index, files.is_indexing) = (true, false);
    // A selection that the user has moved stays where it is.
    popup.is_stale |= matches!((&popup.target, popup.selected), (Some(Target::File(..)), Some(0)));
}

pub fn found(paths: Vec<String>, core: &Core, screen: &mut Screen) {
    let (popup, asked) = (&mut screen.composer.popup, screen.composer.files.asked.take());
    let (Some(Target::File(_, typed)), Some(asked)) = (&popup.target, asked) else { return };
    let folder = split(&asked).0;
    popup.items = paths.iter().map(|path| Completion::new(format!("{folder}{path}"), "")).collect();
    popup.selected = Some(popup.items.iter().position(|item| item.text == asked).unwrap_or(0));
    popup.is_stale = asked != *typed;
    if popup.is_owed && !popup.is_stale {
        accept(core, screen);
    }
}

fn retarget(target: Option<Target>, core: &mut Core, screen: &mut Screen) -> Popup {
    match &target {
        None => Popup::default(),
        Some(Target::Command(line)) => {
            let (start, items) = slash::complete(line, core, screen);
            // Enter finishes a name that has been begun, but never guesses at anything else.
            let is_begun = start == 0 && items.first().is_some_and(|it| it.text.starts_with(line));
            Popup { items, start, selected: is_begun.then_some(0), target, ..Popup::default() }
        }
        Some(Target::File(start, _)) => {
            let (old, files) = (&mut screen.composer.popup, &mut screen.composer.files);
            let is_same = matches!(old.target, Some(Target::File(it, _)) if it == *start);
            if !is_same && !files.is_indexing && core.now.since(files.indexed) >= INDEX_LIFE {
                (files.is_indexing, files.indexed) = (true, core.now);
                let (root, hidden) = (core.dir(), core.shared.policy.hidden());
                run(Job::Index { root, hidden }, core);
            }
            // The last items stay up until the next arrive, so that the list does not flicker.
            let items = if is_same { std::mem::take(&mut old.items) } else { Vec::new() };
            Popup {
                items,
                start: *start,
                selected: Some(0),
                is_stale: true,
                target,
                ..Popup::default()
            }
        }
    }
}

/// Puts the selection in the draft. True if that made it a whole command.
fn accept(core: &Core, screen: &mut Screen) -> bool {
    let popup = &mut screen.composer.popup;
    let Some(item) = popup.items.get(popup.selected.unwrap_or(0)) else { return false };
    let (text, is_whole) = match popup.target {
        Some(Target::File(..)) if item.text == popup.typed() && item.text.ends_with('/') => {
            popup.step(false);
            return false;
        }
        Some(Target::File(..)) => (mentions::written(&item.text), false),
        _ if popup.start > 0 => (item.text.clone(), true),
        _ => {
            let command = slash::find(item.text.trim_start_matches('/'));
            (format!("{} ", item.text), command.is_some_and(|it| !it.arguments.starts_with('<')))
        }
    };
    let is_argument = is_whole && popup.start > 0;
    draft(core, screen, |composer| composer.complete(&text));
    if is_argument {
        dismiss(screen);
    }
    is_whole
}

/// A path that leaves the project is completed a folder at a time: that folder, and the rest.
fn split(typed: &str) -> (&str, &str) {
    let is_explicit = ["/", "~/", "./", "../"].iter().any(|start| typed.starts_with(start));
    typed.split_at(typed.rfind('/').filter(|_| is_explicit).map_or(0, |slash| slash + 1))
}
