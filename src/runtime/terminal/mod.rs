//! The terminal: its modes, its keys and its cells.

pub mod decode;
mod grid;
mod input;
pub mod modes;
mod pen;
mod scrollback;
mod sequence;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{self, Write};
use std::mem;

use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::queue;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use tokio::sync::mpsc;
use wych_widgets::highlight;

pub use self::grid::Grid;
pub use self::input::Listener;
pub use self::os::set_echo;
#[cfg(unix)]
use self::unix as os;
#[cfg(windows)]
use self::windows as os;
use crate::app::{Frame, Front, Msg, RenderCache, State, view};
use crate::ui::vim;

const HOW_TO_RETURN: &str = "\x1b[2mAny key returns to wych\x1b[0m";

/// What the terminal is known to show. The default knows nothing.
#[derive(Default)]
struct Shown {
    grid: Grid,
    cursor: Option<Position>,
    has_mouse: Option<bool>,
}

/// Owns the screen from its creation until it is dropped.
pub struct Terminal {
    cache: RenderCache,
    shown: Shown,
    /// Blank between frames.
    canvas: Buffer,
    /// Whether the terminal's own screen is showing, with the transcript printed on it.
    is_aside: bool,
    reports_key_up: bool,
    input: mpsc::Sender<Msg>,
    /// `None` while another program has the terminal.
    listener: Option<Listener>,
    /// To print once the screen has been given back.
    pub parting_words: Vec<u8>,
}

impl Terminal {
    pub fn open(input: mpsc::Sender<Msg>) -> io::Result<Self> {
        modes::enter()?;
        let listener = Some(Listener::start(input.clone())?);
        highlight::defer();
        let (cache, shown, canvas, is_aside, parting_words) = Default::default();
        Ok(Self {
            cache,
            shown,
            canvas,
            is_aside,
            reports_key_up: false,
            input,
            listener,
            parting_words,
        })
    }

    /// Writes what has changed, in one piece, and returns the view's feedback.
    pub fn draw(&mut self, state: &State, frame: Frame) -> io::Result<Option<Msg>> {
        let Front::Tui(screen) = &state.front else { return Ok(None) };
        if self.listener.is_none() {
            return Ok(None);
        }
        self.set_aside(screen.transcript.is_aside, state)?;
        if self.is_aside {
            return Ok(None);
        }
        modes::shape_cursor(vim::tui::view::cursor(screen))?;
        let area = Rect::new(0, 0, screen.look.columns, screen.look.rows);
        self.canvas.resize(area);
        self.cache.frame = if self.shown.grid.area() == area { frame } else { Frame::Whole };
        let drawn = view(state, &mut self.cache, &mut self.canvas);

        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate, Hide)?;
        let preamble = bytes.len();
        let wants_mouse = state.core.shared.settings.mouse;
        if self.shown.has_mouse.replace(wants_mouse) != Some(wants_mouse) {
            bytes.extend(if wants_mouse { modes::MOUSE_ON } else { modes::MOUSE_OFF }.bytes());
        }
        let wants_key_up = screen.voice.trigger.down.is_some();
        if mem::replace(&mut self.reports_key_up, wants_key_up) != wants_key_up {
            bytes.extend(if wants_key_up { modes::KEY_UP_ON } else { modes::KEY_UP_OFF }.bytes());
        }
        self.shown.grid.update(&self.canvas, &drawn, &mut bytes);
        let has_moved = mem::replace(&mut self.shown.cursor, drawn.cursor) != drawn.cursor;
        if bytes.len() > preamble || has_moved {
            if let Some(Position { x, y }) = drawn.cursor {
                queue!(bytes, MoveTo(x, y), Show)?;
            }
            queue!(bytes, EndSynchronizedUpdate)?;
            modes::write(&bytes)?;
        }
        self.canvas.reset();
        self.load_syntaxes();
        Ok(drawn.feedback)
    }

    /// Puts the rest of the transcript before the parting words.
    pub fn close(&mut self, state: &State) {
        // Leaving the alternate screen twice would put the cursor back above what was printed.
        let _ = self.set_aside(false, state);
        self.parting_words.splice(..0, scrollback::unprinted(state, &mut self.cache));
    }

    fn set_aside(&mut self, is_wanted: bool, state: &State) -> io::Result<()> {
        match (mem::replace(&mut self.is_aside, is_wanted), is_wanted) {
            (false, true) => {
                modes::step_aside()?;
                modes::write(&scrollback::unprinted(state, &mut self.cache))?;
                modes::write(HOW_TO_RETURN.as_bytes())
            }
            (true, false) => {
                self.forget();
                modes::write(b"\r\x1b[K")?;
                // As after a suspension, this has the title set again.
                drop(self.input.try_send(resized()));
                modes::enter()
            }
            _ => Ok(()),
        }
    }

    /// Loads the syntaxes that the last frame went without, and asks for another frame.
    fn load_syntaxes(&self) {
        for name in highlight::take_wanted() {
            let input = self.input.clone();
            // The runtime has one thread, so this task is on the one that draws.
            tokio::spawn(async move {
                if let Ok(loaded) = tokio::task::spawn_blocking(move || name.load()).await {
                    loaded.adopt();
                    drop(input.send(Msg::Tick).await);
                }
            });
        }
    }

    /// The next frame repaints every cell.
    pub fn forget(&mut self) {
        self.shown = Shown::default();
    }

    /// Nothing is read or drawn until [`reclaim`](Self::reclaim).
    pub fn lend(&mut self) {
        self.listener = None;
        modes::leave();
    }

    /// Returns the size that the window has by now.
    pub fn reclaim(&mut self) -> io::Result<Msg> {
        modes::enter()?;
        self.listener = Some(Listener::start(self.input.clone())?);
        self.forget();
        Ok(resized())
    }

    /// Returns once the process is continued, with the size that the window has by then.
    pub fn suspend(&mut self) -> io::Result<Msg> {
        self.lend();
        os::suspend()?;
        self.reclaim()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        modes::leave();
        // The terminal may be gone, and then there is nobody to tell.
        let _ = io::stdout().write_all(&self.parting_words);
    }
}

pub fn resized() -> Msg {
    let (columns, rows) = size();
    Msg::Resize { columns, rows }
}

/// Columns and rows. A terminal that does not know its size is taken to be a classic one.
pub fn size() -> (u16, u16) {
    os::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24))
}
