//! What a command may do in the sandbox, and the answer when it asks for more.
//!
//! A grant is a rule like any other: `Sandbox(write:~/.m2)`, or with the commands that it is for,
//! `Sandbox(network:npm install *)`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::claim::{Access, Use};
use super::decide::strictest;
use super::glob::normalize;
use super::judge::{Judge, ask, deny, names_secret, proposal, quote};
use super::rule::{BASH, EDIT, READ};
use super::sensitive::{is_protected, is_secret};
use super::shell::{Command, Risk, Unknown};
use super::{Claim, Guard, Mode, Policy, Rule, Verdict};
use crate::domain::Terms;
use crate::domain::sandbox::{Confinement, Grant};

pub const SANDBOX: &str = "Sandbox";

/// It follows the run's mode, so a subagent in a narrower mode stays confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sandbox {
    #[default]
    Off,
    On,
    /// It is wanted, and the kernel cannot give it.
    Missing,
}

/// The pattern of a `Sandbox` rule: a grant, and the commands that it is limited to.
pub fn parse(pattern: &str) -> Result<(Grant, Option<&str>), String> {
    let scoped = pattern.split_once(':').and_then(|(kind, commands)| {
        Some((kind.parse().ok()?, Some(commands.trim()).filter(|it| !it.is_empty())))
    });
    scoped.map_or_else(|| Ok((pattern.parse()?, None)), Ok)
}

/// What an allow rule for the sandbox allows.
pub fn in_words(rule: &Rule) -> Option<String> {
    let (grant, scope) = parse(rule.pattern().filter(|_| rule.tool() == SANDBOX)?).ok()?;
    let who = scope.map_or("commands".into(), |it| Rule::new(BASH, it.into()).in_words());
    Some(format!("{who} to {}", grant.in_words()))
}

impl Policy {
    /// The terms of a call that has passed, given what each of [`Claim::paths`] resolved to.
    pub fn terms_of(&self, claim: &Claim, resolved: &[PathBuf]) -> Terms {
        let judge = Judge::new(self, claim);
        let is_confined = self.sandbox == Sandbox::On && claim.runs && !judge.leaves_sandbox;
        let confinement = is_confined.then(|| judge.confinement(resolved));
        self.terms_with(confinement)
    }

    /// The terms of a command that is run without being judged.
    pub fn terms(&self) -> Terms {
        let grants = self.allow.iter().filter_map(|rule| self.grant_in(rule));
        let grants = grants.filter_map(|(grant, scope)| scope.is_none().then_some(grant));
        self.terms_with((self.sandbox == Sandbox::On).then(|| self.confinement(grants.collect())))
    }

    fn terms_with(&self, confinement: Option<Confinement>) -> Terms {
        let may_write_unread = self.lifted.contains(&Guard::ReadBeforeWrite);
        Terms { sandbox: confinement.map(Arc::new), may_write_unread }
    }

    fn confinement(&self, mut grants: Vec<Grant>) -> Confinement {
        let Self { workspace, home, wych_home, .. } = self;
        let restricted = |tool| {
            let rules = self.deny.iter().chain(&self.ask).filter(|rule| rule.tool() == tool);
            rules.flat_map(|rule| rule.fixed_paths(workspace, home)).collect()
        };
        let secrets = self.allow.iter().filter(|rule| rule.tool() == READ && names_secret(rule));
        let project = workspace.get(..1).unwrap_or_default();
        let hidden: Vec<PathBuf> = restricted(READ);
        let named = secrets.flat_map(|rule| rule.fixed_paths(project, home));
        let named = named.filter(|path| !hidden.iter().any(|it| path.starts_with(it)));
        grants.extend(named.map(Grant::Read));
        Confinement {
            workspace: workspace.clone(),
            originals: self.originals.clone(),
            home: home.clone(),
            wych_home: wych_home.clone(),
            hidden,
            read_only: restricted(EDIT),
            grants,
            approved: Vec::new(),
        }
    }

    fn grant_in<'a>(&self, rule: &'a Rule) -> Option<(Grant, Option<&'a str>)> {
        let (grant, scope) = parse(rule.pattern().filter(|_| rule.tool() == SANDBOX)?).ok()?;
        let project = self.workspace.first()?;
        let locate = |path: &Path| match path.strip_prefix("~") {
            Ok(rest) => normalize(&self.home.join(rest)),
            Err(_) => normalize(&project.join(path)),
        };
        Some((grant.located(locate), scope))
    }
}

