//! `/model`: the models of the providers that are set up.

use crate::agent::Core;
use crate::domain::Endpoint;
use crate::domain::setup::Job;
use crate::providers::{Listing, listed, services};
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};

pub type Servers = [(Endpoint, Vec<String>)];

pub(super) fn endpoints(core: &Core) -> Vec<Endpoint> {
    let (var, current) = (|name: &str| core.found.var(name), &core.agent.setup.model.endpoint);
    let all = services(&core.shared.settings, &var);
    let usable = all.filter(|it| it.is_configured() || it.name == current.provider);
    usable.filter_map(|service| service.endpoint().ok()).collect()
}

/// The model in use, what `servers` have, and what the catalogue lists for the other providers.
pub fn items(servers: &Servers, core: &Core) -> Vec<Item<String>> {
    let item = |name: String| Item::new(name.clone(), name);
    let mut items = Vec::new();
    for endpoint in endpoints(core) {
        let named = |id: &str| item(format!("{}/{id}", endpoint.provider));
        match servers.iter().find(|(server, _)| *server == endpoint) {
            Some((_, ids)) => items.extend(ids.iter().map(|id| named(id).detail(endpoint.host()))),
            None => {
                items.extend(listed(&endpoint.vendor).map(|it| named(it.id).detail(facts(&it))))
            }
        }
    }
    let model = &core.agent.setup.model;
    let current = items.extract_if(.., |it| it.value == model.name()).last();
    let current = current.or(model.is_set().then(|| item(model.name())));
    current.map(|it| it.current(true)).into_iter().chain(items).collect()
}

fn facts(listing: &Listing) -> String {
    let price = listing.price.map(|it| format!(" · ${} in, ${} out", it.input, it.output));
    format!("{}k{}", listing.window / 1000, price.unwrap_or_default())
}

pub fn open(core: &mut Core, screen: &mut Screen) {
    let mut picker = Picker::new("Model", items(&[], core))
        .intro("Prices are per million tokens. /login adds a provider.");
    picker.empty = "Enter uses this name as it is".into();
    screen.overlays.open(picker, Choose);
    core.start(Job::ListModels(servers(core)));
}

/// The providers whose models only they can list.
pub fn servers(core: &Core) -> Vec<Endpoint> {
    endpoints(core).into_iter().filter(|endpoint| !endpoint.first_party).collect()
}

pub(super) fn show_servers(servers: &Servers, core: &Core, screen: &mut Screen) {
    if let Some((_, picker)) = screen.overlays.find::<Choose>() {
        let selected = picker.selected().map(|item| item.value.clone());
        picker.set_items(items(servers, core));
        picker.select(|name| Some(name) == selected.as_ref());
    }
}

/// Switches to the model, and makes it the one that new sessions start with.
pub fn set(name: &str, core: &mut Core) -> Result<String, String> {
    let (settings, limits) = (&core.shared.settings, &core.shared.limits);
    let name = crate::agent::find_model(Some(name), settings, &core.found, limits)?.name();
    core.save_setting("model", name.as_str())?;
    Ok(format!("Using {name}, here and in new sessions."))
}

#[derive(Debug)]
struct Choose;

impl Handler for Choose {
    type Widget = Picker<String>;

    fn handle(&mut self, picked: Picked<String>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(name) | Picked::Unlisted(name) => {
                super::report(set(&name, cx.core), cx.screen);
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
