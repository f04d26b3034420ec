//! What is said of a tournament: to its contestants, and in the conversation.

use super::{Entry, Tournament};

/// Files that are named when an entry has been applied.
const MAX_NAMED_FILES: usize = 30;

pub fn brief(task: &str) -> String {
    format!(
        "{task}\n\nOthers are doing this same task apart from you, and the best diff is taken. \
         Nobody can answer questions. Finish it, verify it, and leave no stray files."
    )
}

impl Entry {
    /// What it changed and what that took.
    pub fn figures(&self) -> String {
        let work = self.work().map_or("no changes".into(), ToString::to_string);
        self.attempt.iter().fold(work, |work, attempt| format!("{work} · {}", attempt.tally))
    }

    /// Why it stopped short, and what the judge made of it.
    pub fn remarks(&self) -> String {
        let trouble = self.attempt.as_ref().and_then(|attempt| attempt.trouble.as_deref());
        let words = [trouble.unwrap_or_default(), &self.verdict].map(str::split_whitespace);
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Tournament {
    /// In Markdown.
    pub fn standings(&self) -> String {
        let mut text = match &self.unranked {
            None => "The judge's ranking, best first:\n".to_owned(),
            Some(why) => format!("The entries are not ranked: {}.\n", why.trim_end_matches('.')),
        };
        for entry in &self.entries {
            text += &format!(
                "\n- **Entry {}** ({}): {}",
                entry.number,
                entry.model.id,
                entry.figures()
            );
            let patch = entry.work().map(|work| format!("`{}`", work.kept.display()));
            let below = [Some(entry.remarks()).filter(|it| !it.is_empty()), patch];
            text.extend(below.into_iter().flatten().map(|line| format!("  \n  {line}")));
        }
        text
    }

    pub(super) fn undecided(&self, can_choose: bool) -> String {
        let how = if can_choose { " `/tournament apply N` applies an entry." } else { "" };
        format!("{}\n\nNothing has been applied.{how}", self.standings())
    }

    pub(super) fn applied(&self, number: usize, has_worked: bool) -> String {
        let entry = self.entries.iter().find(|entry| entry.number == number);
        let Some(work) = entry.and_then(Entry::work) else { return String::new() };
        if !has_worked {
            return format!(
                "Entry {number} does not apply to the files as they are now, so none was changed. \
                 Its patch stays at `{}`.",
                work.kept.display()
            );
        }
        let names = work.changes.iter().map(|change| format!("`{}`", change.path.display()));
        let mut names: Vec<_> = names.take(MAX_NAMED_FILES).collect();
        names.extend((work.changes.len() > MAX_NAMED_FILES).then(|| "and more".into()));
        format!("Applied entry {number} ({work}): {}.", names.join(", "))
    }
}
