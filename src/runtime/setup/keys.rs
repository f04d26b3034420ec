//! Gathers keys and addresses. The environment comes first, then `auth.json`, then a trusted `.env`.

use std::collections::BTreeMap;

use super::load::Sources;
use crate::domain::Settings;
use crate::domain::equipment::{SEARCH_SERVICES, SEARXNG_URL};
use crate::domain::settings::Grant;
use crate::domain::setup::{Found, KeySource};
use crate::host::auth::{self, Store};
use crate::host::credentials::{self, Credentials};
use crate::providers::PROVIDERS;
use crate::runtime::launch::var;

/// The first wins.
const DOTENV_FILES: [&str; 2] = [".env.local", ".env"];

#[derive(Default)]
pub struct Keys {
    keys: BTreeMap<String, (String, KeySource)>,
    addresses: BTreeMap<String, String>,
    withheld: Vec<Grant>,
}

impl Keys {
    pub fn gather(
        sources: &Sources,
        settings: &Settings,
        is_trusted: impl Fn(&Grant) -> bool,
    ) -> Result<Self, String> {
        let (mut this, names) = (Self::default(), credentials::names(settings));
        let set = |name: &str| Some((name.to_owned(), var(name)?));
        let variables = PROVIDERS.iter().map(|provider| provider.address_variable);
        let variables = variables.chain(SEARCH_SERVICES.map(|(_, _, address, _)| address));
        this.addresses.extend(variables.filter_map(set));
        this.add(names.iter().filter_map(|name| set(name)), &KeySource::Environment);
        let store = Store::in_home(&sources.wych_home);
        let stored = store.keys()?;
        // One that the environment overrides is no less secret.
        sources.credentials.conceal(stored.values());
        sources.credentials.conceal(var(crate::domain::remote::BRIDGE_TOKEN).iter());
        this.add(stored, &KeySource::File(store.0));

        // An address from the project must never get a key of the user's.
        let keyless = PROVIDERS.iter().filter(|it| !it.keys.iter().any(|key| this.has(key)));
        let is_unnamed = |name| !settings.providers.keys().any(|it| it.eq_ignore_ascii_case(name));
        let keyless = keyless.filter(|provider| is_unnamed(provider.name));
        let open: Vec<_> = keyless.map(|it| it.address_variable).chain([SEARXNG_URL]).collect();
        for path in DOTENV_FILES.map(|name| sources.project.join(name)) {
            for (name, value) in auth::dotenv(&path) {
                let is_key = names.contains(&name) && !this.has(&name);
                let is_address = open.contains(&&*name) && !this.addresses.contains_key(&name);
                if !is_key && !is_address {
                    continue;
                }
                let mut grant = Grant::new(&path, &name, &value.as_str().into());
                if is_key {
                    grant.shown = "a key".into();
                }
                match (is_trusted(&grant), is_key) {
                    (false, _) => this.withheld.push(grant),
                    (true, true) => this.add([(name, value)], &KeySource::File(path.clone())),
                    (true, false) => drop(this.addresses.insert(name, value)),
                }
            }
        }
        Ok(this)
    }

    /// The values go to `credentials`, and only their names to `found`.
    pub fn install(self, credentials: &Credentials, found: &mut Found) {
        credentials.replace(self.keys.iter().map(|(name, (key, _))| (name.clone(), key.clone())));
        found.keys = self.keys.into_iter().map(|(name, (_, source))| (name, source)).collect();
        found.addresses = self.addresses;
        found.withheld.extend(self.withheld);
    }

    /// Whether there is a key of this name, or of another that the same provider takes.
    fn has(&self, name: &str) -> bool {
        let provider = PROVIDERS.iter().find(|provider| provider.keys.contains(&name));
        provider.map_or(&[name][..], |it| it.keys).iter().any(|name| self.keys.contains_key(*name))
    }

    fn add(&mut self, keys: impl IntoIterator<Item = (String, String)>, source: &KeySource) {
        let is_new = |(name, key): &(String, String)| !key.trim().is_empty() && !self.has(name);
        let new: Vec<_> = keys.into_iter().filter(is_new).collect();
        self.keys.extend(new.into_iter().map(|(name, key)| (name, (key, source.clone()))));
    }
}
