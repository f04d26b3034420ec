//! How the `permissions` of the settings files become part of a [`Policy`].

use std::path::PathBuf;

use super::{Mode, Policy, Rule};
use crate::domain::settings::{FOLDERS, Layer};
use crate::domain::setup::Found;

/// One of a policy's three lists of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Deny,
    Ask,
    Allow,
}

impl List {
    /// The strongest first.
    pub const ALL: [Self; 3] = [Self::Deny, Self::Ask, Self::Allow];

    /// Its key under `permissions`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Allow => "allow",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.name() == name)
    }

    /// The rules that `file` has in this list, each as it is written and as it applies.
    pub fn rules(self, file: &Layer) -> impl Iterator<Item = (&str, Rule)> {
        let root = file.project.as_deref().or(file.path.parent()).unwrap_or(&file.path);
        let rule = move |text: &str| Some(text.parse::<Rule>().ok()?.relative_to(root));
        file.permissions(self.name()).filter_map(move |text| Some((text, rule(text)?)))
    }
}

/// What is wrong with `text` as a value under `key` of `permissions`.
pub fn check(key: &str, text: &str) -> Result<(), String> {
    match key {
        "defaultMode" => text.parse::<Mode>().map(drop),
        _ if List::named(key).is_some() => text.parse::<Rule>().map(drop),
        _ => Ok(()),
    }
}

/// The folders that `file` adds to the workspace, each as it is written and where it is.
pub fn folders<'a>(file: &'a Layer, found: &'a Found) -> impl Iterator<Item = (&'a str, PathBuf)> {
    file.permissions(FOLDERS).filter_map(|text| Some((text, found.folders.get(text)?.clone())))
}

impl Policy {
    pub fn list(&self, list: List) -> &[Rule] {
        match list {
            List::Deny => &self.deny,
            List::Ask => &self.ask,
            List::Allow => &self.allow,
        }
    }

    pub fn list_mut(&mut self, list: List) -> &mut Vec<Rule> {
        match list {
            List::Deny => &mut self.deny,
            List::Ask => &mut self.ask,
            List::Allow => &mut self.allow,
        }
    }

    /// Adds the rules and folders of `files`.
    pub fn adopt(&mut self, files: &[Layer], found: &Found) {
        for file in files {
            for list in List::ALL {
                self.list_mut(list).extend(list.rules(file).map(|(_, rule)| rule));
            }
            self.workspace.extend(folders(file, found).map(|(_, folder)| folder));
        }
    }

    /// Undoes [`adopt`](Self::adopt), which leaves what flags and answers gave for this run.
    pub fn disown(&mut self, files: &[Layer], found: &Found) {
        for file in files {
            for list in List::ALL {
                list.rules(file).for_each(|(_, rule)| remove_last(self.list_mut(list), &rule));
            }
            folders(file, found).for_each(|(_, folder)| remove_last(&mut self.workspace, &folder));
        }
    }
}

/// Takes out one of what may be several equal items.
pub fn remove_last<T: PartialEq>(items: &mut Vec<T>, item: &T) {
    if let Some(at) = items.iter().rposition(|other| other == item) {
        items.remove(at);
    }
}
