//! The input box.

mod completion;
mod drafts;
mod properties;
mod queue;
mod store;
mod terminal;

use wych::app::{Front, Msg};
use wych::domain::Cmd;
use wych::domain::composer::{Done, Job};
use wych::ui::composer::Composer;

use crate::harness::{Driver, boot};

fn idle() -> Driver {
    Driver::new(boot(80, 24))
}

fn composer(wych: &Driver) -> &Composer {
    let Front::Tui(screen) = &wych.state().front else { panic!("not a TUI") };
    &screen.composer
}

fn jobs(wych: &Driver) -> impl DoubleEndedIterator<Item = &Job> {
    wych.cmds.iter().filter_map(|cmd| match cmd {
        Cmd::Composer(job) => Some(job),
        _ => None,
    })
}

/// The user's words in the last message of each request.
fn sent(wych: &Driver) -> Vec<String> {
    let requests = wych.requests().into_iter().filter(|(_, request)| !request.tools.is_empty());
    requests.map(|(_, request)| request.messages.last().unwrap().text()).collect()
}

fn log(lines: usize) -> String {
    (1..=lines).map(|n| format!("log line {n}\n")).collect()
}

fn find(wych: &mut Driver, paths: &[&str]) {
    wych.send(Msg::Composer(Done::Found(paths.iter().map(|path| path.to_string()).collect())));
}
