//! The Claude Agent SDK's side of stream-json: requests in both directions, and partial messages.
//!
//! Until a program's first control request, its input and events are those of any headless run.

mod agents;
mod control;
mod events;
mod hooks;
pub mod ids;
mod initialize;
mod partial;
mod permission;
mod rewind;
mod servers;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use control::response;

use super::client::frame::Frame;
use super::client::{Asked, Cx, Offers, line};
use super::headless::{Piped, warn};
use crate::agent::{Answer, Core, Event};
use crate::domain::{Cmd, OpId, Role};
use ids::Ids;
use initialize::Handshake;
use partial::Partial;

const GONE: &str = "The program that drives wych has disconnected.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Approvals and questions go to the program.
    pub asks: bool,
    pub streams: bool,
    /// Prompts are events too.
    pub echoes: bool,
}

#[derive(Debug)]
pub struct Sdk {
    options: Options,
    offers: Offers,
    is_connected: bool,
    handshake: Handshake,
    has_left: bool,
    forwards_subagent_text: bool,
    /// What the run began with, which `set_model` goes back to.
    first_model: String,
    asked: Asked,
    /// The other requests that the program has yet to answer, by their ids.
    owed: Vec<(String, Owed)>,
    /// The id of the `rewind_files` that is under way.
    rewinding: Option<Value>,
    partial: Partial,
    ids: Ids,
}

#[derive(Debug, PartialEq)]
enum Owed {
    Hook(OpId),
    /// With the id of the JSON-RPC request.
    Server(String, Value),
}

impl Sdk {
    pub fn new(options: Options, offers: Offers, model: String) -> Self {
        Self {
            options,
            offers,
            is_connected: false,
            handshake: Handshake::Open,
            has_left: false,
            forwards_subagent_text: false,
            first_model: model,
            asked: Asked::default(),
            owed: Vec::new(),
            rewinding: None,
            partial: Partial::default(),
            ids: Ids::default(),
        }
    }

    pub fn is_connected(&self) -> bool {
        self.is_connected
    }

    pub fn receive(&mut self, piped: Piped, mut cx: Cx) {
        let frame = cx.input.is_by_line().then(|| Frame::read(&piped)).flatten();
        if let Some(Frame::Whole(frame)) = &frame
            && matches!(frame["type"].as_str(), Some("control_request" | "control_response"))
        {
            self.is_connected = true;
            cx.input.expect_no_prompt();
        }
        match frame {
            Some(Frame::Ended) => {
                self.disconnect(cx.core);
                cx.input.receive(piped);
            }
            _ if !self.is_connected => cx.input.receive(piped),
            Some(Frame::Whole(frame)) => {
                if let Err(why) = self.handle(&frame, &mut cx) {
                    self.refuse(&frame, why, &mut cx);
                }
            }
            Some(Frame::Broken(fields, why)) => self.refuse(&fields, why, &mut cx),
            None => {}
        }
    }

    fn handle(&mut self, frame: &Value, cx: &mut Cx) -> Result<(), String> {
        match frame["type"].as_str() {
            Some("control_request") if frame["request"]["subtype"] == "rewind_files" => {
                self.rewind(frame, cx.core)?;
            }
            Some("control_request") => {
                let answer = self.control(&frame["request"], cx)?;
                cx.cmds.push(line(&response(&frame["request_id"], Ok(answer))));
            }
            Some("control_response") => {
                let response = &frame["response"];
                let answer = match response["subtype"].as_str() {
                    Some("success") => Ok(&response["response"]),
                    _ => Err(response["error"].as_str().unwrap_or("It gave no reason.").into()),
                };
                self.take_answer(&response["request_id"], answer, cx);
            }
            // No request can be stopped part of the way.
            Some("control_cancel_request" | "keep_alive") => {}
            Some("user") if let Handshake::Refused(why) = &self.handshake => {
                return Err(why.clone());
            }
            Some("user" | "assistant") | None => cx.input.accept(frame)?,
            Some(other) => return Err(format!("wych does not support messages of type {other}.")),
        }
        Ok(())
    }

