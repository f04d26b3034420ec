//! The screens on which the user sets wych up, and what becomes of the executor's answers to them.

pub mod config;
mod editable;
pub mod effort;
pub mod models;
pub mod permissions;
pub mod trust;
pub mod wizard;

use super::Screen;
use super::overlay::{Closed, Cx, Flow, Handler, Page, Text};
use super::transcript::Level;
use crate::agent::{Core, Output};
use crate::domain::settings::Layers;
use crate::domain::setup::{Done, Job, Loaded};
use crate::domain::{Cmd, Refresh};

/// Asks what must be asked before work can start: trust first, as it may bring a key.
pub fn greet(core: &mut Core, screen: &mut Screen) {
    if core.found.is_trust_due {
        trust::open(core, screen);
    } else if !core.agent.setup.model.is_set() {
        wizard::open(core, screen);
    }
}

pub fn receive(done: Done, core: &mut Core, screen: &mut Screen) {
    match done {
        Done::Failed(why) => screen.transcript.note(Level::Error, why),
        Done::Loaded(loaded) => {
            adopt(*loaded, core, screen);
            core.outputs.push(Output::Cmd(Cmd::Instructions(Refresh::default())));
            screen.transcript.note(Level::Info, "Settings reloaded.");
            greet(core, screen);
        }
        Done::Folder(folder) => report(permissions::add_folder(&folder, core), screen),
        Done::Listed(servers) => {
            wizard::show_servers(&servers, core, screen);
            models::show_servers(&servers, core, screen);
        }
        Done::Typed(length) => wizard::show_typed(length, screen),
        Done::Visit(page) => wizard::show_page(&page, screen),
        Done::KeyStored(name, result) => wizard::finish_login(&name, result, core, screen),
        Done::Examined(checks) => {
            if let Some((_, page)) = screen.overlays.find::<Examination>() {
                let rows = checks.into_iter().map(|check| (check.label(), check.finding));
                *page = Page::new("Doctor", Text::Table(rows.collect()));
            } else if screen.plain.is_some() {
                let lines = checks.iter().map(|it| format!("{} {}", it.label(), it.finding));
                screen.transcript.note(Level::Info, lines.collect::<Vec<_>>().join("\n"));
            }
        }
    }
}

fn adopt(Loaded { files, found, warnings }: Loaded, core: &mut Core, screen: &mut Screen) {
    let layers = Layers { files, run: core.layers.run.clone() };
    let problem = core.reconfigure(layers, found).err();
    warnings.into_iter().chain(problem).for_each(|it| screen.transcript.note(Level::Warning, it));
}

/// Tells the user what was done, or why it was not.
pub fn report(result: Result<String, String>, screen: &mut Screen) {
    match result {
        Ok(done) => screen.transcript.note(Level::Info, done),
        Err(why) => screen.transcript.note(Level::Error, why),
    }
}

pub fn examine(is_live: bool, core: &mut Core, screen: &mut Screen) {
    core.start(Job::Examine { model: core.agent.setup.model.clone(), is_live });
    screen.overlays.open(Page::new("Doctor", "Checking…"), Examination);
}

#[derive(Debug)]
struct Examination;

impl Handler for Examination {
    type Widget = Page;

    fn handle(&mut self, _: Closed, _: Cx<Self>) -> Flow {
        Flow::Close
    }
}
