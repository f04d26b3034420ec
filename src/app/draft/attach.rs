//! Files and images on their way into a prompt.

use std::path::PathBuf;

use super::{draft, run, send};
use crate::agent::{Core, Output, prompt};
use crate::domain::composer::Job;
use crate::domain::{Block, Clipboard, Cmd, OpId, Outcome, Prompt};
use crate::tools::Place;
use crate::ui::Screen;
use crate::ui::composer::mentions;
use crate::ui::composer::outbox::Task;
use crate::ui::transcript::{Level, short_path};

/// Gives `text` to the agent: at once, or when what it mentions has been read.
pub fn prompt(text: String, core: &mut Core, screen: &mut Screen) {
    let (dir, policy) = (core.dir(), &core.shared.policy);
    // The pastes are still folded, so nothing in them is taken for a mention.
    let mentions = mentions::all(
        &text,
        Place { dir: &dir, home: &policy.home, equipment: &core.shared.equipment },
        &images(core),
    );
    if mentions.is_empty() {
        return core.agent.prompt(screen.composer.pastes.unfold(&text));
    }
    let (op, hidden) = (core.shared.ops.fresh(), policy.hidden());
    screen.composer.outbox.task = Some(Task::Attaching { op, text });
    run(Job::Attach { op, mentions, dir, hidden }, core);
}

pub fn attached(
    op: OpId,
    files: Result<Vec<(PathBuf, Outcome)>, String>,
    core: &mut Core,
    screen: &mut Screen,
) {
    let is_awaited = |task: &mut Task| matches!(task, Task::Attaching { op: it, .. } if *it == op);
    let Some(Task::Attaching { text, .. }) = screen.composer.outbox.task.take_if(is_awaited) else {
        return;
    };
    let files = match files {
        Ok(files) => files,
        Err(why) => return send::refuse(text, format!("Not sent. {why}"), core, screen),
    };
    let (mut sent, mut names) = (Prompt::from(screen.composer.pastes.unfold(&text)), Vec::new());
    for (path, Outcome { text, images: pictures, facts, .. }) in files {
        let path = path.strip_prefix(images(core)).unwrap_or(&path).to_string_lossy();
        names.push(short_path(&path, &core.record.meta.cwd).to_owned());
        sent.attachments.push(Block::notice(prompt::attached(&path, &text)));
        sent.attachments.extend(pictures.into_iter().map(Block::Image));
        sent.facts.extend(facts);
    }
    if !names.is_empty() {
        screen.transcript.note(Level::Info, format!("Attached {}", names.join(", ")));
    }
    core.agent.prompt(sent);
}

pub fn paste_image(core: &mut Core) {
    run(Job::PasteImage(images(core)), core);
}

pub fn pasted_image(name: Result<Option<String>, String>, core: &mut Core, screen: &mut Screen) {
    match name {
        Ok(Some(name)) => draft(core, screen, |it| it.add_word(&mentions::image_token(&name))),
        Ok(None) => core.outputs.push(Output::Cmd(Cmd::Clipboard(Clipboard::Read))),
        Err(why) => screen.transcript.note(Level::Error, why),
    }
}

fn images(core: &Core) -> PathBuf {
    core.shared.policy.wych_home.join("prompts/images")
}
