//! Carries out one action on the display that commands would use.

use tokio::task::spawn_blocking;

use super::Input;
use crate::domain::{Outcome, ToolJob};
use crate::host::desktop::{self, Failure};
use crate::tools::Args;
use crate::tools::run::{Link, Ran, Runner};

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

async fn run(job: ToolJob, link: Link) -> Ran {
    let input = Input::parse(Args::of(&job.call))?;
    let display = link
        .shell
        .variable("DISPLAY")
        .filter(|it| !it.is_empty())
        .ok_or("There is no X11 display: DISPLAY is not set.")?;
    let work = move || {
        act(input, &display, &link).map_err(|why| format!("On the display {display}: {why}."))
    };
    spawn_blocking(work).await.map_err(|error| error.to_string())?
}

fn act(input: Option<Input>, display: &str, link: &Link) -> Result<Outcome, Failure> {
    if let Some(input) = input {
        desktop::perform(display, &input.steps, &|| link.cancel.is_cancelled())?;
        return Ok(Outcome::ok("Done."));
    }
    let image = desktop::screenshot(display)?;
    let text = format!("The screen, at {}×{} pixels.", image.width, image.height);
    Ok(Outcome { images: vec![image], ..Outcome::ok(text) })
}
