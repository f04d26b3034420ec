//! What a call may change on this machine, for a checkpoint to look at.

use std::path::PathBuf;

use super::claim::Use;
use super::shell::Risk;
use super::{Claim, Policy};
use crate::domain::Effect;
use crate::domain::undo::Scope;

/// What is written there is no file's content.
const KERNEL_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

impl Policy {
    /// `None` if the call provably changes no file. `resolved` is as for [`Policy::decide`].
    pub fn scope(
        &self,
        label: impl FnOnce() -> String,
        effects: &[Effect],
        claim: &Claim,
        resolved: &[PathBuf],
    ) -> Option<Scope> {
        let script = &claim.script;
        let accesses = claim.files(resolved).filter_map(|(access, path)| Some((access, path?)));
        let writes = accesses.filter(|(access, _)| matches!(access.usage, Use::Write | Use::Alter));
        let writes: Vec<_> = writes.collect();
        let is_foreseen =
            |it: &Effect| it.only_reads() || matches!(it, Effect::Write(_) | Effect::Run(_));
        let is_open = !effects.iter().all(is_foreseen)
            || !script.doubts.is_empty()
            || script.commands.iter().any(|command| command.risk != Risk::Safe)
            || writes.iter().any(|(access, _)| access.usage == Use::Alter || access.glob.is_some());
        let named =
            writes.into_iter().filter(|(access, _)| access.glob.is_none()).map(|(_, path)| path);
        let named = named.filter(|path| !KERNEL_FOLDERS.iter().any(|it| path.starts_with(it)));
        let files: Vec<_> = named.cloned().collect();
        let folders = if is_open { self.workspace.clone() } else { Vec::new() };
        (is_open || !files.is_empty()).then(|| Scope { label: label(), folders, files })
    }
}
