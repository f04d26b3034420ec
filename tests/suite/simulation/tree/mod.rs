//! The simulation for trees of agents: subagents, worktrees, managers and tournaments.

mod invariants;
mod world;

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use wych::app::{Boot, Front, FrontEnd, Msg, State};
use wych::policy::Mode;
use wych::ui::headless::{Format, Source};

use super::{Rng, assert_reached, seeds, user};
use crate::harness::{boot, key};
use invariants::Invariants;
use world::World;

const STEPS: usize = 300;
const STEPS_TO_SETTLE: usize = 2000;

type Run = super::run::Run<World, Invariants>;

impl Run {
    fn start(rng: &mut Rng) -> Self {
        let mut boot = Boot { seed: rng.next(), ..boot(60, 20) };
        boot.policy.mode =
            *rng.pick(&[Mode::Default, Mode::AcceptEdits, Mode::Plan, Mode::BypassPermissions]);
        boot.policy.deny.push("Edit(//project/vault/**)".parse().unwrap());
        boot.config.limits.max_budget_usd = rng.chance(25).then_some(1.0);
        boot.config.limits.max_time = rng.chance(10).then_some(Duration::from_secs(20));
        if rng.chance(35) {
            crate::agents::give_key(&mut boot);
            boot.config.layers.run["managed_agents"] = json!({
                "enabled": true,
                "manager_model": "claude-opus-4-6",
                "executor_model": "claude-sonnet-4-6",
                "concurrent": 2,
                "executor_turns": 3,
                "isolation": rng.chance(50),
                "budget": rng.pick(&[0.0, 0.8]),
                "budget_split": rng.pick(&["shared", "percentage:70", "fixed:0.5:0.1"]),
            });
        }
        if rng.chance(30) {
            let (prompt, source) =
                ((*rng.pick(&["go", "/tournament 2 go"])).into(), Source::Argument);
            let format = *rng.pick(&[Format::Text, Format::StreamJson]);
            boot.front_end =
                FrontEnd::Headless { prompt, source, format, stdout_is_terminal: false };
        }
        Self::new(boot, Invariants::default())
    }

    fn stumble(&mut self, rng: &mut Rng) {
        let state = self.wych.state();
        let msgs = match rng.below(100) {
            0..66 => Vec::from_iter(self.world.next(true, rng)),
            66..78 => return self.pass(*rng.pick(&[1, 500, 2000, 700_000])),
            78 => return self.wych.now = self.wych.now + Duration::from_secs(*rng.pick(&[4, 700])),
            79..86 => Vec::from_iter(user::comply(state)),
            86..91 => meddle(state, rng),
            91 => {
                // Longer than a cancelled call is waited for.
                self.send(Msg::Key(key("Esc")));
                self.wych.now = self.wych.now + Duration::from_secs(4);
                vec![Msg::Tick]
            }
            _ => user::act(state, rng),
        };
        msgs.into_iter().for_each(|msg| self.send(msg));
    }

    fn settle(&mut self, rng: &mut Rng) {
        for _ in 0..STEPS_TO_SETTLE {
            let state = self.wych.state();
            let screen = if let Front::Tui(screen) = &state.front { Some(screen) } else { None };
            if self.has_exited()
                || (screen.is_some() && state.deadline().is_none() && state.core.is_idle())
            {
                return self.invariants.at_rest(state);
            }
            let uncover = screen.filter(|it| !it.overlays.is_empty()).map(|_| Msg::Key(key("Esc")));
            match uncover.or_else(|| self.world.next(false, rng)).or_else(|| user::comply(state)) {
                Some(msg) => self.send(msg),
                None if state.deadline().is_some() => self.pass(u64::from(u32::MAX)),
                None => panic!("stuck, with nothing to wait for: {:#?}", state.core.tree),
            }
        }
        panic!("never settled: {:#?}", self.wych.state().core.tree);
    }
}

/// What a user does to subagents.
fn meddle(state: &State, rng: &mut Rng) -> Vec<Msg> {
    let live: Vec<_> = state.core.tree.live().map(|child| child.charter.id).collect();
    if live.is_empty() {
        return user::command(rng.pick::<&str>(&["/tournament 2 go", "/tournament apply 1"]), "");
    }
    let id = rng.pick(&live);
    match rng.below(4) {
        0 => user::command(&format!("/agents stop {id}"), ""),
        1 => user::command(&format!("/agents steer {id} mind the tests"), ""),
        2 => user::command(&format!("/agents {id}"), "Up A Enter PageUp Esc"),
        _ => user::command("/agents", "Down Ctrl+X Enter Ctrl+X Esc Esc"),
    }
}

fn simulate(seed: u64) -> Run {
    println!("WYCH_SIM_SEED={seed}");
    let mut rng = Rng::new(seed);
    let mut run = Run::start(&mut rng);
    (0..STEPS).for_each(|_| run.stumble(&mut rng));
    run.settle(&mut rng);
    run
}

#[test]
fn invariants_hold_in_trees_and_everything_settles() {
    let reached: BTreeSet<_> = seeds().flat_map(|seed| simulate(seed).invariants.reached).collect();
    assert_reached(&invariants::LANDMARKS, &reached);
}

#[test]
fn invariants_hold_for_seeds_that_reach_rare_races() {
    // A tournament starts as the main agent's worktree is being removed.
    assert!(simulate(6055).invariants.reached.contains("the main agent in a worktree"));
    // A retry falls due just as another entry's reply spends the budget.
    assert!(simulate(34343).invariants.reached.contains("a child runs out of money"));
    // Plan mode begins while the diff for an approval is being made.
    assert!(simulate(50826).invariants.reached.contains("a child asks"));
}

#[test]
fn a_trace_of_a_tree_gives_the_same_commands_when_it_is_drawn() {
    for run in seeds().take(8).map(simulate) {
        assert_eq!(run.replay(true), run.wych.cmds);
    }
}
