//! `wych auth`: stores, removes and lists keys. It never shows one.

use std::io::{self, IsTerminal, Read, Write};

use super::load::Sources;
use super::sign_in::sign_in;
use crate::domain::OPENROUTER_API_KEY;
use crate::domain::equipment::SEARCH_SERVICES;
use crate::domain::setup::{KeySource, Loaded};
use crate::host::auth::Store;
use crate::providers::{Account, accounts};
use crate::runtime::launch::{block_on, print};

const MAX_KEY_BYTES: u64 = 64 << 10;

#[derive(Debug)]
pub enum Auth {
    Login { provider: Option<String>, paste: bool },
    Logout { provider: Option<String> },
    Status,
}

/// Returns the exit code.
pub fn auth(action: Auth) -> Result<u8, String> {
    let sources = Sources::locate(false)?;
    let store = Store::in_home(&sources.wych_home);
    let Loaded { files, found, .. } = sources.load()?;
    let settings = crate::domain::settings::Layers { files, ..Default::default() }.settings()?;
    let accounts = accounts(&settings, &|name| found.var(name));
    let stored = store.keys()?;
    match action {
        Auth::Login { provider, paste } => {
            let account = choose(provider, accounts)?;
            store.set(&account.keys[0], &obtain_key(&account, paste)?)?;
            print(&format!("Stored the key for {} in {}.", account.title, store.0.display()))?;
            let in_environment =
                |key: &&String| found.keys.get(*key) == Some(&KeySource::Environment);
            if let Some(name) = account.keys.iter().find(in_environment) {
                print(&format!("{name} is set, and wins over it until you unset it."))?;
            }
        }
        Auth::Logout { provider } => {
            let has_key = |it: &Account| it.keys.iter().any(|key| stored.contains_key(key));
            let account = match (provider, accounts.iter().filter(|it| has_key(it)).count()) {
                (None, 0) => return Err("No key is stored.".into()),
                (None, _) => choose(None, accounts.into_iter().filter(has_key).collect())?,
                (provider, _) => choose(provider, accounts)?,
            };
            if !has_key(&account) {
                return Err(format!("No key is stored for {}.", account.title));
            }
            account.keys.iter().try_for_each(|name| store.remove(name))?;
            print(&format!("Removed the key for {}. It stays valid there.", account.title))?;
        }
        Auth::Status => {
            for Account { name, keys, .. } in &accounts {
                for (key, source) in keys.iter().filter_map(|key| found.keys.get_key_value(key)) {
                    print(&format!("{name:<12}{key} from {source}"))?;
                }
            }
            let search = SEARCH_SERVICES.into_iter().filter_map(|(_, key, ..)| key);
            let search: Vec<_> = search.filter_map(|key| found.keys.get_key_value(key)).collect();
            for (key, source) in &search {
                print(&format!("{:<12}{key} from {source}", "web search"))?;
            }
            if found.keys.len() == search.len() {
                print("No keys. `wych auth login` stores one.")?;
                return Ok(1);
            }
        }
    }
    Ok(0)
}

/// The account called `name`, or the only one, or the one that the user picks.
fn choose(name: Option<String>, mut accounts: Vec<Account>) -> Result<Account, String> {
    let names = accounts.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
    let name = match name {
        Some(name) => name,
        None if accounts.len() == 1 => return Ok(accounts.remove(0)),
        None if io::stdin().is_terminal() => ask(&accounts).map_err(|it| it.to_string())?,
        None => return Err(format!("Name a provider: {names}.")),
    };
    let is_meant = |(at, it): &(usize, Account)| {
        it.name.eq_ignore_ascii_case(&name) || name.parse() == Ok(at + 1)
    };
    let found = accounts.into_iter().enumerate().find(is_meant).map(|(_, account)| account);
    found.ok_or_else(|| format!("There is no provider `{name}`. The providers are {names}."))
}

fn ask(accounts: &[Account]) -> io::Result<String> {
    let mut terminal = io::stderr();
    for (number, account) in (1..).zip(accounts) {
        writeln!(terminal, "{number:>3}  {}", account.name)?;
    }
    write!(terminal, "Which provider? ")?;
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default().trim().into())
}

fn obtain_key(account: &Account, paste: bool) -> Result<String, String> {
    let unreadable = |error| format!("Cannot read the key: {error}");
    if !io::stdin().is_terminal() {
        return io::read_to_string(io::stdin().take(MAX_KEY_BYTES)).map_err(unreadable);
    }
    if account.keys[0] == OPENROUTER_API_KEY && !paste {
        let announce = |page: &str| {
            drop(print(&format!("Sign in at {page}\nWith no browser here, use --paste.")));
        };
        return block_on(sign_in(&account.address, announce))?;
    }
    if !account.key_page.is_empty() {
        print(&format!("Keys are at {}", account.key_page))?;
    }
    rpassword::prompt_password(format!("Key for {} (not shown): ", account.title))
        .map_err(unreadable)
}
