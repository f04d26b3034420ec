//! Feeds headless input to the agent, one prompt at a time.

use crate::agent::{Core, Ending};
use crate::domain::setup::Done;
use crate::domain::{Cmd, Model};
use crate::slash;
use crate::ui::acp::Editor;
use crate::ui::client::{self, Client};
use crate::ui::headless::{Format, Headless, Step, Submission};
use crate::ui::sdk::Sdk;

pub fn client(config: &client::Config, format: Format, model: &Model) -> Option<Client> {
    let client::Config { sdk, editor } = config.clone();
    match editor {
        Some(abilities) => Some(Client::Editor(Editor::new(abilities, slash::offers).into())),
        None if format != Format::StreamJson => None,
        None => Some(Client::Sdk(Sdk::new(sdk, slash::offers, model.name()).into())),
    }
}

pub fn set_up(done: Done, headless: &mut Headless, cmds: &mut Vec<Cmd>) {
    match (done, &mut headless.client) {
        (Done::Failed(why), _) => headless.warn(why, cmds),
        (Done::Listed(servers), Some(Client::Editor(editor))) => editor.list(servers),
        _ => {}
    }
}

/// Takes the next step of the input if the agent is free for it. False if there was none.
pub fn step(core: &mut Core, headless: &mut Headless, cmds: &mut Vec<Cmd>) -> bool {
    headless.client.iter_mut().for_each(|client| client.sync(core, cmds));
    if !core.is_idle() {
        return false;
    }
    if core.exit.is_some() {
        if !headless.has_reported() {
            headless.end(&Ending::Cancelled, core, cmds);
        }
        return false;
    }
    if super::mcp::awaited(core).is_some() {
        return false;
    }
    super::mcp::give_up(core).into_iter().for_each(|news| headless.warn(news, cmds));
    match headless.input.next(core.now, cmds) {
        None => return false,
        Some(Step::Seed(role, text)) => {
            let (agent, mut cx) = core.lend();
            agent.seed(role, text, &mut cx);
        }
        Some(Step::Prompt(Submission { id, prompt, .. })) => {
            headless.begin(id, core, cmds);
            let line = if prompt.is_verbatim { "" } else { &prompt.text };
            let refusal = || slash::refuse_unseen(line).map(Err);
            match slash::run_unseen(line, core).or_else(refusal) {
                None => core.agent.prompt(prompt),
                Some(Ok(told)) => headless.tell(told, core, cmds),
                Some(Err(why)) => headless.end(&Ending::Failed(why), core, cmds),
            }
        }
        Some(Step::Reject(id, ending)) => headless.reject(id, &ending, core, cmds),
        Some(Step::Finish) => core.exit = Some(headless.exit_code()),
    }
    true
}
