//! What outlives the run: the history, and whatever is still unsent.

use std::mem;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::{complete, draft, run};
use crate::agent::Core;
use crate::domain::composer::{Draft, Job, Keep};
use crate::ui::Screen;
use crate::ui::composer::view::one_line;
use crate::ui::composer::{Composer, Edit};
use crate::ui::keymap::Action;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};
use crate::ui::transcript::Level;

/// The most typing that a crash can cost.
const SAVE_DELAY: Duration = Duration::from_millis(500);

pub fn step(core: &mut Core, screen: &mut Screen) {
    let composer = &mut screen.composer;
    if !mem::replace(&mut composer.saving.has_recovered, true) {
        keep(Keep::Recover, core);
    }
    if composer.history.owed > 0 {
        read(core, composer);
    }
    if unsent(core, composer).eq(&composer.saving.saved) {
        composer.saving.due = None;
        return;
    }
    let due = *composer.saving.due.get_or_insert(core.now + SAVE_DELAY);
    if core.now >= due || core.exit.is_some() || unsent(core, composer).next().is_none() {
        let texts: Vec<_> = unsent(core, composer).map(str::to_owned).collect();
        keep(Keep::Save(composer.pastes.pack(texts.join("\n\n"))), core);
        (composer.saving.saved, composer.saving.due) = (texts, None);
    }
}

pub fn remember(text: String, core: &mut Core, screen: &mut Screen) {
    let entry = screen.composer.pastes.pack(text);
    screen.composer.history.add(entry.clone());
    keep(Keep::Remember(entry), core);
}

pub fn read(core: &mut Core, composer: &mut Composer) {
    if !mem::replace(&mut composer.history.is_reading, true) {
        keep(Keep::ReadHistory, core);
    }
}

pub fn loaded(entries: Vec<Draft>, core: &Core, screen: &mut Screen) {
    screen.composer.history.load(entries);
    for _ in 0..screen.composer.history.owed {
        draft(core, screen, Composer::show_older);
        complete::dismiss(screen);
    }
    if let Some((_, picker)) = screen.overlays.find::<Search>() {
        picker.set_items(items(&screen.composer));
    }
}

pub fn recovered(screen: &mut Screen) {
    let key = screen.keymap.label(Action::Edit(Edit::Up));
    screen.transcript.note(Level::Info, format!("A draft was left unsent. {key} brings it back."));
}

pub fn failed(why: &str, screen: &mut Screen) {
    if !mem::replace(&mut screen.composer.saving.has_failed, true) {
        screen.transcript.note(Level::Warning, format!("Drafts and history are not kept: {why}"));
    }
}

/// Reads the file again, for what other runs have added.
pub fn search(core: &mut Core, screen: &mut Screen) {
    read(core, &mut screen.composer);
    let picker = Picker::new("History", items(&screen.composer)).accept("recalls");
    screen.overlays.open(picker, Search);
}

#[derive(Debug)]
struct Search;

impl Handler for Search {
    type Widget = Picker<Draft>;

    fn handle(&mut self, picked: Picked<Draft>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(entry) => {
                draft(cx.core, cx.screen, |composer| composer.show(entry));
                complete::dismiss(cx.screen);
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}

fn items(composer: &Composer) -> impl Iterator<Item = Item<Draft>> {
    composer.history.entries().map(|entry| Item::new(one_line(&entry.text), entry.clone()))
}

fn unsent<'a>(core: &'a Core, composer: &'a Composer) -> impl Iterator<Item = &'a str> {
    let waiting = composer.waiting(&core.agent).map(|(text, _)| text);
    let history = &composer.history;
    let drafts = history.set_aside().into_iter().chain(history.changed()).chain([composer.text()]);
    waiting.chain(drafts).filter(|text| !text.is_empty())
}

fn keep(keep: Keep, core: &mut Core) {
    let project = xxh3_64(core.record.meta.cwd.as_os_str().as_encoded_bytes());
    let folder = core.shared.policy.wych_home.join(format!("prompts/{project:016x}"));
    run(Job::Keep(folder, keep), core);
}
