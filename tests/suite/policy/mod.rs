//! The permission policy. Only `real_bash` runs anything; every other command is just classified.

mod commands;
mod files;
mod limits;
mod powershell;
mod reach;
#[cfg(unix)]
mod real_bash;
mod rules;
mod sandbox;

use std::path::{Path, PathBuf};

use wych::domain::Effect;
use wych::policy::{Mode, Policy, Rule, Verdict};

const PROJECT: &str = "/home/me/app";
/// The symlinks of the pretended file system.
const LINKS: [(&str, &str); 4] = [
    ("/home/me/app/out", "/srv/data"),
    ("/home/me/app/notes.txt", "/home/me/app/.env"),
    ("/home/me/app/hooks", "/home/me/app/.git/hooks"),
    ("/home/me/app/vault", "/home/me/app/plain"),
];

pub fn policy(mode: Mode, allow: &str, ask: &str, deny: &str) -> Policy {
    let rules = |list| Rule::parse_list(list).unwrap();
    Policy {
        mode,
        allow: rules(allow),
        ask: rules(ask),
        deny: rules(deny),
        workspace: vec![PROJECT.into(), "/home/me/lib".into()],
        home: "/home/me".into(),
        wych_home: "/home/me/.wych".into(),
        ..Policy::default()
    }
}

fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, part| {
        if part.as_os_str() == ".." {
            real.pop();
        } else {
            real.push(part);
        }
        LINKS.iter().find(|(link, _)| real == Path::new(link)).map_or(real, |(_, to)| to.into())
    })
}

/// Decides, and checks what must hold of every verdict.
pub fn decide(policy: &Policy, tool: &str, effect: Effect) -> Verdict {
    let judge = |policy: &Policy| {
        let claim = policy.claim(tool, std::slice::from_ref(&effect), Path::new(PROJECT));
        policy.decide(&claim, &claim.paths().iter().map(|path| resolve(path)).collect::<Vec<_>>())
    };
    let verdict = judge(policy);
    if let Verdict::Ask { reason, .. } | Verdict::Deny { reason } = &verdict {
        assert!(reason.ends_with('.') && !reason.contains(char::is_control), "{reason:?}");
    }
    if let Verdict::Ask { always, .. } = &verdict
        && !always.is_empty()
    {
        let mut widened = policy.clone();
        widened.allow.extend(always.iter().map(|rule| rule.to_string().parse::<Rule>().unwrap()));
        assert_eq!(judge(&widened), Verdict::Allow, "{effect:?} with {always:?}");
    }
    verdict
}

fn run(policy: &Policy, command: &str) -> Verdict {
    decide(policy, "Bash", Effect::Run(command.into()))
}

fn kind(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Allow => "allow",
        Verdict::Ask { .. } => "ask",
        Verdict::Deny { .. } => "deny",
    }
}

fn always(verdict: &Verdict) -> String {
    let Verdict::Ask { always, .. } = verdict else { panic!("not a question: {verdict:?}") };
    always.iter().map(Rule::to_string).collect::<Vec<_>>().join(" ")
}

/// Checks a table with one command on each line, and `⏎` for a newline within one.
#[track_caller]
fn expect(policy: &Policy, expected: &str, table: &str) {
    let wrong: Vec<String> = (table.lines().map(str::trim).filter(|line| !line.is_empty()))
        .map(|line| (line, run(policy, &line.replace('⏎', "\n"))))
        .filter(|(_, verdict)| kind(verdict) != expected)
        .map(|(line, verdict)| format!("{line}\n    {verdict:?}"))
        .collect();
    assert!(wrong.is_empty(), "not {expected} in {}:\n{}", policy.mode, wrong.join("\n"));
}
