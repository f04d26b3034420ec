//! `/resume`, `/session`, `/fork`, `/rename`, `/clear` and `/export`.

use super::{Command, Completion};
use crate::agent::{Core, MAX_TITLE_CHARS};
use crate::domain::Role;
use crate::ui::Screen;
use crate::ui::sessions::{self, browser, errand, export};

/// How many of the latest answers `/fork` offers.
const FORK_POINTS: usize = 50;

pub static RESUME: Command = Command {
    name: "resume",
    aliases: &["continue"],
    arguments: "[id or words]",
    help: "Go on with a saved session, from any project",
    show: Some(|target, core, screen| match target.parse() {
        Ok(id) => sessions::resume(id, core),
        Err(_) => browse(target, core, screen),
    }),
    ..Command::BARE
};

pub static SESSION: Command = Command {
    name: "session",
    aliases: &["sessions"],
    arguments: "[words]",
    help: "Browse, search and delete saved sessions",
    run: Some(errand::list),
    show: Some(browse),
    ..Command::BARE
};

pub static FORK: Command = Command {
    name: "fork",
    arguments: "[N]",
    help: "Go on in a copy of this session, or of its first N messages",
    complete: fork_points,
    show: Some(|count, core, screen| {
        let all = core.agent.history().len();
        match if count.is_empty() { Ok(all) } else { count.parse() } {
            _ if all == 0 => Err("There is nothing to fork yet.".into()),
            Ok(count) if (1..=all).contains(&count) => sessions::fork(count, core, screen),
            _ => Err(format!("/fork takes a number of messages, from 1 to {all}.")),
        }
    }),
    ..Command::BARE
};

pub static RENAME: Command = Command {
    name: "rename",
    arguments: "<title>",
    help: "Give this session a title",
    run: Some(|title, core| {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_TITLE_CHARS).contains(&title.chars().count()) {
            return Err(format!("/rename takes a title of up to {MAX_TITLE_CHARS} characters."));
        }
        core.record.meta.title.clone_from(&title);
        Ok(format!("Renamed to: {title}"))
    }),
    ..Command::BARE
};

pub static CLEAR: Command = Command {
    name: "clear",
    aliases: &["new"],
    help: "Start a new session; this one stays saved",
    show: Some(|_, core, screen| sessions::clear(core, screen)),
    ..Command::BARE
};

pub static EXPORT: Command = Command {
    name: "export",
    arguments: "[format or file]",
    help: "Write this session to a Markdown, JSON or HTML file",
    complete: |_, _, _| {
        let formats = [("md", "Markdown"), ("json", "Everything, as stored"), ("html", "One page")];
        formats.map(|(name, help)| Completion::new(name, help)).into()
    },
    run: Some(errand::export),
    show: Some(|target, core, _| export::export(target, core)),
    ..Command::BARE
};

fn browse(query: &str, core: &mut Core, screen: &mut Screen) -> Result<(), String> {
    browser::open(query, core, screen);
    Ok(())
}

/// The numbers of the answers that ended a turn, as nothing else shows them.
fn fork_points(_: &str, core: &Core, _: &Screen) -> Vec<Completion> {
    let messages = core.agent.history().iter().enumerate().rev();
    let answers = messages.filter(|(_, it)| it.role == Role::Assistant && it.calls().count() == 0);
    let points = answers.take(FORK_POINTS).map(|(at, answer)| {
        let text = answer.text();
        Completion::new((at + 1).to_string(), text.trim().lines().next().unwrap_or_default())
    });
    points.collect()
}
