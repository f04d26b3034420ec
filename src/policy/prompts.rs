//! The tools that touch no file of the project's, but change what a model is told.

use super::glob::Glob;
use super::{Mode, Policy, Verdict};

const MEMORY: &str = "Memory";
const SKILL: &str = "Skill";

impl Policy {
    /// A note steers every later conversation, so text that the model has read must not plant one.
    pub(super) fn note(&self, tool: &str) -> Verdict {
        match self.mode {
            _ if tool != MEMORY => Verdict::Allow,
            Mode::Plan => Verdict::Deny { reason: "Plan mode is read-only.".into() },
            Mode::BypassPermissions => Verdict::Allow,
            _ if self.allow.iter().any(|rule| rule.covers_tool(MEMORY)) => Verdict::Allow,
            _ => Verdict::Ask {
                reason: "This changes the notes that later conversations start with.".into(),
                always: MEMORY.parse().into_iter().collect(),
            },
        }
    }

    /// Tells whether a deny rule such as `Skill(deploy *)` names a skill.
    pub fn denied_skills(&self) -> impl Fn(&str) -> bool + use<> {
        let patterns =
            self.deny.iter().filter(|it| it.tool() == SKILL).filter_map(|it| it.pattern());
        let names = patterns.map(|it| it.trim_end_matches(" *").to_lowercase());
        let names: Vec<_> = names.map(|it| Glob::stars(&it.replace(":*", "*"))).collect();
        move |skill| names.iter().any(|name| name.matches(&skill.to_lowercase()))
    }
}
