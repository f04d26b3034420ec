//! The terminal: its modes, its keys and its cells.

mod decode;
mod input;
pub mod modes;
mod sequence;

use std::io::{self, Write};
use std::mem;

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tokio::sync::mpsc;

use crate::app::{Front, Msg, RenderCache, State, view};

/// Owns the screen from its creation until it is dropped.
pub struct Terminal {
    cache: RenderCache,
    /// What the screen shows; empty when that is not known.
    shown: Buffer,
    cursor: Option<Position>,
    next: Buffer,
    input: mpsc::Sender<Msg>,
    /// `None` while another program has the terminal.
    listener: Option<input::Listener>,
    /// To print once the screen has been given back.
    pub parting_words: String,
}

impl Terminal {
    pub fn open(input: mpsc::Sender<Msg>) -> io::Result<Self> {
        modes::enter()?;
        let listener = Some(input::Listener::start(input.clone())?);
        let (cache, shown, cursor, next, parting_words) = Default::default();
        Ok(Self { cache, shown, cursor, next, input, listener, parting_words })
    }

    /// Writes the cells that changed, in one piece, and returns the view's feedback.
    pub fn draw(&mut self, state: &State) -> io::Result<Option<Msg>> {
        let Front::Tui(screen) = &state.front else { return Ok(None) };
        if self.listener.is_none() {
            return Ok(None);
        }
        let area = Rect::new(0, 0, screen.look.columns, screen.look.rows);
        self.next.resize(area);
        self.next.reset();
        let drawn = view(state, &mut self.cache, &mut self.next);

        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate, Hide)?;
        let is_fresh = self.shown.area != area;
        if is_fresh {
            self.shown = Buffer::empty(area);
            CrosstermBackend::new(&mut bytes).clear()?;
        }
        let changes = self.shown.diff(&self.next);
        if is_fresh || !changes.is_empty() || drawn.cursor != self.cursor {
            CrosstermBackend::new(&mut bytes).draw(changes.into_iter())?;
            if let Some(Position { x, y }) = drawn.cursor {
                queue!(bytes, MoveTo(x, y), Show)?;
            }
            queue!(bytes, EndSynchronizedUpdate)?;
            modes::write(&bytes)?;
        }
        self.cursor = drawn.cursor;
        mem::swap(&mut self.shown, &mut self.next);
        Ok(drawn.feedback)
    }

    /// The next frame repaints every cell.
    pub fn forget(&mut self) {
        self.shown = Buffer::default();
    }

    /// Nothing is read or drawn until [`reclaim`](Self::reclaim).
    pub fn lend(&mut self) {
        self.listener = None;
        modes::leave();
    }

    /// Returns the size that the window has by now.
    pub fn reclaim(&mut self) -> io::Result<Msg> {
        modes::enter()?;
        self.listener = Some(input::Listener::start(self.input.clone())?);
        self.forget();
        Ok(resized())
    }

    /// Returns once the process is continued, with the size that the window has by then.
    pub fn suspend(&mut self) -> io::Result<Msg> {
        self.lend();
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        self.reclaim()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        modes::leave();
        // The terminal may be gone, and then there is nobody to tell.
        let _ = io::stdout().write_all(self.parting_words.as_bytes());
    }
}

fn resized() -> Msg {
    let (columns, rows) = size();
    Msg::Resize { columns, rows }
}

/// Columns and rows. A terminal that does not know its size is taken to be a classic one.
pub fn size() -> (u16, u16) {
    let size = crossterm::terminal::window_size().ok().filter(|it| it.columns > 0 && it.rows > 0);
    size.map_or((80, 24), |size| (size.columns, size.rows))
}
