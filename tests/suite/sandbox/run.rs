//! Runs commands in `sandboxed` mode, as each kind of user that the test can be.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};
use wych::domain::Api;

use crate::harness::{Finished, Sandbox};
use crate::mock::{Provider, call, say};

const NOBODY: u32 = 65534;

pub struct Machine {
    pub files: Sandbox,
    /// Where wych starts.
    pub dir: PathBuf,
    /// `None` for the test's own user.
    user: Option<u32>,
}

pub fn is_available() -> bool {
    static SAID: LazyLock<String> = LazyLock::new(|| Sandbox::bare().run(&["doctor"]).stdout);
    let is_available = SAID.contains("✓ Sandbox");
    if !is_available {
        eprintln!("skipped: this machine has no sandbox: {}", *SAID);
    }
    is_available
}

/// As the test's user and, if that is root, as an ordinary one too.
pub fn as_each_user(test: impl Fn(Machine)) {
    if is_available() {
        test(Machine::new(None));
        if rustix::process::geteuid().is_root() {
            test(Machine::new(Some(NOBODY)));
        }
    }
}

impl Machine {
    pub fn new(user: Option<u32>) -> Self {
        let files = Sandbox::bare();
        files.write("../home/.gitconfig", "[user]\nname = T\nemail = t@example.com\n");
        Self { dir: files.project.clone(), files, user }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().envs(self.files.env.iter().cloned());
        if let Some(id) = self.user {
            let (owner, all) = (format!("{id}:{id}"), self.files.home.parent().unwrap());
            assert!(
                Command::new("chown").args(["-hR", &owner]).arg(all).status().unwrap().success()
            );
            command.uid(id).gid(id);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a script outside the sandbox, as the user would.
    #[track_caller]
    pub fn host(&self, script: &str) -> String {
        let run = Finished::of(self.command("bash").args(["-ec", script]).spawn().unwrap());
        assert_eq!(run.code, Some(0), "{run:?}");
        run.stdout
    }

    /// What the model is told of each call.
    pub fn calls(&self, flags: &[&str], calls: &[(&str, Value)]) -> Vec<String> {
        let answers = calls.iter().map(|(tool, input)| call(tool, input.clone()));
        let provider = Provider::script(answers.chain([say("Done.")]));
        // Another user may have no way to the build folder.
        let binary = File::open(Sandbox::BINARY).unwrap();
        let mut command = self.command(&format!("/proc/self/fd/{}", binary.as_raw_fd()));
        command.envs(provider.env(Api::AnthropicMessages));
        command.args(["-p", "go", "--permission-mode", "sandboxed"]).args(flags);
        let run = Finished::of(command.spawn().unwrap());
        assert_eq!(run.code, Some(0), "{run:?}");
        let last = |at| provider.request(at).tool_results().pop().unwrap().text;
        (1..=calls.len()).map(last).collect()
    }

    pub fn run<const N: usize>(&self, flags: &[&str], commands: [&str; N]) -> [String; N] {
        let calls = commands.map(|command| ("Bash", json!({"command": command})));
        self.calls(flags, &calls).try_into().unwrap()
    }

    /// Runs each as a script, so that the policy sees none of it and only the kernel decides.
    pub fn scripts<const N: usize>(&self, flags: &[&str], scripts: [&str; N]) -> [String; N] {
        let commands: [String; N] = std::array::from_fn(|at| {
            let path = self.files.home.join(format!("script-{at}"));
            fs::write(&path, scripts[at]).unwrap();
            format!("bash {}", path.display())
        });
        self.run(flags, commands.each_ref().map(String::as_str))
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn assert_all_failed(results: &[String]) {
    assert!(results.iter().all(|text| text.contains("[Exit code")), "{results:#?}");
}
