//! The list of instruction files and notes, each with what the model is given of it.

use std::path::{Path, PathBuf};

use super::Screen;
use super::external::{self, AfterGuest};
use super::overlay::{Cx, Flow, Handler, Item, Picked, Picker, Text};
use crate::agent::{Core, Output};
use crate::domain::{Cmd, Editable, Layer, Refresh};

#[derive(Debug)]
struct Browse;

pub fn open(core: &mut Core, screen: &mut Screen) {
    screen.overlays.open(Picker::new("Instructions and notes", []).accept("edits"), Browse);
    show(core, screen);
}

/// Fills the list, if it is open, with the files as they were last read.
pub fn show(core: &Core, screen: &mut Screen) {
    let Some((_, picker)) = screen.overlays.find::<Browse>() else { return };
    let found = core.agent.instructions();
    let item = |path: &PathBuf, layer: Layer| {
        let name = match layer {
            Layer::Notes(_) => path.file_name().unwrap_or_default().display().to_string(),
            _ => short(path, core),
        };
        Item::new(name, path.clone()).detail(layer.to_string())
    };
    let files = found.files.iter().map(|it| item(&it.path, it.layer).preview(it.text.as_str()));
    let vacant = found.vacant.iter().map(|(path, layer)| {
        item(path, *layer).detail(format!("{layer}, new")).preview("Not written yet.")
    });
    picker.set_items(files.chain(vacant));
    picker.intro =
        if found.problems.is_empty() { Text::None } else { found.problems.join("\n").into() };
}

/// From the project or the home folder, if it is in either.
pub fn short(path: &Path, core: &Core) -> String {
    let in_home = path.strip_prefix(&core.shared.policy.home).map(|it| Path::new("~").join(it));
    let inside = path.strip_prefix(&core.record.meta.cwd).map(Path::to_owned);
    inside.or(in_home).unwrap_or_else(|_| path.into()).display().to_string()
}

impl Handler for Browse {
    type Widget = Picker<PathBuf>;

    fn handle(&mut self, picked: Picked<PathBuf>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(path) => external::edit(Editable::File(path), Self, cx.core, cx.screen),
            Picked::Cancelled => return Flow::Close,
            _ => {}
        }
        Flow::Stay
    }
}

impl AfterGuest for Browse {
    fn finish(&self, _: String, core: &mut Core, _: &mut Screen) {
        core.outputs.push(Output::Cmd(Cmd::Instructions(Refresh::default())));
    }
}
