//! Reads and creates the user's key bindings, themes and companion.

use std::fs;
use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::launch::var;
use crate::app::Msg;
use crate::domain::personal::{COMPANION_FILE, Done, File, Files, Job};
use crate::host::{files, private, settings};

pub fn start(job: Job, executor: &Executor) {
    let work = move || match job {
        Job::Load { home, project } => Ok(Done::Loaded(load(&home, project.as_deref()))),
        Job::Create { path, text } => private::lock_folder_of(&path)
            .and_then(|_lock| files::create(&path, text.as_bytes()))
            .map(|()| Done::Created)
            .map_err(|error| format!("Cannot save {}: {error}", path.display())),
    };
    executor.blocking(work, |done| Msg::Personal(done.unwrap_or_else(Done::Failed)));
}

fn load(home: &Path, project: Option<&Path>) -> Files {
    let folders = || [home].into_iter().chain(project.filter(|project| *project != home));
    Files {
        keybindings: folders().filter_map(|it| read(it.join("keybindings.json"))).collect(),
        themes: folders().flat_map(|it| json_files(&it.join("themes"))).filter_map(read).collect(),
        companion: read(home.join(COMPANION_FILE)),
        user: ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(var).unwrap_or_default(),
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
