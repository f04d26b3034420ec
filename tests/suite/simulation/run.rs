//! One process in a simulation, from its start to its exit or crash.

use std::time::Duration;

use wych::app::{Boot, FrontEnd, Msg, State};
use wych::domain::{Cmd, Stamp};

use crate::harness::Driver;

/// Plays the executor.
pub trait Performs: Default {
    fn accept(&mut self, cmd: &Cmd);
}

/// Sees each message, and then what came of it.
pub trait Checks {
    fn before(&mut self, state: &State, msg: &Msg);
    fn after(&mut self, state: &State, cmds: &[Cmd]);
}

pub struct Run<W, I> {
    pub boot: Boot,
    pub wych: Driver,
    pub world: W,
    pub invariants: I,
    trace: Vec<(Stamp, Msg)>,
}

impl<W: Performs, I: Checks> Run<W, I> {
    pub fn new(boot: Boot, invariants: I) -> Self {
        let (wych, world) = (Driver::new(boot.clone()), W::default());
        let mut run = Self { boot, wych, world, invariants, trace: Vec::new() };
        run.absorb(0);
        run
    }

    pub fn is_tui(&self) -> bool {
        matches!(self.boot.front_end, FrontEnd::Tui(_))
    }

    pub fn has_exited(&self) -> bool {
        matches!(self.wych.cmds.last(), Some(Cmd::Exit(_)))
    }

    pub fn send(&mut self, msg: Msg) {
        if self.has_exited() {
            return;
        }
        let seen = self.wych.cmds.len();
        self.trace.push((self.wych.now, msg.clone()));
        self.invariants.before(self.wych.state(), &msg);
        self.wych.update(msg);
        self.absorb(seen);
    }

    fn absorb(&mut self, seen: usize) {
        let cmds = &self.wych.cmds[seen..];
        self.invariants.after(self.wych.state(), cmds);
        cmds.iter().for_each(|cmd| self.world.accept(cmd));
    }

    /// Moves the clock on, no further than the next deadline.
    pub fn pass(&mut self, millis: u64) {
        let end = self.wych.now + Duration::from_millis(millis);
        let until = self.wych.state().deadline().map_or(end, |deadline| deadline.min(end));
        self.wych.now = self.wych.now.max(until);
        self.send(Msg::Tick);
    }

    /// The commands that the recorded trace gives, after a trip through JSON.
    pub fn replay(&self, drawing: bool) -> Vec<Cmd> {
        let record = serde_json::to_string(&(&self.boot, &self.trace)).unwrap();
        let (boot, trace): (Boot, Vec<(Stamp, Msg)>) = serde_json::from_str(&record).unwrap();
        let mut wych = Driver::new(boot);
        for (at, msg) in trace {
            wych.now = at;
            wych.update(msg);
            if drawing && self.is_tui() {
                wych.draw();
            }
        }
        wych.cmds
    }
}
