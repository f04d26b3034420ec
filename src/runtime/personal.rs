//! Reads and creates the user's key bindings, themes and companion.

use std::fs;
use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::launch::var;
use super::setup::load::Sources;
use crate::app::Msg;
use crate::domain::personal::{COMPANION_FILE, Done, File, Files, Job};
use crate::domain::settings::Grant;
use crate::host::{files, private, settings};

pub fn start(job: Job, executor: &Executor) {
    let work = move || match job {
        Job::Load(home) => Ok(Done::Loaded(of_user(&home))),
        Job::Create { path, text } => private::lock_folder_of(&path)
            .and_then(|_lock| files::create(&path, text.as_bytes()))
            .map(|()| Done::Created)
            .map_err(|error| format!("Cannot save {}: {error}", path.display())),
    };
    executor.blocking(work, |done| Msg::Personal(done.unwrap_or_else(Done::Failed)));
}

/// A stranger's theme could hide a command in an approval, and their keys could change the mode,
/// so each file counts only if the user `admits` it as it is written.
pub fn of_project(sources: &Sources, mut admits: impl FnMut(Grant) -> bool) -> Files {
    let folder = sources.project.join(".wych");
    if folder == sources.wych_home {
        return Files::default();
    }
    let mut files = keys_and_themes(&folder);
    for (key, files) in [("key bindings", &mut files.keybindings), ("theme", &mut files.themes)] {
        files.retain(|File { path, text }| {
            text.as_ref().map_or(true, |text| admits(Grant::new(path, key, &text.as_str().into())))
        });
    }
    files
}

fn of_user(home: &Path) -> Files {
    Files {
        companion: read(home.join(COMPANION_FILE)),
        user: ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(var).unwrap_or_default(),
        ..keys_and_themes(home)
    }
}

fn keys_and_themes(folder: &Path) -> Files {
    Files {
        keybindings: read(folder.join("keybindings.json")).into_iter().collect(),
        themes: json_files(&folder.join("themes")).into_iter().filter_map(read).collect(),
        ..Files::default()
    }
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_json =
        |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let mut paths: Vec<_> = paths.filter(is_json).collect();
    paths.sort();
    paths
}

fn read(path: PathBuf) -> Option<File> {
    let text = settings::read(&path);
    (!text.as_ref().is_ok_and(|text| text.trim().is_empty())).then_some(File { path, text })
}
