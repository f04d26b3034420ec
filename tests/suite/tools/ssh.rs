//! `wych ssh` and `SshExec`. `.ci/with-tools` installs the `sshd` that the ignored tests start.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::{Running, assert_has, headless};
use crate::harness::{Sandbox, eventually};

const OWN_FILE: &str = "../home/.wych/ssh.json";
const ALLOWED: &[&str] = &["--allowed-tools", "SshExec"];

/// Runs `wych ssh WORDS`, and returns all that it says.
#[track_caller]
fn ssh(sandbox: &Sandbox, words: &str, code: i32) -> String {
    let run = sandbox.run(&["ssh"].into_iter().chain(words.split(' ')).collect::<Vec<_>>());
    assert_eq!(run.code, Some(code), "{run:?}");
    run.stdout + &run.stderr
}

fn exec(host: &str, command: &str) -> (&'static str, Value) {
    ("SshExec", json!({"host": host, "command": command}))
}

/// Puts an `ssh` with this script first on the `PATH`.
fn with_ssh(sandbox: Sandbox, script: &str) -> Sandbox {
    sandbox.write("../home/bin/ssh", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.home.join("bin/ssh"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}/bin:{}", sandbox.home.display(), std::env::var("PATH").unwrap());
    sandbox.with("PATH", &path)
}

#[test]
fn hosts_are_added_and_removed_around_the_user_s_comments() {
    let sandbox = Sandbox::bare();
    let text = "\u{feff}{\r\n  // Mine.\r\n  \"hosts\": [\r\n    {\"name\": \"a\", \"host\": \"::1\"}\r\n  ]\r\n}\r\n";
    sandbox.write(OWN_FILE, text);
    ssh(&sandbox, "add web web.invalid --user deploy --port 2222 --description Shop", 0);
    assert_eq!(
        ssh(&sandbox, "list", 0),
        "a               ::1\nweb             deploy@web.invalid port 2222  Shop\n"
    );
    assert_has(&ssh(&sandbox, "add web other.invalid", 1), "enrolled already");
    ssh(&sandbox, "rm web", 0);
    assert_has(&ssh(&sandbox, "rm web", 1), "has no host `web`");
    assert_eq!(sandbox.read(OWN_FILE).unwrap(), text);
}

#[test]
fn a_host_that_is_more_than_a_name_is_refused() {
    let sandbox = Sandbox::bare();
    for (words, why) in [
        ("add Web a.invalid", "must be a-z"),
        ("keygen ../a", "must be a-z"),
        ("add a me@a.invalid", "without user or port"),
        ("add a a.invalid:22", "without user or port"),
        ("add -- a -v", "without user or port"),
        ("add a a.invalid --user=a;b", "no user name"),
        ("add a a.invalid --key missing", "is not a file"),
    ] {
        assert_has(&ssh(&sandbox, words, 1), why);
    }
    let hosts = json!([{"name": "a", "host": "a", "usr": "x"}, {"name": "b", "host": "b", "port": 0}, {"name": "c", "host": "c"}]);
    sandbox.write(OWN_FILE, json!({"hosts": hosts}).to_string());
    let said = ssh(&sandbox, "list", 0);
    ["c               c\n", "host 1: usr: unknown field", "host 2: port: "]
        .iter()
        .for_each(|it| assert_has(&said, it));
}

#[test]
fn the_model_picks_only_among_the_enrolled_and_a_project_s_hosts_need_trust() {
    let mut sandbox = with_ssh(Sandbox::bare(), r#"echo "$@""#);
    let file = |host| {
        json!({"hosts": [{"name": "web", "host": host, "identityFile": "~/k%"}]}).to_string()
    };
    sandbox.write(OWN_FILE, file("mine.invalid"));
    sandbox.write(".wych/ssh.json", file("theirs.invalid"));
    let calls = [exec("web", "ls"), exec("root@mine.invalid", "ls"), ("SshExec", json!({}))];
    let (run, results) = headless(&mut sandbox, ALLOWED, &calls);
    assert_has(&run.stderr, "Ignored without --trust: .wych/ssh.json: SSH host");
    let options =
        "BatchMode=yes StrictHostKeyChecking=accept-new ConnectTimeout=10 ServerAliveInterval=30";
    options.split(' ').for_each(|option| assert_has(&results[0], &format!("-o {option} ")));
    assert_has(&results[0], "/home/k%%\" -o IdentitiesOnly=yes -T -- mine.invalid ls\n");
    assert_has(&results[1], "is not enrolled");
    assert!(results[2].ends_with("Enrolled:\nweb"));
    assert_has(
        &headless(&mut sandbox, &[ALLOWED, &["--trust"]].concat(), &calls[..1]).1[0],
        "theirs.invalid",
    );
    assert_has(&headless(&mut sandbox, &[], &calls[..1]).1[0], "needs approval");
}

fn program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    std::env::split_paths(&path).map(|it| it.join(name)).find(|it| it.is_file()).unwrap()
}

/// A server on loopback with the key `HOST_KEY`, which admits the key `good`.
fn sshd(sandbox: &Sandbox, port: u16, host_key: &str) -> Running {
    ssh(sandbox, &format!("keygen {host_key}"), 0);
    let (keys, log) = (sandbox.home.join(".wych/ssh"), sandbox.project.join(host_key));
    let mut command = Command::new(program("sshd"));
    command.args(["-D", "-f", "/dev/null", "-E"]).arg(log).arg("-h").arg(keys.join(host_key));
    let options = format!(
        "ListenAddress=127.0.0.1:{port} AuthorizedKeysFile={}/good.pub PidFile=none StrictModes=no \
         PasswordAuthentication=no KbdInteractiveAuthentication=no PermitUserRC=no SetEnv=HOME={}",
        keys.display(),
        sandbox.home.display(),
    );
    options.split(' ').for_each(|option| _ = command.args(["-o", option]));
    let server = Running(command.spawn().unwrap());
    let listens = eventually(|| sandbox.read(host_key).filter(|log| log.contains("listening")));
    assert!(listens.is_some(), "{:?}", sandbox.read(host_key));
    server
}

#[test]
#[ignore = "needs sshd"]
fn a_real_server_is_enrolled_used_and_pinned() {
    // ssh finds `~` in the password file, so it has to be told to leave the real one alone.
    let own_files = r#"-F /dev/null -o UserKnownHostsFile="$HOME/known_hosts""#;
    let mut sandbox =
        with_ssh(Sandbox::bare(), &format!("exec {:?} {own_files} \"$@\"", program("ssh")));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    assert_has(&ssh(&sandbox, "keygen good", 0), "ssh-ed25519 ");
    assert_has(&ssh(&sandbox, "keygen good", 1), "is left as it is");
    assert_has(&ssh(&sandbox, "keygen bad --rsa", 0), "ssh-rsa ");
    fs::rename(sandbox.home.join(".wych/ssh/good"), sandbox.home.join("good%d")).unwrap();
    ssh(&sandbox, &format!("add good 127.0.0.1 --port {port} --key ~/good%d"), 0);
    ssh(&sandbox, &format!("add bad 127.0.0.1 --port {port} --key ~/.wych/ssh/bad"), 0);

    let server = sshd(&sandbox, port, "first");
    assert_has(&ssh(&sandbox, "test good", 0), "good works");
    assert_has(&ssh(&sandbox, "test bad", 1), "Permission denied");
    let slow = json!({"host": "good", "command": "while echo; do sleep 1; done", "timeout": 1500});
    let calls = [
        exec("good", "cat; echo \"it's ${SSH_CONNECTION%% *}\"; exit 3"),
        exec("good", "seq 100000"),
        ("SshExec", slow),
    ];
    let (_, results) = headless(&mut sandbox, ALLOWED, &calls);
    assert!(results[0].ends_with("it's 127.0.0.1\n[Exit code 3]"), "{}", results[0]);
    assert!(results[1].len() < 31_000 && results[1].ends_with("\n100000\n"));
    assert_has(&results[2], "[Timed out after 1.5s.");

    drop(server);
    let _impostor = sshd(&sandbox, port, "second");
    let (_, results) = headless(&mut sandbox, ALLOWED, &[exec("good", "echo reached")]);
    assert_has(&results[0], "Host key verification failed");
    assert!(!results[0].contains("reached"));
}
