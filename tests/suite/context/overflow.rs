//! The real binary against a provider whose window is far smaller than wych believes.

use serde_json::json;

use crate::harness::Sandbox;
use crate::mock::{APIS, Answer, Provider, http_error, say};

const STREAM: &str = "--output-format=stream-json";
/// About 8,000 tokens.
const WINDOW_BYTES: usize = 32_000;

fn too_long() -> Answer {
    http_error(400, "prompt is too long")
}

#[test]
fn a_history_that_does_not_fit_the_summariser_is_read_in_pieces() {
    for api in APIS {
        let mut has_read = false;
        let provider = Provider::new(move |request| match request.user_texts().concat() {
            _ if request.raw.len() > WINDOW_BYTES => too_long(),
            text if request.tools().is_empty() => {
                let found = ["alpha", "omega"].into_iter().filter(|word| text.contains(word));
                say(&format!("Seen: {}", found.collect::<Vec<_>>().join(" ")))
            }
            _ if std::mem::replace(&mut has_read, true) => say("Done."),
            _ => Answer::new().thinking("Hm.").call("Read", json!({ "file_path": "huge" })),
        });
        let sandbox = Sandbox::speaking(api, &provider);
        sandbox.write("huge", "a line of the huge file\n".repeat(1900));
        let line = |role, text: &str| json!({ "role": role, "content": text }).to_string() + "\n";
        let long = format!("alpha {} omega", "filler ".repeat(12_000));
        let input =
            line("user", "Never push.") + &line("assistant", &long) + &line("user", "Read huge.");
        let run = sandbox.pipe(&["--input-format=stream-json", STREAM], input);
        assert_eq!(run.result()["result"], "Done.", "{run:?}");

        let events = run.events();
        let compactions: Vec<_> = events.iter().filter(|it| it["type"] == "compacted").collect();
        let first = compactions[0];
        assert_eq!((compactions.len(), &first["trigger"]), (2, &json!("overflow")));
        assert_eq!((&first["messages_before"], &first["messages_after"]), (&json!(3), &json!(2)));
        assert!(first["tokens_after"].as_u64() < first["tokens_before"].as_u64());
        assert!(first["summarised"] == true && first["at"].as_str().unwrap().ends_with('Z'));

        let last = provider.requests().pop().unwrap();
        let texts = last.user_texts().concat();
        assert!(texts.contains("Seen: alpha omega") && texts.contains("Never push."));
        assert!(last.tool_results()[0].text.contains("left out to fit"));
    }
}

#[test]
fn a_second_overflow_is_an_error_and_the_flag_stops_the_retry() {
    let step = || say("Looking.").call("Glob", json!({ "pattern": "*" }));
    let provider = Provider::script([step(), too_long(), say("Summary."), too_long()]);
    let run = Sandbox::new(&provider).run(&["go"]);
    assert_eq!((run.code, &*run.stdout), (Some(1), "Looking.\n"));
    assert!(run.stderr.contains("Compacted") && run.stderr.contains("cannot make it fit"));

    let provider = Provider::script([step(), too_long()]);
    let run = Sandbox::new(&provider).run(&["go", "--no-auto-compact"]);
    assert!(run.code == Some(1) && run.stderr.contains("compaction is off"), "{run:?}");
}
