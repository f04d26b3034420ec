//! `/session` and `/export` where there is no screen: the run waits for the job, and tells its answer.

use super::{age, export, start};
use crate::agent::Core;
use crate::domain::sessions::{Done, Errand, Found, Job, Listing};

/// How many are listed when no words narrow them down.
const RECENT: usize = 5;

pub fn list(words: &str, core: &mut Core) -> Result<String, String> {
    start(Job::IndexAll, core);
    core.errand = Some(Errand::List(words.into()));
    Ok(String::new())
}

pub fn export(target: &str, core: &mut Core) -> Result<String, String> {
    export::export(target, core)?;
    core.errand = Some(Errand::Export);
    Ok(String::new())
}

/// The command's result, once `done` has completed it.
pub fn receive(done: Done, core: &mut Core) -> Option<Result<String, String>> {
    let result = match (core.errand.as_ref()?, done) {
        (Errand::List(words), Done::Indexed) => {
            start(Job::Search(words.clone()), core);
            return None;
        }
        (_, Done::Found(found)) => Ok(listing(&found, core)),
        (_, Done::Exported(path)) => Ok(export::exported(&path)),
        (_, Done::InTheWay(job)) => {
            Err(format!("{} exists. Name another file.", job.path.display()))
        }
        (_, Done::Failed(why)) => Err(why),
        _ => return None,
    };
    core.errand = None;
    Some(result)
}

fn listing(Found { query, sessions, total }: &Found, core: &Core) -> String {
    let (own, is_recent) = (&core.record.meta, query.is_empty());
    let is_open = is_recent && core.record.is_started();
    let others = sessions.iter().filter(|it| !(is_open && it.id == own.id));
    let line = |Listing { id, title, cwd, updated, .. }: &Listing| {
        format!("{id}  {title} · {} · {}", age(*updated, core.now), cwd.display())
    };
    let mut lines =
        Vec::from_iter(is_open.then(|| format!("{}  {} · this one", own.id, own.title)));
    lines.extend(others.take(if is_recent { RECENT } else { usize::MAX }).map(line));
    match total.saturating_sub(lines.len()) {
        _ if lines.is_empty() => return "No session was found.".into(),
        0 => {}
        more => lines.push(format!("{more} more. /session WORDS searches them.")),
    }
    lines.join("\n")
}
