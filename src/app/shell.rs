//! News from the part of wych that starts programs.

use super::Front;
use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::shell::News;
use crate::ui::transcript::Level;
use crate::ui::{Screen, tasks};

pub fn receive(news: News, core: &mut Core, front: &mut Front, cmds: &mut Vec<Cmd>) {
    match news {
        News::Probed(found) => core.probed(found).into_iter().for_each(|it| front.warn(it, cmds)),
        News::Tasks(news) => {
            let told = core.hear_of_tasks(news);
            if let Front::Tui(screen) = front {
                told.into_iter().for_each(|line| screen.transcript.note(Level::Info, line));
                tasks::refresh(core, screen);
            }
        }
    }
}

/// Lets a task's news start a turn, unless the user is in the midst of something. True if it did.
pub fn wake(core: &mut Core, screen: &Screen) -> bool {
    let is_busy = !screen.overlays.is_empty() || screen.guest.is_some();
    !is_busy && screen.composer.outbox.task.is_none() && core.wake_for_tasks()
}
