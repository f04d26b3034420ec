//! One session through `WYCH_CRASH_KILLS` kills, each at a random moment of a random step.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::{Read, read_to_string};
use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wych::domain::{Entry, Usage};

use super::linux::{assert_has, binary, script, working_in};
use super::seed;
use crate::harness::{Rng, Sandbox, eventually, knob};
use crate::mock::{Answer, Provider, Request, call, say};

const PATIENCE: Duration = Duration::from_secs(60);
/// `linked` has a second name, and so is overwritten in place.
const FILES: [&str; 4] = ["edited", "linked", "first", "second"];
/// A patch moves one file to and fro between these.
const HOMES: [&str; 2] = ["here", "there"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Step {
    Start,
    Edit,
    EditLinked,
    Patch,
    Command,
    Compaction,
}

impl Step {
    fn is_a_call(self) -> bool {
        !matches!(self, Self::Start | Self::Compaction)
    }

    fn files(self) -> &'static [&'static str] {
        match self {
            Self::Edit => &FILES[..1],
            Self::EditLinked => &FILES[1..2],
            Self::Patch => &FILES[2..],
            _ => &[],
        }
    }
}

/// Long, and marked at both ends, so that a write that was cut off shows.
fn content(version: u64) -> String {
    format!(
        "top v{version}.\n{}end v{version}.\n",
        format!("{}\n", "filler ".repeat(20)).repeat(500)
    )
}

fn version(text: &str) -> Option<u64> {
    let version = text.strip_prefix("top v")?.split_once('.')?.0.parse().ok()?;
    (text == content(version)).then_some(version)
}

/// The test plays the model, and keeps its own account of what must be on the disk.
struct Trial {
    sandbox: Sandbox,
    url: String,
    requests: Receiver<(Request, Sender<Answer>)>,
    rng: Rng,
    versions: HashMap<&'static str, u64>,
    /// How many commands have been asked for, and those that are known to have run.
    commands: u64,
    logged: Vec<u64>,
    /// How long each kind of step took when it last ran to its end.
    durations: HashMap<Step, Duration>,
    /// The calls whose results were printed.
    acknowledged: HashSet<String>,
    tally: BTreeMap<String, usize>,
}

impl Trial {
    fn count(&mut self, what: impl ToString) {
        *self.tally.entry(what.to_string()).or_default() += 1;
    }

    fn plan(&mut self, request: &Request) -> (Step, Answer) {
        if request.tools().is_empty() {
            return (Step::Compaction, say("A summary."));
        }
        let step = *self.rng.pick(&[Step::Edit, Step::EditLinked, Step::Patch, Step::Command]);
        let read = |answer: Answer, name: &str| {
            answer.call("Read", json!({ "file_path": name, "limit": 1 }))
        };
        let answer = step.files().iter().copied().fold(Answer::new(), read);
        let marks = |name: &str| [0, 1].map(|ahead| format!("v{}.", self.versions[name] + ahead));
        let answer = match step {
            Step::Command => {
                self.commands += 1;
                let command = format!("sleep 600 & echo {} >> log", self.commands);
                answer.call("Bash", json!({ "command": command }))
            }
            Step::Patch => {
                let update = |name: &str| {
                    let [old, new] = marks(name);
                    format!(
                        "*** Update File: {name}\n@@\n-top {old}\n+top {new}\n@@\n-end {old}\n+end {new}\n"
                    )
                };
                let [from, to] = if self.sandbox.read(HOMES[0]).is_some() {
                    HOMES
                } else {
                    [HOMES[1], HOMES[0]]
                };
                let shift = match self.sandbox.read(to) {
                    Some(_) => format!("*** Delete File: {from}\n"),
                    None => format!("*** Update File: {from}\n*** Move to: {to}\n"),
                };
                let input = format!(
                    "*** Begin Patch\n{}{shift}{}*** End Patch",
                    update("first"),
                    update("second")
                );
                read(answer, from).call("ApplyPatch", json!({ "input": input }))
            }
            _ => {
                let (name, [old, new]) = (step.files()[0], marks(step.files()[0]));
                let input = json!({ "file_path": name, "old_string": old, "new_string": new, "replace_all": true });
                answer.call("Edit", input)
            }
        };
        // A full window has the next step be a compaction.
        let input_tokens = if self.rng.chance(20) { 990_000 } else { 100 };
        (step, answer.usage(Usage { input_tokens, ..Usage::default() }))
    }

    /// The step is known to have succeeded.
    fn credit(&mut self, step: Step) {
        step.files().iter().for_each(|name| *self.versions.get_mut(name).unwrap() += 1);
        self.logged.extend((step == Step::Command).then_some(self.commands));
    }

