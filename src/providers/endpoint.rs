//! Where a provider is and how to speak to it, from its row, the settings and the environment.

use url::Url;

use super::vendors::{PROVIDERS, Provider, provider};
use crate::domain::settings::ProviderSettings;
use crate::domain::{Api, Endpoint, Settings};

/// Reads a variable. Of a key, it matters only whether there is one.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A provider that is built in, or in the settings, or both.
#[derive(Clone, Copy)]
pub struct Service<'a> {
    pub name: &'a str,
    pub row: Option<&'static Provider>,
    own: Option<&'a ProviderSettings>,
    var: Lookup<'a>,
}

/// The built-in providers in order of preference, then the user's own.
pub fn services<'a>(
    settings: &'a Settings,
    var: Lookup<'a>,
) -> impl Iterator<Item = Service<'a>> + Clone {
    let built_in = PROVIDERS.iter().map(move |row| {
        let own = settings.providers.iter().find(|(name, _)| name.eq_ignore_ascii_case(row.name));
        Service { name: row.name, row: Some(row), own: own.map(|(_, own)| own), var }
    });
    let added = settings.providers.iter().filter(|(name, _)| provider(name).is_none());
    built_in.chain(added.map(move |(name, own)| Service { name, row: None, own: Some(own), var }))
}

impl Service<'_> {
    /// Whether it has a key, an address or settings.
    pub fn is_configured(&self) -> bool {
        self.own.is_some() || self.has_address() || self.key_name().is_some()
    }

    /// Whether the user has said where it is.
    pub fn has_address(&self) -> bool {
        self.address().is_some()
    }

    /// A variable that is blank counts as unset.
    fn var(&self, name: &str) -> Option<String> {
        Some((self.var)(name)?.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// With the name of what holds it.
    fn address(&self) -> Option<(String, String)> {
        let variable = self.row.map(|row| row.address_variable);
        let set = variable.and_then(|name| Some((self.var(name)?, name.to_owned())));
        set.or_else(|| Some((self.own?.base_url.clone()?, self.setting("base_url"))))
    }

    fn setting(&self, key: &str) -> String {
        format!("providers.{}.{key}", self.name)
    }

    fn key_name(&self) -> Option<String> {
        let usual =
            || self.row?.keys.iter().rfind(|key| self.var(key).is_some()).map(ToString::to_string);
        self.own.and_then(|own| own.key_variable.clone()).or_else(usual)
    }

    pub fn endpoint(&self) -> Result<Endpoint, String> {
        let like = self.own.and_then(|own| own.like.as_deref()).map(|name| {
            provider(name)
                .ok_or_else(|| format!("{}: there is no provider {name}.", self.setting("like")))
        });
        let row = like.transpose()?.or(self.row);
        let url = match (self.address(), row) {
            (Some((address, source)), _) => parse(&address, row).ok_or_else(|| {
                format!("{source} must be a URL that starts with http:// or https://.")
            })?,
            (None, Some(row)) => row.home_url(),
            (None, None) => {
                return Err(format!("Set {} in the settings.", self.setting("base_url")));
            }
        };
        let mut hosted = PROVIDERS.iter().filter(|row| !row.local);
        let owner = hosted.find(|row| row.home_url().origin() == url.origin());
        let key_name = self.key_name();
        if let Some(owner) = owner.filter(|_| key_name.is_none()) {
            let variable =
                self.row.map_or_else(|| self.setting("key_variable"), |row| row.keys[0].into());
            return Err(format!("Set {variable} to a key from {}.", owner.key_page));
        }
        // Far more servers imitate OpenAI's older protocol than its newer one.
        let imitates = owner.is_none_or(|owner| owner.name != "openai");
        let usual_api = row.filter(|row| row.name != "openai" || !imitates).map(|row| row.api);
        Ok(Endpoint {
            provider: self.name.to_owned(),
            vendor: owner.or(row).map_or("openai", |vendor| vendor.name).to_owned(),
            api: self.own.and_then(|own| own.api).or(usual_api).unwrap_or(Api::ChatCompletions),
            base_url: url.as_str().trim_end_matches('/').to_owned(),
            first_party: owner.is_some(),
            key_name,
        })
    }
}

/// Takes an address as the vendor's own tools do: most add the API's path to a bare host, and
/// Ollama's need neither scheme nor port.
fn parse(address: &str, row: Option<&Provider>) -> Option<Url> {
    let is_bare = row.is_some_and(|row| row.local) && !address.contains("://");
    let address = if is_bare { format!("http://{address}") } else { address.to_owned() };
    let mut url =
        Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let Some(home) = row.filter(|row| row.name != "openai").map(Provider::home_url) else {
        return Some(url);
    };
    if url.path() == "/" {
        url.set_path(home.path());
    }
    if is_bare && url.port().is_none() && !address.ends_with(":80") {
        url.set_port(home.port()).ok()?;
    }
    Some(url)
}

/// What to check when the endpoint's address may be wrong.
pub fn address_source(endpoint: &Endpoint) -> String {
    let setting = || format!("providers.{}.base_url", endpoint.provider);
    provider(&endpoint.provider).map_or_else(setting, |row| row.address_variable.to_owned())
}

/// What to do about an endpoint that does not accept the key, or the lack of one.
pub fn key_advice(endpoint: &Endpoint) -> String {
    let host = endpoint.host();
    let page = provider(&endpoint.vendor).filter(|_| endpoint.first_party).map(|row| row.key_page);
    let source = page.map_or_else(|| "for that server".to_owned(), |page| format!("from {page}"));
    let (problem, variable) = match (&endpoint.key_name, provider(&endpoint.provider)) {
        (Some(name), _) => (format!("rejected the key in {name}"), "it"),
        (None, Some(row)) => ("needs a key".to_owned(), row.keys[0]),
        (None, None) => {
            let name = &endpoint.provider;
            return format!(
                "{host} needs a key. Name its variable in providers.{name}.key_variable."
            );
        }
    };
    format!("{host} {problem}. Set {variable} to a valid key {source}, or store one with /login.")
}
