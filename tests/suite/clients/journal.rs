//! One conversation leaves the same journal, whichever front end it goes through.

use std::fs;

use serde_json::{Value, json};

use super::peer::{ASKS, Peer};
use crate::harness::{Pty, Sandbox};
use crate::mock::{Answer, Provider, call, say};
use crate::remote::page::{Page, link};

const PROMPTS: [&str; 2] = ["change it", "thank you"];
/// What shows that an edit, and then a command, waits for approval.
const APPROVALS: [&str; 2] = ["+ new", "  cp a.txt b.txt"];
const ANSWERS: [&str; 2] = ["All changed.", "Any time."];

fn journal_after(converse: impl FnOnce(&Sandbox)) -> Vec<Value> {
    let todos = json!({ "todos": [{ "content": "Change it", "status": "in_progress" }] });
    let provider = Provider::script([
        Answer::new()
            .thinking("Hm.")
            .text("Looking.")
            .call("Read", json!({ "file_path": "a.txt" })),
        call("TodoWrite", todos).call("Read", json!({ "file_path": "missing" })),
        call("Edit", json!({ "file_path": "a.txt", "old_string": "old", "new_string": "new" })),
        call("Bash", json!({ "command": "cp a.txt b.txt" })),
        Answer::new().text_in_chunks(ANSWERS[0], 2),
        say(ANSWERS[1]),
    ]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("a.txt", "old\n");
    converse(&sandbox);
    assert_eq!(sandbox.read("b.txt").unwrap(), "new\n");

    let files = fs::read_dir(sandbox.home.join(".wych/sessions")).unwrap();
    let mut files = files.map(|file| file.unwrap().path());
    let path = files.find(|path| path.extension().is_some_and(|it| it == "jsonl")).unwrap();
    // Only the folder, the session's id and the time may differ, and signatures over those.
    let text = fs::read_to_string(&path).unwrap();
    let text = text.replace(sandbox.project.to_str().unwrap(), "PROJECT");
    let text = text.replace(path.file_stem().unwrap().to_str().unwrap(), "SESSION");
    let varying =
        regex::Regex::new(r#"(Date: |"updated":|"sent":|"signature":"\w+\.)[\w-]+"#).unwrap();
    varying.replace_all(&text, "${1}0").lines().map(|line| line.parse().unwrap()).collect()
}

fn tui(sandbox: &Sandbox) {
    let mut pty = Pty::wych(sandbox, &[]);
    pty.submit(PROMPTS[0]);
    for shown in APPROVALS {
        pty.wait(shown, |it| it.contents().contains(shown) && it.contents().contains("❯ 1"));
        pty.send("\r");
    }
    // A prompt that came before the turn had ended would steer it.
    let has_ended = |answer| {
        move |it: &vt100::Screen| {
            it.contents().contains(answer) && !it.contents().contains("interrupt")
        }
    };
    pty.wait("the first answer", has_ended(ANSWERS[0]));
    pty.submit(PROMPTS[1]);
    pty.wait("the second answer", has_ended(ANSWERS[1]));
    pty.send("\x04");
    assert_eq!(pty.finish(), 0);
}

fn plain(sandbox: &Sandbox) {
    let mut pty = Pty::start(sandbox, Sandbox::BINARY, &["--plain"]);
    let lines = [("Ctrl+D quits", PROMPTS[0]), ("a.txt?", "1"), ("this command?", "1")];
    for (shown, line) in lines.into_iter().chain([(ANSWERS[0], PROMPTS[1]), (ANSWERS[1], "/exit")])
    {
        pty.wait(shown, |it| {
            it.contents().contains(shown) && it.contents().trim_end().ends_with('>')
        });
        pty.send(&format!("{line}\r"));
    }
    assert_eq!(pty.finish(), 0);
}

fn page(sandbox: &Sandbox) {
    let mut pty = Pty::wych(sandbox, &[]);
    pty.submit("/rc start");
    let mut page = Page::open(&link(&pty));
    page.prompt(PROMPTS[0]);
    for title in ["Edit a.txt?", "Run this command?"] {
        let question = page.question(title);
        page.send(json!({ "type": "choose", "question": question["id"], "slot": 0 }));
    }
    for (answer, next) in [(ANSWERS[0], PROMPTS[1]), (ANSWERS[1], "/exit")] {
        page.until(|page| page.items.concat().contains(answer) && page.panel["activity"] == "");
        page.prompt(next);
    }
    assert_eq!(pty.finish(), 0);
}

fn headless(sandbox: &Sandbox) {
    let line = |text| json!({ "type": "user", "message": { "role": "user", "content": text } });
    let input = PROMPTS.map(|text| line(text).to_string()).join("\n");
    let run = sandbox.pipe(&["--input-format=stream-json", "--allowed-tools=Edit,Bash"], input);
    assert_eq!(run.code, Some(0));
}

fn sdk(sandbox: &Sandbox) {
    let mut program = Peer::sdk(sandbox, &[ASKS, "--include-partial-messages"]);
    PROMPTS.into_iter().for_each(|text| program.say(text));
    APPROVALS.iter().for_each(|_| drop(program.reply(json!({ "behavior": "allow" }))));
    assert_eq!(ANSWERS.map(|_| program.next("result")["result"].take()), ANSWERS.map(Value::from));
    assert_eq!(program.finish().code, Some(0));
}

fn acp(sandbox: &Sandbox) {
    let mut editor = Peer::editor(sandbox, json!({}));
    let session = editor.open(sandbox);
    let [_, last] = PROMPTS.map(|text| editor.prompt(&session, text));
    APPROVALS.iter().for_each(|_| drop(editor.choose("allow_once")));
    assert_eq!(editor.answer_to(last)["result"]["stopReason"], "end_turn");
    assert_eq!(editor.finish().code, Some(0));
}

#[test]
fn every_front_end_writes_the_same_journal() {
    let expected = journal_after(headless);
    assert_eq!(expected.iter().filter(|entry| entry["entry"]["type"] == "message").count(), 12);
    let others: [(_, fn(&Sandbox)); 5] =
        [("TUI", tui), ("plain", plain), ("page", page), ("SDK", sdk), ("ACP", acp)];
    for (name, converse) in others {
        let journal = journal_after(converse);
        journal.iter().zip(&expected).for_each(|(got, wanted)| assert_eq!(got, wanted, "{name}"));
        assert_eq!(journal.len(), expected.len(), "{name}");
    }
}
