//! `/undo`, `/redo`, `/rewind` and `/diff`. With a screen, a restore is previewed first.

use super::{Command, Completion};
use crate::agent::Core;
use crate::agent::undo::{Ask, Goal, Parts, Reach};
use crate::domain::undo::{OnConflict, Span};

pub static UNDO: Command = Command {
    name: "undo",
    arguments: "[files or conversation]",
    help: "Take back the last prompt, and what it did to files",
    complete: |_, _, _| {
        vec![
            Completion::new("files", "Only what it did to files"),
            Completion::new("conversation", "Only the conversation"),
        ]
    },
    run: Some(|arguments, core| start(undo(arguments)?, core)),
    show: Some(|arguments, core, _| core.ask_undo(previewed(undo(arguments)?))),
    ..Command::BARE
};

pub static REDO: Command = Command {
    name: "redo",
    help: "Take back the last undo or rewind",
    run: Some(|arguments, core| match way(arguments) {
        ("", way @ (OnConflict::Stop | OnConflict::Skip)) => {
            start(Ask::Restore(Goal::Redo, way), core)
        }
        _ => Err("/redo takes nothing, or skip.".into()),
    }),
    ..Command::BARE
};

pub static REWIND: Command = Command {
    name: "rewind",
    arguments: "[N or list]",
    help: "Go back to an earlier prompt, or put files back to checkpoint N",
    complete: |_, _, _| vec![Completion::new("list", "The checkpoints, with their numbers")],
    run: Some(|arguments, core| start(rewind(arguments)?, core)),
    show: Some(|arguments, core, _| match arguments {
        "" => core.ask_undo(Ask::Prompts),
        _ => core.ask_undo(previewed(rewind(arguments)?)),
    }),
    ..Command::BARE
};

pub static DIFF: Command = Command {
    name: "diff",
    arguments: "[all]",
    help: "Review this turn's changes: keep, revert and comment",
    complete: |_, _, _| vec![Completion::new("all", "The whole conversation's")],
    run: Some(|arguments, core| match arguments {
        "" => start(Ask::Review(Reach::Turn), core),
        "all" => start(Ask::Review(Reach::Conversation), core),
        _ => Err("/diff takes nothing, or all.".into()),
    }),
    ..Command::BARE
};

fn undo(arguments: &str) -> Result<Ask, String> {
    let (parts, way) = way(arguments);
    let parts = match parts {
        "" => Parts::Both,
        "files" => Parts::Files,
        "conversation" => Parts::Conversation,
        _ => return Err("/undo takes files or conversation, and then skip or force.".into()),
    };
    Ok(Ask::Restore(Goal::Prompt(None, parts), way))
}

fn rewind(arguments: &str) -> Result<Ask, String> {
    let (number, way) = way(arguments);
    match (arguments, number.trim_start_matches('#').parse()) {
        ("" | "list", _) => Ok(Ask::Checkpoints),
        (_, Ok(number)) => Ok(Ask::Restore(Goal::Files(Span::From(number)), way)),
        _ => Err("/rewind takes list, or a checkpoint's number and then skip or force.".into()),
    }
}

/// Takes off a last word that says what to do about a conflict.
fn way(arguments: &str) -> (&str, OnConflict) {
    match arguments.rsplit_once(' ').unwrap_or(("", arguments)) {
        (rest, "skip") => (rest.trim(), OnConflict::Skip),
        (rest, "force") => (rest.trim(), OnConflict::Force),
        _ => (arguments, OnConflict::Stop),
    }
}

fn previewed(ask: Ask) -> Ask {
    match ask {
        Ask::Restore(goal, OnConflict::Stop) => Ask::Preview(goal),
        other => other,
    }
}

/// The answer comes as an event.
fn start(ask: Ask, core: &mut Core) -> Result<String, String> {
    core.ask_undo(ask).map(|()| String::new())
}