    fn live_and_die(&mut self, life: u64) {
        let (name, mut command) = (format!("life-{life}"), self.sandbox.program(binary()));
        command.env("ANTHROPIC_BASE_URL", format!("{}/{name}", self.url));
        command.args(["go on", "--session-id=s", "--yolo", "--output-format=stream-json"]);
        let mut wych = command.spawn().unwrap();
        drop(wych.stdin.take());
        let (mut stdout, stderr) = (wych.stdout.take().unwrap(), wych.stderr.take().unwrap());
        let printed = thread::spawn(move || {
            let mut bytes = Vec::new();
            stdout.read_to_end(&mut bytes).map(|_| bytes).unwrap()
        });

        let (mut step, mut began, mut asked) = (Step::Start, Instant::now(), 0);
        for _ in 0..self.rng.below(8) {
            let mut requests = std::iter::from_fn(|| self.requests.recv_timeout(PATIENCE).ok());
            // An earlier life may have sent one as it died.
            let Some((request, reply)) = requests.find(|it| it.0.vendor() == name) else {
                wych.kill().unwrap();
                panic!("life {life} stopped in {step:?}: {:?}", read_to_string(stderr));
            };
            self.durations.insert(step, began.elapsed());
            self.credit(step);
            let answer;
            (step, answer) = self.plan(&request);
            reply.send(answer).unwrap();
            asked += usize::from(step.is_a_call());
            began = Instant::now();
        }
        let usual = self.durations.get(&step).copied().unwrap_or_default();
        thread::sleep(usual * self.rng.below(1000) as u32 / 1000);
        wych.kill().unwrap();
        assert_eq!(wych.wait().unwrap().signal(), Some(9), "life {life} ended by itself");
        self.count(format!("killed in {step:?}"));

        let warnings = read_to_string(stderr).unwrap();
        let is_expected = |line: &str| line.starts_with("Recovered ");
        assert!(warnings.lines().all(is_expected), "life {life}: {warnings}");
        let printed = printed.join().unwrap();
        // The last step counts too if its result was printed, with no request to follow it.
        if self.hear(&String::from_utf8_lossy(&printed)) == asked && step.is_a_call() {
            self.credit(step);
            step = Step::Start;
        }
        self.inspect(step);
    }

    /// Notes the results that were printed, and counts the steps that they end.
    fn hear(&mut self, printed: &str) -> usize {
        let events: Vec<Value> = printed.lines().filter_map(|line| line.parse().ok()).collect();
        let results = events.iter().filter(|event| event["type"] == "user");
        let ended = results.clone().count();
        for result in results.flat_map(|event| event["message"]["content"].as_array().unwrap()) {
            assert!(result["is_error"] != true, "{result}");
            self.acknowledged.insert(result["tool_use_id"].as_str().unwrap().into());
        }
        ended
    }

    /// Each file is whole, and at most the `step` that was cut off ahead of the account.
    fn inspect(&mut self, step: Step) {
        let copies = self.take_drafts();
        let mut moved = 0;
        for name in FILES {
            let (known, is_touched) = (self.versions[name], step.files().contains(&name));
            let found = version(&self.sandbox.read(name).unwrap()).unwrap_or_else(|| {
                assert!(name == "linked" && is_touched, "{name} is damaged");
                assert!(copies.contains(&content(known)), "the old content is gone");
                self.sandbox.write(name, content(known));
                known
            });
            assert!(
                found == known || (is_touched && found == known + 1),
                "{name}: {found}, {known}"
            );
            moved += found - known;
            self.versions.insert(name, found);
        }
        if step == Step::Patch && moved == 1 {
            self.count("patches cut between files");
        }
        assert_eq!(self.sandbox.read("twin"), self.sandbox.read("linked"));
        let homes: Vec<_> = HOMES.iter().filter_map(|name| self.sandbox.read(name)).collect();
        assert!(!homes.is_empty() && homes.iter().all(|it| *it == content(0)), "the moved file");
    }

    fn take_drafts(&mut self) -> Vec<String> {
        let names = self.sandbox.project.read_dir().unwrap().map(|it| it.unwrap().path());
        let drafts =
            names.filter(|it| it.file_name().unwrap().to_string_lossy().starts_with(".wych-"));
        let take = |path| {
            let text = fs::read_to_string(&path).unwrap();
            fs::remove_file(path).unwrap();
            text
        };
        let texts: Vec<_> = drafts.collect::<Vec<_>>().into_iter().map(take).collect();
        texts.iter().for_each(|_| self.count("temporary files left"));
        texts
    }

