//! One run of a case: a wych, its scripted model, and the same few actions in every front end. The
//! time is the sum, since the last [`Trial::reset`], of the waits from an input to its output.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fs;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wych::domain::Api;

use crate::harness::Sandbox;
use crate::link::Link;
use crate::meter::{self, Used};
use crate::mock::{Answer, Provider, call, http_error, say};
use crate::page::Page;

pub const MODEL: &str = "anthropic/claude-sonnet-4-6";
/// On no screen until it is typed.
const KEY: &str = "§";
/// In the status line while a turn runs.
const BUSY: &str = " interrupts";
const KEPT_REQUEST_BYTES: usize = 200_000;
/// A longer prompt is pasted.
const TYPED_BYTES: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Front {
    Tui,
    Headless,
    Sdk,
    Acp,
}

impl Front {
    pub const ALL: &[Self] = &[Self::Tui, Self::Headless, Self::Sdk, Self::Acp];

    pub fn name(self) -> &'static str {
        ["TUI", "headless", "SDK", "ACP"][self as usize]
    }
}

#[derive(Default)]
struct Script {
    answers: VecDeque<Answer>,
    /// The end of the latest request.
    heard: String,
}

pub struct Trial<'a> {
    pub sandbox: &'a Sandbox,
    pub front: Front,
    pub size: usize,
    pub settings: Value,
    pub env: Vec<(&'static str, String)>,
    pub provider: Provider,
    script: Arc<Mutex<Script>>,
    prepared: &'a OnceCell<Answer>,
    serial: usize,
    link: Option<Link>,
    /// The saved session to go on with, or ACP's open one.
    session: Option<String>,
    spent: Duration,
    cpu_before: Duration,
    /// Headless, where the process has ended.
    peak_kb: u64,
}

