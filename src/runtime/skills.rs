//! `wych skills add`: clones a repository into the user's folder of skills.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::launch::print;
use super::setup::load::Sources;
use crate::domain::library::Skill;
use crate::host::instructions::skills_under;

pub fn add(url: &str, name: Option<&str>) -> Result<(), String> {
    let last = url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    let name = name.or(last.rsplit(['/', ':']).next()).unwrap_or_default();
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\']) {
        return Err(format!("`{name}` cannot name a folder of skills. Give another with --name."));
    }
    let shelf = Sources::locate(false)?.wych_home.join("skills");
    let target = shelf.join(name);
    let failed = |error| format!("{}: {error}", target.display());
    if target.exists() {
        update(url, &target)?;
    } else {
        // Hidden until it is known to be whole and to hold a skill.
        fs::create_dir_all(&shelf).map_err(failed)?;
        let draft = tempfile::Builder::new().prefix(".new").tempdir_in(&shelf).map_err(failed)?;
        let clone = draft.path().join(name);
        // A link in a stranger's repository could lead to any file of the user's.
        let options = ["clone", "--quiet", "--depth=1", "--config=core.symlinks=false", "--", url];
        git(Command::new("git").args(options).arg(&clone))?;
        let (skills, problems) = skills_under(&clone);
        if skills.is_empty() {
            let none = format!("Nothing was installed: {url} has no SKILL.md that can be used.");
            return Err([none].into_iter().chain(problems).collect::<Vec<_>>().join("\n"));
        }
        fs::rename(&clone, &target).map_err(failed)?;
    }
    let (skills, problems) = skills_under(&target);
    print(&format!("Installed in {}:", target.display()))?;
    skills.iter().map(describe).chain(problems).try_for_each(|line| print(&line))
}

fn update(url: &str, target: &Path) -> Result<(), String> {
    let in_target = |arguments: &[&str]| {
        git(Command::new("git").arg("--git-dir=.git").args(arguments).current_dir(target))
    };
    let origin = || in_target(&["config", "remote.origin.url"]).ok();
    // Git keeps a local source by its absolute path.
    let is_same = |it: String| {
        it == url || fs::canonicalize(it).is_ok_and(|it| Some(it) == fs::canonicalize(url).ok())
    };
    if !target.join(".git").exists() || !origin().is_some_and(is_same) {
        let target = target.display();
        return Err(format!("{target} holds something else. Give another folder with --name."));
    }
    in_target(&["pull", "--quiet", "--ff-only"]).map(drop)
}

/// With the terminal, as git may need a password.
fn git(command: &mut Command) -> Result<String, String> {
    let output = command.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("Cannot run git: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim().into()),
        false => Err("Nothing was changed: git failed.".into()),
    }
}

fn describe(skill: &Skill) -> String {
    match skill.allowed_tools.join(", ") {
        allowed if allowed.is_empty() => format!("/{}", skill.name),
        allowed => format!("/{}, which allows {allowed} when you run it", skill.name),
    }
}