impl Judge<'_> {
    /// Whether the kernel, and not a rule, answers for what the call's commands do.
    pub fn is_contained(&self) -> bool {
        self.trusts_sandbox() && self.claim.runs && !self.leaves_sandbox
    }

    pub fn trusts_sandbox(&self) -> bool {
        self.policy.mode == Mode::Sandboxed && self.policy.sandbox == Sandbox::On
    }

    /// The grants that the call asks for or that rules give it, as they are written.
    pub fn wanted(&self) -> Vec<Grant> {
        if self.policy.sandbox != Sandbox::On || !self.claim.runs {
            return Vec::new();
        }
        self.claim.grants.iter().cloned().chain(self.given()).collect()
    }

    /// The answers for the call's own grants, and for those that rules give it.
    pub fn grant_verdicts(&self, resolved: &[PathBuf]) -> Vec<Verdict> {
        if self.wanted().is_empty() {
            return Vec::new();
        }
        let Some(asked) = self.claim.resolved_grants(resolved) else {
            return vec![deny("The paths in `grant` could not be resolved.".into())];
        };
        let given = self.given();
        let asked = self.claim.grants.iter().zip(&asked).map(|(written, real)| {
            let is_given = given.iter().any(|it| covers(it, real) || it == written);
            self.grant(written, real, is_given)
        });
        let pathless = given.iter().filter(|grant| grant.path().is_none());
        asked.chain(pathless.map(|grant| self.grant(grant, grant, true))).collect()
    }

    fn grant(&self, written: &Grant, real: &Grant, is_given: bool) -> Verdict {
        let policy = self.policy;
        let subject = || format!("The grant {}", quote(&real.to_string()));
        let forbids = |rule: &&Rule| match policy.grant_in(rule) {
            Some((Grant::Write(_), _)) if !matches!(real, Grant::Write(_)) => false,
            Some((grant, None)) => match grant.path().zip(real.path()) {
                Some((a, b)) => a.starts_with(b) || b.starts_with(a),
                None => grant == *real,
            },
            Some((grant, Some(scope))) => {
                let rule = Rule::new(BASH, scope.into());
                grant == *real && self.claim.script.commands.iter().any(|it| rule.catches(it))
            }
            None => rule.tool() == SANDBOX,
        };
        let on_file = written.path().zip(real.path()).and_then(|(path, real_path)| {
            let usage = if matches!(real, Grant::Write(_)) { Use::Write } else { Use::Read };
            self.ruled(&Access { path: path.clone(), glob: None, usage, command: None }, real_path)
        });
        let usual = match policy.mode {
            _ if is_given => Verdict::Allow,
            Mode::Plan => deny("Plan mode is read-only, so the sandbox is not widened.".into()),
            _ => self.ask_for(real),
        };
        strictest(self.restricted(subject, forbids).into_iter().chain(on_file).chain([usual]))
    }

    fn ask_for(&self, grant: &Grant) -> Verdict {
        let Policy { home, wych_home, .. } = self.policy;
        let reason = format!("The grant {} needs approval.", quote(&grant.to_string()));
        let rule = |pattern| Some(Rule::new(SANDBOX, pattern));
        match grant {
            Grant::Write(path) if is_protected(path, home, wych_home) => ask(reason, None),
            Grant::Read(path) | Grant::Write(path) => {
                ask(reason, rule(grant.to_string()).filter(|_| !home.starts_with(path)))
            }
            _ if !self.is_all_known() => ask(reason, None),
            _ => strictest(self.acting().map(|command| {
                let pattern = proposal(command).and_then(|it| Some(it.pattern()?.to_owned()));
                ask(reason.clone(), pattern.and_then(|it| rule(format!("{grant}:{it}"))))
            })),
        }
    }

    /// What allow rules give to this call. One for some commands holds only if it runs no others.
    fn given(&self) -> Vec<Grant> {
        let rules = self.policy.allow.iter().filter_map(|rule| self.policy.grant_in(rule));
        let rules: Vec<_> = rules.collect();
        let is_for = |wanted: &Grant, command: &Command| {
            let scopes = rules.iter().filter(|(grant, _)| grant == wanted).filter_map(|it| it.1);
            scopes
                .map(|scope| Rule::new(command.shell, scope.into()))
                .any(|rule| rule.allows(command))
        };
        let holds = |(grant, scope): &&(Grant, Option<&str>)| {
            scope.is_none() || (self.is_all_known() && self.acting().all(|it| is_for(grant, it)))
        };
        rules.iter().filter(holds).map(|(grant, _)| grant.clone()).collect()
    }

    fn acting(&self) -> impl Iterator<Item = &Command> {
        self.claim.script.commands.iter().filter(|command| command.risk != Risk::Safe)
    }

    /// Whether the call does more than read, and every program in it can be named.
    fn is_all_known(&self) -> bool {
        let doubts = &self.claim.script.doubts;
        self.acting().next().is_some() && doubts.iter().all(|it| it.unknown == Unknown::Operand)
    }

    /// A guarded file that the command names has passed with it, so the kernel must let it by.
    fn confinement(&self, resolved: &[PathBuf]) -> Confinement {
        let Policy { home, wych_home, .. } = self.policy;
        let asked = self.claim.resolved_grants(resolved).unwrap_or_default();
        let mut confinement = self.policy.confinement([asked, self.given()].concat());
        for (access, real) in self.claim.files(resolved) {
            let Some(real) = real.filter(|_| access.usage != Use::List) else { continue };
            let path = normalize(real);
            let is_guarded =
                is_secret(&path, home, wych_home) || self.ruled(access, real).is_some();
            if !matches!(access.usage, Use::Write | Use::Alter) {
                confinement.grants.extend(is_guarded.then_some(Grant::Read(path)));
            } else if (is_guarded || is_protected(&path, home, wych_home))
                && self.policy.workspace.iter().any(|root| path.starts_with(root))
            {
                confinement.approved.push(path);
            }
        }
        confinement
    }
}

/// Guarded files below a granted folder stay guarded, so a grant covers only its own path.
fn covers(wide: &Grant, narrow: &Grant) -> bool {
    wide == narrow || (matches!(wide, Grant::Write(_)) && wide.path() == narrow.path())
}
