//! Changing what waits to be sent.

use super::draft;
use crate::agent::Core;
use crate::ui::Screen;
use crate::ui::composer::view::one_line;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};

/// Takes the last waiting entry into an empty box. False if that was not possible.
pub fn edit_last(core: &mut Core, screen: &mut Screen) -> bool {
    let composer = &screen.composer;
    let last = entries(core, screen).pop().map(|item| item.value);
    let last = last.filter(|_| composer.is_empty() && !composer.history.is_browsing());
    last.map(|text| edit(text, core, screen)).is_some()
}

pub fn open(core: &Core, screen: &mut Screen) {
    let items = entries(core, screen);
    if items.is_empty() {
        return screen.hint("Nothing is waiting to be sent", core.now);
    }
    let picker = Picker::menu("Waiting to be sent", items).accept("edits").key("d", "drops");
    screen.overlays.open(picker, Waiting);
}

#[derive(Debug)]
struct Waiting;

impl Handler for Waiting {
    type Widget = Picker<String>;

    fn handle(&mut self, picked: Picked<String>, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(text) => edit(text, core, screen),
            Picked::Pressed(_, text) => {
                withdraw(&text, core, screen);
                screen.composer.outbox.behind = 0;
                widget.set_items(entries(core, screen));
                return if widget.selected().is_some() { Flow::Stay } else { Flow::Close };
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}

fn entries(core: &Core, screen: &Screen) -> Vec<Item<String>> {
    let item = |(text, when): (&str, &str)| Item::new(one_line(text), text.into()).detail(when);
    screen.composer.waiting(&core.agent).map(item).collect()
}

fn edit(text: String, core: &mut Core, screen: &mut Screen) {
    if withdraw(&text, core, screen) {
        draft(core, screen, |composer| composer.restore(&[text]));
    }
}

fn withdraw(text: &str, core: &mut Core, screen: &mut Screen) -> bool {
    if screen.composer.outbox.withdraw(text) {
        return true;
    }
    let mut prompts = core.agent.withdraw();
    let found = prompts.iter().rposition(|it| it.text == text).map(|at| prompts.remove(at));
    prompts.into_iter().for_each(|prompt| core.agent.prompt(prompt));
    if found.is_none() {
        screen.hint("That one has been sent", core.now);
    }
    found.is_some()
}
