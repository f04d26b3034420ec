//! When the TUI makes side calls for titles and memory, and where their answers go.

use crate::agent::{Core, Ending, Event, Output, Purpose};
use crate::domain::{Cmd, Refresh, Role};
use crate::ui::Screen;

pub fn observe(event: &Event, core: &mut Core, screen: &mut Screen) {
    let remembers = core.shared.settings.auto_memory;
    match event {
        Event::Appended(message) if remembers && message.role == Role::User => {
            let text = message.text();
            if !text.is_empty() {
                screen.extractor.observe(&text);
            }
        }
        Event::Ended { ending: Ending::Finished, .. } if core.exit.is_none() => {
            core.ask_for_title();
            if remembers && let Some(call) = screen.extractor.call(core.agent.instructions()) {
                let (agent, mut cx) = core.lend();
                agent.ask_aside(call, &mut cx);
            }
        }
        Event::Aside { purpose: Purpose::Title, text } => core.take_title(text),
        Event::Aside { purpose: Purpose::Memory, text } if remembers => {
            let notes = screen.extractor.accept(text);
            if !notes.is_empty() {
                core.outputs.push(Output::Cmd(Cmd::Instructions(Refresh { notes })));
            }
        }
        _ => {}
    }
}
