//! Which folders git would ignore. An ignore file is read only once a new folder has to be judged.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::look::Look;
use crate::host::search::is_endless;

pub const FILE: &str = ".gitignore";

/// The ignore files around a folder, the outermost first.
pub struct Ignored {
    layers: Vec<Layer>,
    /// How many of them are from above the root.
    outer: usize,
    root: PathBuf,
    /// Whether those ignore the root itself. Then they are about something else, such as dotfiles.
    is_disowned: OnceCell<bool>,
}

struct Layer {
    base: PathBuf,
    file: PathBuf,
    matcher: OnceCell<Gitignore>,
}

impl Ignored {
    /// Those of the repository around `root`, and a number that changes when they or `seed` do.
    pub fn around(root: &Path, seed: u64) -> (Self, u64) {
        let top = root.ancestors().find(|folder| folder.join(".git").exists());
        let is_inside = |folder: &&Path| top.is_some_and(|top| folder.starts_with(top));
        let above = root.ancestors().skip(1).take_while(is_inside);
        let mut layers: Vec<_> = above.map(|folder| Layer::new(folder, FILE)).collect();
        layers.extend(top.map(|top| Layer::new(top, ".git/info/exclude")));
        layers.reverse();
        let stamps = layers.iter().filter_map(|layer| Look::at(&layer.file).ok());
        let rules = stamps.fold(seed, |seed, it| xxh3_64_with_seed(&it.stamp.to_le_bytes(), seed));
        let outer = layers.len();
        (Self { layers, outer, root: root.into(), is_disowned: OnceCell::new() }, rules)
    }

    pub fn enter(&mut self, folder: &Path) {
        self.layers.push(Layer::new(folder, FILE));
    }

    pub fn leave(&mut self) {
        self.layers.pop();
    }

    pub fn has(&self, folder: &Path) -> bool {
        let (outer, inner) = self.layers.split_at(self.outer);
        let is_disowned =
            self.is_disowned.get_or_init(|| self.root.ancestors().any(|it| ignores(outer, it)));
        ignores(if *is_disowned { inner } else { &self.layers }, folder)
    }
}

fn ignores(layers: &[Layer], folder: &Path) -> bool {
    let above = layers.iter().rev().filter(|it| folder.starts_with(&it.base) && folder != it.base);
    let mut matches = above.map(|layer| layer.matcher().matched(folder, true));
    matches.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
}

impl Layer {
    fn new(base: &Path, file: &str) -> Self {
        Self { base: base.into(), file: base.join(file), matcher: OnceCell::new() }
    }

    fn matcher(&self) -> &Gitignore {
        self.matcher.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(&self.base);
            // A line that is not understood ignores nothing.
            if !is_endless(&self.file) && self.file.is_file() {
                builder.add(&self.file);
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }
}
