//! No text may crash or hang the analysis.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wych::policy::{Mode, Verdict};

use super::{kind, policy, run};

#[test]
fn deep_nesting_asks() {
    let shapes = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("echo ${a:-", "}"),
        ("echo $((", "))"),
        ("if ls; then ", "; fi"),
        ("case a in a) ", "\nesac"),
        ("coproc ", ""),
        ("env ", ""),
        ("eval ", ""),
        ("a[", "]"),
    ];
    for (open, close) in shapes {
        for depth in [40, 96, 10_000] {
            let command = format!("{}ls{}", open.repeat(depth), close.repeat(depth));
            let verdict = run(&policy(Mode::BypassPermissions, "", "", ""), &command);
            assert_eq!(kind(&verdict), "ask", "{open} {depth}");
        }
    }
}

#[test]
fn input_that_would_break_the_parser_asks() {
    let long_test = format!("[[ {} a ]]", "! ".repeat(50_000));
    for command in ["ls 99999999999>a", "$(cat <<  ", "cat <<'' $(", "ls \0", &long_test] {
        assert_eq!(kind(&run(&policy(Mode::Default, "", "", ""), command)), "ask");
    }
}

#[test]
fn long_commands_pass_up_to_the_limit() {
    let rules = policy(Mode::AcceptEdits, "", "", "");
    let heredoc =
        |lines| format!("cat > a.rs <<'EOF'\n{}EOF", "fn f() { g(a[0]) }\n".repeat(lines));
    assert_eq!(run(&rules, &heredoc(10_000)), Verdict::Allow);
    assert_eq!(run(&rules, &"echo ${a}; ".repeat(2_000)), Verdict::Allow);
    let Verdict::Ask { reason, .. } = run(&rules, &heredoc(20_000)) else { panic!() };
    assert_eq!(reason, "The command is too large to check.");
}

const FRAGMENTS: &[&str] = &[
    " ", " ", "\n", ";", "&", "|", "(", ")", "{", "}", "[", "]", "<", ">", "<<", "<<-", "$", "$(",
    "${", "$((", "`", "'", "\"", "\\", "#", "~", "*", "=", "-", "/", "é", "1", "E", "cat ", "cd ",
    "git ", "env ", "bash ", "sed ", "\t",
];

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn plan_mode_allows_nothing_that_default_mode_would_not(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..14),
    ) {
        let allows = |mode| run(&policy(mode, "", "", ""), &parts.concat()) == Verdict::Allow;
        prop_assert_eq!(allows(Mode::Plan), allows(Mode::Default));
    }
}
