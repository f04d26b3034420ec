//! Times the input box of the real binary in a terminal: a plain key, `@` among 100,000 files, and
//! typing around a 1 MB paste. A time runs from the write of a key to the end of its frame.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use wych::runtime::composer::files;

const FILES: usize = 100_000;
const WORDS: [&str; 10] =
    ["core", "server", "client", "render", "parser", "widget", "storage", "tests", "model", "api"];
/// A name, a path, scattered letters that nearly every path holds, and no match.
const QUERIES: [&str; 4] = ["parser_model_7", "server/render/wid", "pkgsesrcers", "zzqx"];
const KEYS: usize = 200;
const FRAME_END: &[u8] = b"\x1b[?2026l";

struct Terminal {
    keyboard: Box<dyn Write + Send>,
    output: Box<dyn Read + Send>,
    emulator: vt100::Parser,
}

fn main() {
    let temp = tempfile::tempdir().unwrap();
    let root = temp.path().canonicalize().unwrap().join("project");
    plant(&root);
    search(&root);

    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_wych"));
    command.cwd(&root);
    command.env_clear();
    command.env("HOME", temp.path());
    // No prompt is sent, so the key is never used.
    command.env("ANTHROPIC_API_KEY", "unused");
    let mut wych = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let (keyboard, output) = (pty.master.take_writer(), pty.master.try_clone_reader());
    let (keyboard, output) = (keyboard.unwrap(), output.unwrap());
    let mut terminal = Terminal { keyboard, output, emulator: vt100::Parser::new(24, 80, 0) };
    terminal.time("", "❯");

    report("a key in an empty draft", terminal.type_keys());
    terminal.complete();
    let lines = "a line of a log, of about the usual length: status=200\n".repeat(19_000);
    for (name, text) in [("lines", lines.clone()), ("one line", lines.replace('\n', " "))] {
        let paste = format!("\x1b[200~{text}\x1b[201~");
        report(&format!("a 1 MB paste, {name}"), vec![terminal.time(&paste, "[Pasted")]);
        report("  a key after it", terminal.type_keys());
        report("  expanding it", vec![terminal.time("\x18", "status=200")]);
        report("  a key after that", terminal.type_keys());
        terminal.time("\x03", "Ask for");
    }
    wych.kill().unwrap();
}

fn plant(root: &Path) {
    for n in 0..FILES {
        let word = |place: u32| WORDS[n / 10usize.pow(place) % 10];
        let folder = root.join(format!("packages/{}/{}/{}/src", word(4), word(3), word(2)));
        if n % 100 == 0 {
            fs::create_dir_all(&folder).unwrap();
        }
        fs::write(folder.join(format!("{}_{}_{n}.rs", word(1), word(0))), "").unwrap();
    }
}

/// The search alone, for each key of each query.
fn search(root: &Path) {
    let started = Instant::now();
    let index = files::index(root, &[]).unwrap();
    report("listing 100,000 files, in the background", vec![started.elapsed()]);
    let typed = QUERIES.iter().flat_map(|query| (0..=query.len()).map(|end| &query[..end]));
    let times = typed.map(|query| {
        let started = Instant::now();
        std::hint::black_box(index.find(query));
        started.elapsed()
    });
    report("@: the search for one key", times.collect());
}

impl Terminal {
    /// From writing `keys` to the end of the first frame that shows `text`.
    fn time(&mut self, keys: &str, text: &str) -> Duration {
        let (started, mut bytes) = (Instant::now(), Vec::new());
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        loop {
            let mut chunk = [0; 16 * 1024];
            let count = self.output.read(&mut chunk).unwrap();
            assert!(count > 0, "wych has ended:\n{}", self.emulator.screen().contents());
            let elapsed = started.elapsed();
            bytes.extend(&chunk[..count]);
            if memchr::memmem::find(&bytes, FRAME_END).is_some() {
                self.emulator.process(&std::mem::take(&mut bytes));
                if self.emulator.screen().contents().contains(text) {
                    return elapsed;
                }
            }
        }
    }

    /// Leaves the draft as it was.
    fn type_keys(&mut self) -> Vec<Duration> {
        let key = |_| {
            let time = self.time("é", "é");
            self.time("\x7f", "");
            time
        };
        (0..KEYS).map(key).collect()
    }

    /// Scattered letters that most paths hold are the slowest query.
    fn complete(&mut self) {
        report("@: the first list", vec![self.time("@", "packages/")]);
        let times = (1..100).map(|n| {
            self.time("\x15", "Ask for");
            self.time(&format!("@pkgsrc{}", n * 101), "packages/")
        });
        report("@: a query to its list", times.collect());
        self.time("\x15", "Ask for");
    }
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{what:44} median {median:>9.2?}  worst {worst:>9.2?}");
}
