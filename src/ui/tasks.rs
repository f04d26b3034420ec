//! `/tasks`: the background commands, each with its monitors and the end of its output.

use super::Screen;
use super::overlay::{Cx, Flow, Handler, Item, Picked, Picker};
use super::setup::report;
use crate::agent::{Core, Output, Task};
use crate::domain::Cmd;
use crate::domain::shell::Job;
use crate::domain::tasks::TaskId;

pub const NONE: &str = "No command has been run in the background.";
/// Few enough that the newest is in sight.
const PREVIEW_LINES: usize = 6;

/// Its state and its monitors.
fn status(task: &Task, core: &Core) -> String {
    let running = match core.now.since(task.started).as_secs() {
        seconds @ ..120 => format!("running for {seconds} s"),
        seconds => format!("running for {} min", seconds / 60),
    };
    let monitors = task.monitors.iter().map(|it| format!(" · {} {}", it.id, it.label));
    task.how.clone().unwrap_or(running) + &monitors.collect::<String>()
}

pub fn list(core: &Core) -> String {
    let line = |task: &Task| format!("{}  {}  ({})", task.id, task.command, status(task, core));
    let lines: Vec<_> = core.tasks.all.iter().map(line).collect();
    if lines.is_empty() { NONE.into() } else { lines.join("\n") }
}

pub fn open(core: &mut Core, screen: &mut Screen) {
    let picker = Picker::menu("Background tasks", items(core)).accept("refreshes");
    screen.overlays.open(picker.key("x", "stops"), Choose);
    peek(core);
}

/// After news, if the list is open.
pub fn refresh(core: &Core, screen: &mut Screen) {
    if let Some((_, picker)) = screen.overlays.find::<Choose>() {
        let selected = picker.selected().map(|item| item.value);
        picker.set_items(items(core));
        picker.select(|id| Some(*id) == selected);
    }
}

fn peek(core: &mut Core) {
    core.outputs.push(Output::Cmd(Cmd::Shell(Job::PeekTasks)));
}

fn items(core: &Core) -> Vec<Item<TaskId>> {
    let item =
        |task: &Task| {
            let lines: Vec<_> = task.output.lines().collect();
            let latest = lines[lines.len().saturating_sub(PREVIEW_LINES)..].join("\n");
            let item = Item::new(format!("{} {}", task.id, task.command), task.id);
            item.preview(format!("{}\n{latest}", status(task, core)))
                .detail(if task.how.is_some() { "ended" } else { "" })
        };
    core.tasks.all.iter().rev().map(item).collect()
}

#[derive(Debug)]
struct Choose;

impl Handler for Choose {
    type Widget = Picker<TaskId>;

    fn handle(&mut self, picked: Picked<TaskId>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Pressed(_, id) => {
                core.stop_task(id).unwrap_or_else(|why| report(Err(why), screen));
            }
            Picked::Chosen(_) | Picked::Moved(_) => peek(core),
            Picked::Cancelled => return Flow::Close,
            _ => {}
        }
        Flow::Stay
    }
}
