//! Many saved sessions.

use std::fs;

use crate::harness::Sandbox;
use crate::journal::{self, word};
use crate::mock::say;
use crate::table::Table;
use crate::trial::{Front, Trial};

const TURNS: usize = 5;
const LISTERS: &[Front] = &[Front::Tui, Front::Acp];

pub fn time(table: &Table) {
    let group = table.group("500 or 5,000 sessions of 20 messages", 500, plant);
    group.case("Start, and a first answer", Front::ALL, |it| _ = it.start(None).turn("Hello"));
    group.case("`-c`, with no note of the latest", &[Front::Headless], |it| {
        it.forget("sessions/latest");
        it.expect(say("Continued."));
        it.run(&["-pc"], "Go on");
        it.saw("Continued.");
    });
    group.case("Listing them, with no index yet", LISTERS, |it| {
        for ending in ["", "-wal", "-shm"] {
            drop(fs::remove_file(it.sandbox.home.join(format!(".wych/sessions.db{ending}"))));
        }
        list(it);
    });
    group.case("Listing them again", LISTERS, list);
    for (name, query) in [
        ("Searching for a word that all hold", word(1)),
        ("Searching for the start of many words", word(300)[..3].into()),
    ] {
        group.case(name, &[Front::Tui], |it| {
            list(it);
            it.reset().press(&query, "Found: ");
        });
    }
}

fn list(it: &mut Trial) {
    if it.front == Front::Tui {
        it.open().ask("/session", "first 300 of");
    } else {
        it.connect();
        it.reset().request("session/list", "{}");
        it.saw("updatedAt");
    }
}

fn plant(sandbox: &Sandbox, sessions: usize) {
    (0..sessions).for_each(|number| _ = journal::write(sandbox, number, TURNS));
}
