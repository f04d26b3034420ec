//! Times the widgets on large input: `cargo bench -p wych-widgets`.
#![expect(
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "a benchmark reads the clock and prints"
)]

use std::hint::black_box;
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use wych_widgets::editor::{Editor, Scroll};
use wych_widgets::markdown::{self, Page, Stream};
use wych_widgets::text::{Controls, Wrap, paint_rows};
use wych_widgets::{diff, theme::Theme};

const SCREEN: Rect = Rect::new(0, 0, 120, 40);
const WIDTH: usize = SCREEN.width as usize;
const HEIGHT: usize = SCREEN.height as usize;
/// 20 bytes a millisecond, drawn every 16 ms.
const BYTES_PER_FRAME: usize = 320;

const SECTION: &str = "## Part @: the queue

Worker @ takes one job at a time from the **shared queue**, records it in `journal_@` and
only then starts on it. If the worker stops halfway, the *next* one finds the entry and
carries on from the last step that was written down, so no job is lost or done twice.

- Jobs are ordered by `priority`, then by age.
- A job that fails @ times is **set aside** for review.
- The journal is trimmed once every job in it is closed.

```rust
fn drain_@(queue: &mut Vec<Job>, limit: usize) -> Result<usize, Error> {
    let mut done = 0;
    while let Some(job) = queue.pop() {
        // Stop early so that other workers get a share.
        if done == limit {
            break;
        }
        job.run(\"part @\")?;
        done += 1;
    }
    Ok(done)
}
```

";

/// `count` copies of `template`, each with its own number for `@`.
fn numbered(template: &str, count: usize) -> String {
    (1..=count).map(|n| template.replace('@', &n.to_string())).collect()
}

fn time<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    println!("{name:<44}{:>10.2?}", start.elapsed());
    result
}

fn stream(name: &str, source: &str, theme: &Theme) {
    let frames = source.len().div_ceil(BYTES_PER_FRAME);
    time(&format!("stream {name}, {frames} frames"), || {
        let mut stream = Stream::new(Page::new(WIDTH, theme), 0);
        let mut buffer = Buffer::empty(SCREEN);
        for frame in 1..=frames {
            stream.update(&source[..source.floor_char_boundary(frame * BYTES_PER_FRAME)]);
            let rows = stream.rows();
            paint_rows(&rows[rows.len().saturating_sub(HEIGHT)..], SCREEN, &mut buffer);
        }
        stream.finish(source)
    });
}

fn main() {
    let theme = &time("default theme", Theme::default);
    let answer = numbered(SECTION, 132);
    stream("100 KB answer, cold", &answer, theme);
    let fence = |count| format!("```rust\n{}", numbered(&format!("let a@ = f({count});\n"), count));
    stream("500-line fence", &fence(500), theme);
    stream("5,000-line fence", &fence(5000), theme);
    stream("5,000-item list", &numbered("- item **@** of many\n", 5000), theme);
    stream("100 KB paragraph", &numbered("word *@* ", 9000), theme);
    stream(
        "500-row table",
        &format!("|a|b|\n|-|-|\n{}", numbered("| @ | some words in a cell |\n", 500)),
        theme,
    );
    time("end of a 100 KB answer", || {
        Page::new(WIDTH, theme).render(&answer, markdown::around(&answer, answer.len(), HEIGHT))
    });

    let hunks = format!("@@ -1 +1 @@\n{}", numbered("-let a = @;\n+let b = @;\n", 5000));
    time("first screen of a 10,000-line diff", || {
        diff::rows("a.rs", &hunks, WIDTH, theme).take(HEIGHT).count()
    });

    let line = "word ".repeat(2_000_000);
    time("wrap a 10 MB line", || {
        Wrap::words(WIDTH).text(&line, Style::new(), Controls::Strip).count()
    });

    let draft = &line[..1_000_000];
    let editor = Editor { text: draft, caret: draft.len(), ..Editor::default() };
    let mut buffer = Buffer::empty(SCREEN);
    time("draw a 1 MB one-line draft", || {
        let area = Rect { height: editor.height(SCREEN.width, 10), ..SCREEN };
        editor.render(area, &mut buffer, &mut Scroll::default(), theme)
    });
}
