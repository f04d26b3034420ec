//! Connects a model: the first run's wizard, and `/login`. A key that is typed here stays in the
//! executor, and the field shows only as many dots.

use super::models::{self, Servers};
use super::report;
use crate::agent::Core;
use crate::domain::setup::{Job, KeySource, Loaded};
use crate::domain::{Endpoint, OPENROUTER_API_KEY};
use crate::providers::{Account, PROVIDERS, accounts, provider, services};
use crate::ui::Screen;
use crate::ui::overlay::{Closed, Cx, Entered, Field, Flow, Handler, Item, Page, Picked, Picker};
use crate::ui::transcript::Level;

/// The provider's name for a server whose address the user gives.
const OWN_SERVER: &str = "server";
const MAX_DOTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
enum Way {
    Use(String),
    /// With the address to save, if it is not the provider's already.
    Server {
        provider: String,
        id: String,
        address: Option<String>,
    },
    Key(Account),
    /// At this address.
    SignIn(String),
    Address,
}

pub fn open(core: &mut Core, screen: &mut Screen) {
    let picker = Picker::new("Connect a model", ways(&[], core));
    screen.overlays.close::<Wizard>();
    screen.overlays.open(picker.intro("Looking for servers on this machine…"), Wizard::default());
    core.start(Job::ListModels(local_servers(core)));
}

fn local_servers(core: &Core) -> Vec<Endpoint> {
    let mut settings = core.shared.settings.clone();
    let places = settings.local_servers.take();
    for (name, address) in places.iter().flatten() {
        settings.providers.entry(name.clone()).or_default().base_url = Some(address.clone());
    }
    let var = |name: &str| core.found.var(name);
    let wanted = services(&settings, &var).filter(|service| match &places {
        Some(places) => places.contains_key(service.name),
        None => service.row.is_some_and(|row| row.local),
    });
    wanted.filter_map(|service| service.endpoint().ok()).collect()
}

fn ways(servers: &Servers, core: &Core) -> Vec<Item<Way>> {
    let (settings, var) = (&core.shared.settings, |name: &str| core.found.var(name));
    let mut ways = Vec::new();
    for (endpoint, ids) in servers {
        let mut usual = services(settings, &var).filter_map(|service| service.endpoint().ok());
        let address = (!usual.any(|it| it == *endpoint)).then(|| endpoint.base_url.clone());
        ways.extend(ids.iter().map(|id| {
            let provider = endpoint.provider.clone();
            let label = format!("{provider}/{id}");
            Item::new(label, Way::Server { provider, id: id.clone(), address: address.clone() })
                .detail(format!("running at {}", endpoint.host()))
        }));
    }
    for endpoint in models::endpoints(core) {
        let source = endpoint.key_name.and_then(|name| core.found.keys.get(&name));
        if let Some((name, source)) = default_model(&endpoint.provider).zip(source) {
            ways.push(
                Item::new(&name, Way::Use(name.clone())).detail(format!("key from {source}")),
            );
        }
    }
    let is_local = |it: &Account| PROVIDERS.iter().any(|row| row.local && row.name == it.name);
    for account in accounts(settings, &var).into_iter().filter(|it| !is_local(it)) {
        if account.keys[0] == OPENROUTER_API_KEY {
            let way = Way::SignIn(account.address.clone());
            ways.push(Item::new(&account.title, way).detail("sign in with a browser"));
        }
        ways.push(Item::new(account.title.clone(), Way::Key(account)).detail("paste a key"));
    }
    ways.push(Item::new("Another server", Way::Address).detail("any with OpenAI's protocol"));
    ways
}

fn default_model(name: &str) -> Option<String> {
    Some(format!("{name}/{}", provider(name)?.default_model?))
}

pub(super) fn show_servers(servers: &Servers, core: &Core, screen: &mut Screen) {
    let Some((wizard, picker)) = screen.overlays.find::<Wizard>() else { return };
    let selected = picker.selected().filter(|_| wizard.is_touched).map(|it| it.value.clone());
    picker.set_items(ways(servers, core));
    picker.select(|way| Some(way) == selected.as_ref());
    picker.intro = match servers.iter().find(|(_, ids)| ids.is_empty()) {
        Some((empty, _)) => format!("{} is running, but has no model.", empty.provider).into(),
        None if servers.is_empty() => "No server was found on this machine.".into(),
        None => "Use a server on this machine, or a provider.".into(),
    };
}

#[derive(Debug, Default)]
struct Wizard {
    /// The selection is the user's, so servers that answer late must not move it.
    is_touched: bool,
}

impl Handler for Wizard {
    type Widget = Picker<Way>;

