//! Judges each part of a claim, and lets the strictest answer stand.

use std::path::PathBuf;

use super::judge::Judge;
use super::{Claim, Policy, Verdict};

/// More rules than this cannot be checked at a glance, so none are proposed.
const MAX_PROPOSED_RULES: usize = 5;

impl Policy {
    /// Judges a claim, given what each of [`Claim::paths`] resolved to.
    pub fn decide(&self, claim: &Claim, resolved: &[PathBuf]) -> Verdict {
        let (judge, script) = (Judge::new(self, claim), &claim.script);
        let commands = script.commands.iter().map(|command| judge.command(command));
        let files = claim.files(resolved).map(|(access, real)| judge.file(access, real));
        let doubts = script.doubts.iter().map(|doubt| judge.doubt(doubt));
        let reaches = claim.reaches.iter().map(|reach| judge.reach(reach));
        let whole = [judge.tool(), self.note(&claim.tool)].into_iter();
        let whole = whole.chain(judge.grant_verdicts(resolved));
        strictest(whole.chain(reaches).chain(commands).chain(files).chain(doubts))
    }
}

/// The first denial, or else one question that stands for all of them.
pub fn strictest(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let (mut first, mut blocker, mut rules) = (None, None, Vec::new());
    for verdict in verdicts {
        match verdict {
            Verdict::Allow => {}
            Verdict::Deny { .. } => return verdict,
            Verdict::Ask { reason, always } if always.is_empty() => {
                blocker.get_or_insert(reason);
            }
            Verdict::Ask { reason, always } => {
                first.get_or_insert(reason);
                for rule in always {
                    if rules.len() <= MAX_PROPOSED_RULES && !rules.contains(&rule) {
                        rules.push(rule);
                    }
                }
            }
        }
    }
    if blocker.is_some() || rules.len() > MAX_PROPOSED_RULES {
        rules.clear();
    }
    blocker.or(first).map_or(Verdict::Allow, |reason| Verdict::Ask { reason, always: rules })
}
