//! What the user has set up for the tools that need more than files and a shell.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Settings;
use super::lsp::LanguageServer;
use super::setup::Found;
use super::ssh::SshHost;

pub const SEARXNG_URL: &str = "SEARXNG_URL";

/// Each service, its key's variable, its address's variable, and its own address. The first that is
/// set up is used.
pub const SEARCH_SERVICES: [(Engine, Option<&str>, &str, Option<&str>); 3] = [
    (Engine::Tavily, Some("TAVILY_API_KEY"), "TAVILY_BASE_URL", Some("https://api.tavily.com")),
    (Engine::Brave, Some("BRAVE_API_KEY"), "BRAVE_BASE_URL", Some("https://api.search.brave.com")),
    (Engine::SearXNG, None, SEARXNG_URL, None),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Equipment {
    pub project: PathBuf,
    /// Whether a language server that the user has not named may start without a question.
    pub is_trusted: bool,
    pub language_servers: Vec<LanguageServer>,
    pub hosts: Vec<SshHost>,
    pub search: Option<SearchService>,
    pub fetch_through_proxy: bool,
    pub computer_use: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchService {
    pub engine: Engine,
    pub address: String,
    pub key_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    Tavily,
    Brave,
    SearXNG,
}

impl Equipment {
    pub fn new(project: PathBuf, settings: &Settings, found: &Found) -> Self {
        let search = SEARCH_SERVICES.into_iter().find_map(|(engine, key, variable, home)| {
            let address = found.addresses.get(variable).cloned().or(home.map(String::from))?;
            let service = SearchService { engine, address, key_name: key.map(String::from) };
            key.is_none_or(|key| found.keys.contains_key(key)).then_some(service)
        });
        Self {
            project,
            is_trusted: found.is_trusted,
            language_servers: settings.lsp_servers.clone(),
            hosts: found.hosts.clone(),
            search,
            fetch_through_proxy: settings.fetch_through_proxy,
            computer_use: settings.computer_use,
        }
    }
}
