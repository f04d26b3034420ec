//! The machines that the user has enrolled, and the one way that `ssh` is run for them.

use std::net::Ipv6Addr;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings;

pub const FILE: &str = "ssh.json";
pub const HOSTS: &str = "hosts";
/// Where `wych ssh keygen` puts keys, in wych's home.
pub const KEY_FOLDER: &str = "ssh";
/// The exit code by which `ssh` says that it failed itself.
pub const FAILED: i32 = 255;

/// On the command line, these win over the user's `ssh_config`.
const OPTIONS: [&str; 8] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=accept-new",
    "ConnectTimeout=10",
    "ServerAliveInterval=30",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// A misspelt field would connect as someone else, or to somewhere else.
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub struct SshHost {
    pub name: String,
    pub host: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<NonZeroU16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity_file: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// The entries in `text`, the content of `path`, as they are written.
pub fn entries(path: &Path, text: &str) -> Result<Vec<Value>, String> {
    let mut values = settings::parse(path, text)?;
    let is_empty = values.as_object().is_some_and(|it| it.is_empty());
    match values[HOSTS].take() {
        Value::Array(entries) => Ok(entries),
        _ if is_empty => Ok(Vec::new()),
        _ => Err(format!("{}: expected a list under `{HOSTS}`", path.display())),
    }
}

pub fn check_name(name: &str) -> Result<(), String> {
    if is_word(name, "_-") && !name.starts_with('_') && name == name.to_lowercase() {
        return Ok(());
    }
    Err(format!("name: {name:?} must be a-z, 0-9, `_` and `-`, and start with a letter or digit"))
}

/// Whether `ssh` would take this for no option, and a shell in a `ProxyCommand` for one plain word.
fn is_word(text: &str, marks: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || marks.contains(c);
    !text.is_empty() && !text.starts_with('-') && text.chars().all(is_plain)
}

impl SshHost {
    /// Reads one of the [`entries`] of the file at `path`, where a key's relative path starts.
    pub fn read(entry: &Value, path: &Path, home: &Path) -> Result<Self, String> {
        let mut this: Self =
            serde_path_to_error::deserialize(entry).map_err(|it| it.to_string())?;
        this.identity_file = this.identity_file.map(|key| match key.strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => path.with_file_name("").join(key),
        });
        this.check().map(|()| this)
    }

    pub fn check(&self) -> Result<(), String> {
        let Self { name, host, user, identity_file, .. } = self;
        check_name(name)?;
        if !is_word(host, "._-") && host.parse::<Ipv6Addr>().is_err() {
            return Err(format!("host: {host:?} must be a name or address, without user or port"));
        }
        if let Some(user) = user.as_ref().filter(|user| !is_word(user, "._-@")) {
            return Err(format!("user: {user:?} is no user name"));
        }
        let is_special = |c: char| c.is_control() || "\"\\$".contains(c);
        if identity_file.as_ref().is_some_and(|key| key.to_string_lossy().contains(is_special)) {
            return Err("identityFile: ssh cannot take a path with `\"`, `\\` or `$`".into());
        }
        Ok(())
    }

    /// The arguments with which `ssh` runs `command` there.
    pub fn arguments(&self, command: &str) -> Vec<String> {
        let mut options = OPTIONS.map(String::from).to_vec();
        options.extend(self.user.iter().map(|user| format!("User={user}")));
        options.extend(self.port.iter().map(|port| format!("Port={port}")));
        if let Some(key) = &self.identity_file {
            // After `-i` with a missing file, ssh would go on to the user's usual keys.
            let key = key.to_string_lossy().replace('%', "%%");
            options.extend([format!("IdentityFile=\"{key}\""), "IdentitiesOnly=yes".into()]);
        }
        let options = options.into_iter().flat_map(|option| ["-o".into(), option]);
        options.chain(["-T", "--", &self.host, command].map(String::from)).collect()
    }

    /// As in `deploy@example.com port 2222`.
    pub fn destination(&self) -> String {
        let user = self.user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
        let port = self.port.map(|port| format!(" port {port}")).unwrap_or_default();
        format!("{user}{}{port}", self.host)
    }
}
