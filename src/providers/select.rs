//! The providers, and how a model's name and the environment pick one.

use url::Url;

use super::catalogue;
use crate::domain::{
    ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, Api, Endpoint, Model, OPENAI_API_KEY,
};

struct Provider {
    name: &'static str,
    api: Api,
    home: &'static str,
    address_variable: &'static str,
    /// The usual key comes first. When several are set the last wins.
    keys: &'static [&'static str],
    key_page: &'static str,
    default_model: &'static str,
    /// Asked of a server on this machine when the user names no model.
    default_local_model: &'static str,
}

/// In order of preference.
const PROVIDERS: [Provider; 2] = [
    Provider {
        name: "anthropic",
        api: Api::AnthropicMessages,
        home: "https://api.anthropic.com",
        address_variable: "ANTHROPIC_BASE_URL",
        keys: &[ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN],
        key_page: "https://platform.claude.com/settings/keys",
        default_model: "claude-sonnet-5-5",
        default_local_model: "claude-sonnet-5-5",
    },
    Provider {
        name: "openai",
        api: Api::ChatCompletions,
        home: "https://api.openai.com/v1",
        address_variable: "OPENAI_BASE_URL",
        keys: &[OPENAI_API_KEY],
        key_page: "https://platform.openai.com/api-keys",
        default_model: "gpt-6.1-terra",
        default_local_model: "default",
    },
];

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
        let id =
            if endpoint.is_local() { provider.default_local_model } else { provider.default_model };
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

fn named(name: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name))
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

    fn is_configured(&self, var: Lookup) -> bool {
        var(self.address_variable).is_some() || self.key_name(var).is_some()
    }

    fn endpoint(&self, var: Lookup) -> Result<Endpoint, String> {
        let address = var(self.address_variable).unwrap_or_else(|| self.home.to_owned());
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            format!("{} must be a URL that starts with http:// or https://.", self.address_variable)
        })?;
        let first_party = Url::parse(self.home).is_ok_and(|home| home.origin() == url.origin());
        let key_name = self.key_name(var);
        if first_party && key_name.is_none() {
            return Err(format!("Set {} to a key from {}.", self.keys[0], self.key_page));
        }
        let address = address.trim_end_matches('/');
        // Messages adds the version itself, but people used to other clients include it.
        let unversioned =
            address.strip_suffix("/v1").filter(|_| self.api == Api::AnthropicMessages);
        Ok(Endpoint {
            provider: self.name.to_owned(),
            api: self.api,
            base_url: unversioned.unwrap_or(address).to_owned(),
            first_party,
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
