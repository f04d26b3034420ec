//! `/mcp`: the servers, how each stands, and what it offers.

pub mod form;

use super::Screen;
use super::overlay::{Cx, Dismiss, Flow, Handler, Item, Page, Picked, Picker, Text};
use crate::agent::Core;
use crate::domain::mcp::{Offer, Origin, Server, Status};

pub const NONE: &str = "No MCP servers are configured. `wych mcp add` adds one.";
const RECONNECTS: &str = "reconnects";
const SIGNS_IN: &str = "signs in";
const TOGGLES: &str = "on/off";

pub fn open(core: &Core, screen: &mut Screen) {
    let picker = Picker::menu("MCP servers", items(core)).accept("shows");
    screen.overlays.open(picker.key("r", RECONNECTS).key("s", SIGNS_IN).key("d", TOGGLES), List);
}

pub fn refresh(core: &Core, screen: &mut Screen) {
    if let Some((_, picker)) = screen.overlays.find::<List>() {
        picker.set_items(items(core));
    }
}

/// How a server stands, and how much it has.
pub fn summary(status: &Status, offer: Option<&Offer>) -> String {
    let mut parts = vec![status.to_string()];
    if let (Status::Connected, Some(offer)) = (status, offer) {
        let counts = [
            (offer.tools.len(), "tool"),
            (offer.prompts.len(), "prompt"),
            (offer.skills.len(), "skill"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        parts.extend(counts.map(|(count, noun)| crate::tools::text::count(count, noun)));
        parts.extend(offer.has_resources.then(|| "resources".into()));
    }
    parts.join(" · ")
}

fn items(core: &Core) -> Vec<Item<String>> {
    let item = |Server { entry, status, offer, .. }: &Server| {
        Item::new(&entry.name, entry.name.clone()).detail(summary(status, offer.as_deref()))
    };
    core.shared.mcp.all.iter().map(item).collect()
}

fn details(Server { entry, status, offer, .. }: &Server) -> Text {
    let mut facts = vec![("Status".to_owned(), status.to_string())];
    if let Origin::File { path, .. } = &entry.origin {
        facts.push(("From".into(), path.display().to_string()));
    }
    facts.push(("In rules".into(), entry.prefix()));
    let Some(offer) = offer else { return Text::Table(facts) };
    facts.push(("Protocol".into(), offer.version.clone()));
    facts.extend(offer.skipped.iter().map(|why| ("Left out".into(), why.clone())));
    let row = |name: String, text: &str| (name, text.lines().next().unwrap_or_default().to_owned());
    let tools = offer.tools.iter().map(|it| row(it.own_name.clone(), &it.spec.description));
    let prompts = offer.commands().map(|it| row(format!("/{}", it.name), &it.description));
    let tables = [facts, tools.collect(), prompts.collect()].into_iter();
    Text::Parts(tables.filter(|rows| !rows.is_empty()).map(Text::Table).collect())
}

#[derive(Debug)]
struct List;

impl Handler for List {
    type Widget = Picker<String>;

    fn handle(&mut self, picked: Picked<String>, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        match picked {
            Picked::Cancelled => return Flow::Close,
            Picked::Chosen(name) => {
                let details = core.shared.mcp.find(&name).map(details).unwrap_or_default();
                screen.overlays.open(Page::new(name, details), Dismiss);
            }
            // They fail only for a server that has just gone, which the list will show.
            Picked::Pressed(TOGGLES, name) => {
                let is_off = core.shared.mcp.find(&name).is_some_and(|it| it.entry.is_disabled);
                _ = core.enable_server(&name, is_off);
            }
            Picked::Pressed(does, name) => _ = core.reconnect_server(&name, does == SIGNS_IN),
            _ => return Flow::Stay,
        }
        widget.set_items(items(core));
        Flow::Stay
    }
}
