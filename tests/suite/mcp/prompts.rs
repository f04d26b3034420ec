//! Servers' prompts as slash commands.

use serde_json::json;

use super::fake::Fake;
use super::set_up;
use crate::harness::Pty;

#[test]
fn a_prompt_is_a_headless_prompt_with_arguments_in_order_or_by_name() {
    for (typed, sent) in [
        ("a.rs", r#"{"file":"a.rs"}"#),
        (r#""my file" it's  x=1"#, r#"{"file":"my file","focus":"it's  x=1"}"#),
        ("focus='a b' c", r#"{"focus":"a b","file":"c"}"#),
    ] {
        let (provider, sandbox) = set_up(json!({ "s": Fake::with("a").stdio() }), []);
        assert_eq!(sandbox.run(&[&format!("/mcp__s__review {typed}")]).stdout, "Done.\n");
        let told = provider.request(0).user_texts().concat();
        assert!(told.contains(&format!("Review {sent}")), "{told}");
    }
}

#[test]
fn a_missing_argument_is_named_and_nothing_is_sent() {
    let (provider, sandbox) = set_up(json!({ "s": Fake::with("a").stdio() }), []);
    let finished = sandbox.run(&["/mcp__s__review"]);
    assert!(finished.stderr.contains("`file` is missing: /mcp__s__review <file> [focus]"));
    assert_eq!((finished.code, provider.requests().len()), (Some(1), 0));
}

#[test]
fn a_prompt_is_completed_and_run_in_the_tui() {
    let (provider, sandbox) = set_up(json!({ "s": Fake::with("a").stdio() }), []);
    let mut pty = Pty::wych(&sandbox, &[]);
    super::wait_until_connected(&mut pty);
    pty.send("/mcp__s__rev");
    pty.wait_for("<file> [focus]  Reviews a file");
    pty.submit("iew a.rs");
    pty.wait_for("Done.");
    assert!(provider.request(0).user_texts().concat().contains(r#"Review {"file":"a.rs"}"#));
}
