//! How hard the model thinks. A choice here lasts for the run; `/config effort` saves one.

use crate::agent::Core;
use crate::domain::settings::{Change, Level};
use crate::domain::{Effort, Thinking};
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};

pub fn levels(core: &Core) -> impl Iterator<Item = Item<Level>> {
    let offered = Level::ALL.into_iter().filter(|it| it.0.is_offered_by(&core.agent.setup.model));
    offered.map(|(level, name, help)| {
        Item::new(name, level).detail(help).current(core.shared.settings.effort == Some(level))
    })
}

pub fn list(core: &Core) -> String {
    let line = |it: Item<_>| {
        format!("{} {}: {}", if it.is_current { '*' } else { ' ' }, it.label, it.detail)
    };
    levels(core).map(line).collect::<Vec<_>>().join("\n")
}

pub fn open(core: &Core, screen: &mut Screen) {
    screen.overlays.open(Picker::menu("Effort", levels(core)), Choose);
}

pub fn set(level: Level, core: &mut Core) -> Result<String, String> {
    for key in ["thinking", "thinking_budget"] {
        core.change_setting(None, Change::set(key, ()))?;
    }
    core.change_setting(None, Change::set("effort", level.to_string()))?;
    Ok(format!("Effort is {level}.{}", caveat(core)))
}

pub fn toggle_thinking(core: &mut Core) -> Result<String, String> {
    let model = &core.agent.setup.model;
    let by_default = matches!(model.thinking, Thinking::Adaptive { .. });
    let was_on = core.shared.settings.effort_for(model).map_or(by_default, |it| it != Effort::None);
    core.change_setting(None, Change::set("thinking", !was_on))?;
    Ok(format!("Thinking is {}.{}", if was_on { "off" } else { "on" }, caveat(core)))
}

/// Says so if the model cannot do as it is asked.
fn caveat(core: &Core) -> String {
    let model = &core.agent.setup.model;
    match core.shared.settings.effort_for(model).map(|it| (it, model.nearest_effort(it))) {
        Some(_) if model.thinking == Thinking::Never => format!(" {} does not think.", model.id),
        Some((wanted, sent)) if wanted != sent => {
            format!(" The nearest level that {} has is {}.", model.id, Level::Fixed(sent))
        }
        _ => String::new(),
    }
}

#[derive(Debug)]
struct Choose;

impl Handler for Choose {
    type Widget = Picker<Level>;

    fn handle(&mut self, picked: Picked<Level>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(level) => super::report(set(level, cx.core), cx.screen),
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
