//! How an approval is put into words, on the screen and in plain mode alike.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::agent::{Approval, Call, Core, Pending};
use crate::domain::{Effect, Reach};
use crate::policy::Rule;
use crate::ui::transcript::short_path;

/// A reason that ends so adds nothing to the fact of being asked.
const NO_NEWS: [&str; 2] =
    [" needs approval.", " is not known to be read-only, and no rule allows it."];

/// Who asks, unless it is the main agent.
pub fn asker(pending: Pending) -> Option<String> {
    let charter = &pending.asker?.charter;
    Some(format!("Asked by agent {} ({})", charter.id, charter.name()))
}

/// The folder that the asker's paths are shown from.
pub fn project(pending: Pending, core: &Core) -> PathBuf {
    pending.asker.map_or_else(|| core.dir(), |child| child.place(&core.record.meta.cwd))
}

pub fn title(call: &Call, approval: &Approval, project: &Path) -> String {
    match (&approval.changes[..], call.effects.first()) {
        ([change], _) => {
            let verb = if change.created { "Create" } else { "Edit" };
            format!("{verb} {}?", short_path(&change.path.to_string_lossy(), project))
        }
        ([_, _, ..], _) => format!("Change {} files?", approval.changes.len()),
        ([], _) if call.effects.iter().any(|effect| matches!(effect, Effect::Grant(_))) => {
            "Widen the sandbox for this command?".into()
        }
        ([], Some(Effect::Run(_))) => "Run this command?".into(),
        ([], _) if let Some(Effect::Reach(reach @ Reach::Analyse { .. })) = call.effects.last() => {
            reach_title(reach, &call.call.name)
        }
        ([], Some(Effect::Read(_))) => "Read this?".into(),
        ([], Some(Effect::Reach(reach))) => reach_title(reach, &call.call.name),
        ([], _) => format!("Allow {}?", call.call.name),
    }
}

/// The commands and paths that the call is about, apart from the files whose diffs are shown.
pub fn subjects<'a>(call: &'a Call, approval: &Approval) -> Vec<Cow<'a, str>> {
    // Grants come first, where a long command cannot push them out of sight.
    let mut effects: Vec<_> = call.effects.iter().collect();
    effects.sort_by_key(|effect| !matches!(effect, Effect::Grant(_)));
    let subjects = effects.into_iter().filter_map(|effect| match effect {
        Effect::Run(command) => Some(command.into()),
        Effect::Reach(reach) => reach_subject(reach),
        Effect::Grant(grant) => Some(format!("It may {}.", grant.in_words()).into()),
        Effect::Write(_) if !approval.changes.is_empty() => None,
        effect => effect.path().map(|path| path.to_string_lossy()),
    });
    let own = call.effects.is_empty().then(|| crate::tools::subject(&call.call).into());
    subjects.chain(own.filter(|own: &Cow<str>| !own.is_empty())).collect()
}

fn reach_title(reach: &Reach, tool: &str) -> String {
    match reach {
        Reach::Fetch { .. } => "Fetch this page?".into(),
        Reach::Search(_) => "Search the web for this?".into(),
        Reach::Remote { host, .. } => format!("Run this command on {host}?"),
        Reach::Analyse { .. } => "Use a language server?".into(),
        Reach::Server { .. } => format!("Call {tool}?"),
        Reach::Look => "Take a screenshot?".into(),
        Reach::Input(_) => "Use the mouse or keyboard?".into(),
    }
}

fn reach_subject(reach: &Reach) -> Option<Cow<'_, str>> {
    match reach {
        Reach::Fetch { url, address: Some(address) } => Some(format!("{url} at {address}").into()),
        Reach::Fetch { url: text, .. }
        | Reach::Search(text)
        | Reach::Remote { command: text, .. }
        | Reach::Server { request: text, .. }
        | Reach::Input(text) => Some(text.into()),
        Reach::Look | Reach::Analyse { .. } => None,
    }
}

/// Why wych asks, if that is news, and without repeating a subject that is shown anyway.
pub fn reason(call: &Call, approval: &Approval) -> Option<String> {
    let reason = &approval.reason;
    let quoted = reason.strip_prefix('`').and_then(|rest| rest.split_once("` "));
    // A reason names a command without its quotes, between which these marks join nothing.
    let is_chain = |command: &str| {
        let bare = command.trim().replace(['\'', '"'], "");
        bare.contains([';', '&', '|', '\n', '(', '`'])
            && quoted.is_none_or(|(subject, _)| subject.replace(['\'', '"'], "") != bare)
    };
    let has_parts = call.effects.len() > 1
        || call.effects.iter().any(|it| matches!(it, Effect::Run(command) if is_chain(command)));
    if NO_NEWS.iter().any(|end| reason.ends_with(end)) && !has_parts {
        return None;
    }
    let is_shown = |subject: &str| match call.effects.first() {
        Some(Effect::Run(command)) => command.trim() == subject,
        effect => effect.and_then(Effect::path).is_some_and(|path| path.ends_with(subject)),
    };
    Some(match quoted {
        Some((subject, rest)) if !has_parts && is_shown(subject) => format!("It {rest}"),
        _ => reason.clone(),
    })
}

pub fn always(rules: &[Rule]) -> Option<String> {
    let rules: Vec<_> = rules.iter().map(Rule::in_words).collect();
    (!rules.is_empty()).then(|| format!("Yes, and allow {} until wych exits", rules.join(" and ")))
}
