//! `PowerShell`: a command for `pwsh`, run as `Bash` runs its own.

use super::{Tool, gist, plan, run, schema};

pub const NAME: &str = "PowerShell";

pub const TOOL: Tool = Tool {
    name: NAME,
    description: "Run a PowerShell command. It is for scripts and modules that need pwsh, and \
        otherwise works as Bash does, except that a change of directory does not carry over.",
    schema,
    plan,
    subject: Some("command"),
    gist,
    runner: Some(run::RUNNER),
};

/// By itself, `pwsh` turns every failing program's exit code into 1.
const KEEP_EXIT_CODE: &str = "if (-not $?) { exit ($LASTEXITCODE ? $LASTEXITCODE : 1) }";

/// The bash command that runs `script`.
pub(super) fn in_bash(script: &str) -> String {
    let quoted = format!("{script}\n\n{KEEP_EXIT_CODE}").replace('\'', r"'\''");
    format!(
        "NO_COLOR=1 POWERSHELL_TELEMETRY_OPTOUT=1 \
         pwsh -NoLogo -NoProfile -NonInteractive -Command '{quoted}'"
    )
}
