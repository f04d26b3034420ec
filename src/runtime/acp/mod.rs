//! `wych acp`: the connection to an editor.
//!
//! Each session is a wych of its own, started in the session's folder, so that it has its own
//! reducer, settings, shell and servers. This answers what concerns no open session, and passes the
//! rest on. A session ends when its input does, so none outlives the connection.

mod saved;
mod session;
mod worker;

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::{env, thread};

use agent_client_protocol_schema::v1::{ErrorCode, InitializeRequest, NewSessionRequest};
use serde_json::{Value, json};
use uuid::Uuid;

pub use session::session;

use super::setup::load::Sources;
use super::stdin;
use crate::domain::SessionId;
use crate::host::checkpoints;
use crate::host::sessions::Store;
use crate::ui::acp::Abilities;
use crate::ui::acp::rpc::{self, Fault};
use crate::ui::client::frame::{Frame, text};
use crate::ui::headless::Piped;
use session::Opening;
use worker::Worker;

enum News {
    Editor(Piped),
    Said(SessionId, String),
    /// With the process's exit status.
    Ended(SessionId, String),
}

struct Connection {
    program: PathBuf,
    wych_home: PathBuf,
    store: Store,
    checkpoints: checkpoints::Store,
    abilities: Abilities,
    workers: HashMap<SessionId, Worker>,
    news: Sender<News>,
    is_over: bool,
}

/// Runs until the editor has gone and every session has been saved.
pub fn serve() -> Result<u8, String> {
    let Sources { wych_home, credentials, .. } = Sources::locate(false)?;
    let program = env::current_exe().map_err(|error| format!("Cannot find wych: {error}"))?;
    let (news, inbox) = channel();
    let from_editor = news.clone();
    thread::spawn(move || stdin::pump(true, |piped| drop(from_editor.send(News::Editor(piped)))));
    let checkpoints = checkpoints::Store::new(wych_home.clone(), credentials.clone());
    let (store, (abilities, workers)) = (Store::new(&wych_home, credentials), Default::default());
    let mut this = Connection {
        program,
        wych_home,
        store,
        checkpoints,
        abilities,
        workers,
        news,
        is_over: false,
    };
    while !(this.is_over && this.workers.is_empty())
        && let Ok(news) = inbox.recv()
    {
        match news {
            News::Editor(piped) => this.receive(&piped),
            News::Said(id, line) => {
                this.workers.entry(id).and_modify(|worker| worker.note(&line));
                this.write(&line);
            }
            News::Ended(id, status) => this.bury(&id, &status),
        }
    }
    Ok(0)
}

