//! Times streamed words from leaving a model to reaching a remote-control page, all on loopback.
//! `WYCH_BIN` names another build to measure.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]
#![allow(dead_code, unused_imports)]

#[path = "../suite/harness/mod.rs"]
mod harness;
#[path = "../suite/mock/mod.rs"]
mod mock;
#[path = "../suite/remote/page.rs"]
mod page;

use std::time::Instant;

use harness::{Pty, Sandbox};
use mock::{Answer, Gate, Provider};
use page::{Page, link};

const WORDS: usize = 300;

fn main() {
    let binary = std::env::var("WYCH_BIN").unwrap_or_else(|_| Sandbox::BINARY.into());
    let binary = std::fs::canonicalize(binary).unwrap();
    for kilobytes in [1, 100] {
        let gates: Vec<_> = (0..WORDS).map(|_| Gate::default()).collect();
        let start = "Some **words** in `Markdown`.\n\n".repeat(32 * kilobytes) + "Begun.";
        let words = gates.iter().enumerate();
        let answer = words.fold(Answer::new().text(&start), |answer, (word, gate)| {
            answer.stall(gate).text(&format!(" w{word}."))
        });
        let provider = Provider::script([answer]);
        let sandbox = Sandbox::new(&provider);
        sandbox.write("../home/.wych/settings.json", r#"{"remoteControlAtStartup": true}"#);
        let pty = Pty::start(&sandbox, binary.to_str().unwrap(), &[]);
        let mut page = Page::open(&link(&pty));
        page.prompt("go");
        page.wait_for("Begun.");
        let time = |(word, gate): (usize, &Gate)| {
            let sent = Instant::now();
            gate.open();
            page.wait_for(&format!(" w{word}."));
            sent.elapsed()
        };
        let mut times: Vec<_> = gates.iter().enumerate().map(time).collect();
        times.sort_unstable();
        let [median, worst] = [times[WORDS / 2], times[WORDS - 1]];
        println!("after {kilobytes} KB: median {median:.1?}, at worst {worst:.1?}");
    }
}
