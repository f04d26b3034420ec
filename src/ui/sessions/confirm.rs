//! The question before a job that destroys something. The safe answer is the one selected.

use super::start;
use crate::domain::sessions::Job;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};

/// `subject` names what is at stake, and `deed` is the answer that runs `job`.
pub fn ask(question: &str, subject: &str, deed: &str, job: Job, screen: &mut Screen) {
    let choices = [Item::new("Keep it", false), Item::new(deed, true)];
    screen.overlays.open(Picker::menu(question, choices).intro(subject), Confirm(job));
}

#[derive(Debug)]
struct Confirm(Job);

impl Handler for Confirm {
    type Widget = Picker<bool>;

    fn handle(&mut self, picked: Picked<bool>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(true) => start(self.0.clone(), cx.core),
            Picked::Chosen(false) | Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
