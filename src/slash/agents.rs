//! `/agents` and `/tournament`.

use std::sync::Arc;

use super::{Command, Completion, first_word, say};
use crate::agent::Core;
use crate::agent::tree::tournament::{MAX_ENTRIES, USUAL_ENTRIES};
use crate::domain::agents::ChildId;
use crate::ui::agents::{list, results, title, watch};

const MODELS: &str = "--models";

pub static AGENTS: Command = Command {
    name: "agents",
    arguments: "[N|steer N text|stop N]",
    help: "List subagents and their types; open, steer or stop one",
    complete: |_, core, _| {
        let each = core.tree.live().flat_map(|child| {
            let id = child.charter.id;
            let words = [id.to_string(), format!("steer {id}"), format!("stop {id}")];
            words.map(|text| Completion::new(text, title(child)))
        });
        each.collect()
    },
    run: Some(command),
    show: Some(|arguments, core, screen| {
        match first_word(arguments) {
            ("", _) => list::open(core, screen),
            ("steer" | "stop", _) => say(command(arguments, core)?, screen),
            _ => watch::open(child(arguments, core)?, core, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static TOURNAMENT: Command = Command {
    name: "tournament",
    arguments: "[n|--models a,b] <task>",
    help: "Race agents on a task, and apply the best diff",
    complete: |_, core, _| {
        let entries = core.tree.tournament.iter().flat_map(|it| &it.entries);
        let entries = entries.filter(|entry| entry.work().is_some());
        entries.map(|it| Completion::new(format!("apply {}", it.number), it.figures())).collect()
    },
    run: Some(tournament),
    show: Some(|arguments, core, screen| {
        if !(arguments.is_empty() && results::open(core, screen)) {
            say(tournament(arguments, core)?, screen);
        }
        Ok(())
    }),
    ..Command::BARE
};

fn command(arguments: &str, core: &mut Core) -> Result<String, String> {
    let (action, rest) = first_word(arguments);
    let (number, text) = first_word(rest);
    let is_live = |id, core: &Core| core.tree.live().any(|child| child.charter.id == id);
    match action {
        "" => Ok(list::told(core)),
        "stop" | "steer" if text.is_empty() == (action == "stop") => {
            let id = child(number, core)?;
            match action {
                "stop" if is_live(id, core) => core.stop_child(id),
                "steer" if core.steer_child(id, text.to_owned()) => {}
                _ => return Err(format!("Agent {id} has finished.")),
            }
            Ok(format!(
                "Agent {id} {}.",
                if action == "stop" { "is stopping" } else { "hears that at its next step" }
            ))
        }
        _ => {
            let child = child(arguments, core).map(|id| core.tree.get(id))?;
            Ok(child.map(|it| format!("{}\n{}", title(it), it.last_words())).unwrap_or_default())
        }
    }
}

fn child(number: &str, core: &Core) -> Result<ChildId, String> {
    let number = number.trim_start_matches('#').parse();
    let id = number.map(ChildId).map_err(|_| format!("Usage: {}", AGENTS.usage()))?;
    core.tree
        .get(id)
        .map(|_| id)
        .ok_or_else(|| format!("There is no agent {id}. /agents lists them."))
}

fn tournament(arguments: &str, core: &mut Core) -> Result<String, String> {
    let usage = || format!("Usage: {}", TOURNAMENT.usage());
    match first_word(arguments) {
        ("", _) => {
            let latest = core.tree.tournament.as_ref().ok_or_else(usage)?;
            return Ok(latest.activity().map_or_else(|| latest.standings(), |it| format!("{it}.")));
        }
        ("apply", number) if number.is_empty() || number.parse::<usize>().is_ok() => {
            return core.apply_entry(number.parse().ok()).map(|()| String::new());
        }
        _ => {}
    }
    let (mut task, mut names) = trailing_models(arguments);
    let mut count = None;
    loop {
        task = match first_word(task) {
            _ if let Some(text) =
                task.strip_prefix(MODELS).and_then(|it| it.strip_prefix([' ', '='])) =>
            {
                let (list, rest) = first_list(text);
                names = Some(list);
                rest
            }
            (word, rest)
                if count.is_none()
                    && let Ok(number) = word.parse::<usize>() =>
            {
                count = Some(number);
                rest
            }
            (word, _) if word.is_empty() || word.starts_with("--") => return Err(usage()),
            _ => break,
        };
    }
    let models: Vec<_> = match names {
        Some(names) => {
            let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
            names
                .map(|name| core.model_beside(&core.agent.setup.model, name))
                .collect::<Result<_, _>>()?
        }
        // One too many is enough to be refused.
        None => vec![
            Arc::clone(&core.agent.setup.model);
            count.unwrap_or(USUAL_ENTRIES).min(MAX_ENTRIES + 1)
        ],
    };
    if count.is_some_and(|count| names.is_some() && count != models.len()) {
        return Err(
            "--models runs one contestant for each model, so it takes no other number.".into()
        );
    }
    core.start_tournament(format!("/tournament {arguments}"), task.into(), models)?;
    Ok(String::new())
}

/// What comes before a `--models` with several names that ends `text`, and those names.
fn trailing_models(text: &str) -> (&str, Option<&str>) {
    let split = text.rsplit_once(MODELS).filter(|(before, _)| before.ends_with(' '));
    let split = split.and_then(|(before, it)| Some((before, it.strip_prefix([' ', '='])?)));
    match split.map(|(before, after)| (before, first_list(after))) {
        Some((before, (list, ""))) if list.contains(',') => (before.trim_end(), Some(list)),
        _ => (text, None),
    }
}

/// Words with commas between them, and perhaps spaces after those; then the rest.
fn first_list(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let is_end = |&(at, _): &(usize, &str)| !text[..at].trim_end().ends_with(',');
    let end = text.match_indices(char::is_whitespace).find(is_end);
    end.map_or((text, ""), |(at, _)| (&text[..at], text[at..].trim_start()))
}
