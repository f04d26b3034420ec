//! What hooks have to do with the decision.

use std::path::PathBuf;

use super::decide::strictest;
use super::{Claim, Mode, Policy, Rule, Verdict};

impl Policy {
    /// As [`decide`](Self::decide), with what the hooks have `said`. Their allow counts as an allow
    /// rule for the whole tool, so it lifts no deny or ask rule, plan mode or protection.
    pub fn decide_with(
        &self,
        claim: &Claim,
        resolved: &[PathBuf],
        said: Option<&Verdict>,
    ) -> Verdict {
        match said {
            None => self.decide(claim, resolved),
            Some(Verdict::Allow) => {
                let mut policy = self.clone();
                policy.allow.extend(claim.tool.parse());
                policy.decide(claim, resolved)
            }
            Some(said) => strictest([said.clone(), self.decide(claim, resolved)].into_iter()),
        }
    }

    /// Whether a call may match `rule`, judged as for an ask rule but with no link followed.
    pub fn may_match(&self, rule: Rule, claim: &Claim) -> bool {
        let bare =
            Self { mode: Mode::BypassPermissions, deny: vec![], ask: vec![], ..self.clone() };
        let with_rule = Self { ask: vec![rule], ..bare.clone() };
        let [before, after] = [bare, with_rule].map(|it| it.decide(claim, &claim.paths()));
        after != Verdict::Allow && (after != before || matches!(before, Verdict::Ask { .. }))
    }
}
