//! Gathers the servers from all the files that name any. Everything here blocks.

use std::path::{Path, PathBuf};

use crate::domain::mcp::{Entry, KEY};
use crate::domain::settings::{Grant, Layer, Scope};
use crate::host::files::{MAX_NAMED_BYTES, read_named};
use crate::host::mcp::files::{self, Configs, Listed};
use crate::runtime::setup::load::Sources;

pub const FILE: &str = "mcp.json";
const FLAG: &str = "--mcp-config";

/// What the command line says of servers, and what has been read.
#[derive(Clone, Default)]
pub struct Named {
    pub(super) configs: Configs,
    flags: Vec<(PathBuf, Listed)>,
    is_strict: bool,
}

impl Named {
    /// Each of `configs` is JSON or a path. They are read only now, as one may be a pipe.
    pub fn from_flags(configs: &[String], is_strict: bool) -> Result<Self, String> {
        let read = |config: &String| {
            if config.trim_start().starts_with('{') {
                return Ok((FLAG.into(), files::in_text(Path::new(FLAG), config)?));
            }
            let bytes = read_named(config.as_ref(), MAX_NAMED_BYTES);
            let bytes = bytes.map_err(|it| format!("{FLAG}: {config}: {it}"))?;
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            Ok((config.into(), files::in_text(Path::new(config), &text)?))
        };
        let flags = configs.iter().map(read).collect::<Result<_, String>>()?;
        Ok(Self { flags, is_strict, ..Self::default() })
    }
}

/// The servers that one file names.
pub struct List {
    path: PathBuf,
    is_users: bool,
    servers: Result<Listed, String>,
}

impl List {
    /// Takes them out of a settings file, whose values the reducer gets.
    pub fn take(file: &mut Layer) -> Self {
        let taken = file.values.as_object_mut().and_then(|values| values.shift_remove(KEY));
        let servers = taken.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        Self { path: file.path.clone(), is_users: file.project.is_none(), servers: Ok(servers) }
    }
}

/// Of two servers with one name, the later file's counts. A project's counts only if the user
/// `admits` it as it is written.
pub fn gather(
    sources: &Sources,
    in_settings: Vec<List>,
    warnings: &mut Vec<String>,
    mut admits: impl FnMut(Grant) -> bool,
) -> Vec<Entry> {
    let Named { configs, flags, is_strict } = &sources.servers;
    let mut lists = if *is_strict { Vec::new() } else { in_files(sources, in_settings) };
    let flags = flags.iter().cloned();
    lists.extend(flags.map(|(path, servers)| List { path, is_users: true, servers: Ok(servers) }));

    let mut entries: Vec<Entry> = Vec::new();
    for List { path, is_users, servers } in lists {
        warnings.extend(servers.as_ref().err().map(|why| format!("Ignored {why}")));
        for (name, value) in servers.unwrap_or_default() {
            let (entry, grant) = Entry::in_file(&name, &path, &value);
            let digest = grant.digest.clone();
            if is_users || admits(grant) {
                configs.keep(digest, value, is_users);
                entries.retain(|earlier| earlier.prefix() != entry.prefix());
                entries.push(entry);
            }
        }
    }
    entries
}

fn in_files(sources: &Sources, in_settings: Vec<List>) -> Vec<List> {
    let Sources { project, home, wych_home, .. } = sources;
    let read = |path: PathBuf, is_users| List { servers: files::read(&path), path, is_users };
    let path = home.join(".claude.json");
    let claude = List { servers: files::read_claude(&path, project), path, is_users: true };
    let mut lists = vec![claude, read(wych_home.join(FILE), true)];
    lists.push(read(project.join(".mcp.json"), false));
    if project.join(".wych") != *wych_home {
        lists.push(read(project.join(".wych").join(FILE), false));
    }
    lists
        .retain(|it| sources.selection.has(if it.is_users { Scope::User } else { Scope::Project }));
    lists.extend(in_settings);
    lists.sort_by_key(|list| !list.is_users);
    lists
}
