//! Rewinding and reviewing in a terminal.

use super::{Work, bash, numbers, write};
use crate::harness::{Pty, assert_screen, eventually};
use crate::mock::{Answer, say};

fn open(work: &Work) -> Pty {
    Pty::wych(&work.sandbox, &["--yolo", "--session-id", "one"])
}

fn turn(work: &Work, wych: &mut Pty, prompt: &str, answer: Answer) {
    work.queue([answer, say(&format!("Did {prompt}."))]);
    wych.submit(prompt);
    wych.wait_for(&format!("Did {prompt}."));
    wych.wait("the turn's end", |screen| !screen.contents().contains("interrupt"));
}

/// The overlay with this title, once its last line is there.
fn overlay(wych: &Pty, title: &str) -> String {
    let find = |screen: &vt100::Screen| {
        let rows = screen.rows(0, 80).skip_while(|row| !row.starts_with(&format!("─ {title}")));
        let rows: Vec<_> = rows.map(|row| row.trim_end().to_owned()).collect();
        Some(rows[..=rows.iter().position(|row| row.contains("Esc closes"))?].join("\n"))
    };
    wych.wait(title, |screen| find(screen).is_some());
    find(&wych.screen()).unwrap()
}

#[test]
fn rewind_lists_prompts_previews_and_gives_the_prompt_back() {
    let work = Work::new();
    work.sandbox.write("old", "1\n");
    let mut wych = open(&work);
    turn(&work, &mut wych, "alpha", write("a", "1\n"));
    turn(&work, &mut wych, "beta", bash("rm old; touch b"));
    wych.submit("/rewind");
    assert_screen("rewind-prompts", &overlay(&wych, "Go back to before ─"));
    wych.send("\r");
    assert_screen("rewind-preview", &overlay(&wych, "Go back to before \"beta\"?"));
    assert_eq!(work.text("old"), "(none)");
    wych.send("\r");
    wych.wait_for("Brought back old");
    assert_eq!(["a", "b", "old"].map(|it| work.text(it)), ["1\n", "(none)", "1\n"]);
    wych.wait("the prompt in the box", |screen| {
        screen.rows(0, 80).nth(screen.cursor_position().0.into()).unwrap().contains("beta")
    });
    assert!(!wych.screen().contents().contains("Did beta."));

    wych.send("\x15");
    wych.submit("/redo");
    wych.wait_for("Did beta.");
    assert_eq!(work.text("old"), "(none)");
}

#[test]
fn the_footer_has_no_gap_once_the_only_prompt_is_taken_back() {
    let work = Work::new();
    let mut wych = open(&work);
    turn(&work, &mut wych, "alpha", write("a", "1\n"));
    wych.submit("/undo");
    overlay(&wych, "Go back to before \"alpha\"?");
    wych.send("\r");
    wych.wait_for("Deleted a");
    wych.wait("a footer without the gauge", |screen| !screen.contents().contains("% context"));
    assert!(!wych.screen().contents().contains("·  ·"));
}

#[test]
fn enter_alone_changes_nothing_after_a_conflict() {
    let work = Work::new();
    work.turn("Go", [write("a", "agent\n")]);
    work.sandbox.write("a", "user\n");
    let mut wych = open(&work);
    wych.submit("/undo");
    wych.wait_for("Conflict in a: edited since it was made");
    wych.wait_for("❯ 1 Change nothing");
}

#[test]
fn a_compacted_prompt_is_marked() {
    let work = Work::new();
    work.sandbox.write("../home/.wych/settings.json", r#"{"compact_keep_tokens": 0}"#);
    for prompt in ["First", "/compact", "Second", "/compact", "Third"] {
        work.run(prompt);
    }
    let mut wych = open(&work);
    wych.submit("/rewind");
    let list = overlay(&wych, "Go back to before");
    assert!(list.contains("  [compacted] First") && list.contains("❯ Third"), "{list}");
}

#[test]
fn a_fork_can_undo_what_came_before_it() {
    let work = Work::new();
    work.turn("Go", [write("a", "1")]);
    let mut wych = open(&work);
    wych.submit("/fork");
    wych.wait_for("Now in: Fork of");
    wych.submit("/undo force");
    wych.wait_for("Deleted a");
}

#[test]
fn review_reverts_single_hunks_and_sends_the_comments_as_one_prompt() {
    let work = Work::new();
    work.sandbox.write("a.txt", numbers(30));
    work.command("sed -i 's/^2$/two/; s/^15$/fifteen/' a.txt; echo new > b.txt");
    work.shell("sed -i s/^29$/user/ a.txt");
    let mut wych = open(&work);
    wych.submit("/diff");
    overlay(&wych, "Changes in this turn");
    wych.send("\x1b[Bc");
    wych.wait_for("Comment on a.txt:2");
    wych.submit("Use a digit");
    wych.wait_for("✎ Use a digit");
    assert_screen("review", &overlay(&wych, "Changes in this turn"));
    wych.send("yrc");
    wych.wait_for("Comment on b.txt:1");
    wych.submit("Why?");
    wych.wait_for("Enter reverts 1 hunk and sends 2 comments");
    wych.send("\t");
    wych.wait_for("not applied yet");
    let asked = work.provider.requests().len();
    wych.send("\r");

    let request = work.provider.request(asked);
    let [.., notice, prompt] = request.user_texts()[..] else { panic!("{request:?}") };
    assert!(notice.contains("reverted some in these files: a.txt."), "{notice}");
    assert!(
        prompt.ends_with("\n\na.txt:2\n> two\nUse a digit\n\nb.txt:1\n> new\nWhy?"),
        "{prompt}"
    );
    let expected = numbers(30).replace("\n2\n", "\ntwo\n").replace("29", "user");
    assert_eq!(work.text("a.txt"), expected);

    // The revert belongs to the turn that it corrected.
    wych.wait("the second answer", |screen| screen.contents().matches("Done.").count() == 2);
    drop(wych);
    eventually(|| work.run_in("one", "/rewind").stderr.is_empty().then_some(())).unwrap();
    work.run("/undo");
    assert_eq!(work.text("a.txt"), expected);
    work.run("/undo");
    assert_eq!(work.text("a.txt"), numbers(30).replace("29", "user"));
}

#[test]
fn plain_mode_reviews_and_undoes_in_lines() {
    let work = Work::new();
    work.turn("Go", [write("a", "1\n"), write("b", "2\n")]);
    let args = ["--plain", "--yolo", "--session-id", "one"];
    let mut wych = Pty::start(&work.sandbox, crate::harness::Sandbox::BINARY, &args);
    wych.wait_for("Ctrl+D quits");
    for (line, answer) in [
        ("/diff", "Hunk 1 of 2, in a"),
        ("r", "Hunk 2 of 2, in b"),
        ("done", "Reverted hunks in a."),
        ("/undo", "Delete b"),
        ("1", "Deleted b"),
    ] {
        wych.send(&format!("{line}\n"));
        wych.wait_for(answer);
    }
    assert!(work.picture().is_empty());
}
