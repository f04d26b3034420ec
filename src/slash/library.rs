//! `/skills`, `/output-style` and the commands that stand for one style.

use super::{Command, Completion};
use crate::agent::Core;
use crate::domain::library::{Skill, Style};
use crate::domain::mcp::Prompt;
use crate::ui::memory::short;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};
use crate::ui::setup::report;

const NO_SKILLS: &str = "No skills. Put a Markdown file in .wych/skills/ or ~/.wych/skills/, or \
    run `wych skills add GIT_URL`.";

pub static SKILLS: Command = Command {
    name: "skills",
    help: "List skills and custom commands",
    run: Some(|_, core| {
        let line = |it: &Skill| format!("/{} ({}): {}", it.name, about(it, core), it.description);
        let mut lines: Vec<_> = core.shared.skills().map(|it| line(&it)).collect();
        lines.extend(
            served(core).map(|(it, from)| format!("/{} ({from}): {}", it.name, it.description)),
        );
        Ok(if lines.is_empty() { NO_SKILLS.into() } else { lines.join("\n") })
    }),
    show: Some(|_, core, screen| {
        let item = |it: &Skill| {
            let preview = format!("{}\n\n{}", about(it, core), it.body);
            let line = it.is_for_user.then(|| format!("/{} ", it.name));
            Item::new(format!("/{}", it.name), line).detail(&it.description).preview(preview)
        };
        let mut items: Vec<_> = core.shared.skills().map(|it| item(&it)).collect();
        items.extend(served(core).map(|(Prompt { name, description, .. }, from)| {
            Item::new(format!("/{name}"), Some(format!("/{name} ")))
                .detail(description)
                .preview(from)
        }));
        let problems = core.shared.library.problems.join("\n");
        if items.is_empty() {
            report(Ok(format!("{problems}\n{NO_SKILLS}").trim_start().into()), screen);
            return Ok(());
        }
        let picker = Picker::new("Skills", items).accept("drafts");
        let picker = if problems.is_empty() { picker } else { picker.intro(problems) };
        screen.overlays.open(picker, ChooseSkill);
        Ok(())
    }),
    ..Command::BARE
};

/// The skills of MCP servers, each with where it comes from.
fn served(core: &Core) -> impl Iterator<Item = (&Prompt, String)> {
    core.shared.mcp.offers().flat_map(|(server, offer)| {
        offer.skills.iter().map(|it| (&it.command, format!("MCP server {}", server.entry.name)))
    })
}

/// Where it comes from, and what keeps it from working in full.
fn about(skill: &Skill, core: &Core) -> String {
    let source = if skill.is_file() { short(&skill.path, core) } else { "settings".into() };
    let notes = [
        (!skill.is_for_user, "; only for the model"),
        (super::find(&skill.name).is_some(), "; the built-in command of this name wins"),
        (!skill.is_trusted && skill.is_file(), "; its allowed-tools wait for /trust"),
    ];
    notes.iter().filter(|(applies, _)| *applies).fold(source, |text, (_, note)| text + note)
}

#[derive(Debug)]
struct ChooseSkill;

impl Handler for ChooseSkill {
    type Widget = Picker<Option<String>>;

    fn handle(&mut self, picked: Picked<Option<String>>, Cx { screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(Some(line)) => screen.composer.restore(&[line]),
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}

pub static STYLE: Command = Command {
    name: "output-style",
    arguments: "[name]",
    help: "Choose how the model writes",
    complete: |_, core, _| {
        core.shared.styles().map(|it| Completion::new(&it.name, &it.description)).collect()
    },
    run: Some(|name, core| {
        if !name.is_empty() {
            return choose(name, core);
        }
        let mark = |it: &Style| if is_current(it, core) { "*" } else { " " };
        let line = |it: &Style| format!("{} {}: {}", mark(it), it.name, it.description);
        Ok(core.shared.styles().map(|it| line(&it)).collect::<Vec<_>>().join("\n"))
    }),
    show: Some(|name, core, screen| {
        if !name.is_empty() {
            return choose(name, core).map(|told| super::say(told, screen));
        }
        let item = |it: &Style| {
            let item = Item::new(&it.name, it.name.clone()).detail(&it.description);
            item.preview(it.prompt.as_str()).current(is_current(it, core))
        };
        let items: Vec<_> = core.shared.styles().map(|it| item(&it)).collect();
        screen.overlays.open(Picker::new("Output style", items), ChooseStyle);
        Ok(())
    }),
    ..Command::BARE
};

pub static CAVEMAN: Command = Command {
    name: "caveman",
    help: "Have the model write as few words as it can",
    run: Some(|rest, core| only("caveman", rest, core)),
    ..Command::BARE
};

pub static ROCKY: Command = Command {
    name: "rocky",
    help: "Have the model talk like the alien Rocky",
    run: Some(|rest, core| only("rocky", rest, core)),
    ..Command::BARE
};

pub static NORMAL: Command = Command {
    name: "normal",
    help: "Go back to the default output style",
    run: Some(|rest, core| only(Style::DEFAULT, rest, core)),
    ..Command::BARE
};

fn only(name: &str, rest: &str, core: &mut Core) -> Result<String, String> {
    match rest {
        "" => choose(name, core),
        _ => Err("This takes no arguments. For one turn, leave out the slash.".into()),
    }
}

fn choose(name: &str, core: &mut Core) -> Result<String, String> {
    let style = core.shared.style(name).ok_or_else(|| {
        let names: Vec<_> = core.shared.styles().map(|it| it.name.clone()).collect();
        format!("There is no output style `{name}`. There are: {}.", names.join(", "))
    })?;
    core.save_setting("output_style", style.name.as_str())?;
    Ok(format!("Output style: {}", style.name))
}

fn is_current(style: &Style, core: &Core) -> bool {
    style.is_called(&core.shared.settings.output_style)
}

#[derive(Debug)]
struct ChooseStyle;

impl Handler for ChooseStyle {
    type Widget = Picker<String>;

    fn handle(&mut self, picked: Picked<String>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(name) => report(choose(&name, core), screen),
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
