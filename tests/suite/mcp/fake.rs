//! A scripted server. Over stdio it is a bash script that joins its pipes to the test's own socket.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    Handshake,
    /// Of the handshake's era too, and ends if anything else comes first.
    Brittle,
    Stateless,
}

#[derive(Clone)]
pub struct Fake {
    era: Era,
    tools: Arc<Mutex<Vec<Value>>>,
    heard: Arc<Mutex<Vec<Value>>>,
}

pub fn tool(name: &str) -> Value {
    json!({ "name": name, "description": format!("Does {name}."), "inputSchema": {"type": "object"} })
}

impl Fake {
    /// What a tool does goes by its name: see [`call`](Self::call).
    pub fn new(era: Era, tools: impl IntoIterator<Item = Value>) -> Self {
        Self { era, tools: Arc::new(Mutex::new(Vec::from_iter(tools))), heard: Arc::default() }
    }

    pub fn with(names: &str) -> Self {
        Self::new(Era::Handshake, names.split(' ').map(tool))
    }

    pub fn heard(&self, method: &str) -> Vec<Value> {
        self.heard.lock().unwrap().iter().filter(|it| it["method"] == method).cloned().collect()
    }

    pub fn stdio(&self) -> Value {
        self.after("")
    }

    /// The entry of a server that first runs `script`.
    pub fn after(&self, script: &str) -> Value {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, this) = (listener.local_addr().unwrap().port(), self.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let this = this.clone();
                thread::spawn(move || this.serve(stream));
            }
        });
        let join = format!("exec 3<>/dev/tcp/127.0.0.1/{port}; cat <&0 >&3 & exec cat <&3");
        json!({ "command": "bash", "args": ["-c", format!("{script}\n{join}")] })
    }

    fn serve(&self, mut stream: TcpStream) -> Option<()> {
        for line in BufReader::new(stream.try_clone().ok()?).lines() {
            let messages = self.answer(&line.ok()?.parse().unwrap())?;
            messages.iter().try_for_each(|message| writeln!(stream, "{message}")).ok()?;
        }
        None
    }

    /// The messages that follow `request`. `None` ends the server.
    pub fn answer(&self, request: &Value) -> Option<Vec<Value>> {
        self.heard.lock().unwrap().push(request.clone());
        let (params, id) = (&request["params"], &request["id"]);
        let capabilities =
            json!({ "tools": {"listChanged": true}, "prompts": {}, "resources": {} });
        let mut before = Vec::new();
        let mut result = match (request["method"].as_str().unwrap_or_default(), self.era) {
            _ if id.is_null() => return Some(Vec::new()),
            ("server/discover", Era::Brittle) => return None,
            ("server/discover", Era::Stateless) => json!({
                "supportedVersions": ["2026-07-28"], "capabilities": capabilities,
                "ttlMs": 0, "cacheScope": "private",
            }),
            ("initialize", Era::Handshake | Era::Brittle) => json!({
                "protocolVersion": "2025-06-18", "capabilities": capabilities,
                "serverInfo": {"name": "fake", "version": "1"}, "instructions": "Be\ngentle.",
            }),
            ("subscriptions/listen", _) => {
                let filter = json!({ "notifications": params["notifications"] });
                return Some(vec![self.news("notifications/subscriptions/acknowledged", filter)]);
            }
            ("tools/list", _) => self.page(params["cursor"].as_str()),
            ("tools/call", _) if params["name"] == "hang" => return Some(Vec::new()),
            ("tools/call", _) => self.call(params, &mut before)?,
            ("prompts/list", _) => json!({ "prompts": [{
                "name": "review", "description": "Reviews a file",
                "arguments": [{"name": "file", "required": true}, {"name": "focus"}],
            }]}),
            ("prompts/get", _) => json!({ "messages": [{
                "role": "user",
                "content": {"type": "text", "text": format!("Review {}", params["arguments"])},
            }]}),
            ("resources/list", _) => json!({ "resources": [{"uri": "note://a", "name": "A"}] }),
            ("resources/read", _) => {
                json!({ "contents": [{"uri": params["uri"], "text": "noted"}] })
            }
            _ => {
                let error = json!({ "code": -32601, "message": "no such method" });
                return Some(vec![json!({ "jsonrpc": "2.0", "id": id, "error": error })]);
            }
        };
        if self.era == Era::Stateless && result.get("resultType").is_none() {
            result["resultType"] = "complete".into();
        }
        before.push(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
        Some(before)
    }

    fn page(&self, cursor: Option<&str>) -> Value {
        let (tools, start) =
            (self.tools.lock().unwrap(), cursor.map_or(0, |it| it.parse().unwrap()));
        let end = tools.len().min(start + 64);
        json!({ "tools": tools[start..end], "nextCursor": (end < tools.len()).then(|| end.to_string()) })
    }

    fn call(&self, params: &Value, before: &mut Vec<Value>) -> Option<Value> {
        let text = |text: String| json!({ "content": [{"type": "text", "text": text}] });
        Some(match params["name"].as_str().unwrap() {
            "crash" => return None,
            "fail" => {
                json!({ "content": [{"type": "text", "text": "It broke."}], "isError": true })
            }
            "flood" => text("many words\n".repeat(100_000)),
            "data" => json!({ "content": [], "structuredContent": {"n": 1} }),
            "grow" => {
                self.tools.lock().unwrap().push(tool("grown"));
                before.push(self.news("notifications/tools/list_changed", json!({})));
                text("grew".into())
            }
            "ask" if params["inputResponses"].is_null() => {
                let schema =
                    json!({ "type": "object", "properties": {"name": {"type": "string"}} });
                let params =
                    json!({ "mode": "form", "message": "Who?", "requestedSchema": schema });
                let asked = json!({ "who": {"method": "elicitation/create", "params": params} });
                json!({ "resultType": "input_required", "inputRequests": asked })
            }
            "roots" if params["inputResponses"].is_null() => {
                json!({ "resultType": "input_required", "inputRequests": {"who": {"method": "roots/list"}} })
            }
            "ask" | "roots" => text(params["inputResponses"]["who"].to_string()),
            name => text(format!("{name} got {}", params["arguments"])),
        })
    }

    fn news(&self, method: &str, mut params: Value) -> Value {
        if let Some(listen) = self.heard("subscriptions/listen").last() {
            params["_meta"] = json!({ "io.modelcontextprotocol/subscriptionId": listen["id"] });
        }
        json!({ "jsonrpc": "2.0", "method": method, "params": params })
    }
}
