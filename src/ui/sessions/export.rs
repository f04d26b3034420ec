//! Where an export goes, and the question before one replaces a file.

use std::path::{Path, PathBuf};

use super::{confirm, start};
use crate::agent::Core;
use crate::domain::sessions::{Export, ExportFormat, Job};
use crate::ui::Screen;

const MAX_NAME_CHARS: usize = 40;

/// `target` is a format's name, a file, a folder with its `/`, or nothing.
pub fn export(target: &str, core: &mut Core) -> Result<(), String> {
    if core.agent.history().is_empty() {
        return Err("There is nothing to export yet.".into());
    }
    let path = path(target.trim_matches(['"', '\'']), core);
    start(
        Job::Export(Export { session: Box::new(core.session()), path, may_replace: false }),
        core,
    );
    Ok(())
}

fn path(target: &str, core: &Core) -> PathBuf {
    let meta = &core.record.meta;
    let title: String = meta.title.to_lowercase().chars().take(MAX_NAME_CHARS).collect();
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.fold(format!("wych-{}", core.now.date()), |stem, word| stem + "-" + word);
    let target = match ExportFormat::named(target) {
        Some(ExportFormat::Markdown) => format!("{stem}.md"),
        Some(ExportFormat::Json) => format!("{stem}.json"),
        Some(ExportFormat::Html) => format!("{stem}.html"),
        None if target.is_empty() || target.ends_with('/') => format!("{target}{stem}.md"),
        None => target.into(),
    };
    match Path::new(&target).strip_prefix("~") {
        Ok(rest) => core.shared.policy.home.join(rest),
        Err(_) => meta.cwd.join(target),
    }
}

pub fn exported(path: &Path) -> String {
    format!("Exported to {}", path.display())
}

pub fn ask_to_replace(export: Export, screen: &mut Screen) {
    let path = export.path.display().to_string();
    let job = Job::Export(Export { may_replace: true, ..export });
    confirm::ask("That file exists", &path, "Replace it", job, screen);
}
