//! News from the part of wych that starts programs.

use super::Front;
use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::shell::News;

pub fn receive(news: News, core: &mut Core, front: &mut Front, cmds: &mut Vec<Cmd>) {
    match news {
        News::Probed(found) => core.probed(found).into_iter().for_each(|it| front.warn(it, cmds)),
    }
}
