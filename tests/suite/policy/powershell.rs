use wych::domain::Effect;
use wych::policy::{Mode, Policy, Verdict};

use super::{always, decide, kind, policy};

fn run(policy: &Policy, command: &str) -> Verdict {
    decide(policy, "PowerShell", Effect::Run(command.into()))
}

#[track_caller]
fn expect(policy: &Policy, expected: &str, commands: &[&str]) {
    for command in commands {
        let verdict = run(policy, command);
        assert_eq!(kind(&verdict), expected, "{command}: {verdict:?}");
    }
}

#[test]
fn a_rule_covers_plain_statements_of_its_own_shell_only() {
    let allowing = policy(Mode::Default, "PowerShell(Get-Item *) Bash", "", "");
    expect(&allowing, "allow", &["Get-Item a", "Get-Item 'a; $b' | Get-Item \"c\""]);
    let more = [
        "ls",
        "Get-Item a; Stop-Job",
        "Get-Item a\rStop-Job",
        "Get-Item (Stop-Job)",
        "Get-Item \"$(Stop-Job)\"",
        "Get-Item 'a’; Stop-Job; ‘b'",
        "Get-Item a > b",
        "Get-Item .env",
        "Get-Item 'a",
    ];
    expect(&allowing, "ask", &more);
    expect(&policy(Mode::Plan, "PowerShell", "", ""), "deny", &["ls", "$a"]);
    expect(&policy(Mode::Default, "PowerShell", "", ""), "allow", &["$a = 1; if ($a) { ls }"]);
    let plain = policy(Mode::Default, "", "", "");
    assert_eq!(always(&run(&plain, "Invoke-Pester -Path x")), "PowerShell(Invoke-Pester *)");
    assert_eq!(always(&run(&plain, "Remove-Item x")) + &always(&run(&plain, "iex x")), "");
}

#[test]
fn deny_rules_and_the_critical_class_reach_it() {
    let rules = "Bash(git push *) Bash(rm *) PowerShell(Stop-Job *) Read(secrets/**) Edit(*.lock)";
    let denying = policy(Mode::BypassPermissions, "", "", rules);
    let denied = [
        "cd a; git push",
        "if ($a) { stop-job x }",
        "Remove-Item a",
        "Get-Content secrets\\a",
        "Set-Content a.lock x",
    ];
    expect(&denying, "deny", &denied);
    expect(&denying, "ask", &["& $program", "iex 'git push'"]);
    let critical =
        ["Remove-Item -Recurse -Force /", "ri -r ~/*", "rm -rf $HOME", "Format-Volume x"];
    expect(&policy(Mode::BypassPermissions, "", "", ""), "deny", &critical);
}
