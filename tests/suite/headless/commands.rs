//! Slash commands as a headless prompt.

use super::JSON;
use crate::harness::Sandbox;
use crate::mock::{Provider, say};

#[test]
fn a_command_that_needs_no_screen_gives_its_answer_as_the_result() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    assert_eq!(sandbox.run(&["/rename Tidy up"]).stdout, "Renamed to: Tidy up\n");
    assert_eq!(sandbox.run(&[JSON, "/rename Tidy up"]).result()["result"], "Renamed to: Tidy up");
    assert_eq!(sandbox.run(&[JSON, "/rename"]).result()["subtype"], "error_during_execution");
}

#[test]
fn any_other_line_with_a_slash_is_for_the_model() {
    let provider = Provider::script([say("Done.")]);
    assert_eq!(Sandbox::new(&provider).run(&["/usr is full"]).stdout, "Done.\n");
}

#[test]
fn a_command_that_needs_a_screen_is_refused() {
    let provider = Provider::script([]);
    let run = Sandbox::new(&provider).run(&["/vim"]);
    assert!(run.code == Some(1) && run.stderr.contains("only in the terminal"), "{run:?}");
}
