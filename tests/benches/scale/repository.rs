//! A repository with many files.

use std::fs;

use serde_json::json;

use crate::harness::Sandbox;
use crate::mock::Answer;
use crate::sound::{babble, wav};
use crate::table::Table;
use crate::trial::{Front, Trial};

const WORDS: [&str; 10] =
    ["core", "server", "client", "render", "parser", "widget", "storage", "tests", "model", "api"];
const FILES_PER_FOLDER: usize = 25;
/// A command of which wych cannot tell what it writes.
const MAY_WRITE: &str = "hash -r; echo ran";

pub fn time(table: &Table) {
    let group = table.group("A repository of 10,000 or 100,000 files of 3 KB", 10_000, plant);
    group.case("Start, and a first answer", Front::ALL, |it| _ = it.start(None).turn("Hello"));
    group.case("The first `@`", &[Front::Tui], |it| _ = it.open().press("@", "packages/"));
    group.case("`@` and letters that most paths hold", &[Front::Tui], |it| {
        it.open().press("@", "packages/").median(11, |it, n| {
            it.aside(|it| _ = it.press("\x15", "Ask for"));
            it.press(&format!("@pkgsrc{n}"), "packages/");
        });
    });
    let lines = json!({ "pattern": r"fn \w+_7\(", "output_mode": "content" });
    for (name, tool, input) in [
        ("`Glob`", "Glob", json!({ "pattern": "**/*.rs" })),
        ("`Grep`, a rare word", "Grep", json!({ "pattern": "needle" })),
        ("`Grep`, a line of every file", "Grep", lines),
    ] {
        group.case(name, Front::ALL, |it| _ = it.open().tool(tool, input.clone(), "packages/"));
    }
    group.case("The first checkpoint", Front::ALL, |it| {
        it.forget("checkpoints");
        it.open().bash(MAY_WRITE, "ran");
    });
    group.case("The same, 0.6 or 6 s after the first prompt", &[Front::Tui], |it| {
        it.forget("checkpoints");
        // Of the size that git would give it. Without one, nothing is copied ahead.
        it.sandbox.write(".git/index", vec![0; 100 * it.size]);
        it.open().turn("Hello");
        std::thread::sleep(std::time::Duration::from_micros(60) * it.size as u32);
        it.reset().bash(MAY_WRITE, "ran");
        fs::remove_file(it.sandbox.project.join(".git/index")).unwrap();
    });
    group.case("A later checkpoint", Front::ALL, |it| {
        it.open().bash(MAY_WRITE, "ran").reset().bash(MAY_WRITE, "ran");
    });
    group.case("`/diff` of a hundredth of the files", Front::ALL, |it| change(it).diff());
    group.case("`/undo` of the same", Front::ALL, |it| change(it).undo());
    group.case("Voice hints, for `wych transcribe`", &[Front::Headless], |it| {
        it.sandbox.write("../speech.wav", wav(&babble(1.0, 16_000), 16_000, 1));
        it.env.push(("WHISPER_ENDPOINT_URL", it.provider.url()));
        let heard = json!({ "text": "Open parse config dot r s." }).to_string();
        // The server is tried before it is used.
        (0..2).for_each(|_| {
            it.expect(Answer::new().header("content-type", "application/json").raw(&heard))
        });
        it.run(&["transcribe", "../speech.wav"], "");
        it.saw("parse_config.rs");
    });
}

fn change<'a, 'b>(it: &'a mut Trial<'b>) -> &'a mut Trial<'b> {
    it.open().bash("sed -i '1i // checked' packages/core/core/*/* && echo ran", "ran").reset()
}

fn plant(sandbox: &Sandbox, files: usize) {
    sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
    sandbox.write(".gitignore", "target/\n*.log\n");
    sandbox.write("parse_config.rs", "");
    let line = |n| format!("pub fn compute_{n}(value: usize) -> usize {{ value + {n} }}\n");
    let body: String = (0..55).map(line).collect();
    let word = |n: usize| WORDS[n % WORDS.len()];
    for n in 0..files / FILES_PER_FOLDER {
        let folder = format!("packages/{}/{}/src{}", word(n), word(n / 10), n / 100);
        let folder = sandbox.project.join(folder);
        fs::create_dir_all(&folder).unwrap();
        for file in n * FILES_PER_FOLDER..(n + 1) * FILES_PER_FOLDER {
            let rare = if file % 1000 == 0 { "needle" } else { "" };
            let name = format!("{}_{file}.{}", word(file), ["rs", "ts", "py", "md"][file % 4]);
            fs::write(folder.join(name), format!("// {file} {rare}\n{body}")).unwrap();
        }
    }
}
