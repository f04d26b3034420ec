//! The real binary with a throwaway home and project, and none of the caller's environment.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use wych::domain::Api;

use super::eventually;
use crate::mock::Provider;

pub struct Sandbox {
    _root: TempDir,
    /// What [`spawn`](Self::spawn) starts.
    pub binary: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    pub env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub const BINARY: &str = env!("CARGO_BIN_EXE_wych");

    /// With no provider set up.
    pub fn bare() -> Self {
        let root = tempfile::tempdir().unwrap();
        let [home, project] = ["home", "project"].map(|name| {
            fs::create_dir(root.path().join(name)).unwrap();
            wych::host::paths::resolve(&root.path().join(name))
        });
        let env = [
            ("HOME", home.to_str().unwrap()),
            ("PATH", "/usr/local/bin:/usr/bin:/bin"),
            ("TERM", "xterm-256color"),
            ("LANG", "C.UTF-8"),
            // They would take answers from a provider's script.
            ("WYCH_NO_SIDE_CALLS", "1"),
            // The usual ports of local servers are not the test's own.
            ("WYCH_NO_PROBE", "1"),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { _root: root, binary: Self::BINARY.into(), home, project, env }
    }

    pub fn new(provider: &Provider) -> Self {
        Self::speaking(Api::AnthropicMessages, provider)
    }

    pub fn speaking(api: Api, provider: &Provider) -> Self {
        let vars = provider.env(api).into_iter();
        vars.fold(Self::bare(), |sandbox, (name, value)| sandbox.with(name, &value))
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Paths are relative to the project.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.project.join(path)).ok()
    }

    /// Waits for a command to write a line to this file, and returns it.
    pub fn wait_for_line(&self, path: &str) -> String {
        let line = eventually(|| self.read(path).filter(|text| text.ends_with('\n')));
        line.unwrap_or_else(|| panic!("{path} was never written")).trim_end().to_owned()
    }

    /// Starts wych with all three streams piped.
    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(args).spawn().unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Any program, set up as wych is.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
        let mut child = self.spawn(args);
        // wych may well have refused the input before all of it is written.
        let _ = child.stdin.as_mut().unwrap().write_all(stdin.as_ref());
        Finished::of(child)
    }
}

impl Finished {
    /// Closes the child's input, unless the caller has taken it, and waits.
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Each line of standard output, as JSON.
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn result(&self) -> Value {
        let last = self.events().pop().filter(|event| event["type"] == "result");
        last.unwrap_or_else(|| panic!("no result: {self:?}"))
    }
}
