//! The loop: wait for a message, update, run the commands, draw. It sleeps when nothing happens.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::pin::Pin;

use tokio::sync::mpsc;
use tokio::time::{Instant, Sleep, sleep_until};

use super::agents::Agents;
use super::clock::Clock;
use super::composer::Composer;
use super::executor::Executor;
use super::instructions::Reader;
use super::model::Models;
use super::pace::Pace;
use super::record::Recorder;
use super::remote::Remote;
use super::sessions::Sessions;
use super::setup::Setup;
use super::setup::load::Sources;
use super::terminal::{self, Listener, Terminal};
use super::undo::{self, Undo};
use super::{clipboard, signals, stdin};
use crate::app::{Front, Msg, Signal, State, update};
use crate::domain::{Cmd, Stream, agents};
use crate::host::log;
use crate::host::shell::Shell;
use crate::ui::plain::CAN_STOP_READING;

const QUEUE: usize = 256;

/// What the loop acts through.
pub struct World {
    pub sources: Sources,
    pub clock: Clock,
    pub models: Models,
    pub shell: Shell,
    pub sessions: Sessions,
    pub instructions: Reader,
    pub recorder: Option<Recorder>,
    pub key_log: Option<log::Keys>,
    pub is_unsaved: bool,
}

struct Loop {
    clock: Clock,
    executor: Executor,
    agents: Agents,
    composer: Composer,
    servers: super::mcp::Servers,
    remote: Remote,
    voice: super::voice::Voice,
    setup: Setup,
    window: super::window::Frame,
    sessions: Sessions,
    is_unsaved: bool,
    instructions: Reader,
    terminal: Option<Terminal>,
    /// In plain mode, unless another program has the terminal.
    lines: Option<Listener>,
    pace: Pace,
    /// Kept between messages, since setting a timer anew costs a system call.
    timer: Pin<Box<Sleep>>,
    /// Messages that the loop itself gives rise to.
    own: VecDeque<Msg>,
    /// From the user, and so taken before `inbox`.
    input: mpsc::Receiver<Msg>,
    to_input: mpsc::Sender<Msg>,
    inbox: mpsc::Receiver<Msg>,
    to_inbox: mpsc::Sender<Msg>,
}

/// Runs until the reducer asks to exit, and returns its code.
pub async fn run(mut state: State, mut cmds: Vec<Cmd>, mut world: World) -> io::Result<u8> {
    let (mut recorder, mut key_log) = (world.recorder.take(), world.key_log.take());
    let mut this =
        Loop::new(world, matches!(&state.front, Front::Tui(screen) if screen.plain.is_none()))?;
    if let Front::Tui(screen) = &state.front {
        this.take_terminal(screen.plain.is_some())?;
    }
    this.agents.sweep(&this.executor);
    if this.terminal.is_some() {
        this.executor.give_head_start();
    }
    loop {
        recorder.iter_mut().for_each(|recorder| recorder.commands(&cmds));
        for cmd in cmds {
            if let Cmd::Exit(code) = cmd {
                this.terminal.iter_mut().for_each(|terminal| terminal.close(&state));
                return Ok(code);
            }
            this.execute(cmd)?;
        }
        this.draw(&state);
        this.remote.follow(&state);
        let deadline = state.deadline().and_then(|stamp| this.clock.instant(stamp));
        let msg =
            this.next(deadline.into_iter().chain(this.pace.due).chain(this.remote.due).min()).await;
        if let Some(terminal) = &mut this.terminal {
            this.pace.note(&msg);
            if let Msg::Resize { .. } = msg {
                terminal.forget();
            }
            if let Msg::Returned(_) = msg {
                this.own.push_back(terminal.reclaim().unwrap_or(Msg::Signal(Signal::Hangup)));
            }
        } else if let Msg::Returned(_) = msg {
            this.take_terminal(true)?;
        }
        let (at, msg) = (this.clock.now(), this.setup.filter(msg));
        recorder.iter_mut().for_each(|recorder| recorder.message(at, &msg));
        match (&mut key_log, &msg) {
            (Some(log), Msg::Key(key)) => log.key(at, *key),
            (Some(log), Msg::Paste(text)) => log.paste(at, text),
            _ => {}
        }
        (state, cmds) = update(state, at, msg);
    }
}

impl Loop {
    fn new(world: World, is_tui: bool) -> io::Result<Self> {
        let World { sources, clock, models, shell, sessions, is_unsaved, instructions, .. } = world;
        let (to_input, input) = mpsc::channel(QUEUE);
        let (to_inbox, inbox) = mpsc::channel(QUEUE);
        signals::listen(&to_input)?;
        let undo = Undo::new(&sources.wych_home, sources.credentials.clone(), to_inbox.clone());
        Ok(Self {
            clock,
            agents: Agents::new(sessions.store(), &sources),
            remote: Remote::new(to_inbox.clone(), models.credentials.clone()),
            composer: Composer::new(to_inbox.clone(), models.credentials.clone()),
            voice: super::voice::Voice::new(to_inbox.clone(), models.credentials.clone()),
            executor: Executor::new(to_inbox.clone(), models, shell, undo),
            servers: super::mcp::Servers::new(sources.clone(), to_inbox.clone(), is_tui),
            setup: Setup::new(sources, to_inbox.clone()),
            window: Default::default(),
            sessions,
            is_unsaved,
            instructions,
            terminal: None,
            lines: None,
            pace: Pace::idle(),
            timer: Box::pin(sleep_until(Instant::now())),
            own: VecDeque::new(),
            input,
            to_input,
            inbox,
            to_inbox,
        })
    }

