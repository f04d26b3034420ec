//! Judges each part of a claim, and lets the strictest answer stand.

use std::path::{Path, PathBuf};

use super::claim::{Access, Use};
use super::glob::{PathGlob, normalize};
use super::rule::{BASH, EDIT, READ};
use super::sensitive::{is_protected, is_secret, is_secret_name, may_pick_secret};
use super::shell::{Command, Doubt, Risk, Unknown};
use super::{Claim, Mode, Policy, Rule, Verdict};

/// The most characters of a command or path that a reason quotes.
const MAX_QUOTE: usize = 80;
/// More rules than this cannot be checked at a glance, so none are proposed.
const MAX_PROPOSED_RULES: usize = 5;
/// Where long command output is saved, in wych's home.
const OUTPUT: &str = "output";

impl Policy {
    /// Judges a claim, given what each of [`Claim::paths`] resolved to.
    pub fn decide(&self, claim: &Claim, resolved: &[PathBuf]) -> Verdict {
        let script = &claim.script;
        let mut resolved = resolved.iter();
        let mut files = Vec::new();
        for access in &script.files {
            let real = if access.needs_resolving() { resolved.next() } else { Some(&access.path) };
            let Some(real) = real else {
                return deny(format!("{} could not be resolved.", self.show(&access.path)));
            };
            files.push(File { access, written: normalize(&access.path), real: normalize(real) });
        }
        let judge = Judge { policy: self, claim };
        let commands = script.commands.iter().map(|command| judge.command(command));
        let files = files.iter().map(|file| judge.file(file));
        let doubts = script.doubts.iter().map(|doubt| judge.doubt(doubt));
        strictest([judge.tool()].into_iter().chain(commands).chain(files).chain(doubts))
    }

    fn show(&self, path: &Path) -> String {
        let short = self.workspace.first().and_then(|project| path.strip_prefix(project).ok());
        quote(&short.filter(|short| *short != Path::new("")).unwrap_or(path).to_string_lossy())
    }
}

struct File<'a> {
    access: &'a Access,
    written: PathBuf,
    real: PathBuf,
}

impl File<'_> {
    fn changes(&self) -> bool {
        matches!(self.access.usage, Use::Write | Use::Alter)
    }

    fn either(&self, test: impl Fn(&Path) -> bool) -> bool {
        test(&self.real) || (self.written != self.real && test(&self.written))
    }
}

struct Judge<'a> {
    policy: &'a Policy,
    claim: &'a Claim,
}

