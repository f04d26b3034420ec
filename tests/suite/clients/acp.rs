//! The Agent Client Protocol. `tests/clients/test_acp.py` has more, through the official client.

use serde_json::json;

use super::peer::Peer;
use super::{bash, obedient, question};
use crate::harness::{Sandbox, eventually};

#[test]
fn sessions_work_side_by_side_each_in_its_folder() {
    let provider = obedient();
    let (sandbox, elsewhere) = (Sandbox::new(&provider), Sandbox::bare());
    let mut editor = Peer::editor(&sandbox, json!({}));
    let [stalled, other] = [&sandbox, &elsewhere].map(|it| editor.open(it));
    let waiting = ["[\"stall\"]", "queued"].map(|text| editor.prompt(&stalled, text));
    provider.request(0);
    let asked = editor.prompt(&other, json!([bash("touch a")]));
    assert_eq!(editor.choose("allow_once")["sessionId"], other);
    assert_eq!(editor.answer_to(asked)["result"]["stopReason"], "end_turn");
    assert_eq!((sandbox.read("a"), elsewhere.read("a")), (None, Some(String::new())));

    editor.send(json!({ "method": "session/cancel", "params": { "sessionId": stalled } }));
    for id in waiting {
        assert_eq!(editor.answer_to(id)["result"]["stopReason"], "cancelled");
    }
    assert_eq!((editor.finish().code, provider.requests().len()), (Some(0), 3));
}

#[test]
fn each_hunk_is_a_diff_before_and_after_the_approval() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let lines: Vec<_> = (1..=20).map(|n| format!("line {n}.")).collect();
    sandbox.write("a.txt", lines.join("\n"));
    let edit = |old, new| json!({ "old_string": old, "new_string": new });
    let edits = [edit("line 1.", "-- first"), edit("line 20.", "last")];
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    let read = json!(["Read", { "file_path": "a.txt" }]);
    let asked =
        editor.prompt(&session, json!([read, ["Edit", { "file_path": "a.txt", "edits": edits }]]));

    let call = editor.choose("allow_once")["toolCall"].take();
    let diff = |old: String, new: String| json!({ "type": "diff", "path": sandbox.project.join("a.txt"), "oldText": old, "newText": new });
    let (top, bottom) = ("\nline 2.\nline 3.\nline 4.\n", "line 17.\nline 18.\nline 19.\n");
    let expected = json!([
        diff(format!("line 1.{top}"), format!("-- first{top}")),
        diff(format!("{bottom}line 20."), format!("{bottom}last")),
    ]);
    assert_eq!((&call["content"], &call["title"]), (&expected, &json!("Edit a.txt")));
    editor.answer_to(asked);
    let done = editor.updates("tool_call_update").pop().unwrap();
    assert_eq!((&done["content"], &done["toolCallId"]), (&expected, &call["toolCallId"]));
}

#[test]
fn an_approval_hides_nothing_of_its_command_and_output_stays_text() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    let asked = editor.prompt(&session, json!([bash("echo '```'\ntouch '\u{1b}[2Ka'")]));
    let call = editor.choose("allow_once")["toolCall"].take();
    assert_eq!(call["title"], "Bash echo '```'…");
    assert_eq!(call["content"][0]["content"]["text"], "````\necho '```'\ntouch '␛[2Ka'\n````");
    editor.answer_to(asked);
    let done = editor.updates("tool_call_update").pop().unwrap();
    assert_eq!(done["content"][0]["content"]["text"], "````\n```\n````");
}

#[test]
fn only_an_editor_with_forms_is_asked_questions() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    for has_forms in [false, true] {
        let forms = has_forms.then(|| json!({ "form": {} }));
        let mut editor = Peer::editor(&sandbox, json!({ "elicitation": forms }));
        let session = editor.open(&sandbox);
        let asked = editor.prompt(&session, json!([question()]));
        if has_forms {
            let content = json!({ "choice1": "Blue", "text1": "but dark" });
            editor.grant("elicitation/create", json!({ "action": "accept", "content": content }));
        }
        editor.answer_to(asked);
        let told = provider.requests().pop().unwrap().tool_results().remove(0).text;
        assert!(
            told.contains(if has_forms { "Blue, but dark" } else { "no tool named" }),
            "{told}"
        );
    }
}

#[test]
fn warnings_come_once_the_session_is_known() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".wych/settings.json", r#"{"permissions":{"allow":["Bash"]}}"#);
    for (abilities, kind) in
        [(json!({}), "agent_message_chunk"), (json!({ "session": { "notices": {} } }), "notice")]
    {
        let mut editor = Peer::editor(&sandbox, abilities);
        editor.open(&sandbox);
        assert_eq!(editor.seen.len(), 2);
        let told = editor.until(|it| it["params"]["update"]["sessionUpdate"] == kind);
        assert!(told.to_string().contains("without --trust"));
    }
}

#[test]
fn a_session_that_cannot_start_or_that_dies_gives_an_error() {
    let bare = Sandbox::bare();
    let mut editor = Peer::editor(&bare, json!({}));
    let answer = editor.call("session/new", json!({ "cwd": bare.project, "mcpServers": [] }));
    assert!(answer["error"]["message"].as_str().unwrap().contains("wych auth login"));
    assert_eq!(editor.finish().code, Some(0));

    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    let asked = editor.prompt(&session, json!(["stall"]));
    provider.request(0);
    rustix::process::kill_process(worker(&editor), rustix::process::Signal::KILL).unwrap();
    assert!(editor.answer_to(asked)["error"]["message"].as_str().unwrap().contains("Load it"));
    let params = json!({ "sessionId": session, "cwd": sandbox.project, "mcpServers": [] });
    assert!(editor.call("session/load", params)["result"].is_object());
    assert_eq!(editor.text("user_message_chunk"), r#"["stall"]"#);
}

#[test]
fn no_session_outlives_the_connection() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    editor.prompt(&session, json!(["stall"]));
    provider.request(0);
    let stat = format!("/proc/{}/stat", worker(&editor).as_raw_pid());
    editor.child.kill().unwrap();
    let is_running = || std::fs::read_to_string(&stat).is_ok_and(|it| !it.contains(") Z"));
    assert!(eventually(|| (!is_running()).then_some(())).is_some());
}

/// The process of the one open session.
fn worker(editor: &Peer) -> rustix::process::Pid {
    let parent = editor.child.id().to_string();
    let mut all = std::fs::read_dir("/proc").unwrap().flatten();
    let found = all.find_map(|entry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let is_child = stat.rsplit_once(") ")?.1.split(' ').nth(1)? == parent;
        entry.file_name().to_str()?.parse().ok().filter(|_| is_child)
    });
    rustix::process::Pid::from_raw(found.unwrap()).unwrap()
}

#[test]
fn a_command_whose_answer_takes_time_ends_the_prompt() {
    let provider = obedient();
    let sandbox = Sandbox::new(&provider);
    let mut editor = Peer::editor(&sandbox, json!({}));
    let session = editor.open(&sandbox);
    editor.prompt(&session, json!([bash("touch made"), "Done."]));
    editor.choose("allow_once");
    let undo = editor.prompt(&session, "/undo");
    assert_eq!(editor.answer_to(undo)["result"]["stopReason"], "end_turn");
    assert!(editor.text("agent_message_chunk").contains("made") && sandbox.read("made").is_none());
}
