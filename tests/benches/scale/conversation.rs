//! One long session.

use crate::journal::{self, FIRST, LAST};
use crate::mock::say;
use crate::table::Table;
use crate::trial::{Front, Trial};

const TUI: &[Front] = &[Front::Tui];

pub fn time(table: &Table) {
    let group = table.group("A session of 1,000 or 10,000 messages (8 MB)", 1000, |_, _| {});
    group.case("Resuming, or `session/load`", &[Front::Tui, Front::Acp], |it| {
        resume(it).saw(LAST);
    });
    group.case("Resuming, and a turn", Front::ALL, |it| _ = resume(it).turn("Go on"));
    group.case("A further turn, with a command", &[Front::Tui, Front::Sdk, Front::Acp], |it| {
        resume(it).turn("Go on").reset().bash("echo ran", "ran");
    });
    group.case("`/compact`", Front::ALL, |it| {
        it.expect(say("A summary."));
        let shown = if it.front == Front::Sdk { "messages_after" } else { "ompacted" };
        resume(it).reset().ask("/compact", shown);
    });
    group.case("`/undo`", Front::ALL, |it| {
        resume(it).bash("echo $RANDOM >>log; echo ran", "ran").reset().undo();
    });
    group.case("`--fork-session`, and a turn", &[Front::Headless], |it| {
        it.expect(say("Forked."));
        resume(it).run(&["-p", "--fork-session"], "Go on");
        it.saw("Forked.");
    });
    group.case("A key", TUI, |it| resume(it).echo());
    for (name, keys, shown) in [
        ("Going to the top", "\x1b[1;5H", FIRST),
        ("Searching, with Ctrl+F", "\x06Begin", "1 of 1 "),
        ("Copy mode", "\x0f", "copies"),
    ] {
        group.case(name, TUI, |it| _ = resume(it).reset().press(keys, shown));
    }
    for (command, shown) in [
        ("/context", "d drops"),
        ("/rewind", "Go back to before"),
        ("/fork", "Now in: Fork"),
        ("/export out.md", "Exported"),
        ("/export out.html", "Exported"),
    ] {
        group.case(&format!("`{command}`"), TUI, |it| {
            for name in ["out.md", "out.html"] {
                drop(std::fs::remove_file(it.sandbox.project.join(name)));
            }
            resume(it).reset().ask(command, shown);
        });
    }
    group.case("Opening the remote page", TUI, |it| _ = resume(it).reset().browse(LAST));
}

/// From the journal alone, with no snapshot.
fn resume<'a, 'b>(it: &'a mut Trial<'b>) -> &'a mut Trial<'b> {
    it.forget("sessions");
    let id = journal::write(it.sandbox, 0, it.size / 4);
    it.start(Some(&id))
}
