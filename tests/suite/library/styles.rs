//! Output styles.

use wych::domain::Block;

use super::told;
use crate::harness::{Driver, Sandbox, boot};
use crate::mock::{Provider, say};

#[test]
fn a_style_is_told_once_and_a_word_changes_it_for_one_turn() {
    let mut wych = Driver::new(boot(80, 24));
    let mut turn = |command: &str, prompt: &str| {
        [command, prompt].iter().filter(|it| !it.is_empty()).for_each(|it| wych.submit(it));
        let requests = wych.requests();
        let request = requests.last().unwrap().1;
        assert_eq!(request.system, requests[0].1.system);
        let style = request.messages.last().unwrap().content.iter().find_map(|block| match block {
            Block::Notice { text } => text.strip_prefix("Output style: ")?.split('.').next(),
            _ => None,
        });
        let style = style.unwrap_or_default().to_owned();
        wych.answer(vec![Block::text("Yes.")]);
        style
    };
    assert_eq!(turn("", "is this normal on Rocky Linux?"), "");
    assert_eq!(turn("/caveman", "a"), "caveman");
    assert_eq!(turn("", "b"), "");
    assert_eq!(turn("", "rocky, why?"), "rocky");
    assert_eq!(turn("", "say it in normal words"), "default");
    assert_eq!(turn("", "c"), "caveman");
    assert_eq!(turn("/normal", "d"), "default");
}

#[test]
fn a_style_from_a_file_is_chosen_and_saved() {
    let provider = Provider::script([say("a"), say("b")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".wych/output-styles/terse.md", "---\nname: Very terse\n---\nOne line.");
    sandbox.write("../home/.wych/output-styles/pirate.json", r#"{"prompt": "Arr."}"#);
    assert_eq!(sandbox.run(&["/output-style"]).stdout.lines().count(), 8);
    assert!(sandbox.run(&["/output-style nope"]).stderr.contains("rocky, pirate, terse."));
    assert_eq!(sandbox.run(&["/output-style very terse"]).stdout, "Output style: terse\n");
    sandbox.run(&["go"]);
    assert!(told(&provider, 0).contains("One line."));
    sandbox.run(&["/output-style off"]);
    sandbox.run(&["-c", "go"]);
    assert!(told(&provider, 1).contains("Output style: default."));
}
