//! How a model's name and the environment pick a provider and a model.

use url::Url;

use super::catalogue;
use super::vendors::{PROVIDERS, Provider, provider as named};
use crate::domain::{Api, Endpoint, Model};

const NOTHING_CONFIGURED: &str = "No model is set up. Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or \
    point OPENAI_BASE_URL at a compatible server, such as http://localhost:8080/v1.";

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Resolves `provider/model`, a bare id, or the default model of the configured provider.
/// `var` reads an environment variable; one that is blank counts as unset.
pub fn select(name: Option<&str>, var: Lookup) -> Result<Model, String> {
    let var = &|name: &str| Some(var(name)?.trim().to_owned()).filter(|value| !value.is_empty());
    let Some(name) = name.map(str::trim) else {
        let provider = configured(var).next().ok_or(NOTHING_CONFIGURED)?;
        let endpoint = provider.endpoint(var)?;
        let is_compatible = provider.name == "openai" && endpoint.is_local();
        let id = if is_compatible { Some("default") } else { provider.default_model };
        let id = id.ok_or_else(|| format!("Name a model: --model {}/MODEL.", provider.name))?;
        return Ok(catalogue::describe(id, endpoint));
    };
    let prefixed = name.split_once('/').and_then(|(prefix, id)| Some((named(prefix)?, id)));
    if prefixed.map_or(name, |(_, id)| id).is_empty() {
        return Err("The model's name is empty. Give it as provider/model.".to_owned());
    }
    let (provider, id) = match prefixed {
        Some(pair) => pair,
        None => (provider_of(name, var)?, name),
    };
    Ok(catalogue::describe(id, provider.endpoint(var)?))
}

fn configured(var: Lookup) -> impl Iterator<Item = &'static Provider> {
    PROVIDERS.iter().filter(move |provider| provider.is_configured(var))
}

fn provider_of(id: &str, var: Lookup) -> Result<&'static Provider, String> {
    if let Some(maker) = catalogue::maker(id).and_then(named) {
        // A gateway may serve any maker's models; another maker's own service does not.
        let gateway = configured(var).find(|other| var(other.address_variable).is_some());
        return Ok(gateway.filter(|_| !maker.is_configured(var)).unwrap_or(maker));
    }
    match configured(var).collect::<Vec<_>>()[..] {
        [] => Err(NOTHING_CONFIGURED.to_owned()),
        [only] => Ok(only),
        ref several => {
            let names: Vec<_> = several.iter().map(|one| format!("{}/{id}", one.name)).collect();
            Err(format!("More than one provider could serve {id}. Use {}.", names.join(" or ")))
        }
    }
}

impl Provider {
    fn key_name(&self, var: Lookup) -> Option<&'static str> {
        self.keys.iter().copied().rfind(|key| var(key).is_some())
    }

    /// Whether its key or its address is set.
    pub fn is_configured(&self, var: Lookup) -> bool {
        var(self.address_variable).is_some() || self.key_name(var).is_some()
    }

    pub fn endpoint(&self, var: Lookup) -> Result<Endpoint, String> {
        let address = var(self.address_variable).unwrap_or_else(|| self.home.to_owned());
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            format!("{} must be a URL that starts with http:// or https://.", self.address_variable)
        })?;
        let first_party = Url::parse(self.home).is_ok_and(|home| home.origin() == url.origin());
        let key_name = self.key_name(var);
        if first_party && !self.local && key_name.is_none() {
            return Err(format!("Set {} to a key from {}.", self.keys[0], self.key_page));
        }
        let address = address.trim_end_matches('/');
        // Messages adds the version itself, but people used to other clients include it.
        let unversioned =
            address.strip_suffix("/v1").filter(|_| self.api == Api::AnthropicMessages);
        Ok(Endpoint {
            provider: self.name.to_owned(),
            vendor: self.name.to_owned(),
            api: self.api,
            base_url: unversioned.unwrap_or(address).to_owned(),
            first_party: first_party && matches!(self.name, "openai" | "anthropic"),
            key_name: key_name.map(str::to_owned),
        })
    }
}

/// What to check when the endpoint's address may be wrong.
pub fn address_variable(endpoint: &Endpoint) -> &'static str {
    named(&endpoint.provider).map_or("the provider's address", |provider| provider.address_variable)
}

/// What to do about an endpoint that does not accept the key, or the lack of one.
pub fn key_advice(endpoint: &Endpoint) -> String {
    let (host, provider) = (endpoint.host(), named(&endpoint.provider));
    let page = provider.filter(|_| endpoint.first_party).map(|provider| provider.key_page);
    let source = page.map_or_else(|| "for that server".to_owned(), |page| format!("from {page}"));
    let (problem, variable) = match &endpoint.key_name {
        Some(name) => (format!("rejected the key in {name}"), "it"),
        None => ("needs a key".to_owned(), provider.map_or("its variable", |row| row.keys[0])),
    };
    format!("{host} {problem}. Set {variable} to a valid key {source}, then start wych again.")
}
