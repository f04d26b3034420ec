//! Routes what a page asks for to where the keyboard would have sent it.

use std::mem;

use super::{draft, tui};
use crate::agent::{Core, Output};
use crate::domain::Cmd;
use crate::domain::remote::{Done, Job, Request};
use crate::ui::keymap::Action;
use crate::ui::overlay::{self, Input};
use crate::ui::remote::panel::Question;
use crate::ui::remote::{self, Code, Remote};
use crate::ui::transcript::Level;
use crate::ui::{Screen, voice};

pub fn receive(done: Done, core: &mut Core, screen: &mut Screen) {
    let state = &mut screen.remote;
    match done {
        // What was on its way when remote control was stopped.
        _ if !state.is_on => {}
        Done::Open(offer) => {
            (state.offer, state.trouble) = (Some(offer), None);
            match mem::take(&mut state.wants_code) {
                true => remote::show_code(screen),
                false => screen.transcript.note(Level::Info, state.status()),
            }
        }
        Done::Lost(why) => {
            if state.trouble.replace(why).is_none() {
                screen.transcript.note(Level::Warning, state.status());
            }
        }
        Done::Failed(why) => {
            *state = Remote::default();
            screen.transcript.note(Level::Error, format!("Remote control is off: {why}"));
        }
        Done::Joined => {
            state.pages += 1;
            screen.overlays.close::<Code>();
        }
        Done::Left => state.pages = state.pages.saturating_sub(1),
        Done::Spoke(speech) => {
            let request = match core.shared.settings.voice.enabled {
                true => voice::request::in_session(core, "").map(Box::new),
                false => Err("Voice is off. /voice turns it on.".into()),
            };
            core.outputs.push(Output::Cmd(Cmd::Remote(Job::Transcribe(speech, request))));
        }
        Done::Request(request) => {
            let had_guest = screen.guest.is_some();
            obey(request, core, screen);
            // Nobody may be at the terminal to close an editor, and prompts would wait for that.
            if screen.guest.take_if(|_| !had_guest).is_some() {
                core.outputs.retain(|output| !matches!(output, Output::Cmd(Cmd::Lend(_))));
                screen.transcript.note(Level::Error, "An editor needs the terminal.");
            }
        }
    }
}

fn obey(request: Request, core: &mut Core, screen: &mut Screen) {
    let asked = Question::of(core, screen);
    let open = |id: &str| asked.as_ref().filter(|it| it.id == id);
    match request {
        Request::Interrupt => tui::act(core, screen, Action::Interrupt),
        Request::CycleMode => tui::act(core, screen, Action::CycleMode),
        Request::Prompt { text } if text.trim_start().starts_with("!!") => {
            screen.transcript.note(Level::Error, "A command after !! needs the terminal.");
        }
        Request::Prompt { text } => {
            screen.remote.sent.push(text.clone());
            draft::submit(text, core, screen);
        }
        Request::Choose { question, .. } if open(&question).is_none() => {}
        Request::Choose { slot, .. } => match &mut screen.dialog {
            Some(dialog) if screen.overlays.is_empty() => {
                let response = dialog.choose(slot);
                tui::respond(core, screen, response);
            }
            _ => drop(overlay::offer(&Input::Cancel, core, screen)),
        },
        Request::Say { question, text } if open(&question).is_none_or(|it| it.wants.is_none()) => {
            let note = format!("Not sent, as its question is no longer open: {text}");
            screen.transcript.note(Level::Warning, note);
        }
        Request::Say { text, .. } => match &mut screen.dialog {
            Some(dialog) if screen.overlays.is_empty() => {
                let response = dialog.say(text);
                tui::respond(core, screen, response);
            }
            _ => drop(overlay::offer(&Input::Line(text), core, screen)),
        },
    }
}
