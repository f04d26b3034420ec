//! The store by itself: its limits, and steps that overlap or are cut off at an exact moment.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use wych::domain::Stamp;
use wych::domain::undo::{Done, Fate, OnConflict, Scope, Span, Watch};
use wych::host::checkpoints::{StepId, Store};
use wych::host::credentials::Credentials;

use super::Work;
use crate::harness::{Pty, eventually};

const MB: u64 = 1 << 20;

struct Bench {
    work: Work,
    store: Store,
    max_bytes: u64,
}

/// A step that has begun.
struct Open(StepId, Watch);

impl Bench {
    fn new(max_bytes: u64) -> Self {
        let work = Work::new();
        Self { store: Self::store(&work), work, max_bytes }
    }

    fn store(work: &Work) -> Store {
        Store::new(work.sandbox.home.join(".wych"), Credentials::default())
    }

    /// Without `files`, it watches the project.
    fn begin(&mut self, session: &str, files: &[&str]) -> Open {
        let project = &self.work.sandbox.project;
        let folders = Vec::from_iter(files.is_empty().then(|| project.clone()));
        let files: Vec<PathBuf> = files.iter().map(|file| project.join(file)).collect();
        let scope = Scope { label: "A step".into(), folders, files };
        let (session, max_bytes) = (session.parse().unwrap(), self.max_bytes);
        let watch = Watch { session, prompt: Stamp(1), max_bytes, scope, is_apart: false };
        Open(self.store.begin(&watch, &CancellationToken::new()).unwrap().step, watch)
    }

    fn finish(&mut self, Open(step, watch): Open) {
        self.store.finish(step, &watch).unwrap();
    }

    fn step(&mut self, command: &str) {
        let open = self.begin("one", &[]);
        self.work.shell(command);
        self.finish(open);
    }

    fn restore(&mut self, from: usize, way: OnConflict) -> Vec<(String, Fate)> {
        let (session, project) = ("one".parse().unwrap(), &self.work.sandbox.project);
        match self.store.restore(&session, Span::From(from), way, None, project).unwrap() {
            Done::Restored(files, _) | Done::Stopped(files) => files.0,
            other => panic!("{other:?}"),
        }
    }

    /// Once it is closed, and so has no log beside it.
    fn bytes(&mut self) -> u64 {
        self.store = Self::store(&self.work);
        let files = fs::read_dir(self.work.store()).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum()
    }
}

#[test]
fn a_checkpoint_is_whole_however_far_its_preparing_got() {
    for slices in [1, 3, 100] {
        let mut bench = Bench::new(2048 * MB);
        let project = bench.work.sandbox.project.clone();
        bench
            .work
            .shell("for d in {a,b,c}/{x,y}; do mkdir -p $d; echo $d > $d/f; done; sleep 0.05");
        let mut prepare = || bench.store.prepare(&project, 2048 * MB, Duration::ZERO).unwrap();
        let unfinished = (0..slices).take_while(|_| prepare()).count();
        assert_eq!(unfinished, slices.min(5), "one folder of files a slice");
        bench.work.shell("echo mine > a/x/f; echo new > c/y/g");
        let before = bench.work.picture();
        bench.step("rm -r a b; echo changed > c/y/f");
        bench.restore(1, OnConflict::Stop);
        assert_eq!(bench.work.picture(), before);
    }
}

#[test]
fn what_preparing_had_no_room_for_is_still_warned_of() {
    let mut bench = Bench::new(MB);
    let project = bench.work.sandbox.project.clone();
    bench.work.shell("for n in 1 2 3 4; do head -c 200K /dev/urandom > $n; done; sleep 0.05");
    assert!(!bench.store.prepare(&project, MB, Duration::ZERO).unwrap());
    let scope = Scope { label: "A step".into(), folders: vec![project], files: Vec::new() };
    let watch = Watch {
        session: "one".parse().unwrap(),
        prompt: Stamp(1),
        max_bytes: MB,
        scope,
        is_apart: false,
    };
    assert!(bench.store.begin(&watch, &CancellationToken::new()).unwrap().is_full);
}

#[test]
fn content_is_kept_once_and_a_huge_file_not_at_all() {
    let mut bench = Bench::new(2048 * MB);
    bench.work.shell("truncate -s 5G sparse; head -c 1M /dev/urandom > a; mkfifo pipe");
    (0..4).for_each(|copy| bench.step(&format!("cp a copy{copy}")));
    assert!((MB..2 * MB).contains(&bench.bytes()));
    bench.step("echo more >> sparse");
    let expected = ("sparse".to_owned(), Fate::Uncovered("too large to keep".into()));
    assert_eq!(bench.restore(5, OnConflict::Force), [expected]);
}