    fn take_terminal(&mut self, is_plain: bool) -> io::Result<()> {
        (self.terminal, self.lines, self.pace) = (None, None, Pace::idle());
        let input = self.to_input.clone();
        match is_plain {
            true if CAN_STOP_READING => self.lines = Some(Listener::lines(input)?),
            true => stdin::read(true, input),
            false => (self.terminal, self.pace) = (Some(Terminal::open(input)?), Pace::start()),
        }
        Ok(())
    }

    async fn next(&mut self, wake_at: Option<Instant>) -> Msg {
        if let Some(msg) = self.own.pop_front() {
            return msg;
        }
        if let Some(at) = wake_at.filter(|at| *at != self.timer.deadline()) {
            self.timer.as_mut().reset(at);
        }
        tokio::select! {
            biased;
            Some(msg) = self.input.recv() => msg,
            Some(msg) = self.inbox.recv() => msg,
            () = &mut self.timer, if wake_at.is_some() => Msg::Tick,
        }
    }

    fn draw(&mut self, state: &State) {
        // Keys that are already waiting share a frame, and the view's feedback precedes the next.
        if !self.input.is_empty() || !self.own.is_empty() {
            return;
        }
        let Some(frame) = self.pace.take() else { return };
        match self.terminal.as_mut().map(|terminal| terminal.draw(state, frame)) {
            Some(Ok(feedback)) => self.own.extend(feedback),
            Some(Err(_)) => {
                self.terminal = None;
                self.own.push_back(Msg::Signal(Signal::Hangup));
            }
            None => {}
        }
        self.pace.finish(frame);
    }

    fn execute(&mut self, cmd: Cmd) -> io::Result<()> {
        match cmd {
            Cmd::Request { op, request } => {
                let (model, messages) = (&request.model.id, request.messages.len());
                tracing::debug!(?op, model, messages, "request");
                self.executor.request(op, request);
            }
            Cmd::Resolve { op, paths } => self.executor.resolve(op, paths),
            Cmd::RunTool { op, job } if crate::tools::mcp::is_ours(&job.call.name) => {
                self.servers.call(op, &job, &mut self.executor);
            }
            Cmd::Mcp(job) => self.servers.run(job, &self.executor)?,
            Cmd::RunTool { op, job } if job.call.name == crate::tools::memory::NAME => {
                self.instructions.run_tool(op, job, &self.executor);
            }
            Cmd::RunTool { op, job } => {
                tracing::debug!(?op, tool = job.call.name, job.dry_run, "run");
                self.executor.run_tool(op, job);
            }
            Cmd::Cancel(op) => self.executor.cancel(op),
            Cmd::Journal(_) | Cmd::Agents(agents::Job::Journal { .. }) if self.is_unsaved => {}
            Cmd::Journal(entry) => self.own.extend(self.sessions.save(&entry)),
            Cmd::Agents(job) => self.agents.run(job, &mut self.executor),
            Cmd::Sessions(job) => self.own.extend(self.sessions.run(job, &self.executor)),
            Cmd::Undo(job) => undo::run(job, self.sessions.store(), &mut self.executor),
            Cmd::Hooks(job) => self.executor.run_hooks(job),
            Cmd::Instructions(refresh) => self.instructions.run(refresh, &self.executor),
            Cmd::Clipboard(request) => clipboard::run(request, self.to_inbox.clone()),
            Cmd::Remote(job) => self.remote.run(job),
            Cmd::Setup(job) => self.setup.start(job),
            Cmd::Shell(job) => self.own.extend(self.executor.tend_shell(job)),
            Cmd::Composer(job) => self.composer.start(job, &self.executor),
            Cmd::Voice(job) => self.voice.start(job, &self.executor),
            Cmd::Lend(guest) => {
                self.terminal.iter_mut().for_each(Terminal::lend);
                self.lines = None;
                self.executor.host(guest);
            }
            Cmd::Plain(is_on) => {
                self.take_terminal(is_on)?;
                self.own.push_back(terminal::resized());
            }
            Cmd::Personal(job) => super::personal::start(job, &self.executor),
            Cmd::Window(request) => self.window.run(request),
            Cmd::ReadStdin { by_line } => stdin::read(by_line, self.to_inbox.clone()),
            Cmd::LoadImages(encoded) => super::sdk::load_images(encoded, &self.executor),
            Cmd::Print(stream, text) => self.print(stream, &text)?,
            Cmd::Suspend => {
                self.own.extend(self.terminal.as_mut().map(Terminal::suspend).transpose()?)
            }
            Cmd::Exit(_) => unreachable!("the loop returns instead"),
        }
        Ok(())
    }

    fn print(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        match (&mut self.terminal, stream) {
            (Some(terminal), _) => terminal.parting_words.extend(text.bytes()),
            // Losing a progress line is no reason to stop.
            (None, Stream::Stderr) => drop(io::stderr().write_all(text.as_bytes())),
            (None, Stream::Stdout) => {
                let mut stdout = io::stdout().lock();
                match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                        self.own.push_back(Msg::Signal(Signal::BrokenPipe));
                    }
                    result => result?,
                }
            }
        }
        Ok(())
    }
}
