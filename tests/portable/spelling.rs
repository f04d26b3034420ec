//! A rule holds however a file or a program is spelt. Commands and shares are only classified.

use std::path::Path;

use serde_json::json;
use wych::domain::Effect;
use wych::policy::{Mode, Policy, Rule, Verdict};

use crate::mock::call;
use crate::results;

const HOME: &str = if cfg!(windows) { r"C:\Users\me" } else { "/Users/me" };

/// In the mode that allows most, with nothing on disk to settle a spelling.
fn verdict(deny: &str, tool: &str, effect: Effect) -> &'static str {
    let (home, project) = (Path::new(HOME), Path::new(HOME).join("app"));
    let policy = Policy {
        mode: Mode::BypassPermissions,
        deny: Rule::parse_list(deny).unwrap(),
        workspace: vec![project.clone()],
        home: home.into(),
        wych_home: home.join(".wych"),
        ..Policy::default()
    };
    let claim = policy.claim(tool, &[effect], &project);
    match policy.decide(&claim, &claim.paths()) {
        Verdict::Allow => "allow",
        Verdict::Ask { .. } => "ask",
        Verdict::Deny { .. } => "deny",
    }
}

/// One command a line.
fn expect(deny: &str, expected: &str, commands: &str) {
    for command in commands.lines().map(str::trim) {
        assert_eq!(
            verdict(deny, "Bash", Effect::Run(command.into())),
            expected,
            "{deny} {command}"
        );
    }
}

#[test]
fn letter_case_dodges_no_rule() {
    expect("Read(vault/**)", "deny", "cat VAULT/a \n cat ~/APP/Vault/a \n CAT vault/a");
    expect("Read(VAULT/**)", "deny", "cat vault/a");
    expect("Read(vault/**)", "ask", "cat [V]AULT/a");
    expect("Read(vault/**)", "allow", "cat vaults/a");
    expect("Bash(git push *)", "deny", "GIT push \n /usr/bin/Git push \n ENV git push");
    expect("", "deny", "RM -rf ~ \n rm -rf /USR \n rm -rf /");
}

#[cfg(target_os = "macos")]
#[test]
fn a_rule_for_etc_holds_where_its_link_leads() {
    expect("Read(//etc/**)", "deny", "cat /etc/hosts \n cat /private/etc/hosts");
}

#[test]
fn the_tools_keep_to_a_rule_in_any_spelling() {
    let (sandbox, results) =
        results(&["--yolo", "--disallowed-tools", "Read(/Vault-Room/**)"], |it| {
            it.write("vault-room/a", "hush");
            let whole = it.project.join("vault-room/a").display().to_string();
            let mut paths = vec!["VAULT-ROOM/A".to_owned(), whole.to_uppercase()];
            if cfg!(windows) {
                let in_bash = format!("/{}{}", &whole[..1], whole[2..].replace('\\', "/"));
                paths.extend([format!(r"\\?\{whole}"), in_bash]);
                paths.extend([r"vault-room\a", r"vault-room.\a", "vault-room:x/a"].map(Into::into));
            }
            let reads = paths.iter().map(|path| call("Read", json!({ "file_path": path })));
            let others = [
                call("Write", json!({ "file_path": "VAULT-room/b", "content": "b" })),
                call("Grep", json!({ "pattern": "hus.", "output_mode": "content" })),
            ];
            reads.chain(others).collect()
        });
    let (search, refusals) = results.split_last().unwrap();
    assert!(refusals.iter().all(|it| it.contains("denied by the rule")), "{results:#?}");
    assert!(search.contains("Permissions hide") && !search.contains("hush"), "{search}");
    assert_eq!(sandbox.read("vault-room/b"), None);
}

#[cfg(windows)]
#[test]
fn a_rule_may_be_written_as_windows_or_git_bash_writes_paths() {
    let rules = r"Read(vault\**) Read(C:\Users\me\app\vault) Read(c:/users/me/app/vault/**)
        Read(//c/Users/me/app/vault/**) Read(//C:/Users/me/app/vault) Read(~\app\vault\*)";
    let commands = r"cat vault/a
        cat 'vault\a'
        cat /c/Users/me/app/vault/a
        cat /proc/cygdrive/c/Users/me/app/vault/a
        cat C:/Users/me/app/vault/a
        cat '\\?\C:\Users\me\app\vault\a'
        cat vault./a
        cat vault:x/a
        cd /c/Users && cat me/app/vault/a";
    for rule in rules.split_whitespace() {
        expect(rule, "deny", commands);
    }
    expect("Read(//c/Users/me/app/vault/**)", "allow", "cat /d/Users/me/app/vault/a");
}

#[cfg(windows)]
#[test]
fn a_path_that_cannot_be_told_is_asked_about_or_refused() {
    let commands = r"cat /tmp/a
        cat C:a
        cat /d/../c/Users/me/app/vault/a
        cat //server/c$/a
        python VAULT~1/a.py";
    expect("Read(vault/**)", "ask", commands);
    expect("", "allow", commands);
    for path in [r"\\server\share\a", r"\\.\pipe\a", r"C:\a:b", r"C:\nul.txt", r"C:\a.", "C:a"] {
        assert_eq!(verdict("", "Write", Effect::Write(path.into())), "deny", "{path}");
    }
}

#[cfg(windows)]
#[test]
fn an_ending_or_a_drive_hides_no_command() {
    expect(
        "Bash(git push *)",
        "deny",
        r"git.exe push
        'C:\Git\cmd\GIT.EXE' push",
    );
    expect(
        "",
        "deny",
        r"rm -rf /c
        rm -rf /c/windows
        rm.exe -rf 'c:\users\ME'",
    );
}
