//! Agent and user edits among rewinds, redos and kills, against a model that knows nothing of diffs:
//! a file is a few slots, which are merged one by one. `WYCH_UNDO_CASES` runs more.

use std::collections::BTreeMap;
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Work, bash, read, write};

const NAMES: [&str; 3] = ["a", "b", "c"];
const SLOTS: usize = 3;

/// Every edit writes a number of its own.
type File = Option<[usize; SLOTS]>;
/// Before and after, by the file's index.
type Changes = BTreeMap<usize, (File, File)>;

#[derive(Clone, Copy, Debug)]
struct Touch {
    file: usize,
    /// Past the last, the file is deleted.
    slot: usize,
}

#[derive(Clone, Debug)]
enum Event {
    User(Touch),
    Tool(Touch),
    Command(Vec<Touch>),
    Killed(Vec<Touch>),
    /// Each with whether a conflict is forced or skipped.
    Undo(bool),
    Rewind(usize, bool),
    Redo,
}

struct Step {
    prompt: usize,
    changes: Changes,
    was_killed: bool,
    is_undone: bool,
}

struct Restore {
    changes: Changes,
    steps: Vec<usize>,
    /// The prompt that it removed, and the one before.
    prompts: Option<(usize, Option<usize>)>,
}

#[derive(Default)]
struct Model {
    files: [File; NAMES.len()],
    clock: usize,
    prompts: Vec<usize>,
    steps: Vec<Step>,
    restores: Vec<Restore>,
}

fn text(slots: [usize; SLOTS]) -> String {
    let lines = slots
        .iter()
        .enumerate()
        .map(|(at, value)| format!("before {at}\r\né {at}={value}\nafter {at}\n"));
    lines.collect::<String>() + "no newline"
}

/// `None` for a conflict.
fn take_back(now: File, (old, new): (File, File)) -> Option<File> {
    if now == old || now == new {
        return Some(old);
    }
    let (mut now, old, new) = (now?, old?, new?);
    for slot in (0..SLOTS).filter(|&slot| old[slot] != new[slot]) {
        now[slot] = [old[slot], new[slot]].contains(&now[slot]).then_some(old[slot])?;
    }
    Some(Some(now))
}

impl Model {
    /// Gives a command that does the same.
    fn touch(&mut self, Touch { file, slot }: Touch) -> String {
        self.clock += 1;
        let (name, clock) = (NAMES[file], self.clock);
        match &mut self.files[file] {
            Some(slots) if slot < SLOTS => {
                slots[slot] = clock;
                format!("sed -i 's/{slot}=.*/{slot}={clock}/' {name}")
            }
            present @ Some(_) => {
                *present = None;
                format!("rm {name}")
            }
            absent => format!("printf %s '{}' > {name}", text(*absent.insert([clock; SLOTS]))),
        }
    }

    fn turn(&mut self, touches: &[Touch], was_killed: bool) -> String {
        let before = self.files;
        let commands: Vec<_> = touches.iter().map(|touch| self.touch(*touch)).collect();
        let pairs = before.into_iter().zip(self.files).enumerate();
        let changes: Changes = pairs.filter(|(_, (old, new))| old != new).collect();
        self.prompts.push(self.clock);
        if !changes.is_empty() {
            self.steps.push(Step { prompt: self.clock, changes, was_killed, is_undone: false });
        }
        commands.join("; ")
    }

    fn active(&self) -> Vec<usize> {
        (0..self.steps.len()).filter(|&at| !self.steps[at].is_undone).collect()
    }

    /// Runs a restore of `span`, and gives what it changed.
    fn restore(
        &mut self,
        work: &Work,
        line: &str,
        span: &[Changes],
        is_unsure: bool,
        force: bool,
    ) -> Changes {
        let (mut forced, mut conflicts) = (self.files, Vec::new());
        for (file, now) in forced.iter_mut().enumerate() {
            let mut runs: Vec<_> = span.iter().filter_map(|it| it.get(&file).copied()).collect();
            runs.dedup_by(|next, run| (run.1 == next.0).then(|| run.1 = next.1).is_some());
            for &run in runs.iter().rev().filter(|(old, new)| old != new) {
                *now = take_back(*now, run).unwrap_or_else(|| {
                    conflicts.push(file);
                    run.0
                });
            }
        }
        conflicts.retain(|&file| forced[file] != self.files[file]);
        let first = work.run_in("one", line);
        // Whether a killed command's changes are in doubt depends on when the kill came.
        let may_stop = !conflicts.is_empty() || is_unsure;
        if first.code == Some(0) {
            assert!(conflicts.is_empty(), "{line} passed over a conflict: {first:?}");
        } else {
            assert!(may_stop && first.stderr.contains("Conflict"), "{line}: {first:?}");
            self.check(work);
            let force = force || is_unsure;
            work.run(&format!("{line} {}", if force { "force" } else { "skip" }));
            conflicts.iter().filter(|_| !force).for_each(|&file| forced[file] = self.files[file]);
        }
        let pairs = std::mem::replace(&mut self.files, forced).into_iter().zip(forced).enumerate();
        pairs.filter(|(_, (old, new))| old != new).collect()
    }

