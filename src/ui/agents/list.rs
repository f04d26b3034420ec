//! `/agents`: this conversation's subagents, and the types that there are.

use std::collections::HashMap;
use std::sync::Arc;

use super::{doing, title, tree, watch};
use crate::agent::tree::Child;
use crate::agent::{Core, Output};
use crate::domain::agents::{ChildId, Job};
use crate::domain::library::AgentDefinition;
use crate::domain::{Cmd, Fact, SessionId, ToolCall};
use crate::tools;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Dismiss, Flow, Handler, Item, Page, Picked, Picker, STOP_KEY, Text};

#[derive(Clone, Debug, PartialEq)]
enum Row {
    Child(ChildId),
    /// One that only its transcript is left of.
    Saved(SessionId),
    Kind(Arc<AgentDefinition>),
}

/// With the rows that do not change while it is open.
#[derive(Debug)]
struct List(Vec<Item<Row>>);

pub fn open(core: &Core, screen: &mut Screen) {
    let kind = |kind: Arc<AgentDefinition>| {
        Item::new(format!("Type {}", kind.name), Row::Kind(Arc::clone(&kind)))
            .detail(&kind.description)
    };
    let list = List(saved(core).into_iter().chain(core.kinds().into_iter().map(kind)).collect());
    let mut picker = Picker::new("Agents", list.items(core)).accept("opens");
    if let Some(first) = core.tree.live().next() {
        picker = picker.key(STOP_KEY, "stops");
        picker.select(|row| *row == Row::Child(first.charter.id));
    }
    screen.overlays.open(picker, list);
}

pub(super) fn refresh(core: &Core, screen: &mut Screen) {
    let Some((list, picker)) = screen.overlays.find::<List>() else { return };
    let selected = picker.selected().map(|item| item.value.clone());
    picker.set_items(list.items(core));
    picker.select(|row| Some(row) == selected.as_ref());
}

/// The same in words, for a front end without a screen.
pub fn told(core: &Core) -> String {
    let children = tree::in_order(core, |_| true).into_iter();
    let children = children.map(|child| format!("{} · {}", title(child), state(child, core)));
    let kinds = core.kinds().into_iter().map(|kind| format!("{}: {}", kind.name, kind.description));
    children.chain(kinds).collect::<Vec<_>>().join("\n")
}

fn state(child: &Child, core: &Core) -> String {
    format!("{} · {}", child.tally(core.now).brief(), doing(child, core))
}

/// The latest first.
fn saved(core: &Core) -> Vec<Item<Row>> {
    let (mut calls, mut items) = (HashMap::<_, &ToolCall>::new(), Vec::new());
    for message in core.agent.history() {
        for result in message.results() {
            for fact in &result.outcome.facts {
                if let (Fact::Delegated(tally), Some(call)) = (fact, calls.get(&result.call_id))
                    && !core.tree.all().any(|child| child.charter.transcript == tally.transcript)
                {
                    let label = format!("Earlier: {}", tools::subject(call));
                    items.push(
                        Item::new(label, Row::Saved(tally.transcript.clone()))
                            .detail(tally.brief()),
                    );
                }
            }
        }
        calls.extend(message.calls().map(|call| (&call.id, call)));
    }
    items.reverse();
    items
}

impl List {
    fn items(&self, core: &Core) -> Vec<Item<Row>> {
        let item = |child: &Child| {
            let label = "  ".repeat(child.charter.depth as usize - 1) + &title(child);
            Item::new(label, Row::Child(child.charter.id)).detail(state(child, core))
        };
        tree::in_order(core, |_| true).into_iter().map(item).chain(self.0.clone()).collect()
    }
}

impl Handler for List {
    type Widget = Picker<Row>;

    fn handle(&mut self, picked: Picked<Row>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(Row::Child(id)) => watch::open(id, core, screen),
            Picked::Chosen(Row::Saved(transcript)) => {
                let session = core.record.meta.id.clone();
                core.outputs.push(Output::Cmd(Cmd::Agents(Job::Read { session, transcript })));
            }
            Picked::Chosen(Row::Kind(kind)) => {
                screen.overlays.open(Page::new(&kind.name, about(&kind)), Dismiss);
            }
            Picked::Pressed(_, Row::Child(id)) => core.stop_child(id),
            Picked::Cancelled => return Flow::Close,
            _ => {}
        }
        Flow::Stay
    }
}

fn about(kind: &AgentDefinition) -> Text {
    let list = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let facts = [
        ("Does", Some(kind.description.clone())),
        ("Tools", kind.tools.as_deref().map_or(Some("Those of its parent".into()), list)),
        ("But not", list(&kind.disallowed_tools)),
        ("Model", kind.model.clone()),
        ("Effort", kind.effort.map(|effort| effort.to_string())),
        ("Turns", kind.max_turns.map(|turns| turns.to_string())),
        ("Mode, at most", kind.permission_mode.clone()),
        ("Isolation", kind.has_worktree.then(|| "worktree".into())),
        ("File", kind.path.parent().map(|_| kind.path.display().to_string())),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    Text::Parts(vec![Text::Table(facts.collect()), Text::Markdown(kind.prompt.clone())])
}
