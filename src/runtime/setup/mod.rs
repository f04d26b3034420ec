//! Runs the jobs on the user's set-up: on a thread of their own, so that they keep their order.

pub mod load;

use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use tokio::sync::mpsc::Sender;

use crate::app::Msg;
use crate::domain::setup::{Done, Job};
use crate::host::settings;

pub struct Setup {
    inbox: Sender<Msg>,
    /// Started by the first job.
    worker: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
}

impl Setup {
    pub fn new(inbox: Sender<Msg>) -> Self {
        Self { inbox, worker: None }
    }

    pub fn start(&mut self, job: Job) {
        let (jobs, _) = self.worker.get_or_insert_with(|| {
            let (jobs, queue) = mpsc::channel();
            let (inbox, runtime) = (self.inbox.clone(), tokio::runtime::Handle::current());
            let work = move || {
                for done in queue.into_iter().filter_map(run) {
                    // Waiting for room in the inbox here could hold up the exit for ever.
                    let inbox = inbox.clone();
                    runtime.spawn(async move { inbox.send(Msg::Setup(done)).await.is_ok() });
                }
            };
            (jobs, thread::spawn(work))
        });
        drop(jobs.send(job));
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            drop(thread.join());
        }
    }
}

fn run(job: Job) -> Option<Done> {
    let Job::Save { path, change } = job;
    let cause = settings::save(&path, &change).err()?;
    Some(Done::Failed(format!("`{}` is changed for this run, but not saved: {cause}", change.key)))
}
