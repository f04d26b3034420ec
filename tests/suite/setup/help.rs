//! What a newcomer gets for asking or mistyping, and the logs for finding a fault.

use clap::{Command, CommandFactory};
use wych::cli::Cli;

use crate::harness::{Pty, Sandbox};
use crate::mock::{Provider, say};

#[test]
fn a_word_for_wych_itself_does_not_go_to_the_model() {
    let provider = Provider::script([say("One."), say("Two.")]);
    let sandbox = Sandbox::new(&provider);
    assert!(sandbox.run(&["help"]).stdout.contains("Examples:\n  wych "));
    assert!(sandbox.run(&["help", "ssh", "keygen"]).stdout.contains("--rsa"));
    assert_eq!(sandbox.run(&["version"]).stdout, sandbox.run(&["--version"]).stdout);
    for (word, meant) in [("doctr", "`wych doctor`"), ("login", "`wych auth login`")] {
        let run = sandbox.run(&[word]);
        assert!(run.code == Some(1) && run.stderr.contains(meant), "{run:?}");
    }
    assert_eq!(sandbox.run(&["help", "me"]).stdout, "One.\n");
    assert_eq!(sandbox.run(&["-p", "help"]).stdout, "Two.\n");
}

#[test]
fn the_manual_has_every_subcommand_and_its_flags() {
    fn check(command: &Command, page: &str) {
        let flags = command.get_arguments().filter(|arg| !arg.is_hide_set());
        for flag in flags.filter_map(|arg| arg.get_long()) {
            assert!(page.contains(&format!("--{flag}")), "--{flag}");
        }
        for command in command.get_subcommands() {
            assert!(page.contains(&format!(" {}", command.get_name())), "{command}");
            check(command, page);
        }
    }
    let sandbox = Sandbox::bare();
    check(&Cli::command(), &sandbox.run(&["man"]).stdout.replace(r"\-", "-"));
    let help = sandbox.run(&["acp", "--help"]).stdout;
    assert!(help.contains("--model") && !help.contains("--resume"), "{help}");
}

#[test]
fn debugging_logs_requests_to_standard_error() {
    let provider = Provider::script([say("Done.")]);
    let run = Sandbox::new(&provider).with("WYCH_DEBUG", "1").run(&["hi"]);
    assert!(run.stdout == "Done.\n" && run.stderr.contains("request"), "{run:?}");
}

#[test]
fn keys_are_logged_on_request_and_a_mistyped_command_is_guessed() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider)
        .with("WYCH_DEBUG_INPUT", "1")
        .with("GROQ_API_KEY", "gsk-0000~~~~~~");
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.wait_for("what you type is logged");
    pty.send("\x1b[200~pasted\x1b[201~\x15");
    pty.submit("/hlep gsk-0000~~~~~~");
    pty.wait_for("Did you mean /help?");
    let log = sandbox.read("../home/.wych/logs/input.log").unwrap();
    assert!(
        ["paste of 6 bytes", "key Ctrl+U", "key Enter"].iter().all(|it| log.contains(it)),
        "{log}"
    );
    assert!(!log.contains("pasted") && !log.contains('~'), "{log}");
}
