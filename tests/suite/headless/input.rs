//! Where the prompt comes from.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;
use wych::app::{FrontEnd, Msg};
use wych::ui::headless::{Format, Piped, Source};

use super::STREAM;
use crate::harness::{Driver, Finished, Sandbox, boot};
use crate::mock::{Provider, say};

const INPUT: &str = "--input-format=stream-json";

fn echo() -> Provider {
    Provider::new(|request| say(request.user_texts().last().unwrap()))
}

#[test]
fn piped_text_is_the_prompt_or_is_attached_to_it() {
    let provider = echo();
    let sandbox = Sandbox::new(&provider);
    assert_eq!(sandbox.pipe(&["-p"], "\u{feff}alone").stdout, "alone\n");
    assert_eq!(sandbox.pipe(&[], "alone").stdout, "alone\n");
    for args in [&["read", "this"][..], &["read this", "-"]] {
        assert_eq!(sandbox.pipe(args, "log\n").stdout, "read this\n\n<stdin>\nlog\n</stdin>\n");
    }
}

#[test]
fn an_open_silent_pipe_does_not_hang_the_run() {
    let provider = echo();
    let sandbox = Sandbox::new(&provider);
    let mut child = sandbox.spawn(&["hi"]);
    let _open = child.stdin.take();
    let run = Finished::of(child);
    assert!(run.stdout == "hi\n" && run.stderr.starts_with("No input came within 3 s"));
}

#[test]
fn a_pipe_that_has_begun_or_was_asked_for_is_waited_for() {
    for (source, first) in
        [(Source::StdinIfPrompt, Msg::Stdin(Piped::Began)), (Source::Stdin, Msg::Tick)]
    {
        let (prompt, format) = ("hi".into(), Format::Text);
        let front_end = FrontEnd::Headless { prompt, source, format, stdout_is_terminal: false };
        let mut wych = Driver::new(wych::app::Boot { front_end, ..boot(0, 0) });
        wych.wait(2900);
        wych.send(first);
        wych.wait(3_600_000);
        assert!(wych.requests().is_empty());
        wych.send(Msg::Stdin(Piped::Text("late".into())));
        wych.send(Msg::Stdin(Piped::Ended));
        assert!(wych.requests()[0].1.messages[0].text().contains("late"));
    }
}

#[test]
fn bare_messages_are_one_conversation_with_one_result() {
    let provider = echo();
    let lines = [
        json!({ "role": "user", "content": "I am Ada." }),
        json!({ "role": "assistant", "content": "Hello." }),
        json!({ "role": "user", "content": [{ "type": "text", "text": "Who am I?" }] }),
    ];
    let input = format!("\u{feff}{}\r\n\r\n{}\r\n{}", lines[0], lines[1], lines[2]);
    let run = Sandbox::new(&provider).pipe(&[INPUT, STREAM], input);
    assert_eq!((run.events().len(), &run.result()["result"]), (3, &json!("Who am I?")));
    assert_eq!((provider.requests().len(), provider.request(0).messages().len()), (1, 3));
}

#[test]
fn each_enveloped_prompt_is_answered_while_the_input_stays_open() {
    let provider = echo();
    let sandbox = Sandbox::new(&provider);
    let mut child = sandbox.spawn(&[INPUT, "--output-format=json"]);
    let mut results = BufReader::new(child.stdout.take().unwrap()).lines();
    for text in ["first", "second"] {
        let line = json!({ "type": "user", "message": { "role": "user", "content": text } });
        writeln!(child.stdin.as_mut().unwrap(), "{line}").unwrap();
        assert!(results.next().unwrap().unwrap().contains(&format!(r#""result":"{text}""#)));
    }
    assert_eq!((Finished::of(child).code, provider.request(1).messages().len()), (Some(0), 3));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    let cases: [(&str, &[u8], &str); 6] = [
        ("-p", b" \n", "No prompt"),
        ("-p", b"\xc3\x28", "not UTF-8"),
        ("-p", &vec![b'x'; 17 << 20], "over 16 MiB"),
        (INPUT, b"\n{oops\n", "Line 2"),
        (INPUT, br#"{"role":"system","content":"x"}"#, "`role`"),
        (INPUT, br#"{"role":"assistant","content":"x"}"#, "must be the user's"),
    ];
    for (flag, input, cause) in cases {
        let run = sandbox.pipe(&[flag], input);
        assert!(run.code == Some(1) && run.stderr.contains(cause), "{run:?}");
    }
}