    /// Fails whatever waits on a frame that cannot be used, so that the program never hangs.
    fn refuse(&mut self, frame: &Value, why: String, cx: &mut Cx) {
        match frame["type"].as_str() {
            Some("control_request") if frame["request_id"].is_string() => {
                return cx.cmds.push(line(&response(&frame["request_id"], Err(why))));
            }
            Some("user") => return cx.input.refuse(why),
            Some("control_response") => {
                self.take_answer(&frame["response"]["request_id"], Err(why.clone()), cx);
            }
            _ => {}
        }
        self.complain(&why, cx);
    }

    fn complain(&mut self, why: &str, cx: &mut Cx) {
        let event = json!({ "type": "system", "subtype": "protocol_error", "error": why });
        cx.cmds.extend([warn(why), self.ids.event(event, cx.core)]);
    }

    fn take_answer(&mut self, request: &Value, answer: Result<&Value, String>, cx: &mut Cx) {
        let request = request.as_str().unwrap_or_default();
        if let Some((_, owed)) = self.owed.extract_if(.., |(name, _)| name == request).next() {
            return owed.settle(answer, cx.core);
        }
        let Some(pending) = self.asked.take(request, cx.core) else { return };
        let (id, decision) = (pending.id, permission::decide(pending, answer));
        for fault in decision.apply(id, cx.core) {
            self.complain(&fault, cx);
        }
    }

    /// The prompts that have come are still answered, but nobody can be asked any more.
    fn disconnect(&mut self, core: &mut Core) {
        (self.has_left, core.shared.can_ask) = (true, false);
        for id in core.pending().map(|pending| pending.id).collect::<Vec<_>>() {
            core.answer(id, Answer::Refused(GONE.into()));
        }
        self.owed.drain(..).for_each(|(_, owed)| owed.settle(Err(GONE.into()), core));
    }

    pub fn sync(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        cmds.iter_mut().for_each(|cmd| self.divert(cmd));
        if self.options.streams {
            let events = self.partial.advance(core);
            self.stream(events, core, cmds);
        }
        for id in self.asked.withdrawn(core) {
            cmds.push(withdrawal(&id));
        }
        for (id, pending) in self.asked.fresh(core) {
            cmds.push(request(&id, permission::request(pending)));
        }
    }

    /// Comes before the run's own event for it.
    pub fn observe(&mut self, event: &Event, core: &Core, cmds: &mut Vec<Cmd>) {
        let events = match event {
            Event::Appended(reply) if reply.role == Role::Assistant && self.options.streams => {
                self.partial.finish(reply, core)
            }
            Event::Appended(prompt) if prompt.role == Role::User && self.options.echoes => {
                return cmds.extend(events::echo(prompt, core).map(|it| self.ids.event(it, core)));
            }
            Event::Undone(undone) => return cmds.extend(self.rewound(undone)),
            Event::Retrying(_) | Event::Ended { .. } => self.partial.abandon(),
            _ => return,
        };
        self.stream(events, core, cmds);
    }

    fn stream(&mut self, events: Vec<Value>, core: &Core, cmds: &mut Vec<Cmd>) {
        cmds.extend(events.into_iter().map(|event| {
            let event =
                json!({ "type": "stream_event", "event": event, "parent_tool_use_id": null });
            self.ids.event(event, core)
        }));
    }
}

impl Owed {
    fn settle(self, answer: Result<&Value, String>, core: &mut Core) {
        match self {
            Self::Hook(op) => hooks::finish(op, answer, core),
            Self::Server(name, id) => servers::deliver(&name, id, answer, core),
        }
    }
}

fn withdrawal(id: &str) -> Cmd {
    line(&json!({ "type": "control_cancel_request", "request_id": id }))
}

fn request(id: &str, request: Value) -> Cmd {
    line(&json!({ "type": "control_request", "request_id": id, "request": request }))
}