    fn handle(&mut self, picked: Picked<Way>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        self.is_touched = true;
        match picked {
            Picked::Chosen(Way::Use(name)) => report(models::set(&name, core), screen),
            Picked::Chosen(Way::Server { provider, id, address }) => {
                let saved = address.map_or(Ok(()), |it| save_address(&provider, &it, core));
                report(saved.and_then(|()| models::set(&format!("{provider}/{id}"), core)), screen);
            }
            Picked::Chosen(Way::Key(account)) => {
                core.start(Job::ReadKey);
                screen.overlays.open(key_field(&account, 0), AskKey(account));
                return Flow::Stay;
            }
            Picked::Chosen(Way::SignIn(address)) => {
                core.start(Job::SignIn(address));
                screen.overlays.open(Page::new("Sign in", "Opening your browser…"), Wait);
                return Flow::Stay;
            }
            Picked::Chosen(Way::Address) => {
                let field = Field::new("Server address").placeholder("http://localhost:8080/v1");
                screen.overlays.open(field, AskAddress);
                return Flow::Stay;
            }
            Picked::Cancelled if !core.agent.setup.model.is_set() => {
                screen.transcript.note(Level::Info, "No model is set up. /login connects one.");
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}

fn save_address(provider: &str, address: &str, core: &mut Core) -> Result<(), String> {
    core.save_setting(&format!("providers.{provider}.base_url"), address)
}

fn key_field(account: &Account, length: usize) -> Field {
    let page = Some(&account.key_page).filter(|page| !page.is_empty());
    let page = page.map(|page| format!("Keys are at {page}\n")).unwrap_or_default();
    Field::new(format!("Key for {}", account.title))
        .intro(format!("{page}It is stored in a file that only you can read."))
        .masked()
        .text(&"*".repeat(length.min(MAX_DOTS)))
}

pub(super) fn show_typed(length: usize, screen: &mut Screen) {
    if let Some((AskKey(account), field)) = screen.overlays.find() {
        *field = key_field(account, length);
    }
}

#[derive(Debug)]
struct AskKey(Account);

impl Handler for AskKey {
    type Widget = Field;

    fn handle(&mut self, entered: Entered, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match entered {
            Entered::Text(dots) if dots.is_empty() => return Flow::Stay,
            Entered::Text(_) => {
                core.start(Job::StoreKey(self.0.keys[0].clone()));
                screen.overlays.open(Page::new("Key", "Storing…"), Wait);
            }
            Entered::Cancelled => core.start(Job::Abandon),
        }
        Flow::Close
    }
}

pub(super) fn show_page(address: &str, screen: &mut Screen) {
    screen.transcript.note(Level::Info, format!("Sign in at {address}"));
    if let Some((Wait, page)) = screen.overlays.find() {
        page.text = "Waiting for your browser. If none opened, visit the address above.".into();
    }
}

/// Until the key is stored.
#[derive(Debug)]
struct Wait;

impl Handler for Wait {
    type Widget = Page;

    fn handle(&mut self, _: Closed, cx: Cx<Self>) -> Flow {
        // Plain mode closes a page as soon as it has been read out.
        if cx.screen.plain.is_none() {
            cx.core.start(Job::Abandon);
        }
        Flow::Close
    }
}

pub(super) fn finish_login(
    name: &str,
    result: Result<Box<Loaded>, String>,
    core: &mut Core,
    screen: &mut Screen,
) {
    screen.overlays.close::<Wait>();
    match result {
        Ok(loaded) => super::adopt(*loaded, core, screen),
        Err(why) => return screen.transcript.note(Level::Error, why),
    }
    screen.overlays.close::<Wizard>();
    if core.found.keys.get(name).is_none_or(|source| *source == KeySource::Environment) {
        let why = "The key is stored, but the one in your environment wins until you unset it.";
        screen.transcript.note(Level::Warning, why);
    }
    let owner = PROVIDERS.iter().find(|row| row.keys.contains(&name));
    match owner.and_then(|row| default_model(row.name)) {
        Some(model) => report(models::set(&model, core), screen),
        None => models::open(core, screen),
    }
}

#[derive(Debug)]
struct AskAddress;

impl Handler for AskAddress {
    type Widget = Field;

    fn handle(&mut self, entered: Entered, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        let Entered::Text(address) = entered else { return Flow::Close };
        let saved = match address.split_once("://") {
            Some(("http" | "https", _)) => save_address(OWN_SERVER, &address, core),
            _ => Err("An address starts with http:// or https://.".into()),
        };
        widget.error = saved.err();
        if widget.error.is_some() {
            return Flow::Stay;
        }
        screen.overlays.close::<Wizard>();
        models::open(core, screen);
        Flow::Close
    }
}