impl Judge<'_> {
    fn tool(&self) -> Verdict {
        let tool = &self.claim.tool;
        self.restricted(|| quote(tool), |rule| rule.covers_tool(tool)).unwrap_or(Verdict::Allow)
    }

    fn command(&self, command: &Command) -> Verdict {
        let shown = || quote(&command.text);
        if let Risk::Critical(harm) = command.risk {
            return deny(format!("{} {harm}, which is refused in every mode.", shown()));
        }
        let restricted = self.restricted(shown, |rule| rule.catches(command));
        let usual = match self.policy.mode {
            _ if command.risk == Risk::Safe => Verdict::Allow,
            Mode::Plan => deny(format!("Plan mode is read-only, and {} may not be.", shown())),
            _ if self.is_allowed(command) => Verdict::Allow,
            _ => {
                let note = command.risk.note();
                ask(format!("{} {note}.", shown()), proposal(command))
            }
        };
        strictest(restricted.into_iter().chain([usual]))
    }

    fn is_allowed(&self, command: &Command) -> bool {
        self.bypasses() || self.policy.allow.iter().any(|rule| rule.allows(command))
    }

    fn doubt(&self, doubt: &Doubt) -> Verdict {
        let Policy { allow, ask: asks, deny: denies, mode, .. } = self.policy;
        let guarded = |tools: &[&str]| denies.iter().chain(asks).any(|r| tools.contains(&r.tool()));
        let may_hide_a_refusal = match doubt.unknown {
            Unknown::Syntax => true,
            Unknown::Command => guarded(&[BASH]),
            Unknown::Path => guarded(&[READ, EDIT]),
            Unknown::Effect => false,
        };
        let trusted = self.bypasses() || allow.iter().any(|rule| rule.covers_tool(BASH));
        if *mode == Mode::Plan {
            deny(format!("Plan mode is read-only, and the command {}.", doubt.what))
        } else if trusted && !may_hide_a_refusal {
            Verdict::Allow
        } else {
            ask(format!("The command {}.", doubt.what), None)
        }
    }

    fn file(&self, file: &File) -> Verdict {
        let subject = || {
            let verb = if file.changes() { "Changing" } else { "Reading" };
            format!("{verb} {}", self.policy.show(&file.real))
        };
        let restricted = self.restricted(subject, |rule| self.reaches(rule, file, ""));
        let usual = if file.changes() { self.change(file) } else { self.read(file) };
        strictest(restricted.into_iter().chain([self.secret(file), usual, self.below(file)]))
    }

    fn secret(&self, file: &File) -> Verdict {
        let policy = self.policy;
        // `Read` or `Read(src/**)` was not written with secrets in mind.
        let named = |rule: &Rule| names_secret(rule) && self.grants(rule, READ, &file.real);
        if self.bypasses()
            || file.access.usage == Use::List
            || !file.either(|path| is_secret(path, &policy.wych_home))
            || policy.allow.iter().any(named)
        {
            return Verdict::Allow;
        }
        let rule = Some(Rule::for_path(READ, &file.real, "")).filter(named);
        ask(format!("{} may hold secrets.", policy.show(&file.real)), rule)
    }

    fn read(&self, file: &File) -> Verdict {
        let (policy, path) = (self.policy, &file.real);
        // A command that is not read-only is approved as a whole, with its arguments.
        let covered = |command: &Command| command.risk != Risk::Safe || self.is_allowed(command);
        if self.bypasses()
            || self.root_of(path).is_some()
            || path.starts_with(policy.wych_home.join(OUTPUT))
            || self.command_of(file).is_some_and(covered)
            || policy.allow.iter().any(|rule| self.grants(rule, READ, path))
        {
            return Verdict::Allow;
        }
        // The policy cannot see whether this is a folder; an extension suggests that it is not.
        let folder = path.parent().filter(|_| path.extension().is_some()).unwrap_or(path);
        let rule = [(folder, "/**"), (path, "")]
            .into_iter()
            .find(|(scope, _)| !policy.home.starts_with(scope))
            .map(|(scope, below)| Rule::for_path(READ, scope, below));
        ask(format!("{} is outside the workspace.", policy.show(path)), rule)
    }

    fn change(&self, file: &File) -> Verdict {
        let (policy, path) = (self.policy, &file.real);
        let (shown, root) = (policy.show(path), self.root_of(path));
        match policy.mode {
            Mode::BypassPermissions => Verdict::Allow,
            Mode::Plan => deny(format!("Plan mode is read-only, so {shown} cannot be changed.")),
            _ if file.either(|path| is_protected(path, &policy.home, &policy.wych_home)) => {
                ask(format!("{shown} is protected: it can grant access or run code later."), None)
            }
            _ if file.access.usage == Use::Alter => Verdict::Allow,
            Mode::AcceptEdits if root.is_some() => Verdict::Allow,
            _ if policy.allow.iter().any(|rule| self.grants(rule, EDIT, path)) => Verdict::Allow,
            _ => match root {
                Some(root) => {
                    let rule = if policy.workspace.first() == Some(root) {
                        Rule::new(EDIT, "/**".into())
                    } else {
                        Rule::for_path(EDIT, root, "/**")
                    };
                    ask(format!("Changing {shown} needs approval."), Some(rule))
                }
                None => {
                    let rule = Rule::for_path(EDIT, path, "");
                    ask(format!("{shown} is outside the workspace."), Some(rule))
                }
            },
        }
    }

    /// What a glob or a search may come upon, beyond the path that it names.
    fn below(&self, file: &File) -> Verdict {
        let mut rules = self.policy.deny.iter().chain(&self.policy.ask);
        let Some(command) = self.command_of(file) else { return Verdict::Allow };
        let may_reach = |what: &str, always| {
            ask(format!("{} may reach files {what}.", quote(&command.text)), always)
        };
        match (&file.access.glob, file.access.usage) {
            (_, Use::List | Use::Mention) => Verdict::Allow,
            (Some(glob), usage) => {
                let name = glob.rsplit('/').next().unwrap_or(glob);
                let picks_secret = may_pick_secret(name);
                let applies = |rule: &&Rule| picks_secret || !names_secret(rule);
                if let Some(rule) = rules.filter(applies).find(|r| self.reaches(r, file, glob)) {
                    may_reach(&format!("under the rule {rule}"), None)
                } else if picks_secret && usage != Use::Alter && !self.bypasses() {
                    may_reach("that hold secrets", None)
                } else {
                    Verdict::Allow
                }
            }
            (None, Use::Search) if !self.is_allowed(command) => rules
                .find(|rule| !names_secret(rule) && self.reaches(rule, file, "**"))
                .map_or(Verdict::Allow, |rule| {
                    may_reach(&format!("under the rule {rule}"), proposal(command))
                }),
            (None, _) => Verdict::Allow,
        }
    }

    /// The answer of the first deny rule, or else ask rule, that applies.
    fn restricted(
        &self,
        subject: impl Fn() -> String,
        applies: impl Fn(&&Rule) -> bool,
    ) -> Option<Verdict> {
        if let Some(rule) = self.policy.deny.iter().find(&applies) {
            return Some(deny(format!("{} is denied by the rule {rule}.", subject())));
        }
        let rule = self.policy.ask.iter().find(&applies)?;
        Some(ask(format!("{} needs approval under the rule {rule}.", subject()), None))
    }

    /// Whether a deny or ask rule applies to the file, or to what `below` picks under it.
    fn reaches(&self, rule: &Rule, file: &File, below: &str) -> bool {
        let applies = match rule.tool() {
            READ => !file.changes() || rule.pattern().is_some(),
            EDIT => file.changes(),
            tool => tool != BASH && tool == self.claim.tool,
        };
        applies
            && rule.paths(&self.policy.workspace, &self.policy.home).iter().any(|pattern| {
                file.either(|path| pattern.overlaps(&PathGlob::literal(path).join(below)))
            })
    }

    /// Whether an allow rule for `family`, or for the calling tool, covers the path.
    fn grants(&self, rule: &Rule, family: &str, path: &Path) -> bool {
        let Policy { workspace, home, .. } = self.policy;
        let project = workspace.get(..1).unwrap_or_default();
        let own = rule.tool() == self.claim.tool && (rule.tool() != BASH || rule.covers_tool(BASH));
        (own || rule.tool() == family)
            && rule.paths(project, home).iter().any(|glob| glob.overlaps(&PathGlob::literal(path)))
    }

    fn command_of(&self, file: &File) -> Option<&Command> {
        self.claim.script.commands.get(file.access.command?)
    }

    fn root_of(&self, path: &Path) -> Option<&PathBuf> {
        self.policy.workspace.iter().find(|root| path.starts_with(root))
    }

    fn bypasses(&self) -> bool {
        self.policy.mode == Mode::BypassPermissions
    }
}

fn names_secret(rule: &Rule) -> bool {
    let mut names = rule.pattern().into_iter().flat_map(|pattern| pattern.split('/'));
    names.any(|name| is_secret_name(name.trim_end_matches('*')))
}

fn proposal(command: &Command) -> Option<Rule> {
    let rule = Rule::new(BASH, command.proposal.clone()?);
    rule.allows(command).then_some(rule)
}

/// The first denial, or else one question that stands for all of them.
fn strictest(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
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

fn ask(reason: String, always: Option<Rule>) -> Verdict {
    Verdict::Ask { reason, always: always.into_iter().collect() }
}

fn deny(reason: String) -> Verdict {
    Verdict::Deny { reason }
}

/// Text from a model, as one short line that is safe to print.
fn quote(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let head: String = chars.by_ref().take(MAX_QUOTE).collect();
    format!("`{head}{}`", if chars.next().is_some() { "…" } else { "" })
}
