//! The providers as things to set up: which take a key, and what stands in until there is one.

use super::catalogue;
use super::endpoint::{Lookup, services};
use crate::domain::{Api, Endpoint, Model, Settings};

/// A provider that a key can be stored for.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub name: String,
    pub title: String,
    /// The variables that may hold its key. There is at least one, and the usual one is first.
    pub keys: Vec<String>,
    /// May be empty.
    pub key_page: String,
    pub address: String,
}

pub fn accounts(settings: &Settings, var: Lookup) -> Vec<Account> {
    let accounts = services(settings, var).filter_map(|service| {
        let (row, endpoint) = (service.row, service.endpoint().ok());
        let mut keys: Vec<_> = row.iter().flat_map(|it| it.keys).map(|it| it.to_string()).collect();
        let own = endpoint.as_ref().and_then(|endpoint| endpoint.key_name.clone());
        if let Some(own) = own.filter(|own| !keys.contains(own)) {
            keys = vec![own];
        }
        let address = endpoint.map(|it| it.base_url).or(row.map(|row| row.home.into()))?;
        (!keys.is_empty()).then(|| Account {
            name: service.name.into(),
            title: row.map_or(service.name, |row| row.title).into(),
            keys,
            key_page: row.map_or("", |row| row.key_page).into(),
            address,
        })
    });
    accounts.collect()
}

/// Holds a model's place until the user has set one up. It is never sent a request.
pub fn no_model() -> Model {
    let endpoint = Endpoint {
        provider: String::new(),
        vendor: String::new(),
        api: Api::ChatCompletions,
        base_url: String::new(),
        first_party: false,
        key_name: None,
    };
    catalogue::describe("", endpoint)
}
