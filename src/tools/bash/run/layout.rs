//! Works out, from the files that exist now, what a confined command may read and write. It blocks.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::repository;
use crate::domain::sandbox::{Access, Confinement, Grant, Layout, is_folder};
use crate::host::paths::resolve;
use crate::policy::sensitive::{
    PROTECTED_IN_HOME, SECRET_IN_HOME, WORKTREES, is_protected, is_secret,
};

const DEVICES: &str = "null zero full random urandom tty ptmx pts shm";
const TEMPORARY: [&str; 2] = ["/tmp", "/var/tmp"];
/// None holds a program that is on the `PATH`, or a tool's settings.
const CACHES_IN_HOME: &str = ".cache Library/Caches .cargo/registry .cargo/git .npm .yarn/berry \
    .bun/install/cache .local/share/pnpm/store .m2/repository .gradle/caches .gradle/daemon \
    .gradle/native .gradle/wrapper .ivy2/cache go/pkg .nuget/packages .pub-cache/hosted .ccache";
/// The variables that move them, each with what is writable below its folder.
const CACHE_VARIABLES: [(&str, &str); 7] = [
    ("TMPDIR", ""),
    ("XDG_CACHE_HOME", ""),
    ("CARGO_TARGET_DIR", ""),
    ("CARGO_HOME", "registry"),
    ("CARGO_HOME", "git"),
    ("GOCACHE", ""),
    ("GOMODCACHE", ""),
];
/// All that commands can read of wych's home.
const SHOWN_OF_WYCH: [&str; 3] = ["output", "skills", WORKTREES];

/// Takes the command's environment as `variable`.
pub fn of(
    confinement: &Confinement,
    variable: impl Fn(&str) -> Option<PathBuf>,
) -> Result<Layout, String> {
    let Confinement { workspace, home, wych_home, grants, approved, .. } = confinement;
    let mut draft = Draft { confinement, layout: Layout::default() };
    // A home inside a temporary folder is no temporary file.
    draft.put(home.clone(), Access::Read);
    draft.put(wych_home.clone(), Access::Hidden);
    SHOWN_OF_WYCH.iter().for_each(|name| draft.put(wych_home.join(name), Access::Read));
    workspace.iter().for_each(|root| draft.put(root.clone(), Access::Write));
    confinement.originals.iter().for_each(|root| draft.put(root.clone(), Access::Read));
    draft.open_scratch(variable);

    let mut roots = workspace.clone();
    for grant in grants {
        if let Grant::Write(path) = grant {
            roots.extend(draft.open_granted(path)?);
        }
    }
    for root in &roots {
        draft.guard_top_of(root);
        repository::share(root, &mut draft);
    }
    draft.guard_top_of(home);
    SECRET_IN_HOME.split(' ').for_each(|path| draft.guard(&home.join(path), Access::Hidden));
    PROTECTED_IN_HOME.split(' ').for_each(|path| draft.guard(&home.join(path), Access::Read));
    confinement.hidden.iter().for_each(|path| draft.guard(path, Access::Hidden));
    confinement.read_only.iter().for_each(|path| draft.guard(path, Access::Read));

    approved.iter().for_each(|path| draft.lift(path));
    grants.iter().for_each(|grant| draft.heed(grant));
    if draft.layout.access(Path::new("/")) == Access::Write {
        return Err("The sandbox cannot leave all of / writable. Work in a folder below it.".into());
    }
    Ok(draft.finish())
}

pub(super) struct Draft<'a> {
    confinement: &'a Confinement,
    pub layout: Layout,
}