    fn assert_nothing_is_lost(&self) {
        let journal = fs::read_to_string(self.sandbox.home.join(".wych/sessions/s.jsonl")).unwrap();
        let mut unsaved = self.acknowledged.clone();
        for line in journal.lines() {
            let entry = line.parse::<Value>().unwrap()["entry"].take();
            if let Entry::Message { message } = serde_json::from_value(entry).unwrap() {
                let succeeded = message.results().filter(|it| !it.outcome.is_error);
                succeeded.for_each(|it| _ = unsaved.remove(&it.call_id));
            }
        }
        assert_eq!(unsaved, HashSet::new());
        let log = self.sandbox.read("log").unwrap_or_default();
        let ran: Vec<u64> = log.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(ran.len(), HashSet::<&u64>::from_iter(&ran).len(), "a command ran twice");
        assert!(self.logged.iter().all(|number| ran.contains(number)));
    }
}

#[test]
fn no_kill_loses_a_step_damages_a_file_or_leaves_a_process() {
    let (to_test, requests) = channel();
    let provider = Provider::new(move |request| {
        let (reply, answer) = channel();
        drop(to_test.send((request.clone(), reply)));
        answer.recv().unwrap_or_else(|_| say("Done."))
    });
    let sandbox = Sandbox::new(&provider);
    FILES.iter().chain(&HOMES[..1]).for_each(|name| sandbox.write(name, content(0)));
    fs::hard_link(sandbox.project.join("linked"), sandbox.project.join("twin")).unwrap();
    let (commands, logged, durations, acknowledged, tally) = Default::default();
    let (url, rng, versions) = (provider.url(), Rng::new(seed()), FILES.map(|it| (it, 0)).into());
    let mut trial = Trial {
        sandbox,
        url,
        requests,
        rng,
        versions,
        commands,
        logged,
        durations,
        acknowledged,
        tally,
    };
    for life in 0..knob("WYCH_CRASH_KILLS").unwrap_or(12) {
        trial.live_and_die(life);
        provider.shed();
    }
    println!("{} results acknowledged; {:#?}", trial.acknowledged.len(), trial.tally);

    // With nobody to take its request, the provider ends the turn.
    trial.requests = channel().1;
    let run = script(&trial.sandbox, &[], "wych finish --session-id=s");
    assert_eq!((run.code, &*run.stdout), (Some(0), "Done.\n"), "{run:?}");
    trial.assert_nothing_is_lost();
    let left = || working_in(&trial.sandbox.project);
    assert!(eventually(|| left().is_empty().then_some(())).is_some(), "orphans: {:?}", left());

    let run = script(&trial.sandbox, &[], "wych '/rewind 1 force' --session-id=s");
    for name in FILES.iter().chain(&HOMES[..1]) {
        assert_eq!(
            trial.sandbox.read(name).and_then(|it| version(&it)),
            Some(0),
            "{name}: {run:?}"
        );
    }
}

/// A limit on the size of files ends wych, by a signal, in the middle of a chosen write.
#[test]
fn a_death_inside_a_patch_and_a_hard_linked_file_can_be_undone() {
    let grown = format!("+{}\n", "x".repeat(999)).repeat(300);
    let patch = format!(
        "*** Begin Patch\n*** Update File: first\n-old\n+new\n*** Update File: linked\n-old\n{grown}*** End Patch"
    );
    let read = |name| json!({ "file_path": name });
    let calls = call("Read", read("first")).call("Read", read("linked"));
    let provider = Provider::script([calls.call("ApplyPatch", json!({ "input": patch }))]);
    let sandbox = Sandbox::new(&provider);
    // The journal has the patch, and must stay under the limit that the file passes.
    let old = format!("{}\nold\n", "y".repeat(200_000));
    sandbox.write("first", "old\n");
    sandbox.write("linked", &old);
    let run =
        script(&sandbox, &[], "ln linked twin; ulimit -c 0 -f 400; wych go --yolo; kill -l $?");
    assert_eq!(run.stdout, "XFSZ\n", "{run:?}");
    assert_eq!(sandbox.read("first").unwrap(), "new\n");
    assert_eq!(sandbox.read("twin").unwrap().len(), 400 << 10);
    assert!(script(&sandbox, &[], "cat .wych-*").stdout == old);

    let run = script(&sandbox, &[], "wych -c '/undo files force'");
    assert_has(&run.stdout, &["first", "linked"]);
    assert!(sandbox.read("first").unwrap() == "old\n" && sandbox.read("twin").unwrap() == old);
}
