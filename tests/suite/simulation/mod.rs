//! Seeded runs of the reducer against a hostile world: delays, faults, cancellations and crashes.
//!
//! Invariants are checked after every message. Then the faults stop, and the agent must settle.
//! `WYCH_SIM_SEEDS=N` runs more seeds, from `WYCH_SIM_FROM` on, and `WYCH_SIM_SEED=N` one alone.

mod invariants;
mod run;
mod tree;
mod user;
mod world;

use std::collections::BTreeSet;
use std::time::Duration;

use wych::app::{Boot, FrontEnd};
use wych::domain::{Cmd, Session};
use wych::policy::Mode;
use wych::ui::headless::{Format, Source};

use crate::harness::{Rng, boot, knob};
use invariants::Invariants;
use world::World;

const SEEDS: u64 = 150;
const LIVES: usize = 3;
const STEPS_PER_LIFE: usize = 120;
const STEPS_TO_SETTLE: usize = 500;

type Life = run::Run<World, Invariants>;

impl Life {
    fn start(session: Session, rng: &mut Rng) -> Self {
        let mut boot = Boot { session, seed: rng.next(), ..boot(60, 20) };
        boot.policy.mode = *rng.pick(&Mode::ALL);
        // Every reply is billed as 20,000 tokens, so the smallest window is always full.
        boot.model.window = *rng.pick(&[200_000, 200_000, 30_000, 8000]);
        boot.config.layers.run["auto_compact"] = rng.chance(90).into();
        boot.config.layers.run["side_calls"] = rng.chance(50).into();
        let limits = &mut boot.config.limits;
        limits.max_turns = rng.chance(30).then(|| 1 + rng.below(6) as u32);
        limits.max_budget_usd = rng.chance(20).then_some(0.4);
        limits.max_time = rng.chance(10).then_some(Duration::from_secs(20));
        if rng.chance(30) {
            let format = *rng.pick(&[Format::Text, Format::Json, Format::StreamJson]);
            let (prompt, source) = ("go".into(), Source::Argument);
            boot.front_end =
                FrontEnd::Headless { prompt, source, format, stdout_is_terminal: false };
        }
        let invariants = Invariants::new(&boot);
        Self::new(boot, invariants)
    }

    fn stumble(&mut self, rng: &mut Rng) {
        match rng.below(100) {
            0..55 => self.world.next(true, rng).into_iter().for_each(|msg| self.send(msg)),
            55..70 => self.pass(*rng.pick(&[1, 500, 2000, 700_000])),
            70..72 => self.wych.now = self.wych.now + Duration::from_secs(*rng.pick(&[2, 700])),
            _ => user::act(self.wych.state(), rng).into_iter().for_each(|msg| self.send(msg)),
        }
    }

    /// With a healthy world and a user who says yes, everything must come to rest.
    fn settle(&mut self, rng: &mut Rng) {
        for _ in 0..STEPS_TO_SETTLE {
            let state = self.wych.state();
            if self.has_exited()
                || (self.is_tui() && state.deadline().is_none() && state.core.agent.is_idle())
            {
                return self.invariants.at_rest(self.wych.state());
            }
            match self.world.next(false, rng).or_else(|| user::comply(state)) {
                Some(msg) => self.send(msg),
                None if state.deadline().is_some() => self.pass(u64::from(u32::MAX)),
                None => panic!("stuck, with nothing to wait for: {state:#?}"),
            }
        }
        panic!("never settled: {:#?}", self.wych.state());
    }

    /// What the journal holds if the process dies after this many commands.
    fn journal(&self, cmds: usize) -> Session {
        let mut session = self.boot.session.clone();
        for cmd in &self.wych.cmds[..cmds] {
            if let Cmd::Journal(entry) = cmd {
                session.apply(entry.clone());
            }
        }
        session
    }
}

/// Each life but the last ends in a crash, and the next resumes from its journal.
fn simulate(seed: u64, mut inspect: impl FnMut(&Life)) {
    // Captured output is shown only for a failure, where the last line names its seed.
    println!("WYCH_SIM_SEED={seed}");
    let mut rng = Rng::new(seed);
    let mut session = boot(0, 0).session;
    for lives_left in (0..LIVES).rev() {
        let mut life = Life::start(session, &mut rng);
        (0..STEPS_PER_LIFE).for_each(|_| life.stumble(&mut rng));
        if lives_left == 0 {
            life.settle(&mut rng);
        }
        inspect(&life);
        session = life.journal(life.wych.cmds.len().saturating_sub(rng.below(3)));
    }
}

fn seeds() -> std::ops::Range<u64> {
    let (only, from) = (knob("WYCH_SIM_SEED"), knob("WYCH_SIM_FROM").unwrap_or(0));
    only.map_or(from..from + knob("WYCH_SIM_SEEDS").unwrap_or(SEEDS), |seed| seed..seed + 1)
}

/// Only a run that includes the usual seeds is known to reach them all.
fn assert_reached(landmarks: &[&str], reached: &BTreeSet<&str>) {
    let missed: Vec<_> = landmarks.iter().filter(|it| !reached.contains(*it)).collect();
    let is_whole = seeds().start == 0 && seeds().end >= SEEDS;
    assert!(missed.is_empty() || !is_whole, "no seed reached {missed:?}");
}

#[test]
fn invariants_hold_through_faults_and_everything_settles() {
    let mut reached = BTreeSet::new();
    seeds().for_each(|seed| simulate(seed, |life| reached.extend(life.invariants.reached.clone())));
    assert_reached(&invariants::LANDMARKS, &reached);
}

#[test]
fn a_trace_gives_the_same_commands_with_and_without_drawing() {
    for seed in seeds().take(8) {
        simulate(seed, |life| {
            assert_eq!(life.replay(false), life.wych.cmds);
            assert_eq!(life.replay(true), life.wych.cmds);
        });
    }
}
