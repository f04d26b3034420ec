//! A Windows console, told to speak the escape sequences of a Unix terminal, so that keys, pastes
//! and the mouse go through the same decoder.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{io, mem};

pub use crossterm::terminal::size;
use crossterm_winapi::{Console, ConsoleMode, Handle, InputRecord, Semaphore};
use tokio::task::{JoinHandle, spawn_blocking};
use windows_sys::Win32::Foundation::WAIT_FAILED;
use windows_sys::Win32::System::Console::{
    ENABLE_ECHO_INPUT, ENABLE_EXTENDED_FLAGS, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_WINDOW_INPUT,
};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForMultipleObjects};

use super::input::Arrival;

/// Leaves out line editing, echo, Ctrl+C as a signal, and the console's own use of the mouse.
const RAW: u32 = ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_WINDOW_INPUT | ENABLE_EXTENDED_FLAGS;
/// A character that is typed by its number comes as Alt goes up.
const ALT_KEY: u16 = 0x12;

static MODE_BEFORE: AtomicU32 = AtomicU32::new(0);

pub struct Source {
    console: Console,
    /// A thread that waits for input. It reads none, so it cannot take another program's keys.
    waiter: Option<JoinHandle<io::Result<()>>>,
    /// Ends that wait.
    stop: Semaphore,
    /// Text that has not been passed on, which may end in half a character.
    units: Vec<u16>,
    is_resized: bool,
}

impl Source {
    pub fn open() -> io::Result<Self> {
        let (console, stop) = (Handle::current_in_handle()?.into(), Semaphore::new()?);
        Ok(Self { console, waiter: None, stop, units: Vec::new(), is_resized: false })
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> io::Result<Arrival> {
        loop {
            if mem::take(&mut self.is_resized) {
                return Ok(Arrival::Resize);
            }
            let is_split = self.units.last().is_some_and(|unit| (0xd800..0xdc00).contains(unit));
            if let whole @ 1.. = self.units.len() - usize::from(is_split) {
                let text = String::from_utf16_lossy(self.units.drain(..whole).as_slice());
                return Ok(Arrival::Bytes(text.into_bytes()));
            }
            let start = || {
                let stop = self.stop.handle().clone();
                spawn_blocking(move || wait(&stop))
            };
            let waited = self.waiter.get_or_insert_with(start).await;
            self.waiter = None;
            waited??;
            self.read()?;
        }
    }

    /// Takes all that is there, without waiting.
    fn read(&mut self) -> io::Result<()> {
        for record in self.console.read_console_input()? {
            match record {
                InputRecord::KeyEvent(key)
                    if key.u_char != 0 && (key.key_down || key.virtual_key_code == ALT_KEY) =>
                {
                    self.units.extend((0..key.repeat_count.max(1)).map(|_| key.u_char));
                }
                InputRecord::WindowBufferSizeEvent(_) => self.is_resized = true,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        _ = self.stop.release();
    }
}

fn wait(stop: &Handle) -> io::Result<()> {
    let input = Handle::current_in_handle()?;
    let handles = [(*input).cast(), (**stop).cast()];
    // SAFETY: the array has two handles, and both are open until this returns.
    #[allow(unsafe_code)]
    match unsafe { WaitForMultipleObjects(2, handles.as_ptr(), 0, INFINITE) } {
        WAIT_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

fn input_mode() -> io::Result<ConsoleMode> {
    Ok(Handle::current_in_handle()?.into())
}

pub fn enable_raw_mode() -> io::Result<()> {
    // Asking switches the output to escape sequences.
    if !crossterm::ansi_support::supports_ansi() {
        return Err(io::Error::other("this console knows no escape sequences; use --plain"));
    }
    let input = input_mode()?;
    match input.mode()? {
        RAW => {}
        before => MODE_BEFORE.store(before, Ordering::SeqCst),
    }
    input.set_mode(RAW)
}

pub fn disable_raw_mode() -> io::Result<()> {
    input_mode()?.set_mode(MODE_BEFORE.load(Ordering::SeqCst))
}

pub fn discard_input() -> io::Result<()> {
    Console::from(Handle::current_in_handle()?).read_console_input().map(drop)
}

pub fn set_echo(is_on: bool) -> io::Result<()> {
    let input = input_mode()?;
    let without = input.mode()? & !ENABLE_ECHO_INPUT;
    input.set_mode(if is_on { without | ENABLE_ECHO_INPUT } else { without })
}

/// Windows has no job control, and the reducer does not ask for it there.
pub fn suspend() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
