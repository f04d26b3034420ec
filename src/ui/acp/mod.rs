//! One session of the Agent Client Protocol, version 1. `runtime/acp` holds the connection, and
//! passes on the messages that name this session.

mod calls;
mod choices;
mod diff;
mod permission;
mod prompt;
pub mod rpc;
mod updates;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::frame::{Frame, text};
use super::client::{Asked, Cx, Offers, line};
use super::headless::Piped;
use super::setup::models;
use crate::agent::{Core, Ending, Output};
use crate::domain::setup::Job;
use crate::domain::{Cmd, Endpoint, Refresh};
use rpc::Fault;
use updates::Updates;

/// What the editor has said that it can show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub has_forms: bool,
    pub has_notices: bool,
}

#[derive(Debug)]
pub struct Editor {
    pub updates: Updates,
    /// The id of the `session/prompt` that is being answered.
    prompt: Option<Value>,
    asked: Asked,
}

impl Editor {
    pub fn new(abilities: Abilities, offers: Offers) -> Self {
        Self { updates: Updates::new(abilities, offers), prompt: None, asked: Asked::default() }
    }

    pub fn receive(&mut self, piped: Piped, mut cx: Cx) {
        match Frame::read(&piped) {
            Some(Frame::Whole(frame)) => {
                let answer = match frame["method"].as_str() {
                    Some(method) => self.handle(method, &frame, &mut cx).transpose(),
                    None => return self.take_answer(&frame, cx.core),
                };
                let answer = answer.zip(frame.get("id"));
                cx.cmds.extend(answer.map(|(answer, id)| line(&rpc::response(id, answer))));
            }
            Some(Frame::Ended) => {
                cancel(&mut cx);
                cx.input.expect_no_prompt();
                cx.input.receive(Piped::Ended);
            }
            // The connection has refused these already.
            Some(Frame::Broken(..)) | None => {}
        }
    }

    /// `None` if the answer comes later.
    fn handle(&mut self, method: &str, frame: &Value, cx: &mut Cx) -> Result<Option<Value>, Fault> {
        let (params, core) = (&frame["params"], &mut *cx.core);
        Ok(Some(match method {
            "session/new" | "session/load" | "session/resume" => {
                if method == "session/load" {
                    self.updates.replay(core, cx.cmds);
                }
                let servers = models::servers(core);
                if !servers.is_empty() {
                    core.start(Job::ListModels(servers));
                }
                let mut state = self.updates.open(core);
                if method == "session/new" {
                    state["sessionId"] = json!(core.record.meta.id);
                }
                state
            }
            "session/prompt" => {
                cx.input.submit(prompt::read(frame)?);
                core.outputs.push(Output::Cmd(Cmd::Instructions(Refresh::default())));
                return Ok(None);
            }
            "session/cancel" => {
                cancel(cx);
                json!({})
            }
            "$/cancel_request" => {
                let id = &params["requestId"];
                cx.input.cancel(|it| it == id);
                if self.prompt.as_ref() == Some(id) {
                    core.interrupt();
                }
                json!({})
            }
            "session/set_mode" => {
                choices::set(choices::MODE, text(params, "modeId")?, core)?;
                json!({})
            }
            "session/set_config_option" => {
                choices::set(text(params, "configId")?, text(params, "value")?, core)?;
                json!({ "configOptions": choices::options(&self.updates.servers, core) })
            }
            _ => return Err(Fault::no_method(method)),
        }))
    }

    fn take_answer(&mut self, response: &Value, core: &mut Core) {
        let request = response["id"].as_str().unwrap_or_default();
        if let Some(pending) = self.asked.take(request, core) {
            match permission::answer(pending, response) {
                Some(answer) => core.answer(pending.id, answer),
                None => core.interrupt(),
            }
        }
    }

    /// Takes the models that the user's own servers have.
    pub fn list(&mut self, servers: Vec<(Endpoint, Vec<String>)>) {
        self.updates.servers = servers;
    }

    pub fn sync(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        self.updates.sync(core, cmds);
        for id in self.asked.withdrawn(core) {
            cmds.push(line(&rpc::notification("$/cancel_request", json!({ "requestId": id }))));
        }
        for (id, pending) in self.asked.fresh(core) {
            let call = self.updates.calls.id_of(pending);
            let (method, mut params) = permission::request(pending, call, core);
            params["sessionId"] = json!(core.record.meta.id);
            cmds.push(line(&rpc::request(&id.into(), method, params)));
        }
    }

    pub fn begin(&mut self, id: Value) {
        self.prompt = Some(id);
    }

    /// Answers the prompt, after all that it has led to.
    pub fn end(&mut self, ending: &Ending, core: &Core, cmds: &mut Vec<Cmd>) {
        self.sync(core, cmds);
        let Some(id) = self.prompt.take() else { return };
        let reason = match ending {
            Ending::Finished | Ending::Compacted | Ending::Declined => Ok("end_turn"),
            Ending::Cancelled => Ok("cancelled"),
            Ending::MaxTokens => Ok("max_tokens"),
            Ending::MaxTurns => Ok("max_turn_requests"),
            other => Err(Fault::internal(other)),
        };
        cmds.push(line(&rpc::response(&id, reason.map(|it| json!({ "stopReason": it })))));
    }
}

/// Stops the turn, and the prompts that wait behind it.
fn cancel(cx: &mut Cx) {
    cx.core.interrupt();
    cx.input.cancel(|_| true);
}