impl<'a> Trial<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        front: Front,
        size: usize,
        prepared: &'a OnceCell<Answer>,
    ) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let shared = Arc::clone(&script);
        let provider = Provider::hasty(move |request| {
            let (mut script, raw) = (shared.lock().unwrap(), &request.raw);
            let kept = raw.ceil_char_boundary(raw.len().saturating_sub(KEPT_REQUEST_BYTES));
            script.heard = raw[kept..].into();
            script.answers.pop_front().unwrap_or_else(|| http_error(400, "No answer is left."))
        });
        // Nothing is compacted or refused for its length, so all of it is sent and shown.
        let models = json!({ MODEL: { "window": 1 << 30 } });
        let trial = Self {
            sandbox,
            front,
            size,
            settings: json!({ "model": MODEL, "models": models, "cold_warning_tokens": 0 }),
            env: provider.env(Api::AnthropicMessages),
            provider,
            script,
            prepared,
            serial: 0,
            link: None,
            session: None,
            spent: Duration::ZERO,
            cpu_before: Duration::ZERO,
            peak_kb: 0,
        };
        trial.forget("prompts");
        trial
    }

    /// Deletes a folder in wych's home.
    pub fn forget(&self, folder: &str) {
        drop(fs::remove_dir_all(self.sandbox.home.join(".wych").join(folder)));
    }

    /// A long answer is made only once for all the runs of a case.
    pub fn prepared(&self, make: impl FnOnce() -> Answer) -> Answer {
        self.prepared.get_or_init(|| make().rendered(0)).clone()
    }

    /// Adds to what the model will answer.
    pub fn expect(&mut self, answer: Answer) {
        self.serial += 1;
        self.script.lock().unwrap().answers.push_back(answer.rendered(self.serial));
    }

    /// Starts wych, and leaves that out of the figures.
    pub fn open(&mut self) -> &mut Self {
        self.start(None).reset()
    }

    /// Until it takes a prompt. Headless, each prompt starts a process.
    pub fn start(&mut self, session: Option<&str>) -> &mut Self {
        self.session = session.map(Into::into);
        match self.front {
            Front::Headless => {}
            Front::Tui => {
                let started = self.spawn(&[]);
                self.wait(started, |screen| screen.contains("Ask for"));
            }
            Front::Sdk => {
                let formats = ["--output-format=stream-json", "--input-format=stream-json"];
                let started = self.spawn(&[&formats[..], &["--include-partial-messages"]].concat());
                let request = json!({ "subtype": "initialize" });
                let line =
                    json!({ "type": "control_request", "request_id": "1", "request": request });
                self.link().send(&format!("{line}\n"));
                self.await_line(started, "control_response");
            }
            Front::Acp => {
                self.connect();
                let mut params = json!({ "cwd": self.sandbox.project, "mcpServers": [] });
                if let Some(id) = session {
                    params["sessionId"] = id.into();
                    self.request("session/load", &params.to_string());
                } else {
                    self.request("session/new", &params.to_string());
                    self.session = self.find(r#""sessionId":"([^"]+)"#).into();
                }
            }
        }
        self
    }

    /// As an editor, with no session.
    pub fn connect(&mut self) {
        let started = self.spawn(&["acp"]);
        self.spent += started.elapsed();
        self.request("initialize", r#"{"protocolVersion":1}"#);
    }

    /// A call by the editor. `params` is JSON.
    pub fn request(&mut self, method: &str, params: &str) {
        self.serial += 1;
        let id = format!(r#""id":"call{}""#, self.serial);
        let line = format!(r#"{{"jsonrpc":"2.0",{id},"method":"{method}","params":{params}}}"#);
        let line = line + "\n";
        let sent = self.link().send(&line);
        self.await_line(sent, &id);
        self.saw(&format!(r#"{id},"result""#));
    }

    /// A whole process, from its start to its end.
    pub fn run(&mut self, args: &[&str], input: &str) {
        let started = self.spawn(args);
        if !input.is_empty() {
            self.link().send(input);
        }
        let (ended, peak_kb) = self.link().end();
        (self.spent, self.peak_kb) = (self.spent + (ended - started), peak_kb);
    }

    /// Sends a prompt or a command, and waits until that is over and `shown` has come of it.
    pub fn ask(&mut self, prompt: &str, shown: &str) -> &mut Self {
        match self.front {
            Front::Tui => {
                self.enter(prompt);
                let sent = self.link().send("\r");
                return self.wait(sent, |screen| screen.contains(shown) && !screen.contains(BUSY));
            }
            Front::Headless => {
                let first =
                    if self.link.is_some() && self.session.is_none() { "-pc" } else { "-p" };
                self.run(&[first], prompt);
            }
            Front::Sdk => {
                let message = format!(r#"{{"role":"user","content":{}}}"#, json!(prompt));
                let line = format!("{{\"type\":\"user\",\"message\":{message}}}\n");
                let sent = self.link().send(&line);
                self.await_line(sent, r#""type":"result""#);
            }
            Front::Acp => {
                let prompt = json!([{ "type": "text", "text": prompt }]);
                let params = json!({ "sessionId": self.session, "prompt": prompt });
                self.request("session/prompt", &params.to_string());
            }
        }
        self.saw(shown)
    }

    /// The model gives the answers that it has been told to, and then a short one.
    pub fn turn(&mut self, prompt: &str) -> &mut Self {
        let end = format!("Finished{}.", self.serial);
        self.expect(say(&end));
        self.ask(prompt, &end)
    }

    /// A turn with one call, whose result must hold `told`.
    pub fn tool(&mut self, name: &str, input: Value, told: &str) -> &mut Self {
        self.expect(call(name, input));
        self.turn("Go on").told(r#""tool_result""#, told)
    }

    pub fn bash(&mut self, command: &str, told: &str) -> &mut Self {
        self.tool("Bash", json!({ "command": command }), told)
    }

    /// Checks that the latest request holds `text` after its last `mark`.
    pub fn told(&mut self, mark: &str, text: &str) -> &mut Self {
        let heard = self.script.lock().unwrap().heard.clone();
        let rest = heard.rsplit(mark).next().unwrap();
        assert!(rest.contains(text), "the model was told: {rest:.600}");
        self
    }

    /// Reviews the last turn's changes.
    pub fn diff(&mut self) {
        self.ask("/diff", if self.front == Front::Tui { "y keeps" } else { "@@ -" });
    }

    /// Takes back the last prompt, with a preview where there is one.
    pub fn undo(&mut self) {
        match self.front {
            Front::Tui => {
                self.ask("/undo", "Restore the conversation and").press("\r", "  Never covered")
            }
            _ => self.ask("/undo", "Went back"),
        };
    }

    /// Puts text in the TUI's draft. Typing is not timed.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        if text.len() > TYPED_BYTES {
            return self.press(&format!("\x1b[200~{text}\x1b[201~"), "[Pasted");
        }
        self.link().send(text);
        self.link().screen(|screen| screen.contains(&format!("❯ {}", text.trim_end())));
        self
    }

    pub fn press(&mut self, keys: &str, shown: &str) -> &mut Self {
        let sent = self.link().send(keys);
        self.wait(sent, |screen| screen.contains(shown))
    }

    /// Times a key's echo.
    pub fn echo(&mut self) {
        self.median(21, |trial, _| {
            trial.press(KEY, KEY);
            trial.link().send("\x7f");
            trial.link().screen(|screen| !screen.contains(KEY));
        });
    }

    /// Makes the time that of the middle one of `count` steps.
    pub fn median(&mut self, count: usize, mut step: impl FnMut(&mut Self, usize)) {
        let mut times = self.each(count, &mut step);
        self.spent = times.swap_remove(count / 2);
    }

    pub fn slowest(&mut self, count: usize, mut step: impl FnMut(&mut Self, usize)) {
        self.spent = self.each(count, &mut step).pop().unwrap();
    }

    fn each(&mut self, count: usize, step: &mut dyn FnMut(&mut Self, usize)) -> Vec<Duration> {
        self.reset();
        let time = |at| {
            step(self, at);
            std::mem::take(&mut self.spent)
        };
        let mut times: Vec<_> = (0..count).map(time).collect();
        times.sort_unstable();
        times
    }

    /// Leaves `work` out of the time.
    pub fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let spent = self.spent;
        work(self);
        self.spent = spent;
    }

    /// Opens the remote page, until its socket has had `text`.
    pub fn browse(&mut self, text: &str) -> Page {
        let link = self.ask("/rc start", "/#").find(r"(http://\S+/#[\w-]{22})");
        let (started, mut page) = (Instant::now(), Page::knock(&link).unwrap());
        page.socket.send(link.rsplit('#').next().unwrap().into()).unwrap();
        while !page.socket.read().unwrap().to_text().unwrap().contains(text) {}
        self.spent += started.elapsed();
        page
    }

    pub fn wait(&mut self, since: Instant, holds: impl Fn(&str) -> bool) -> &mut Self {
        let shown = self.link().screen(holds);
        self.spent += shown - since;
        self
    }

    pub fn saw(&mut self, text: &str) -> &mut Self {
        if !self.link().text().contains(text) {
            self.link().fail(&format!("no {text:?}"));
        }
        self
    }

    /// Leaves all that came before out of the figures.
    pub fn reset(&mut self) -> &mut Self {
        self.processes().into_iter().for_each(meter::forget_peak);
        (self.spent, self.cpu_before) = (Duration::ZERO, meter::used(&self.processes()).cpu);
        self
    }

    pub fn finish(self) -> (Duration, Used) {
        let Used { cpu, peak_kb } = meter::used(&self.processes());
        let cpu = cpu.saturating_sub(self.cpu_before);
        (self.spent, Used { cpu, peak_kb: peak_kb.max(self.peak_kb) })
    }

    fn processes(&self) -> Vec<u32> {
        let Some(Link { pid, .. }) = self.link else { return Vec::new() };
        let workers = (self.front == Front::Acp).then(|| meter::children(pid));
        workers.into_iter().flatten().chain([pid]).collect()
    }

    fn spawn(&mut self, args: &[&str]) -> Instant {
        self.sandbox.write("../home/.wych/settings.json", self.settings.to_string());
        let mut args = args.to_vec();
        if args.first() != Some(&"transcribe") {
            args.extend(["--yolo", "--max-turns=1000"]);
        }
        let resumed = self.session.as_deref().filter(|_| self.front != Front::Acp);
        args.extend(resumed.into_iter().flat_map(|id| ["--resume", id]));
        self.link = None;
        let start = if self.front == Front::Tui { Link::terminal } else { Link::pipes };
        let (link, started) = start(self.sandbox, &self.env, &args);
        (self.link, self.cpu_before) = (Some(link), Duration::ZERO);
        started
    }

    fn await_line(&mut self, since: Instant, text: &str) {
        let came = self.link().line(text);
        self.spent += came - since;
    }

    /// The first group of `pattern` in the output.
    fn find(&mut self, pattern: &str) -> String {
        let text = self.link().text();
        let found = regex::Regex::new(pattern).unwrap().captures(&text);
        found.unwrap_or_else(|| self.link().fail(&format!("no {pattern}")))[1].into()
    }

    fn link(&mut self) -> &mut Link {
        self.link.as_mut().expect("wych has been started")
    }
}
