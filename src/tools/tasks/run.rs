//! Reads, watches and stops background tasks.

use std::time::Duration;

use regex::Regex;

use super::{Query, Subscription};
use crate::domain::tasks::Cause;
use crate::domain::{Outcome, ToolJob};
use crate::host::shell::tasks::{Reading, Task, Watch};
use crate::tools::Args;
use crate::tools::run::{Link, Ran, Runner};
use crate::tools::text::add_note;

pub const OUTPUT: Runner = Runner::Async(|job, link| Box::pin(output(job, link)));
pub const KILL: Runner = Runner::Async(|job, link| Box::pin(kill(job, link)));
pub const MONITOR: Runner = Runner::Async(|job, link| Box::pin(monitor(job, link)));
pub const MONITOR_STOP: Runner = Runner::Async(|job, link| Box::pin(monitor_stop(job, link)));

/// A task is killed long before this, unless it is stuck in the kernel.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

async fn output(job: ToolJob, link: Link) -> Ran {
    let Query { task, wait, filter } = Query::parse(Args::of(&job.call))?;
    let task = link.shell.tasks.find(task)?;
    if let Some(patience) = wait {
        task.wait(patience, &link.cancel).await;
    }
    Ok(report(&task, filter))
}

async fn kill(job: ToolJob, link: Link) -> Ran {
    let task = link.shell.tasks.find(super::task(Args::of(&job.call))?)?;
    task.stop(Cause::Awaited);
    task.wait(STOP_PATIENCE, &link.cancel).await;
    Ok(report(&task, None))
}

fn report(task: &Task, filter: Option<Regex>) -> Outcome {
    let Reading { output, left_out, saved, note, how } = task.read();
    let mut text = String::new();
    if left_out > 0 {
        let place = saved.map(|path| format!(" The output is saved in {}", path.display()));
        add_note(&mut text, &format!("{left_out} bytes left out.{}", place.unwrap_or_default()));
        text.push('\n');
    }
    let is_kept = |line: &&str| filter.as_ref().is_none_or(|it| it.is_match(line.trim_end()));
    text.extend(output.split_inclusive('\n').filter(is_kept));
    note.iter().for_each(|note| add_note(&mut text, note));
    add_note(&mut text, &format!("{} {}", task.id, how.as_deref().unwrap_or("is running")));
    Outcome::ok(text)
}

async fn monitor(job: ToolJob, link: Link) -> Ran {
    let Subscription { task, pattern, max_matches } = Subscription::parse(Args::of(&job.call))?;
    let id = link.shell.tasks.watch(task, Watch { pattern, max_matches }, job.call).await?;
    Ok(Outcome::ok(format!("{id} is watching {task}. Matching lines come to you as notices.")))
}

async fn monitor_stop(job: ToolJob, link: Link) -> Ran {
    let id = super::monitor(Args::of(&job.call))?;
    match link.shell.tasks.unwatch(id).await {
        true => Ok(Outcome::ok(format!("{id} has ended."))),
        false => Err(format!("There is no monitor {id}. It may have ended by itself.")),
    }
}