impl Draft<'_> {
    /// Takes a resolved path. What is missing needs no place.
    pub fn put(&mut self, path: PathBuf, access: Access) {
        if path.symlink_metadata().is_ok() && path.to_str().is_some() {
            self.layout.places.insert(path.components().collect(), access);
        }
    }

    /// Narrows the access to a file, and keeps a link to it from being replaced.
    pub fn guard(&mut self, path: &Path, access: Access) {
        let (Some(parent), Some(name), Ok(found)) =
            (path.parent(), path.file_name(), path.symlink_metadata())
        else {
            return;
        };
        let link = found.is_symlink().then(|| (resolve(parent).join(name), Access::Read));
        for (path, access) in link.into_iter().chain([(resolve(path), access)]) {
            // `.env` or a shell's history is often a link to `/dev/null`.
            if !path.starts_with("/dev") {
                self.put(path.clone(), access.max(self.layout.access(&path)));
            }
        }
    }

    /// Where `path` leads, unless through a link that a command could have made.
    fn trusted(&self, path: &Path) -> Option<PathBuf> {
        let is_suspect = |part: &Path| {
            let folder = || resolve(part.parent().unwrap_or(part));
            part.is_symlink() && self.layout.access(&folder()) == Access::Write
        };
        // With a slash at its end, a link would pass for its folder.
        let path: PathBuf = path.components().collect();
        let real = resolve(&path);
        (real == path || !path.ancestors().any(is_suspect)).then_some(real)
    }

    fn open_scratch(&mut self, variable: impl Fn(&str) -> Option<PathBuf>) {
        let home = &self.confinement.home;
        // Builds make their own folder in it, and could not make this one.
        _ = fs::create_dir(home.join(".cache"));
        let devices = DEVICES.split(' ').map(|name| Path::new("/dev").join(name));
        let caches = CACHES_IN_HOME.split(' ').map(|path| home.join(path));
        let moved = CACHE_VARIABLES.iter().filter_map(|(name, below)| {
            variable(name).filter(|path| path.is_absolute()).map(|path| path.join(below))
        });
        for path in TEMPORARY.map(PathBuf::from).into_iter().chain(devices) {
            self.open(resolve(&path));
        }
        for path in caches.chain(moved).filter(|path| path.exists()) {
            self.trusted(&path).into_iter().for_each(|real| self.open(real));
        }
    }

    fn open(&mut self, path: PathBuf) {
        let is_temporary = TEMPORARY.iter().any(|it| path == Path::new(it));
        if !self.layout.places.contains_key(&path)
            && (is_temporary || !self.confinement.home.starts_with(&path))
        {
            self.put(path, Access::Write);
        }
    }

    /// Makes it if it is missing, as only what exists can be mounted. Returns it if it is a folder.
    fn open_granted(&mut self, path: &Path) -> Result<Option<PathBuf>, String> {
        let Some(real) = self.trusted(path) else { return Ok(None) };
        if !real.exists() && self.layout.access(&real) != Access::Write {
            let folder = if is_folder(path) { &real } else { real.parent().unwrap_or(&real) };
            let file = || if is_folder(path) { Ok(()) } else { File::create_new(&real).map(drop) };
            let made = fs::create_dir_all(folder).and_then(|()| file());
            made.map_err(|error| {
                format!("Cannot make {} for its grant: {error}.", real.display())
            })?;
        }
        self.put(real.clone(), Access::Write);
        Ok(real.is_dir().then_some(real))
    }

    /// Guards the secret and protected files directly in a folder.
    fn guard_top_of(&mut self, folder: &Path) {
        let Confinement { home, wych_home, .. } = self.confinement;
        let is_writable = self.layout.access(folder) == Access::Write;
        // Inside a guarded folder that was granted, the user has decided.
        let is_plain = |is: fn(&Path, &Path, &Path) -> bool| !is(folder, home, wych_home);
        let (hides, protects) = (is_plain(is_secret), is_writable && is_plain(is_protected));
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            if hides && is_secret(&path, home, wych_home) && is_hideable(&path, self.confinement) {
                self.guard(&path, Access::Hidden);
            } else if protects && is_protected(&path, home, wych_home) && !path.ends_with(".git") {
                self.guard(&path, Access::Read);
                let checkouts = path.join(WORKTREES);
                if path != *wych_home
                    && !is_protected(&checkouts, home, wych_home)
                    && resolve(&checkouts) == checkouts
                {
                    self.put(checkouts, Access::Write);
                }
            }
        }
    }

    /// Takes the guards off a file in the workspace, for a change that the user has approved.
    fn lift(&mut self, path: &Path) {
        let workspace = &self.confinement.workspace;
        let Some(root) = workspace.iter().filter(|root| path.starts_with(root)).max() else {
            return;
        };
        let is_lifted = |place: &Path| {
            place != root
                && place.starts_with(root)
                && (place.starts_with(path) || path.starts_with(place))
        };
        self.layout.places.retain(|place, _| !is_lifted(place));
        self.layout.forbidden.retain(|place| !is_lifted(place));
    }

    fn heed(&mut self, grant: &Grant) {
        match (grant, grant.path().and_then(|path| self.trusted(path))) {
            (Grant::Network, _) => self.layout.has_network = true,
            (Grant::Write(_), Some(path)) => self.put(path, Access::Write),
            (Grant::Read(_), Some(path)) if self.layout.access(&path) == Access::Hidden => {
                self.put(path, Access::Read);
            }
            _ => {}
        }
    }

    /// Drops the places that change nothing, and lists the writable folders on the way to each of
    /// the others, so that none of those can be moved aside and replaced.
    fn finish(self) -> Layout {
        let mut layout = Layout { places: BTreeMap::new(), ..self.layout };
        for (path, access) in self.layout.places {
            let around = layout.access(&path);
            if around == access && access != Access::Write {
                continue;
            }
            let is_unlisted = |folder: &&Path| !layout.places.contains_key(*folder);
            let between = path.ancestors().skip(1).take_while(is_unlisted).map(Path::to_owned);
            let pins: Vec<_> = between.filter(|_| around == Access::Write).collect();
            layout.places.extend(pins.into_iter().map(|folder| (folder, Access::Write)));
            layout.places.insert(path, access);
        }
        layout
    }
}

/// `.env` may be a virtual environment. And git must be able to read what it tracks.
fn is_hideable(path: &Path, Confinement { home, wych_home, .. }: &Confinement) -> bool {
    match path.is_dir() {
        true => is_secret(&path.join("any"), home, wych_home),
        false => path.parent() == Some(home) || !repository::tracks(path),
    }
}
