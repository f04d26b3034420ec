//! Times `Grep` and `Glob` against ripgrep on 50,000 files, and `Bash` against a bare `bash -c`.
//! Needs `rg` on the path.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use wych::domain::{Effect, Target, ToolCall, ToolJob};
use wych::host::credentials::Credentials;
use wych::host::shell::Shell;
use wych::policy::Policy;
use wych::tools::run::{Link, run};
use wych::tools::{Place, Plan, Toolset};

const FILES: usize = 50_000;
const SEARCH_RUNS: usize = 11;
const SHELL_RUNS: usize = 301;

struct Bench {
    root: PathBuf,
    /// What a search leaves out by default, which costs a match on every path.
    hidden: Vec<String>,
    runtime: Runtime,
    shell: Arc<Shell>,
}

fn main() {
    let temp = tempfile::tempdir().unwrap();
    let root = temp.path().canonicalize().unwrap();
    plant(&root);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let policy = Policy {
        workspace: vec![root.clone()],
        home: root.join("home"),
        wych_home: root.join("home/.wych"),
        ..Policy::default()
    };
    let shell = Arc::new(Shell::new(policy.wych_home.clone(), Credentials::default()));
    let bench = Bench { root, hidden: policy.hidden(), runtime, shell };

    let rg = |args: &[&'static str]| [&["rg", "--hidden", "--glob=!.git"], args, &["."]].concat();
    let content = |pattern: &str| json!({"pattern": pattern, "output_mode": "content"});
    for (label, tool, input, peer) in [
        ("rare word, files", "Grep", json!({"pattern": "needle"}), rg(&["-l", "needle"])),
        ("word in every file", "Grep", json!({"pattern": "value"}), rg(&["-l", "value"])),
        ("regex, lines", "Grep", content(r"fn \w+_7\("), rg(&["-n", r"fn \w+_7\("])),
        ("names", "Glob", json!({"pattern": "**/*.rs"}), rg(&["--files", "--glob=*.rs"])),
    ] {
        bench.compare(label, SEARCH_RUNS, tool, &input, &peer);
    }
    bench.compare("true", SHELL_RUNS, "Bash", &json!({"command": "true"}), &["bash", "-c", "true"]);
}

fn plant(root: &Path) {
    fs::create_dir(root.join(".git")).unwrap();
    fs::write(root.join(".gitignore"), "target/\n*.log\n").unwrap();
    let line = |n| format!("pub fn compute_{n}(value: usize) -> usize {{ value + {n} }}\n");
    let body: String = (0..60).map(line).collect();
    for file in 0..FILES {
        let folder = root.join(format!("package{}/module{}", file / 1000, file / 25 % 40));
        fs::create_dir_all(&folder).unwrap();
        let name = format!("file{file}.{}", ["rs", "ts", "py", "md"][file % 4]);
        let rare = if file % 1000 == 0 { "// needle\n" } else { "" };
        fs::write(folder.join(name), format!("{body}{rare}")).unwrap();
    }
}

impl Bench {
    /// Takes turns, so that both sides meet the same load, and prints the medians.
    fn compare(&self, label: &str, runs: usize, tool: &str, input: &Value, peer: &[&str]) {
        let turn = |_| (time(|| self.call(tool, input)), time(|| self.spawn(peer)));
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..runs).map(turn).unzip();
        let (ours, theirs) = (median(ours), median(theirs));
        let ratio = ours.div_duration_f64(theirs);
        println!("{tool} {label:<20} {ours:>9.2?}  {:<4} {theirs:>9.2?}  {ratio:.2}x", peer[0]);
    }

    fn call(&self, tool: &str, input: &Value) {
        let call = ToolCall { id: "1".into(), name: tool.into(), input: input.clone() };
        let equipment = Arc::new(wych::domain::Equipment::default());
        let place = Place { dir: &self.root, home: &self.root, equipment: &equipment };
        let plan = Toolset::new(|_| true, None).unwrap().plan(&call, place);
        let Plan::Run(effects) = plan else { panic!("{plan:?}") };
        let paths = effects.iter().filter_map(Effect::path);
        let targets = paths.map(|path| Target { path: path.clone(), seen: None }).collect();
        let hidden = self.hidden.clone();
        let job = ToolJob {
            call,
            dir: self.root.clone(),
            targets,
            hidden,
            equipment,
            dry_run: false,
            terms: Default::default(),
        };
        let (progress, shell) = (tokio::sync::mpsc::channel(1).0, Arc::clone(&self.shell));
        let link =
            Link { cancel: CancellationToken::new(), progress, shell, servers: Arc::default() };
        let outcome = self.runtime.block_on(run(job, link));
        assert!(!outcome.is_error && !outcome.text.contains("No matches"), "{}", outcome.text);
    }

    fn spawn(&self, argv: &[&str]) {
        let mut command = Command::new(argv[0]);
        command.args(&argv[1..]).current_dir(&self.root).stdin(Stdio::null());
        assert!(command.output().unwrap().status.success());
    }
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
