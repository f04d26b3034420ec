//! The reducer and the view with no runtime: the test plays the executor and the clock.

use std::path::PathBuf;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;
use wych::agent::Report;
use wych::app::{Boot, Config, Front, FrontEnd, Msg, RenderCache, State, init, update, view};
use wych::domain::*;
use wych::policy::Policy;
use wych::ui::Look;

pub const START: Stamp = Stamp(1_800_000_000_000);

/// A new TUI session in `/project`, without side calls.
pub fn boot(columns: u16, rows: u16) -> Boot {
    let project = PathBuf::from("/project");
    let var = |name: &str| (name == "ANTHROPIC_API_KEY").then(|| "key".to_owned());
    let mut config = Config::default();
    config.layers.run["side_calls"] = false.into();
    Boot {
        config,
        model: wych::providers::select(Some("claude-sonnet-4-6"), &Default::default(), &var)
            .unwrap(),
        policy: Policy {
            workspace: vec![project.clone()],
            home: "/home/user".into(),
            wych_home: "/home/user/.wych".into(),
            ..Policy::default()
        },
        session: Session::new("test".parse().unwrap(), project.clone()),
        last: None,
        instructions: Default::default(),
        project,
        is_repository: true,
        front_end: FrontEnd::Tui(Look {
            columns,
            rows,
            colors: wych_widgets::theme::ColorDepth::TrueColor,
            animations: true,
        }),
        warnings: Vec::new(),
        seed: 0,
    }
}

/// A key by its name in help, such as `Enter` or `Ctrl+J`.
pub fn key(name: &str) -> Key {
    let last = name.rsplit('+').next().unwrap();
    let code = serde_json::from_value(last.into());
    Key {
        code: code.unwrap_or_else(|_| Code::Char(last.to_lowercase().parse().unwrap())),
        ctrl: name.contains("Ctrl+"),
        alt: name.contains("Alt+"),
        shift: name.contains("Shift+"),
    }
}

pub fn tool_call(id: &str, name: &str, input: Value) -> Block {
    Block::ToolCall(ToolCall { id: id.into(), name: name.into(), input })
}

/// A finished reply that used 20,000 tokens of input and 500 of output.
pub fn reply(content: Vec<Block>) -> Reply {
    let usage = Usage { input_tokens: 20_000, output_tokens: 500, ..Usage::default() };
    Reply { id: "reply".into(), content, stop: Stop::Finished, usage }
}

pub struct Driver {
    state: Option<State>,
    cache: RenderCache,
    pub now: Stamp,
    /// Every command so far.
    pub cmds: Vec<Cmd>,
    /// Where the last frame put the cursor.
    pub cursor: Option<Position>,
}

impl Driver {
    pub fn new(boot: Boot) -> Self {
        let (state, cmds) = init(boot, START).unwrap();
        Self { state: Some(state), cache: RenderCache::default(), now: START, cmds, cursor: None }
    }

    pub fn state(&self) -> &State {
        self.state.as_ref().unwrap()
    }

    pub fn draft(&self) -> &str {
        let Front::Tui(screen) = &self.state().front else { panic!("not a TUI") };
        screen.composer.text()
    }

    /// One message, and nothing more.
    pub fn update(&mut self, msg: Msg) -> Vec<Cmd> {
        let (state, cmds) = update(self.state.take().unwrap(), self.now, msg);
        self.state = Some(state);
        self.cmds.extend(cmds.iter().cloned());
        cmds
    }

    /// Paths resolve to themselves at once.
    pub fn send(&mut self, msg: Msg) {
        for cmd in self.update(msg) {
            if let Cmd::Resolve { op, paths } = cmd {
                self.send(Msg::Report(op, Report::Resolved(paths)));
            }
        }
    }

    /// Presses keys by name, as in `"Ctrl+A Right Enter"`.
    pub fn press(&mut self, names: &str) {
        names.split_whitespace().for_each(|name| self.send(Msg::Key(key(name))));
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|c| self.send(Msg::Key(Key::char(c))));
    }

    pub fn submit(&mut self, text: &str) {
        self.type_text(text);
        self.press("Enter");
    }

    /// Lets time pass, with a tick at each deadline on the way.
    pub fn wait(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while let Some(deadline) = self.state().deadline().filter(|deadline| *deadline <= end) {
            self.now = self.now.max(deadline);
            self.send(Msg::Tick);
        }
        self.now = end;
    }

    pub fn requests(&self) -> Vec<(OpId, &ModelRequest)> {
        let requests = self.cmds.iter().filter_map(|cmd| match cmd {
            Cmd::Request { op, request } => Some((*op, request)),
            _ => None,
        });
        requests.collect()
    }

    /// Dry runs included.
    pub fn jobs(&self) -> Vec<(OpId, &ToolJob)> {
        let jobs = self.cmds.iter().filter_map(|cmd| match cmd {
            Cmd::RunTool { op, job } => Some((*op, job)),
            _ => None,
        });
        jobs.collect()
    }

    /// Reports on the latest request.
    pub fn model(&mut self, report: Report) {
        self.send(Msg::Report(self.requests().last().unwrap().0, report));
    }

    pub fn answer(&mut self, content: Vec<Block>) {
        self.model(Report::Replied(Ok(reply(content))));
    }

    /// Reports on the latest job for the call with this id.
    pub fn tool(&mut self, call_id: &str, report: Report) {
        let job = self.jobs().into_iter().rfind(|(_, job)| job.call.id == call_id);
        self.send(Msg::Report(job.expect("the call has not started").0, report));
    }

    pub fn finish(&mut self, call_id: &str, outcome: Outcome) {
        self.tool(call_id, Report::Finished(outcome));
    }

    /// Draws a frame, and hands the view's feedback to the reducer.
    pub fn draw(&mut self) -> Buffer {
        let state = self.state.as_ref().unwrap();
        let Front::Tui(screen) = &state.front else { panic!("not a TUI") };
        let mut buffer = Buffer::empty(Rect::new(0, 0, screen.look.columns, screen.look.rows));
        let drawn = view(state, &mut self.cache, &mut buffer);
        self.cursor = drawn.cursor;
        drawn.feedback.into_iter().for_each(|msg| self.send(msg));
        buffer
    }

    /// The text on the screen once it has settled.
    pub fn screen(&mut self) -> String {
        self.draw();
        let buffer = self.draw();
        let lines = buffer.content.chunks(buffer.area.width.max(1).into()).map(|cells| {
            let (mut line, mut x) = (String::new(), 0);
            while let Some(cell) = cells.get(x) {
                line += cell.symbol();
                x += cell.symbol().width().max(1);
            }
            line.trim_end().to_owned()
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
