//! Plays a trace for a viewer. The reducer runs as it did, and its commands are thrown away.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::Trace;
use crate::app::{Front, Msg, State, update};
use crate::domain::{Code, Key, Message};
use crate::ui::transcript::{Scroll, Transcript};
use crate::ui::{Look, Screen};

/// Longer waits are cut to this.
const MAX_GAP: Duration = Duration::from_secs(1);
const MAX_SPEED: u32 = 64;
const KEYS: &str = "Space pauses · ← → step · Home End · + - speed · ↑ ↓ scroll · q quits";

pub struct Player {
    trace: Trace,
    /// `None` only during an update.
    state: Option<State>,
    /// Steps that have been taken.
    position: usize,
    is_paused: bool,
    speed: u32,
    /// The viewer's terminal, less the row of the status.
    look: Look,
    /// Set while the viewer looks elsewhere than the recorded user did.
    scroll: Option<Scroll>,
    /// For a run that had no screen: one with its conversation, and the last message in that.
    stand_in: Option<(Front, Option<Arc<Message>>)>,
    pub is_over: bool,
}

impl Player {
    pub fn new(trace: Trace, look: Look) -> Result<Self, String> {
        Ok(Self {
            state: Some(trace.start()?.0),
            trace,
            position: 0,
            is_paused: false,
            speed: 1,
            look: Look { rows: look.rows.saturating_sub(1), ..look },
            scroll: None,
            stand_in: None,
            is_over: false,
        })
    }

    /// How long after the last step the next one is due, if one is.
    pub fn gap(&self) -> Option<Duration> {
        let next = self.trace.steps.get(self.position).filter(|_| !self.is_paused)?;
        Some(next.at.since(self.state.as_ref()?.core.now).min(MAX_GAP) / self.speed)
    }

    pub fn step(&mut self) {
        if let Some(step) = self.trace.steps.get(self.position) {
            self.state = self.state.take().map(|it| update(it, step.at, step.what.clone()).0);
            self.position += 1;
        }
    }

    /// Takes the viewer's input, and the view's feedback.
    pub fn handle(&mut self, msg: Msg) {
        match msg {
            Msg::Key(key) => self.press(key),
            Msg::Wheel(rows) => self.scroll_by(rows),
            Msg::Scrolled(found) => self.scroll = self.scroll.and(Some(found.transcript.scroll)),
            Msg::Resize { columns, rows } => {
                (self.look.columns, self.look.rows) = (columns, rows.saturating_sub(1));
            }
            Msg::Signal(_) => self.is_over = true,
            _ => {}
        }
    }

    fn press(&mut self, key: Key) {
        let page = isize::from((self.look.rows / 2).cast_signed());
        let steps = &self.trace.steps;
        // Ticks and the view's feedback are not worth a press of their own.
        let is_stop = |at: &usize| !matches!(steps[at - 1].what, Msg::Tick | Msg::Scrolled(_));
        match key.code {
            Code::Char('c' | 'd') if key.ctrl => self.is_over = true,
            Code::Char('q') | Code::Esc => self.is_over = true,
            Code::Char(' ') => (self.is_paused, self.scroll) = (!self.is_paused, None),
            Code::Char('+' | '=') => self.speed = (self.speed * 2).min(MAX_SPEED),
            Code::Char('-') => self.speed = (self.speed / 2).max(1),
            Code::Right | Code::Char('l') => {
                self.seek((self.position + 1..=steps.len()).find(is_stop).unwrap_or(steps.len()));
            }
            Code::Left | Code::Char('h') => {
                self.seek((1..self.position).rfind(is_stop).unwrap_or(0))
            }
            Code::Home | Code::Char('g') => self.seek(0),
            Code::End | Code::Char('G') => self.seek(steps.len()),
            Code::Up | Code::Char('k') => self.scroll_by(-1),
            Code::Down | Code::Char('j') => self.scroll_by(1),
            Code::PageUp => self.scroll_by(-page),
            Code::PageDown => self.scroll_by(page),
            _ => {}
        }
    }

    /// The way back is from the start.
    fn seek(&mut self, position: usize) {
        if position < self.position {
            self.state = self.trace.start().ok().map(|(state, _)| state);
            (self.position, self.stand_in) = (0, None);
        }
        (self.position..position).for_each(|_| self.step());
        (self.is_paused, self.scroll) = (true, None);
    }

    fn scroll_by(&mut self, rows: isize) {
        self.is_paused = true;
        self.scroll.get_or_insert_default().nudge += rows;
    }

    pub fn status(&self) -> String {
        let (done, all) = (self.position, self.trace.steps.len());
        let doing = match self.is_paused {
            _ if done == all => "ended".into(),
            true => "paused".into(),
            false => format!("{}x", self.speed),
        };
        format!("Replay {done}/{all} {doing} · {KEYS}")
    }

    /// Lends `draw` the state as the viewer is to see it, and then puts the recorded one back.
    pub fn show<T>(&mut self, draw: impl FnOnce(&State) -> T) -> Option<T> {
        let state = self.state.as_mut()?;
        let mut stand_in = match state.front {
            Front::Tui(_) => None,
            _ => Some(catch_up(&mut self.stand_in, state, &self.look)),
        };
        let (mut look, mut scroll, mut is_aside) = (self.look.clone(), self.scroll, false);
        let mut dress = |front: &mut Front| {
            if let Front::Tui(screen) = front {
                mem::swap(&mut screen.look, &mut look);
                mem::swap(&mut screen.transcript.is_aside, &mut is_aside);
                scroll.iter_mut().for_each(|it| mem::swap(&mut screen.transcript.scroll, it));
            }
        };
        stand_in.iter_mut().for_each(|front| mem::swap(&mut state.front, front));
        dress(&mut state.front);
        let drawn = draw(state);
        dress(&mut state.front);
        stand_in.iter_mut().for_each(|front| mem::swap(&mut state.front, front));
        Some(drawn)
    }
}

fn catch_up<'a>(
    stand_in: &'a mut Option<(Front, Option<Arc<Message>>)>,
    state: &State,
    look: &Look,
) -> &'a mut Front {
    let history = state.core.agent.history();
    let shown = stand_in.as_ref().and_then(|(_, last)| last.as_ref());
    let shown = shown.and_then(|last| history.iter().rposition(|it| Arc::ptr_eq(it, last)));
    stand_in.take_if(|_| shown.is_none());
    let (front, last) = stand_in.get_or_insert_with(|| {
        let transcript = Transcript::new(&state.core.session());
        (Front::Tui(Box::new(Screen::new(look.clone(), transcript))), None)
    });
    if let (Front::Tui(screen), Some(shown)) = (&mut *front, shown) {
        history[shown + 1..].iter().for_each(|message| screen.transcript.append(message));
    }
    *last = history.last().cloned();
    front
}
