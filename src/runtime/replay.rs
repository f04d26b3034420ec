//! `wych replay`. It reads the trace and uses the terminal, and does nothing else.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};
use wych_widgets::text::Styled;

use super::launch::{block_on, look, print};
use super::signals;
use super::terminal::{self, Terminal, modes};
use crate::app::replay::{Player, Trace};
use crate::app::{Frame, Msg};
use crate::host::files;

const MAX_TRACE_BYTES: u64 = 1 << 30;
const FRAME: Duration = Duration::from_millis(16);

pub fn replay(path: &Path, verify: bool) -> Result<u8, String> {
    let trace = read(path).map_err(|cause| format!("Cannot replay {}: {cause}", path.display()))?;
    if verify {
        return print(&trace.verify()?.1).map(|()| 0);
    }
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err("A replay needs a terminal. --verify checks a trace without one.".into());
    }
    let played = block_on(play(Player::new(trace, look())?))?;
    played.map(|()| 0).map_err(|error| format!("Cannot use the terminal: {error}"))
}

fn read(path: &Path) -> Result<Trace, String> {
    let bytes = files::read_named(path, MAX_TRACE_BYTES).map_err(|error| error.to_string())?;
    Trace::parse(&encoding_rs::UTF_8.decode(&bytes).0)
}

async fn play(mut player: Player) -> io::Result<()> {
    let (to_input, mut input) = mpsc::channel(64);
    signals::listen(&to_input)?;
    let mut terminal = Terminal::open(to_input)?;
    let mut stepped = Instant::now();
    while !player.is_over {
        let feedback = player.show(|state| terminal.draw(state, Frame::Whole)).transpose()?;
        feedback.flatten().into_iter().for_each(|msg| player.handle(msg));
        draw_status(&player.status())?;
        let drawn = Instant::now();
        let msg = match player.gap() {
            Some(gap) => timeout_at((stepped + gap).max(drawn + FRAME), input.recv()).await,
            None => Ok(input.recv().await.inspect(|_| stepped = Instant::now())),
        };
        if let Ok(Some(msg)) = msg {
            if let Msg::Resize { .. } = msg {
                terminal.forget();
            }
            player.handle(msg);
            continue;
        }
        let now = Instant::now();
        while let Some(due) = player.gap().map(|gap| stepped + gap).filter(|due| *due <= now) {
            player.step();
            stepped = due;
        }
    }
    Ok(())
}

/// On the last row, which the player keeps from the view.
fn draw_status(status: &str) -> io::Result<()> {
    let (columns, rows) = terminal::size();
    let line = Styled::new(status, Default::default()).truncated(columns.into());
    let line = format!("\x1b7\x1b[{rows};1H\x1b[0m\x1b[2K\x1b[7m{}\x1b[0m\x1b8", line.text());
    modes::write(line.as_bytes())
}
