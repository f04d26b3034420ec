//! The programs that wych starts for its own ends.

use std::io::ErrorKind;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use wych::domain::shell::Environment;
use wych::host::shell::{Child, Shell};

use super::Project;

fn sh(shell: &Shell, script: &str) -> Child {
    shell.spawn(shell.command("sh").args(["-c", script])).unwrap()
}

#[tokio::test]
async fn a_child_gets_the_settings_variables_and_only_the_keys_that_are_passed() {
    let shell = Project::new().shell;
    let ask = async || sh(&shell, "echo ${CARGO_PKG_NAME-hidden} $A").output(b"", 99).await;
    assert_eq!(ask().await.unwrap().stdout, b"hidden\n");
    let variables = [("A".into(), "b".into())].into();
    shell.set_environment(Environment { variables, passed_keys: vec!["CARGO_PKG_NAME".into()] });
    assert_eq!(ask().await.unwrap().stdout, b"wych b\n");
}

#[tokio::test]
async fn output_is_capped_and_does_not_wait_for_what_is_left_in_the_background() {
    let shell = Project::new().shell;
    let child = sh(&shell, "cat; echo no >&2; sleep 600 & exit 3");
    let output = child.output(&vec![b'x'; 1 << 20], 4).await.unwrap();
    assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"xxxx"[..], &b"no\n"[..]));
    assert_eq!(output.status.code(), Some(3));
    let missing = shell.spawn(&mut shell.command("wych-has-no-such-program"));
    assert_eq!(missing.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn dropping_or_stopping_a_child_ends_all_that_it_started() {
    let shell = Project::new().shell;
    for stops in [false, true] {
        let mut child = sh(&shell, "(trap '' TERM; echo up; exec sleep 600) & wait");
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut String::new()).await.unwrap();
        if stops {
            child.stop().await
        } else {
            drop(child)
        }
        assert_eq!(output.read_to_end(&mut Vec::new()).await.unwrap(), 0);
    }
}
