//! Times the first key's echo with nothing set up, and with 10 MCP servers, 200 skills and 20 hooks.
//! The target is a ratio of at most 1.5. `WYCH_BIN` names the binary; the default is Cargo's.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use serde_json::{Map, Value, json};

const RUNS: usize = 41;
const TARGET: f64 = 1.5;
/// On no start screen.
const KEY: &str = "§";

fn main() {
    let homes = [(); 2].map(|()| tempfile::tempdir().unwrap());
    configure(homes[1].path());
    // The two take turns, so that both meet the same load.
    let runs: Vec<_> =
        (0..RUNS).map(|_| homes.each_ref().map(|it| first_echo(it.path()))).collect();
    let [empty, full] = [0, 1].map(|side| {
        let mut times: Vec<_> = runs.iter().map(|pair| pair[side]).collect();
        times.sort();
        times[RUNS / 2].as_secs_f64() * 1000.0
    });
    println!("first key, nothing set up                     {empty:.2} ms");
    println!("first key, 10 servers, 200 skills, 20 hooks   {full:.2} ms");
    println!("ratio {:.2}, target {TARGET}; medians of {RUNS}", full / empty);
}

fn configure(home: &Path) {
    let write = |path: &str, text: String| {
        fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
        fs::write(home.join(path), text).unwrap();
    };
    for number in 0..200 {
        let body = "One step of the work, in a sentence of the usual length.\n".repeat(60);
        let text = format!("---\nname: s{number}\ndescription: Does task {number}.\n---\n{body}");
        write(&format!(".claude/skills/s{number}/SKILL.md"), text);
    }
    let groups = |matchers: &[&str]| -> Value {
        let hook = |it: &str| json!({"type": "command", "command": format!("true '{it}'")});
        matchers.iter().map(|it| json!({"matcher": it, "hooks": [hook(it)]})).collect()
    };
    let tools = ["Bash", "Edit|Write", "Read", "mcp__.*", "Web.*", "Grep|Glob", "*"];
    let hooks = json!({
        "SessionStart": groups(&["", "startup"]),
        "UserPromptSubmit": groups(&["", "*"]),
        "PreToolUse": groups(&tools),
        "PostToolUse": groups(&tools),
        "Stop": groups(&["", "*"]),
    });
    write(".claude/settings.json", json!({ "hooks": hooks }).to_string());
    // Each starts and then never answers, as a slow server does.
    let server = |number| (format!("s{number}"), json!({"command": "sleep", "args": ["60"]}));
    let servers: Map<_, _> = (0..10).map(server).collect();
    write(".wych/mcp.json", json!({ "mcpServers": servers }).to_string());
}

fn first_echo(home: &Path) -> Duration {
    let binary = env::var_os("WYCH_BIN").unwrap_or(env!("CARGO_BIN_EXE_wych").into());
    let project = tempfile::tempdir().unwrap();
    let mut command = CommandBuilder::new(fs::canonicalize(binary).unwrap());
    command.cwd(project.path());
    command.env_clear();
    command.env("HOME", home);
    command.env("PATH", "/usr/bin:/bin");
    command.env("TERM", "xterm-256color");
    command.env("WYCH_NO_PROBE", "1");
    // Nothing is sent, and the address is this process's own.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    command.env("ANTHROPIC_BASE_URL", format!("http://{}", server.local_addr().unwrap()));
    command.env("ANTHROPIC_API_KEY", "unused");
    let size = PtySize { rows: 40, cols: 120, ..PtySize::default() };
    let pty = native_pty_system().openpty(size).unwrap();
    let mut screen = pty.master.try_clone_reader().unwrap();
    let mut keyboard = pty.master.take_writer().unwrap();

    let started = Instant::now();
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    // Once the input box is drawn, an echo is wych's and not the terminal's.
    read_until(&mut screen, "❯");
    keyboard.write_all(KEY.as_bytes()).unwrap();
    read_until(&mut screen, KEY);
    let time = started.elapsed();

    keyboard.write_all(b"\x15\x04").unwrap();
    _ = screen.read_to_end(&mut Vec::new());
    assert!(child.wait().unwrap().success());
    time
}

fn read_until(screen: &mut impl Read, text: &str) {
    let (mut seen, mut chunk) = (Vec::new(), [0; 8192]);
    while !String::from_utf8_lossy(&seen).contains(text) {
        let count = screen.read(&mut chunk).unwrap_or(0);
        assert!(count > 0, "wych ended after: {}", String::from_utf8_lossy(&seen));
        seen.extend(&chunk[..count]);
    }
}
