//! Compares the analysis with what bash does. Scripts are built from harmless pieces around one
//! marker, which creates a file in a temporary folder.

use std::cell::Cell;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use wych::policy::{Mode, Verdict};

use super::{policy, run};

const CASES: u32 = 400;
const MARKERS: &[&str] = &["touch hit", "t\\ouch 'hit'", "echo >hit", "ls"];
/// `@` is the inner script as it is, and `%` the same as one quoted word. Some of these run it,
/// and some only appear to.
const SHAPES: &[&str] = &[
    "true && @",
    "false || @",
    "echo a | @",
    "echo a; @",
    "echo a # @",
    "echo a#; @",
    "echo \\\n@",
    "echo \\; @",
    "! @",
    "time @",
    "(@\n)",
    "( (@) )",
    "{ @\n}",
    "if true; then @\nfi",
    "for i in 1; do @\ndone",
    "case a in a) @\n;; esac",
    "echo $(@)",
    "echo $(@\n)",
    "echo \"$(@\n)\"",
    "echo $(echo a # )\n@\n)",
    "echo \"$(case a in a) @\n;; esac)\"",
    "echo '$(@)'",
    "echo \"\\$(@)\"",
    "echo \"\\\\$(@)\"",
    "echo \"$\\\n(@)\"",
    "echo `@`",
    "echo \"`@`\"",
    "echo `echo \\`@\\``",
    "echo $'\\''; @",
    "echo \\$'\\'; @ #'",
    "echo ${u:-$(@)}",
    "echo \"${u:-'$(@)'}\"",
    "echo ${u:-\"`@`\"}",
    "echo ${u:- #}; @",
    "echo $(( $(@) + 1 ))",
    "echo $((@) )",
    "echo $((#$(@)\n1))",
    "((1 #$(@)\n))",
    "# a\necho $v # b\n@",
    "v=$(@)",
    "v=(a $(@))",
    "v=(); export v='($(@))'",
    "v['$(@)']=1",
    "[[ -n $(@) ]]",
    "[[ a =~ ($(@)) ]]",
    "cat <(@)",
    "cat <(echo)#; @",
    "cat <<< \"$(@)\"",
    "cat <<A\n$(@)\nA",
    "cat <<B\n'`@`'\nB",
    "cat <<'C'\n$(@)\nC",
    "cat <<-D\n\tD\n@",
    "cat <<E\nE\\\n\n@\nE",
    "cat <<F; echo $(@)\nF",
    "cat <<G | @\nG",
    "echo \"$(cat <<'H'\n)'\nH\n@\n)\"",
    "echo %",
    "eval %",
    "bash -c %",
    "env v=1 nice bash -ec %",
    "echo a | xargs bash -c %",
    "find . -maxdepth 0 -exec bash -c % \\;",
    "command eval %",
];

fn script() -> impl Strategy<Value = String> {
    let shapes = prop::collection::vec(prop::sample::select(SHAPES), 1..5);
    (prop::sample::select(MARKERS), shapes).prop_map(|(marker, shapes)| {
        shapes.iter().fold(marker.to_owned(), |inner, shape| {
            let quoted = format!("'{}'", inner.replace('\'', r"'\''"));
            shape.replace('%', &quoted).replace('@', &inner)
        })
    })
}

/// Whether the script leaves the marker, or `None` if there is no bash.
fn leaves_marker(script: &str) -> Option<bool> {
    let dir = tempfile::tempdir().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(&dir).stdin(Stdio::null());
    bash.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", dir.path()).output().ok()?;
    Some(dir.path().join("hit").exists())
}

#[test]
fn whatever_bash_runs_was_seen() {
    if leaves_marker("").is_none() {
        return eprintln!("skipped: bash is not installed");
    }
    let unruled = policy(Mode::Default, "", "", "");
    let denying = policy(Mode::BypassPermissions, "", "", "Bash(touch *) Edit(hit*)");
    let (ran, denied, allowed) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let config = Config {
        cases: CASES,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&script(), |script| {
        let (unasked, verdict) = (run(&unruled, &script) == Verdict::Allow, run(&denying, &script));
        allowed.set(allowed.get() + u32::from(unasked));
        if leaves_marker(&script) == Some(true) {
            prop_assert!(!unasked, "taken for read-only");
            prop_assert_ne!(&verdict, &Verdict::Allow, "slipped past a deny rule");
            ran.set(ran.get() + 1);
            denied.set(denied.get() + u32::from(matches!(verdict, Verdict::Deny { .. })));
        }
        Ok(())
    });
    outcome.unwrap();
    // Asking about everything would pass too, so most verdicts must be definite.
    let (ran, denied, allowed) = (ran.get(), denied.get(), allowed.get());
    assert!(
        ran > CASES / 4 && denied > ran / 2 && allowed > CASES / 10,
        "{ran} {denied} {allowed}"
    );
}
