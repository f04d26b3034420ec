//! The policy as it applies to an agent that works in a worktree, or under rules of its own.

use std::path::{Path, PathBuf};

use super::claim::Use;
use super::glob::normalize;
use super::rule::BASH;
use super::settings::{List, remove_last};
use super::{Claim, Mode, Policy, Rule, Verdict};
use crate::domain::worktree::Worktree;

/// What [`Policy::bind`] has added.
#[must_use]
pub struct Bound {
    folders: usize,
    originals: usize,
    rules: Vec<(List, Rule)>,
}

impl Policy {
    /// Makes the last of `worktrees` the project, in which every rule holds as it does in the
    /// original, and denies what is `refused`. Each worktree was made from the one before it.
    pub fn bind(&mut self, worktrees: &[Worktree], refused: &[Rule]) -> Bound {
        let mut bound = Bound { folders: 0, originals: self.originals.len(), rules: Vec::new() };
        for worktree in worktrees {
            let mut folders: Vec<_> =
                self.workspace.iter().filter_map(|folder| worktree.mirror(folder)).collect();
            let left = self.workspace.iter().filter(|folder| worktree.mirror(folder).is_some());
            self.originals.extend(left.cloned());
            if folders.is_empty() {
                folders.push(worktree.root.clone());
            }
            bound.folders += folders.len();
            self.workspace.splice(..0, folders);
            let origin = Rule::for_path("", &worktree.origin, "");
            for list in List::ALL {
                let rules = self.list(list).iter();
                let moved = rules.filter_map(|it| it.moved(&origin, &worktree.root, &self.home));
                self.add(list, moved.collect(), &mut bound);
            }
        }
        self.add(List::Deny, refused.to_vec(), &mut bound);
        bound
    }

    fn add(&mut self, list: List, rules: Vec<Rule>, bound: &mut Bound) {
        self.list_mut(list).extend_from_slice(&rules);
        bound.rules.extend(rules.into_iter().map(|rule| (list, rule)));
    }

    /// Leaves the rules that the user has added meanwhile.
    pub fn unbind(&mut self, bound: Bound) {
        self.workspace.drain(..bound.folders);
        self.originals.truncate(bound.originals);
        bound.rules.iter().for_each(|(list, rule)| remove_last(self.list_mut(*list), rule));
    }

    /// Whether `rules` alone would let the claim pass without a question.
    pub fn is_within(&self, rules: &[Rule], claim: &Claim, resolved: &[PathBuf]) -> bool {
        let (allow, ask, deny) = (rules.to_vec(), Vec::new(), Vec::new());
        let alone = Self { mode: Mode::Default, allow, ask, deny, ..self.clone() };
        alone.decide(claim, resolved) == Verdict::Allow
    }
}

impl Claim {
    /// The files that it is seen to change, given what each of [`Claim::paths`] resolved to.
    pub fn changed<'a>(&'a self, resolved: &'a [PathBuf]) -> impl Iterator<Item = PathBuf> {
        let files = self.files(resolved).filter(|it| matches!(it.0.usage, Use::Write | Use::Alter));
        files.filter_map(|(_, path)| Some(normalize(path?)))
    }
}

impl Rule {
    /// For a rule on a path under that of `from`: the same rule under `to`.
    fn moved(&self, from: &Self, to: &Path, home: &Path) -> Option<Self> {
        let pattern = self.pattern().filter(|_| self.tool() != BASH)?;
        let pattern = &*super::rule::with_slashes(pattern);
        let in_home = pattern.strip_prefix('~').map(|rest| Self::for_path("", home, rest));
        let pattern = in_home.as_ref().and_then(Self::pattern).unwrap_or(pattern);
        let below = pattern.strip_prefix(from.pattern()?)?;
        (below.is_empty() || below.starts_with('/')).then(|| Self::for_path(self.tool(), to, below))
    }
}