#[test]
fn the_oldest_checkpoints_make_room_and_then_nothing_is_deleted() {
    let mut bench = Bench::new(4 * MB);
    bench.work.shell("head -c 200K /dev/urandom > a");
    bench.step("mv a b");
    (0..30).for_each(|_| bench.step("head -c 200K /dev/urandom > churn"));
    let before = bench.work.picture();
    bench.step("head -c 200K /dev/urandom > churn; touch last");
    assert!(bench.bytes() <= 4 * MB);

    bench.restore(32, OnConflict::Stop);
    assert_eq!(bench.work.picture(), before);
    let fates = bench.restore(1, OnConflict::Force);
    assert!(fates.contains(&("A step".into(), Fate::Uncovered("its checkpoint is gone".into()))));
    assert!(bench.work.picture().keys().eq(before.keys()));
}

#[test]
fn large_files_cannot_crowd_out_small_ones() {
    let mut bench = Bench::new(8 * MB);
    bench.work.shell("for n in 1 2 3 4 5 6; do head -c 1M /dev/urandom > a$n; done; echo 1 > z");
    bench.step("rm a6 z");
    let full = Fate::Uncovered("past the limit of a checkpoint".into());
    assert_eq!(
        bench.restore(1, OnConflict::Stop),
        [("z".into(), Fate::Recreated), ("a6".into(), full)]
    );
}

#[test]
fn a_change_that_keeps_size_and_time_is_seen_in_a_large_tree() {
    let mut bench = Bench::new(2048 * MB);
    bench.work.shell("for d in {1..50}; do mkdir -p d/$d; (cd d/$d; touch {1..100}); done");
    bench.work.shell("echo 1 > d/7/7; sleep 0.1");
    bench.step("touch -r d/7/7 ~/time; echo 2 > d/7/7; touch -r ~/time d/7/7; rm d/40/1");
    let expected = [("d/40/1".into(), Fate::Recreated), ("d/7/7".into(), Fate::Restored)];
    assert_eq!(bench.restore(1, OnConflict::Stop), expected);
}

#[test]
fn steps_of_subagents_that_overlap_add_up() {
    let mut bench = Bench::new(2048 * MB);
    bench.work.shell("echo 0 > a");
    let long = bench.begin("one", &[]);
    bench.work.shell("echo 1 > a");
    let edit = bench.begin("one", &["a"]);
    bench.work.shell("echo 2 > a");
    bench.finish(edit);
    let later = bench.begin("one", &[]);
    bench.work.shell("echo 3 > a");
    bench.finish(long);
    bench.work.shell("echo 4 > a");
    bench.finish(later);
    assert_eq!(bench.restore(1, OnConflict::Stop), [("a".into(), Fate::Restored)]);
    assert_eq!(bench.work.text("a"), "0\n");
}

#[test]
fn a_change_while_two_sessions_run_commands_is_in_doubt() {
    let mut bench = Bench::new(2048 * MB);
    let (own, other) = (bench.begin("one", &[]), bench.begin("two", &[]));
    bench.work.shell("echo whose > a");
    bench.finish(other);
    bench.finish(own);
    assert!(matches!(bench.restore(1, OnConflict::Stop)[..], [(_, Fate::Conflict(_))]));
    assert_eq!(bench.work.text("a"), "whose\n");
}

#[test]
fn a_patch_that_was_cut_off_midway_through_a_hard_linked_file_is_recovered() {
    let mut bench = Bench::new(2048 * MB);
    bench.work.shell("echo old > a; echo old > b; ln b twin; echo old > c");
    let before = bench.work.picture();
    bench.begin("one", &["a", "b", "c"]);
    bench.work.shell("echo new > a; printf ne > b");
    bench.store = Bench::store(&bench.work);
    bench.restore(1, OnConflict::Force);
    assert_eq!(bench.work.picture(), before);
}

#[test]
fn deleting_a_session_deletes_the_content_that_only_it_held() {
    let mut bench = Bench::new(2048 * MB);
    bench.work.shell("head -c 2M /dev/urandom > a");
    bench.step("rm a");
    assert!(bench.bytes() > 2 * MB);
    bench.store.forget(&"one".parse().unwrap()).unwrap();
    assert!(bench.bytes() < MB);
}

#[test]
fn a_large_repository_is_copied_once_the_model_is_asked() {
    let work = Work::new();
    work.sandbox.write(".git/index", vec![0; 1 << 20]);
    work.sandbox.write("src/a", "a line to keep");
    let mut pty = Pty::wych(&work.sandbox, &[]);
    assert!(!work.store().exists());
    pty.submit("Hello");
    let has_copy = |name| {
        let bytes = fs::read(work.store().join(name)).unwrap_or_default();
        memchr::memmem::find(&bytes, b"a line to keep").is_some()
    };
    assert!(
        eventually(|| ["store.db", "store.db-wal"].into_iter().find(|it| has_copy(*it))).is_some()
    );
}
