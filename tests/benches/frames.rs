//! Times a frame, from the state to the terminal's bytes: `cargo bench --bench frames`.
#![expect(
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "a benchmark reads the clock and prints"
)]

#[path = "../suite/harness/driver.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod driver;

use std::sync::Arc;
use std::time::Instant;

use driver::{Driver, boot};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use wych::agent::Report;
use wych::app::{Frame, Msg, RenderCache, view};
use wych::domain::{Block, Delta, Message};
use wych::runtime::terminal::Grid;

const SCREEN: Rect = Rect::new(0, 0, 120, 40);
const SAMPLES: usize = 200;

struct Bench {
    driver: Driver,
    cache: RenderCache,
    canvas: Buffer,
    grid: Grid,
}

impl Bench {
    fn new(answers: impl Iterator<Item = String>) -> Self {
        let mut boot = boot(SCREEN.width, SCREEN.height);
        // Or the long conversation would be compacted before the reply.
        boot.model.window = 1 << 32;
        for answer in answers {
            boot.session.messages.push(Arc::new(Message::user(vec![Block::text("And then?")])));
            boot.session.messages.push(Arc::new(Message::assistant(vec![Block::text(answer)])));
        }
        let (cache, grid) = Default::default();
        Self { driver: Driver::new(boot), cache, canvas: Buffer::empty(SCREEN), grid }
    }

    /// Returns how many bytes the frame takes.
    fn draw(&mut self, frame: Frame) -> usize {
        let mut bytes = Vec::new();
        self.cache.frame = frame;
        let drawn = view(self.driver.state(), &mut self.cache, &mut self.canvas);
        self.grid.update(&self.canvas, &drawn, &mut bytes);
        self.canvas.reset();
        drawn.feedback.into_iter().for_each(|msg| self.driver.send(msg));
        bytes.len()
    }

    fn stream(&mut self, text: String) {
        self.driver.model(Report::Streamed(vec![Delta::Text(text)]));
    }

    /// The median time of `change` and its frame, and the frames' mean size.
    fn time(&mut self, frame: Frame, change: impl Fn(&mut Self, usize)) -> String {
        let (mut times, mut bytes) = (Vec::new(), 0);
        for sample in 0..SAMPLES {
            let start = Instant::now();
            change(self, sample);
            bytes += self.draw(frame);
            times.push(start.elapsed());
        }
        times.sort();
        format!("{:>7.0?} {:>4} B", times[SAMPLES / 2], bytes / SAMPLES)
    }

    /// With a reply under way that has a fence open, `lines` long.
    fn report(mut self, name: &str, lines: usize) {
        let start = Instant::now();
        self.draw(Frame::Whole);
        let first = start.elapsed();
        self.driver.submit("Go on");
        // A long conversation is sent only once its cost has been confirmed.
        self.driver.press("Enter");
        self.stream(format!("```rust\n{}", code(0, lines)));
        self.draw(Frame::Whole);
        let key = self.time(Frame::Echo, |it, _| it.driver.type_text("a"));
        let line = self.time(Frame::Whole, |it, n| it.stream(code(lines + n, 1)));
        let wheel = self.time(Frame::Whole, |it, _| it.driver.send(Msg::Wheel(-1)));
        println!("{name:<24}{first:>12.1?}{key:>16}{line:>16}{wheel:>16}");
    }
}

fn code(first: usize, lines: usize) -> String {
    (first..first + lines).map(|n| format!("let value_{n} = queue.take({n})?;\n")).collect()
}

fn answer(n: usize) -> String {
    format!("Step {n} takes **one job** from `src/queue.rs:{n}`.\n\n```rust\n{}```\n\n", code(n, 5))
}

fn main() {
    // The first use of a syntax compiles it, which the program does on another thread.
    Bench::new((0..5).map(answer)).draw(Frame::Whole);
    println!("{:<24}{:>12}{:>16}{:>16}{:>16}", "", "first frame", "key", "new line", "wheel");
    Bench::new((0..5).map(answer)).report("10 messages", 50);
    Bench::new((0..5000).map(answer)).report("10,000 messages", 50);
    Bench::new((0..5).map(answer)).report("in a 5,000-line fence", 5000);
    Bench::new([(0..4000).map(answer).collect()].into_iter()).report("after a 1 MB answer", 50);
}
