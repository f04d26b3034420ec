//! The real binary, spoken to in lines of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Finished, Sandbox};

pub const DUPLEX: [&str; 2] = ["--output-format=stream-json", "--input-format=stream-json"];
pub const ASKS: &str = "--permission-prompt-tool=stdio";

pub struct Peer {
    pub child: Child,
    lines: Receiver<String>,
    /// All that has been read.
    pub seen: Vec<Value>,
    requests: u64,
}

impl Peer {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut child = sandbox.spawn(args);
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|it| sender.send(it.unwrap())));
        Self { child, lines, seen: Vec::new(), requests: 0 }
    }

    pub fn send(&mut self, message: Value) {
        self.send_raw(message.to_string().as_bytes());
    }

    pub fn send_raw(&mut self, line: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// Reads up to the next message that `wanted` accepts.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(60));
            let line = line.unwrap_or_else(|why| panic!("{why} after {}", json!(self.seen)));
            let message: Value = line.parse().unwrap();
            self.seen.push(message.clone());
            if wanted(&message) {
                return message;
            }
        }
    }

    pub fn finish(self) -> Finished {
        Finished::of(self.child)
    }

    fn fresh_id(&mut self) -> u64 {
        self.requests += 1;
        self.requests
    }
}

/// As an Agent SDK.
impl Peer {
    pub fn sdk(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut peer = Self::start(sandbox, &[&DUPLEX, flags].concat());
        let answer = peer.control(json!({ "subtype": "initialize", "hooks": null }));
        assert_eq!(answer["subtype"], "success", "{answer}");
        peer
    }

    pub fn control(&mut self, request: Value) -> Value {
        let id = self.fresh_id().to_string();
        self.send(json!({ "type": "control_request", "request_id": id, "request": request }));
        self.until(|it| it["response"]["request_id"] == id)["response"].take()
    }

    pub fn say(&mut self, content: impl Into<Value>) {
        let message = json!({ "role": "user", "content": content.into() });
        self.send(json!({ "type": "user", "message": message }));
    }

    pub fn next(&mut self, kind: &str) -> Value {
        self.until(|it| it["type"] == kind)
    }

    /// Answers wych's next request, and gives it.
    pub fn reply(&mut self, answer: Value) -> Value {
        let mut asked = self.next("control_request");
        let id = &asked["request_id"];
        let response = json!({ "subtype": "success", "request_id": id, "response": answer });
        self.send(json!({ "type": "control_response", "response": response }));
        asked["request"].take()
    }

    /// What the obedient model says at the end of the turn.
    pub fn report(&mut self) -> Value {
        let result = self.next("result");
        result["result"].as_str().unwrap().parse().unwrap_or_else(|_| panic!("{result}"))
    }
}

/// As an editor.
impl Peer {
    pub fn editor(sandbox: &Sandbox, abilities: Value) -> Self {
        let mut peer = Self::start(sandbox, &["acp"]);
        let params = json!({ "protocolVersion": 1, "clientCapabilities": abilities });
        assert_eq!(peer.call("initialize", params)["result"]["protocolVersion"], 1);
        peer
    }

    pub fn open(&mut self, sandbox: &Sandbox) -> Value {
        let mut answer =
            self.call("session/new", json!({ "cwd": sandbox.project, "mcpServers": [] }));
        assert!(answer["result"]["sessionId"].is_string(), "{answer}");
        answer["result"]["sessionId"].take()
    }

    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        let id = self.fresh_id();
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        id
    }

    pub fn answer_to(&mut self, id: u64) -> Value {
        let seen = self.seen.iter().find(|it| it["id"] == id).cloned();
        seen.unwrap_or_else(|| self.until(|it| it["id"] == id))
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.answer_to(id)
    }

    pub fn prompt(&mut self, session: &Value, text: impl ToString) -> u64 {
        let prompt = json!([{ "type": "text", "text": text.to_string() }]);
        self.ask("session/prompt", json!({ "sessionId": session, "prompt": prompt }))
    }

    /// Gives the next request for `method` this result, and returns its parameters.
    pub fn grant(&mut self, method: &str, result: Value) -> Value {
        let mut asked = self.until(|it| it["method"] == method);
        self.send(json!({ "jsonrpc": "2.0", "id": asked["id"], "result": result }));
        asked["params"].take()
    }

    pub fn choose(&mut self, option: &str) -> Value {
        let outcome = json!({ "outcome": { "outcome": "selected", "optionId": option } });
        self.grant("session/request_permission", outcome)
    }

    pub fn updates(&self, kind: &str) -> Vec<&Value> {
        let updates = self.seen.iter().map(|it| &it["params"]["update"]);
        updates.filter(|it| it["sessionUpdate"] == kind).collect()
    }

    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|it| it["content"]["text"].as_str()).collect()
    }
}
