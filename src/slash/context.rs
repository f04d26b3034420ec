//! `/compact`, `/context`, `/ctx-viz` and `/cost`.

use super::{Command, Completion, first_word};
use crate::agent::window::Edit;
use crate::domain::Mark;
use crate::ui::context;
use crate::ui::overlay::{Dismiss, Page};
use crate::ui::transcript::Level;

pub static COMPACT: Command = Command {
    name: "compact",
    arguments: "[instructions]",
    help: "Summarise the conversation to make room",
    run: Some(|instructions, core| {
        let (agent, cx) = core.lend();
        agent.compact(instructions, &cx).map(|()| String::new())
    }),
    ..Command::BARE
};

pub static CONTEXT: Command = Command {
    name: "context",
    arguments: "[action]",
    help: "See what fills the window; drop or pin items",
    complete: |_, _, _| {
        vec![
            Completion::new("drop", "Drop item N, or bring it back"),
            Completion::new("pin", "Pin item N, or unpin it"),
            Completion::new("undo", "Undo the latest compaction"),
            Completion::new("summary", "Edit the summary"),
        ]
    },
    run: Some(|arguments, core| match arguments {
        "" => Ok(context::breakdown(core)),
        _ => Err("The context can be edited only in the terminal.".into()),
    }),
    show: Some(|arguments, core, screen| {
        let edit = match first_word(arguments) {
            ("", _) => {
                context::browse(core, screen);
                return Ok(());
            }
            (action @ ("drop" | "pin"), number) => {
                let mark = if action == "pin" { Mark::Pinned } else { Mark::Dropped };
                screen.transcript.note(Level::Info, context::toggle(number, mark, core)?);
                return Ok(());
            }
            ("summary", "") => return context::draft_summary(core, screen),
            ("summary", text) => Edit::Summary(text.trim().into()),
            ("undo", "") => Edit::UndoCompaction,
            _ => return Err("/context takes drop N, pin N, summary or undo.".into()),
        };
        let (agent, mut cx) = core.lend();
        agent.edit(edit, &mut cx)
    }),
    ..Command::BARE
};

pub static CHART: Command = Command {
    name: "ctx-viz",
    aliases: &["ctx", "context-visualizer"],
    help: "Chart the window by category",
    run: Some(|_, core| Ok(context::breakdown(core))),
    show: Some(|_, core, screen| {
        screen.overlays.open(Page::new("Context", context::chart(core, screen)), Dismiss);
        Ok(())
    }),
    ..Command::BARE
};

pub static COST: Command = Command {
    name: "cost",
    help: "Show spend, side calls and cache hits",
    run: Some(|_, core| Ok(context::cost(core).spoken())),
    show: Some(|_, core, screen| {
        screen.overlays.open(Page::new("Cost", context::cost(core)), Dismiss);
        Ok(())
    }),
    ..Command::BARE
};
