//! Makes the worktree, and runs the setup command in it as `Bash` would.
#![allow(clippy::disallowed_methods)]

use serde_json::json;

use super::Entry;
use crate::domain::{Fact, Outcome, ToolCall, ToolJob};
use crate::host::{paths, worktrees};
use crate::tools::run::{Link, Ran, Runner};
use crate::tools::{Args, Place, bash};

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

async fn run(job: ToolJob, link: Link) -> Ran {
    let Entry { branch, path, setup } = Entry::parse(Args::of(&job.call))?;
    let stamped = || format!("wych-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let (branch, home) = (branch.map_or_else(stamped, Into::into), std::env::home_dir());
    let path = path.map(|path| {
        Place { dir: &job.dir, home: &home.unwrap_or_default(), equipment: &Default::default() }
            .path(path)
    });
    let worktree = worktrees::enter(&job.dir, &branch, path, &link.shell).await?;

    let (root, dir) = (worktree.root.display(), worktree.place(&paths::resolve(&job.dir)));
    let mut outcome = Outcome::ok(format!(
        "You are now in the worktree {root}, on the branch {branch}. The working directory is {}.",
        dir.display()
    ));
    if let Some(command) = setup {
        let (name, input) = (bash::TOOL.name.into(), json!({ "command": command }));
        let call = ToolCall { id: job.call.id.clone(), name, input };
        let job = ToolJob { call, dir: dir.clone(), ..job.clone() };
        let ran = Box::pin(crate::tools::run::run(job, link)).await;
        let how = if ran.is_error { "failed" } else { "ran" };
        outcome.text += &format!("\nThe setup command {how}:\n{}", ran.text);
        outcome.is_error = ran.is_error;
    }
    Ok(outcome.with(Fact::Entered(worktree)).with(Fact::Moved(dir)))
}
