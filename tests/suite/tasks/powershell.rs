use serde_json::json;

use super::{assert_has, run};

#[test]
fn the_tool_is_offered_only_where_pwsh_is_installed() {
    for is_installed in [false, true] {
        let prepare = |sandbox: crate::harness::Sandbox| {
            sandbox.write(if is_installed { "bin/pwsh" } else { "bin/other" }, "");
            let path = sandbox.project.join("bin");
            sandbox.with("PATH", path.to_str().unwrap())
        };
        assert_eq!(run(prepare, &[]).1.contains("PowerShell"), is_installed);
    }
}

#[test]
#[ignore = "needs pwsh"]
fn commands_run_with_their_quotes_output_and_exit_codes_whole() {
    let pwsh = |command: &str| ("PowerShell", json!({"command": command}));
    let (said, _, sandbox) = run(
        |sandbox| sandbox.with("PATH", &std::env::var("PATH").unwrap()),
        &[
            pwsh("$a = 'it''s'\n\"$a \"\"é\"\" $env:ANTHROPIC_API_KEY.\" # comment"),
            pwsh("1..3 | Measure-Object -Sum | Format-List Sum; Set-Content f x"),
            pwsh("sh -c 'exit 7'"),
            pwsh("Get-Item missing"),
        ],
    );
    assert_eq!(said[0], "it's \"é\" .\n");
    assert_eq!((said[1].trim(), sandbox.read("f")), ("Sum : 6", Some("x\n".into())));
    assert_eq!(said[2], "[Exit code 7]");
    assert_has(&said[3], "Cannot find path");
    assert!(said[3].ends_with("[Exit code 1]") && !said[3].contains('\x1b'), "{:?}", said[3]);
}
