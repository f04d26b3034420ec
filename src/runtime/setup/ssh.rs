//! `wych ssh`, and the reading of `ssh.json`.

use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::json;

use super::load::Sources;
use crate::domain::settings::{Change, Edit, Grant, Layers};
use crate::domain::setup::Loaded;
use crate::domain::ssh::{self, FILE, HOSTS, KEY_FOLDER, SshHost};
use crate::host::private;
use crate::host::settings::{self, Access};
use crate::host::shell::Shell;
use crate::runtime::launch::{block_on, print};

const MAX_OUTPUT_BYTES: usize = 64 << 10;
/// What the trust question calls a project's host.
const GRANT: &str = "SSH host";

#[derive(Debug)]
pub enum Ssh {
    Keygen { name: String, rsa: bool },
    Add(SshHost),
    Test(String),
    List,
    Remove(String),
}

/// The user's hosts, and over them those of the project that the user `admits`.
pub fn hosts(
    sources: &Sources,
    mut admits: impl FnMut(Grant) -> bool,
    warnings: &mut Vec<String>,
) -> Vec<SshHost> {
    let own = sources.wych_home.join(FILE);
    let project = Some(sources.project.join(".wych").join(FILE)).filter(|path| *path != own);
    let mut hosts: Vec<SshHost> = Vec::new();
    for path in [&own].into_iter().chain(&project) {
        let entries = settings::read(path).and_then(|text| ssh::entries(path, &text));
        let entries = entries.inspect_err(|why| warnings.push(format!("Ignored {why}")));
        for (entry, number) in entries.unwrap_or_default().iter().zip(1..) {
            match SshHost::read(entry, path, &sources.home) {
                Err(why) => {
                    warnings.push(format!("{}: ignored host {number}: {why}", path.display()))
                }
                Ok(host) if *path == own || admits(Grant::new(path, GRANT, entry)) => {
                    hosts.retain(|other| other.name != host.name);
                    hosts.push(host);
                }
                Ok(_) => {}
            }
        }
    }
    hosts
}

/// Returns the exit code.
pub fn ssh(action: Ssh, trusts_all: bool) -> Result<u8, String> {
    let sources = Sources::locate(trusts_all)?;
    let Loaded { files, found, mut warnings } = sources.load()?;
    let shell = sources.shell(&Layers { files, ..Layers::default() }.settings()?);
    let withheld: Vec<_> = found.withheld.into_iter().filter(|it| it.key == GRANT).collect();
    let ignored = Grant::summary(&withheld, &sources.project).into_iter();
    warnings.extend(ignored.map(|it| format!("Ignored without --trust: {it}")));
    warnings.iter().for_each(|it| eprintln!("{}", wych_widgets::text::printable(it)));

    let file = sources.wych_home.join(FILE);
    let said = match action {
        Ssh::Keygen { name, rsa } => keygen(&name, rsa, &sources, &shell)?,
        Ssh::Add(host) => add(host, &file, &sources)?,
        Ssh::Test(name) => {
            let host = found.hosts.iter().find(|host| host.name == name);
            test(
                host.ok_or_else(|| format!("There is no host `{name}`. See `wych ssh list`."))?,
                &shell,
            )?
        }
        Ssh::List if found.hosts.is_empty() => "No hosts. `wych ssh add` enrols one.".into(),
        Ssh::List => found.hosts.iter().map(row).collect::<Vec<_>>().join("\n"),
        Ssh::Remove(name) => {
            settings::update(&file, Access::OwnerOnly, |text| {
                match without(&name, &file, text)? {
                    rest if rest == text => {
                        Err(format!("{} has no host `{name}`.", file.display()))
                    }
                    rest => Ok(rest),
                }
            })?;
            format!("Removed {name}. Its key, if it has one, is still here and on the host.")
        }
    };
    print(&said).map(|()| 0)
}

