//! Writes and reads prompts in the order asked, and finishes that before wych exits.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::app::Msg;
use crate::domain::composer::{Done, Keep};
use crate::host::credentials::Credentials;
use crate::host::prompts::{self, Prompts};

pub struct Keeper {
    inbox: mpsc::Sender<Msg>,
    jobs: Sender<(PathBuf, Keep)>,
    desk: Arc<Mutex<Desk>>,
}

/// Whichever thread holds this does all the jobs that wait.
struct Desk {
    jobs: Receiver<(PathBuf, Keep)>,
    prompts: Prompts,
}

impl Keeper {
    pub fn new(inbox: mpsc::Sender<Msg>, credentials: Credentials) -> Self {
        let (sender, jobs) = channel();
        let desk = Desk { jobs, prompts: Prompts::new(credentials) };
        Self { inbox, jobs: sender, desk: Arc::new(Mutex::new(desk)) }
    }

    pub fn start(&self, folder: PathBuf, keep: Keep) {
        drop(self.jobs.send((folder, keep)));
        let (desk, inbox) = (Arc::clone(&self.desk), self.inbox.clone());
        // A task runs only once the loop waits, so no frame waits for a thread to start.
        tokio::spawn(async move {
            let answers = tokio::task::spawn_blocking(move || work(&desk)).await;
            for done in answers.unwrap_or_default() {
                drop(inbox.send(Msg::Composer(done)).await);
            }
        });
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        work(&self.desk);
    }
}

fn work(desk: &Mutex<Desk>) -> Vec<Done> {
    let Desk { jobs, prompts } = &mut *desk.lock();
    let mut answers = Vec::new();
    for (folder, keep) in jobs.try_iter() {
        if let Err(error) = run(prompts, &folder, keep, &mut answers) {
            answers.push(Done::NotKept(format!("{}: {error}", folder.display())));
        }
    }
    answers
}

fn run(prompts: &mut Prompts, folder: &Path, keep: Keep, out: &mut Vec<Done>) -> io::Result<()> {
    match keep {
        Keep::Recover => out.extend(prompts::recover(folder)?.then_some(Done::Recovered)),
        Keep::ReadHistory => {
            // Answered even if it fails, as keys may be waiting for it.
            let history = prompts::history(folder).inspect_err(|_| out.push(Done::History(vec![])));
            out.push(Done::History(history?));
        }
        Keep::Remember(entry) => prompts.remember(folder, &entry)?,
        Keep::Save(draft) => prompts.save(folder, &draft)?,
    }
    Ok(())
}
