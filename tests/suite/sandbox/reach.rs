use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use super::run::{as_each_user, assert_all_failed, assert_has};
use crate::harness::{Sandbox, eventually};
use crate::mock::{KEY, Provider, call, say};

#[test]
fn a_listener_outside_is_reached_only_with_a_grant() {
    as_each_user(|machine| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let connect = format!(": >/dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
        let interfaces = "grep -o '[a-z0-9]*:' /proc/net/dev | grep -cx -e lo: -e 'e.*'";
        let [refused, count] = machine.scripts(&[], [&connect, interfaces]);
        assert_has(&refused, "\"grant\": [\"network\"]");
        assert_eq!(count, "1\n");
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);

        let granted = machine.scripts(&["--allowed-tools", "Sandbox(network)"], [&connect]);
        assert_eq!(granted, ["(no output)"]);
        assert!(eventually(|| listener.accept().ok()).is_some());
    });
}

#[test]
fn commands_see_and_stop_each_other_and_nothing_outside() {
    as_each_user(|machine| {
        let mut outside = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let said = machine.scripts(
            &[],
            [
                "sleep 600 >/dev/null 2>&1 & echo $! >pid",
                "kill $(<pid) && echo stopped",
                &format!("cat /proc/*/environ 2>/dev/null | grep -c {KEY}"),
                &format!("grep -x cat /proc/{}/comm", outside.id()),
                "ls /proc/1/root/",
            ],
        );
        let pid = machine.files.wait_for_line("pid");
        assert_has(&said[0], &format!("(pid {pid})"));
        assert_eq!(said[1], "stopped\n");
        assert_all_failed(&said[2..]);
        drop(outside.stdin.take());
        assert!(outside.wait().unwrap().success());
    });
}

#[test]
fn a_background_task_is_confined_and_its_denial_is_named() {
    as_each_user(|machine| {
        let start = json!({"command": "touch ~/f", "run_in_background": true});
        let read = json!({"task_id": "bg-1", "wait": 60_000});
        let said = machine.calls(&[], &[("Bash", start), ("BashOutput", read)]);
        assert_has(&said[1], "The sandbox blocked writing");
        assert_has(&said[1], "[bg-1 exited with code 1]");
    });
}

#[test]
fn a_daemon_ends_with_wych() {
    as_each_user(|machine| {
        machine.run(
            &[],
            ["setsid flock lock sh -c 'touch up; sleep 600' >/dev/null 2>&1 & \
                           until [ -e up ]; do sleep 0.01; done"],
        );
        machine.host("flock -w 60 lock true");
    });
}

#[test]
fn a_timeout_and_an_exit_code_come_through() {
    as_each_user(|machine| {
        let slow = json!({"command": "sleep 600", "timeout": 200});
        let said = machine.calls(&[], &[("Bash", slow), ("Bash", json!({"command": "exit 3"}))]);
        assert_eq!(said, ["[Timed out after 200ms]", "[Exit code 3]"]);
    });
}

#[test]
fn without_namespaces_commands_ask_and_the_user_is_told() {
    let edit = call("Write", json!({"file_path": "edited", "content": "x"}));
    let provider =
        Provider::script([call("Bash", json!({"command": "touch ran"})), edit, say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    let as_on_such_a_kernel = || {
        let (rules, machine) =
            (BTreeMap::from([(libc::SYS_unshare, vec![])]), std::env::consts::ARCH);
        let refusal = SeccompAction::Errno(libc::EPERM as u32);
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine.try_into().unwrap());
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        (sandbox.run(&["-p", "go", "--permission-mode", "sandboxed"]), sandbox.run(&["doctor"]))
    };
    let (run, doctor) = std::thread::scope(|it| it.spawn(as_on_such_a_kernel).join().unwrap());
    assert_has(&run.stderr, "There is no sandbox here, so commands ask first. The sandbox ");
    assert_has(&doctor.stdout, "! Sandbox");
    assert_has(&provider.request(1).tool_results()[0].text, "nobody to approve");
    assert_eq!([sandbox.read("ran"), sandbox.read("edited")], [None, Some("x".into())]);
}