fn row(host: &SshHost) -> String {
    let key = host.identity_file.as_ref().map(|key| format!("key {}", key.display()));
    let cells = [Some(format!("{:<14}", host.name)), Some(host.destination()), key];
    cells.into_iter().flatten().chain(host.description.clone()).collect::<Vec<_>>().join("  ")
}

fn keygen(name: &str, rsa: bool, sources: &Sources, shell: &Shell) -> Result<String, String> {
    ssh::check_name(name)?;
    let folder = sources.wych_home.join(KEY_FOLDER);
    let (key, public) = (folder.join(name), folder.join(format!("{name}.pub")));
    if let Some(path) = [&key, &public].into_iter().find(|path| path.exists()) {
        return Err(format!(
            "{} exists, and is left as it is. Choose another name.",
            path.display()
        ));
    }
    let made = private::make_folder_of(&key);
    made.map_err(|error| format!("{}: {error}", folder.display()))?;
    let kind: &[&str] = if rsa { &["-t", "rsa", "-b", "4096"] } else { &["-t", "ed25519"] };
    let (comment, path) = (format!("wych-{name}"), key.to_string_lossy());
    run(shell, "ssh-keygen", &[kind, &["-q", "-N", "", "-C", &comment, "-f", &path]].concat())?;
    let quoted = shlex::try_quote(&path).map_err(|error| error.to_string())?;
    Ok(format!(
        "Made {path}, without a passphrase. Its public key:\n\n{}\nInstall it, and enrol the host:\n\n  \
         ssh-copy-id -i {quoted}.pub USER@HOST\n  wych ssh add {name} HOST --user USER --key {quoted}",
        settings::read(&public)?,
    ))
}

fn add(mut host: SshHost, file: &Path, sources: &Sources) -> Result<String, String> {
    host.identity_file = host.identity_file.map(|key| find_key(&key, sources)).transpose()?;
    host.check()?;
    let change = Change { key: HOSTS.into(), edit: Edit::Add(json!(host)) };
    let name = &host.name;
    settings::update(file, Access::OwnerOnly, |text| {
        if without(name, file, text)? != text {
            return Err(format!("`{name}` is enrolled already. `wych ssh rm {name}` removes it."));
        }
        change.apply(file, text)
    })?;
    Ok(format!("Enrolled {name}: {}. Try it with `wych ssh test {name}`.", host.destination()))
}

fn find_key(written: &Path, sources: &Sources) -> Result<PathBuf, String> {
    let in_home = written.strip_prefix("~").map(|rest| sources.home.join(rest));
    let key = in_home.unwrap_or_else(|_| sources.project.join(written));
    if key.is_file() { Ok(key) } else { Err(format!("--key: {} is not a file.", key.display())) }
}

/// `text`, the content of `file`, without the host called `name`.
fn without(name: &str, file: &Path, text: &str) -> Result<String, String> {
    let mut named = ssh::entries(file, text)?.into_iter().filter(|entry| entry["name"] == name);
    named.try_fold(text.to_owned(), |text, entry| {
        Change { key: HOSTS.into(), edit: Edit::Remove(entry) }.apply(file, &text)
    })
}

fn test(host: &SshHost, shell: &Shell) -> Result<String, String> {
    run(shell, "ssh", &host.arguments("exit 0"))?;
    Ok(format!("{} works: {} ran a command.", host.name, host.destination()))
}

fn run(shell: &Shell, program: &str, arguments: &[impl AsRef<str>]) -> Result<(), String> {
    let mut command = shell.command(program);
    command.args(arguments.iter().map(AsRef::as_ref));
    let output =
        block_on(async { shell.spawn(&mut command)?.output(&[], MAX_OUTPUT_BYTES).await })?;
    let Output { status, stderr, .. } =
        output.map_err(|it| format!("Cannot run {program}: {it}."))?;
    let said = String::from_utf8_lossy(&stderr).replace('\r', "");
    if status.success() {
        Ok(())
    } else {
        Err(format!("{program} failed ({status}).\n{}", said.trim()))
    }
}
