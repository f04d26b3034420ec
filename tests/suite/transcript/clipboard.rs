//! Each route to the clipboard, from the real binary.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{COMMAND, answer, cell_of};
use crate::harness::{Pty, Sandbox, eventually};
use crate::mock::{Provider, say};

/// With only these scripts for programs.
fn sandbox(provider: &Provider, programs: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(provider).with("SSH_CONNECTION", "1");
    let folder = sandbox.project.join("bin");
    for (name, script) in programs {
        sandbox.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    sandbox.with("PATH", folder.to_str().unwrap())
}

fn answered(mut pty: Pty) -> Pty {
    pty.submit("Go");
    pty.wait("the answer", |it| {
        it.contents().contains("guide") && !it.contents().contains("interrupts")
    });
    pty
}

fn copy_the_code(pty: &mut Pty) {
    pty.send("\x0f");
    pty.wait_for("Enter copies");
    pty.send("\r");
}

fn osc_52(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text))
}

#[test]
fn a_helper_that_takes_the_text_is_named() {
    let provider = Provider::script([say(&answer())]);
    let programs = [("xclip", "exit 1"), ("xsel", "/bin/cat > copied")];
    let sandbox = sandbox(&provider, &programs).with("DISPLAY", "unused");
    let mut pty = answered(Pty::wych(&sandbox, &[]));
    copy_the_code(&mut pty);
    pty.wait_for("Copied to the clipboard (xsel)");
    assert_eq!(sandbox.read("copied").unwrap(), COMMAND);
}

#[test]
fn with_no_helper_that_works_a_drag_goes_by_osc_52_and_is_not_called_copied() {
    let provider = Provider::script([say(&answer())]);
    let sandbox = sandbox(&provider, &[("xclip", "exit 1")]).with("DISPLAY", "unused");
    let mut pty = answered(Pty::wych(&sandbox, &[]));
    let screen = pty.screen().rows(0, 80).collect::<Vec<_>>().join("\n");
    let (from, to) = (cell_of(&screen, "curl").1 + 1, cell_of(&screen, "indented").1 + 2);
    pty.send(&format!("\x1b[<0;1;{from}M\x1b[<32;3;{to}M\x1b[<0;3;{to}m"));
    pty.wait_for("Sent by OSC 52, unconfirmed");
    assert!(pty.raw().contains(&osc_52(COMMAND)) && !pty.raw().contains("Copied"));
}

#[test]
#[ignore = "needs tmux"]
fn in_tmux_a_copy_reaches_its_buffer_and_the_outer_terminal_and_exit_its_history() {
    let text = format!("{}\n{}", super::numbered("- line @.\n", 0..500), answer());
    let provider = Provider::script([say(&text)]);
    let sandbox = Sandbox::new(&provider).with("PATH", &std::env::var("PATH").unwrap());
    let socket = sandbox.home.join("tmux");
    let own = ["-f", "/dev/null", "-S", socket.to_str().unwrap()];
    let tmux = |args: &[&str]| {
        let output = Command::new("tmux").args(own).args(args).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let line = format!("'{}'; read done", Sandbox::BINARY);
    let pty = Pty::start(&sandbox, "tmux", &[&own[..], &["new-session", &line]].concat());
    pty.wait_for("❯");
    let mut pty = answered(pty);
    copy_the_code(&mut pty);
    pty.wait_for("Copied to the tmux buffer");
    assert_eq!(tmux(&["save-buffer", "-"]), COMMAND);
    eventually(|| pty.raw().contains(&BASE64_STANDARD.encode(COMMAND)).then_some(())).unwrap();

    pty.send("\x04");
    pty.wait_for("--resume");
    let history = tmux(&["capture-pane", "-p", "-J", "-S", "-"]);
    pty.send("\r");
    pty.finish();
    assert!((0..500).all(|n| history.matches(&format!("line {n}.")).count() == 1), "{history}");
    assert!(history.contains(COMMAND.lines().next().unwrap()));
}
