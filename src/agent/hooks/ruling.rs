//! What a hook's exit code and output come to.

use serde_json::Value;

use crate::agent::prompt;
use crate::domain::hooks::{Dialect, Hook, Moment, Ran};
use crate::policy::Verdict;

const BLOCKING_CODE: i32 = 2;
/// Of each text that a hook gives the model or the user.
const MAX_CHARS: usize = 10_000;
const MAX_SUMMARY_CHARS: usize = 200;

#[derive(Debug, Default)]
pub struct Ruling {
    /// A denial stands for a block of whatever the hook was about.
    pub verdict: Option<Verdict>,
    /// In place of a call's arguments.
    pub input: Option<Value>,
    /// Notices for the model.
    pub context: Vec<String>,
    /// Why the whole turn is to end.
    pub halt: Option<String>,
}

impl Ruling {
    /// What is for the user alone is added to `news`.
    pub fn of(hook: &Hook, ran: &Ran, news: &mut Vec<String>) -> Self {
        let (title, moment) = (hook.title(), hook.moment);
        let stdout = if hook.dialect == Dialect::Formatter { "" } else { ran.stdout.trim() };
        let stdout = stdout.trim_start_matches('\u{feff}');
        let parsed = stdout.starts_with('{').then(|| serde_json::from_str::<Value>(stdout));
        let json = parsed.as_ref().and_then(|it| it.as_ref().ok()).unwrap_or(&Value::Null);
        let own = &json["hookSpecificOutput"];
        let takes_text = hook.dialect == Dialect::Claude
            && matches!(moment, Moment::SessionStart | Moment::UserPromptSubmit);
        let plain = (takes_text && json.is_null() && ran.code == Some(0)).then(|| bounded(stdout));
        let context = text(&own["additionalContext"]).or(plain.flatten());
        news.extend(text(&json["systemMessage"]));

        let input = [&own["updatedInput"], &own["decision"]["updatedInput"]];
        let is_halted = json["continue"] == false || own["decision"]["interrupt"] == true;
        let mut ruling = Self {
            verdict: verdict(json, &title),
            input: input.into_iter().find(|it| it.is_object()).cloned(),
            context: Vec::from_iter(context.map(|text| prompt::from_hook(moment, &text))),
            halt: is_halted.then(|| says(&title, "ended the turn", text(&json["stopReason"]))),
        };
        let is_heard = hook.dialect != Dialect::Formatter && moment != Moment::PermissionRequest;
        let failure = match (ran.code, &parsed) {
            (Some(BLOCKING_CODE), _) if is_heard => {
                let why = bounded(&ran.stderr).or_else(|| text(&json["reason"]));
                let said = ruling
                    .verdict
                    .take_if(|it| matches!(it, Verdict::Deny { .. }) && why.is_none());
                ruling.verdict =
                    said.or(Some(Verdict::Deny { reason: says(&title, "objects", why) }));
                None
            }
            (Some(0), Some(Err(error))) if !takes_text => {
                Some(format!("{title} printed broken JSON: {error}"))
            }
            (Some(0), _) => None,
            (Some(_), Some(Ok(_))) if ruling.verdict.is_some() => None,
            (Some(code), _) => {
                Some(says(&title, &format!("exited with {code}"), bounded(&ran.stderr)))
            }
            (None, _) => Some(says(&title, "failed", bounded(&ran.stderr))),
        };
        match failure {
            Some(reason) if hook.blocks_on_failure => {
                ruling.verdict = Some(Verdict::Deny { reason })
            }
            failure => news.extend(failure),
        }
        if !can_block(moment) {
            news.extend(ruling.block().map(Into::into));
            ruling.verdict = None;
        }
        ruling
    }

    /// A denial beats a question, which beats an allow. The later input wins.
    pub fn and(self, other: Self) -> Self {
        let verdict = match (self.verdict, other.verdict) {
            (Some(Verdict::Deny { reason: first }), Some(Verdict::Deny { reason })) => {
                Some(Verdict::Deny { reason: format!("{first}\n{reason}") })
            }
            (strict @ Some(Verdict::Deny { .. }), _) | (_, strict @ Some(Verdict::Deny { .. })) => {
                strict
            }
            (ask @ Some(Verdict::Ask { .. }), _) => ask,
            (first, second) => second.or(first),
        };
        Self {
            verdict,
            input: other.input.or(self.input),
            context: [self.context, other.context].concat(),
            halt: self.halt.or(other.halt),
        }
    }

    pub fn block(&self) -> Option<&str> {
        match &self.verdict {
            Some(Verdict::Deny { reason }) => Some(reason),
            _ => None,
        }
    }
}

fn verdict(json: &Value, title: &str) -> Option<Verdict> {
    let own = &json["hookSpecificOutput"];
    let (decision, why) = [
        (&own["permissionDecision"], &own["permissionDecisionReason"]),
        (&own["decision"]["behavior"], &own["decision"]["message"]),
        (&json["decision"], &json["reason"]),
    ]
    .into_iter()
    .find_map(|(decision, why)| Some((decision.as_str()?.to_lowercase(), text(why))))?;
    Some(match decision.as_str() {
        "allow" | "approve" => Verdict::Allow,
        "deny" | "block" => Verdict::Deny { reason: says(title, "objects", why) },
        // With `defer`, which wych cannot do, and any word that it does not know.
        _ => Verdict::Ask { reason: says(title, "wants approval", why), always: Vec::new() },
    })
}

fn can_block(moment: Moment) -> bool {
    use Moment::*;
    !matches!(
        moment,
        SessionStart | SessionEnd | SubagentStart | PreCompact | PostCompact | Notification
    )
}

/// One line on how a run ended.
pub fn summary(ran: &Ran) -> String {
    let line = ran.stderr.trim().lines().next().unwrap_or_default();
    let line: String = line.chars().take(MAX_SUMMARY_CHARS).collect();
    match ran.code {
        None => line,
        Some(code) if line.is_empty() => format!("exit {code}"),
        Some(code) => format!("exit {code}: {line}"),
    }
}

fn says(title: &str, what: &str, why: Option<String>) -> String {
    why.map_or_else(|| format!("{title} {what}."), |why| format!("{title} {what}: {why}"))
}

fn text(value: &Value) -> Option<String> {
    bounded(value.as_str()?)
}

/// The start and the end of a long text, since a test's verdict comes last.
fn bounded(text: &str) -> Option<String> {
    let text = text.trim();
    let head = text.char_indices().nth(MAX_CHARS / 2).map_or(text.len(), |(at, _)| at);
    let tail = text.char_indices().nth_back(MAX_CHARS / 2 - 1).map_or(0, |(at, _)| at);
    match tail.saturating_sub(head) {
        _ if text.is_empty() => None,
        0 => Some(text.into()),
        cut => Some(format!("{}\n[{cut} bytes left out]\n{}", &text[..head], &text[tail..])),
    }
}