impl Connection {
    fn receive(&mut self, piped: &Piped) {
        match (Frame::read(piped), piped) {
            (Some(Frame::Whole(frame)), Piped::Text(line)) => self.dispatch(&frame, line),
            (Some(Frame::Broken(fields, why)), _) => {
                let is_json = matches!(piped, Piped::Text(line) if line.parse::<Value>().is_ok());
                let code = if is_json { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
                let failure = rpc::response(&fields["id"], Err(Fault(code, why.clone())));
                // If it was an answer, the session that asked must not wait for another.
                let is_answer = self.pass_answer(&fields["id"], &failure.to_string());
                let id = if is_answer { &Value::Null } else { &fields["id"] };
                self.answer(id, Err(Fault(code, why)));
            }
            (Some(Frame::Ended), _) => self.hang_up(),
            _ => {}
        }
    }

    fn dispatch(&mut self, frame: &Value, line: &str) {
        let Some(method) = frame["method"].as_str() else {
            if frame.get("result").or(frame.get("error")).is_some() {
                self.pass_answer(&frame["id"], line);
                return;
            }
            let why = "A message needs a `method`, a `result` or an `error`.".into();
            return self.answer(&frame["id"], Err(Fault(ErrorCode::InvalidRequest, why)));
        };
        let answer = self.handle(method, frame, line).transpose();
        if let Some((answer, id)) = answer.zip(frame.get("id")) {
            self.answer(id, answer);
        }
    }

    /// `None` if a session is to answer.
    fn handle(&mut self, method: &str, frame: &Value, line: &str) -> Result<Option<Value>, Fault> {
        let params = &frame["params"];
        let named = || text(params, "sessionId")?.parse::<SessionId>();
        match method {
            "initialize" => return Ok(Some(self.initialize(rpc::params(frame)?))),
            "session/list" => return saved::list(&self.store, rpc::params(frame)?).map(Some),
            "session/new" => self.open(Uuid::new_v4().into(), frame)?,
            "session/load" | "session/resume" => self.open(named()?, frame)?,
            "session/close" | "session/delete" => match self.workers.get_mut(&named()?) {
                Some(worker) => worker.close(Some(frame.clone())),
                None if method == "session/close" => return Ok(Some(json!({}))),
                None => {
                    return saved::delete(&self.store, &mut self.checkpoints, &named()?).map(Some);
                }
            },
            "$/cancel_request" => {
                let owes = |worker: &&mut Worker| worker.owed.contains(&params["requestId"]);
                self.workers.values_mut().filter(owes).for_each(|it| it.send(None, line));
            }
            "session/prompt"
            | "session/cancel"
            | "session/set_mode"
            | "session/set_config_option" => {
                let id = named()?;
                let worker = self.workers.get_mut(&id).filter(|worker| worker.is_open());
                let missing =
                    || Fault(ErrorCode::ResourceNotFound, format!("Session {id} is not open."));
                worker.ok_or_else(missing)?.send(frame.get("id"), line);
            }
            _ => return Err(Fault::no_method(method)),
        }
        Ok(None)
    }

    fn initialize(&mut self, request: InitializeRequest) -> Value {
        let client = request.client_capabilities;
        self.abilities = Abilities {
            has_forms: client.elicitation.is_some_and(|it| it.form.is_some()),
            has_notices: client.session.is_some_and(|it| it.notices.is_some()),
        };
        json!({
            "protocolVersion": 1,
            "agentInfo": { "name": "wych", "version": env!("CARGO_PKG_VERSION") },
            "agentCapabilities": {
                "loadSession": true,
                "promptCapabilities": { "image": true, "embeddedContext": true },
                "mcpCapabilities": { "http": true },
                "sessionCapabilities": {
                    "list": {},
                    "resume": {},
                    "close": {},
                    "delete": {},
                    "additionalDirectories": {},
                },
            },
        })
    }

    fn open(&mut self, id: SessionId, frame: &Value) -> Result<(), Fault> {
        let (method, mut frame) = (text(frame, "method")?, frame.clone());
        // `session/resume` may leave the servers out. The three are otherwise read alike.
        if let Some(params) = frame["params"].as_object_mut() {
            params.entry("mcpServers").or_insert(json!([]));
        }
        let request: NewSessionRequest = rpc::params(&frame)?;
        let cwd = saved::folder(&request.cwd)?;
        // Servers may come with keys, which must not reach the reducer as a message.
        let bare = rpc::request(&frame["id"], method, json!({})).to_string();
        match self.workers.get_mut(&id) {
            Some(worker) if worker.is_open() => worker.send(frame.get("id"), &bare),
            Some(worker) => worker.close(Some(frame)),
            None if method != "session/new" && !self.store.exists(&id) => {
                return Err(Fault(ErrorCode::ResourceNotFound, format!("No session {id}.")));
            }
            None => {
                let opening = Opening::new(&id, &frame, request, &self.abilities)?;
                let worker = Worker::start(self, &id, &cwd);
                let failed = |error| Fault::internal(format!("Cannot start a session: {error}"));
                let worker = self.workers.entry(id).or_insert(worker.map_err(failed)?);
                worker.send(None, &json!(opening).to_string());
                worker.send(frame.get("id"), &bare);
            }
        }
        Ok(())
    }

    /// The ids of a session's requests start with its own. False if `id` is not one of those.
    fn pass_answer(&mut self, id: &Value, line: &str) -> bool {
        let session = id.as_str().and_then(|id| id.split_once('/')?.0.parse::<SessionId>().ok());
        let worker = session.and_then(|session| self.workers.get_mut(&session));
        worker.map(|worker| worker.send(None, line)).is_some()
    }

    fn bury(&mut self, id: &SessionId, status: &str) {
        let Some(Worker { owed, waiting, .. }) = self.workers.remove(id) else { return };
        for request in owed {
            let why = format!("The session has ended ({status}). Load it to go on.");
            self.answer(&request, Err(Fault::internal(why)));
        }
        for frame in waiting {
            self.dispatch(&frame, &frame.to_string());
        }
        if self.is_over {
            self.hang_up();
        }
    }

    fn hang_up(&mut self) {
        self.is_over = true;
        self.workers.values_mut().for_each(|worker| worker.close(None));
    }

    fn answer(&mut self, id: &Value, answer: Result<Value, Fault>) {
        self.write(&rpc::response(id, answer).to_string());
    }

    fn write(&mut self, line: &str) {
        if stdout().write_all(format!("{line}\n").as_bytes()).is_err() {
            self.hang_up();
        }
    }
}