    fn rewind(&mut self, work: &Work, line: &str, steps: Vec<usize>, force: bool) {
        let span: Vec<_> = steps.iter().map(|&at| self.steps[at].changes.clone()).collect();
        let is_unsure = steps.iter().any(|&at| self.steps[at].was_killed);
        let changes = self.restore(work, line, &span, is_unsure, force);
        steps.iter().for_each(|&at| self.steps[at].is_undone = true);
        let removed = self.prompts.pop_if(|_| line == "/undo");
        let prompts = removed.map(|removed| (removed, self.prompts.last().copied()));
        self.restores.push(Restore { changes, steps, prompts });
    }

    fn play(&mut self, event: &Event, work: &Work) {
        match *event {
            Event::User(touch) => work.shell(&self.touch(touch)),
            Event::Tool(touch) => {
                let (command, name) = (self.turn(&[touch], false), NAMES[touch.file]);
                match self.files[touch.file] {
                    Some(slots) => work.turn("Go", [read(name), write(name, &text(slots))]),
                    None => work.turn("Go", [bash(&command)]),
                }
            }
            Event::Command(ref touches) => work.command(&self.turn(touches, false)),
            Event::Killed(ref touches) => {
                work.killed_after(&self.turn(touches, true));
                work.run("/rewind list");
            }
            Event::Undo(force) => {
                let Some(&last) = self.prompts.last() else { return drop(work.refuse("/undo")) };
                let steps = self.active().into_iter().filter(|&at| self.steps[at].prompt >= last);
                self.rewind(work, "/undo", steps.collect(), force);
            }
            Event::Rewind(number, force) => {
                let mut steps = self.active();
                let Some(at) = number.checked_rem(steps.len()) else { return };
                self.rewind(work, &format!("/rewind {}", at + 1), steps.split_off(at), force);
            }
            Event::Redo => {
                let Some(restore) = self.restores.pop() else { return drop(work.refuse("/redo")) };
                self.restore(work, "/redo", &[restore.changes], false, false);
                restore.steps.iter().for_each(|&at| self.steps[at].is_undone = false);
                let fits =
                    restore.prompts.filter(|(_, before)| before.as_ref() == self.prompts.last());
                self.prompts.extend(fits.map(|(removed, _)| removed));
            }
        }
    }

    fn check(&self, work: &Work) {
        let found = NAMES.map(|name| work.sandbox.read(name));
        assert_eq!(found, self.files.map(|file| file.map(text)));
        let count = fs::read_dir(&work.sandbox.project).unwrap().count();
        assert_eq!(count, self.files.iter().flatten().count());
    }
}

fn event() -> impl Strategy<Value = Event> {
    let touch = || (0..NAMES.len(), 0..=SLOTS).prop_map(|(file, slot)| Touch { file, slot });
    prop_oneof![
        4 => touch().prop_map(Event::User),
        2 => touch().prop_map(Event::Tool),
        3 => vec(touch(), 1..4).prop_map(Event::Command),
        1 => vec(touch(), 1..4).prop_map(Event::Killed),
        3 => any::<bool>().prop_map(Event::Undo),
        1 => (0..9_usize, any::<bool>()).prop_map(|(number, force)| Event::Rewind(number, force)),
        2 => Just(Event::Redo),
    ]
}

fn cases() -> u32 {
    std::env::var("WYCH_UNDO_CASES").map_or(6, |count| count.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: cases(), max_shrink_iters: 40, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_byte_is_as_the_model_says(events in vec(event(), 10..25)) {
        let (work, mut model) = (Work::new(), Model::default());
        (0..NAMES.len()).for_each(|file| work.shell(&model.touch(Touch { file, slot: 0 })));
        for event in &events {
            model.play(event, &work);
            model.check(&work);
        }
        prop_assert_eq!(work.prompts().len(), model.prompts.len() + 1);
    }
}
