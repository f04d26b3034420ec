//! `wych mcp add`, `list`, `remove`, `login` and `logout`.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::mpsc::unbounded_channel;

use super::load::FILE;
use crate::domain::mcp::{Config, Done, Entry, Job, KEY, Origin, Server, Status, plain};
use crate::domain::settings::{Change, Edit, Grant, Layers, lookup, parse};
use crate::domain::setup::Loaded;
use crate::domain::{OpIds, Settings};
use crate::host::mcp::{Hub, SignIn, Tokens};
use crate::host::settings::{self, Access};
use crate::runtime::launch::{block_on, print};
use crate::runtime::setup::load::{LOCAL_FILE, Sources};
use crate::runtime::setup::save;
use crate::ui::mcp::{NONE, summary};

#[derive(Debug)]
pub enum Mcp {
    Add { name: String, config: Value, scope: McpScope },
    Remove { name: String, scope: Option<McpScope> },
    List { trust: bool },
    Login { name: String, trust: bool },
    Logout { name: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum McpScope {
    User,
    Project,
    Local,
}

/// Returns the exit code.
pub fn mcp(action: Mcp) -> Result<u8, String> {
    let trust = matches!(action, Mcp::List { trust: true } | Mcp::Login { trust: true, .. });
    let sources = Sources::locate(trust)?;
    match action {
        Mcp::Add { name, config, scope } => print(&sources.add(&name, config, scope)?)?,
        Mcp::Remove { name, scope } => print(&sources.remove(&name, scope)?)?,
        Mcp::List { .. } => return sources.connect(None),
        Mcp::Login { name, .. } => return sources.connect(Some(&name)),
        Mcp::Logout { name } if Tokens::forget(&sources.wych_home, &name)? => {
            print(&format!("Removed the tokens for {name}. They stay valid there."))?;
        }
        Mcp::Logout { name } => return Err(format!("No tokens are stored for {name}.")),
    }
    Ok(0)
}

impl Sources {
    fn add(&self, name: &str, config: Value, scope: McpScope) -> Result<String, String> {
        if name.is_empty() || plain(name) != name {
            return Err("A server's name may hold only letters, digits, - and _.".into());
        }
        Config::read(&config)?.transport().map_err(|why| format!("Not added: {why}."))?;
        let path = self.file(scope);
        let (key, exists) = self.key(&path, name)?;
        if exists {
            return Err(format!("{} has {name} already. Remove it first.", path.display()));
        }
        self.edit(scope, &path, &Change::set(&key, config.clone()))?;
        if scope != McpScope::User {
            // What the user puts into a project's file needs no question.
            self.trust().record(vec![Entry::in_file(name, &path, &config).1.digest], true)?;
        }
        Ok(format!("Added {name} to {}.", path.display()))
    }

    /// Without a `scope`, from the file whose entry counts.
    fn remove(&self, name: &str, scope: Option<McpScope>) -> Result<String, String> {
        let (project, user) = (self.project.join(".wych"), &self.wych_home);
        let files = [
            (McpScope::Local, project.join(LOCAL_FILE)),
            (McpScope::Project, project.join("settings.json")),
            (McpScope::Project, project.join(FILE)),
            (McpScope::User, user.join("settings.json")),
            (McpScope::User, user.join(FILE)),
        ];
        for (scope, path) in files.into_iter().filter(|it| scope.is_none_or(|scope| it.0 == scope))
        {
            if let (key, true) = self.key(&path, name)? {
                self.edit(scope, &path, &Change { key, edit: Edit::Unset })?;
                Tokens::forget(&self.wych_home, name)?;
                return Ok(format!("Removed {name} from {}.", path.display()));
            }
        }
        let all = Self { trusts_all: true, ..self.clone() }.load()?.found.servers;
        Err(match all.into_iter().find(|entry| entry.name == name).map(|entry| entry.origin) {
            Some(Origin::File { path, .. }) => {
                format!("{name} is in {}. Edit that file to remove it.", path.display())
            }
            _ => format!("There is no MCP server `{name}`."),
        })
    }

    fn file(&self, scope: McpScope) -> PathBuf {
        match scope {
            McpScope::User => self.wych_home.join(FILE),
            McpScope::Project => self.project.join(".wych").join(FILE),
            McpScope::Local => self.project.join(".wych").join(LOCAL_FILE),
        }
    }

    /// Where the server goes in that file, whichever shape it has, and whether it is there.
    fn key(&self, path: &std::path::Path, name: &str) -> Result<(String, bool), String> {
        let values = parse(path, &settings::read(path)?)?;
        let key = match crate::domain::mcp::list_key(&values) {
            _ if !path.ends_with(FILE) => format!("{KEY}.{name}"),
            Some(list) => format!("{list}.{name}"),
            None if values.as_object().is_some_and(|all| all.values().any(Value::is_object)) => {
                name.into()
            }
            None => format!("{KEY}.{name}"),
        };
        let exists = lookup(&values, &key).is_some();
        Ok((key, exists))
    }

    fn edit(&self, scope: McpScope, path: &std::path::Path, change: &Change) -> Result<(), String> {
        match scope {
            // Entries often hold tokens.
            McpScope::User => {
                settings::update(path, Access::OwnerOnly, |text| change.apply(path, text))
            }
            McpScope::Project | McpScope::Local => save(path, change),
        }
    }

    /// Connects to every server, or signs in to one, and says how that went.
    fn connect(&self, login: Option<&str>) -> Result<u8, String> {
        let Loaded { files, found, warnings } = self.load()?;
        let mut withheld = found.withheld;
        withheld.retain(|grant| grant.key.starts_with(KEY));
        let withheld = Grant::summary(&withheld, &self.project).into_iter();
        let withheld = withheld.map(|it| format!("Ignored without --trust: {it}"));
        warnings.into_iter().chain(withheld).try_for_each(|line| print(&line))?;

        let mut entries = found.servers;
        entries.retain(|entry| login.is_none_or(|name| entry.answers_to(name)));
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        match login {
            Some(name) if entries.is_empty() => Err(format!("There is no MCP server `{name}`.")),
            None if entries.is_empty() => print(NONE).map(|()| 0),
            _ => {
                let settings = Layers { files, ..Layers::default() }.settings()?;
                block_on(self.try_servers(entries, &settings, login.is_some()))?
            }
        }
    }

    async fn try_servers(
        &self,
        entries: Vec<Entry>,
        settings: &Settings,
        signs_in_anew: bool,
    ) -> Result<u8, String> {
        let (outbox, mut news) = unbounded_channel();
        let sign_in = if signs_in_anew { SignIn::Browser } else { SignIn::Never };
        let around = self.surroundings(Arc::new(self.shell(settings)), sign_in, outbox);
        let go = std::sync::mpsc::channel().1;
        let mut hub = Hub::start(around, go).map_err(|error| format!("Cannot start: {error}"))?;
        let (mut ids, limits, mut servers) = (OpIds::default(), settings.into(), Vec::new());
        for entry in entries {
            let (link, mut status) = (ids.fresh(), Status::Disabled);
            if signs_in_anew || !entry.is_disabled {
                hub.run(Job::Connect { link, entry: entry.clone(), limits, signs_in_anew });
                status = Status::Connecting;
            }
            servers.push(Server { entry, link, status, offer: None });
        }
        while servers.iter().any(|server| server.status.is_pending())
            && let Some(done) = news.recv().await
        {
            if let Done::Status(_, Status::SigningIn { page, .. }) = &done {
                print(&format!("Sign in at {page}"))?;
            }
            for server in &mut servers {
                match &done {
                    Done::Status(link, it) if *link == server.link => server.status = it.clone(),
                    Done::Offered(link, it) if *link == server.link => {
                        server.offer = Some(it.clone())
                    }
                    _ => {}
                }
            }
        }
        for Server { entry, status, offer, .. } in &servers {
            print(&format!("{}: {}", entry.name, summary(status, offer.as_deref())))?;
        }
        let is_well = |it: &Server| matches!(it.status, Status::Connected | Status::Disabled);
        Ok((!servers.iter().all(is_well)).into())
    }
}
