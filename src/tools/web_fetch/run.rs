//! Downloads one page, within limits of size and time.

use std::time::Duration;

use encoding_rs::Encoding;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use tokio::task::spawn_blocking;
use url::Url;

use super::{Request, html, page};
use crate::domain::{Outcome, ToolJob};
use crate::host::{images, web};
use crate::tools::Args;
use crate::tools::run::{Link, Ran, Runner, within};
use crate::tools::text::{add_note, clip};

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

const PATIENCE: Duration = Duration::from_secs(60);
const MAX_BODY_BYTES: usize = 10 << 20;
/// How much of an error page is passed on.
const MAX_EXCUSE_BYTES: usize = 1000;

async fn run(job: ToolJob, link: Link) -> Ran {
    let request = Request::parse(Args::of(&job.call))?;
    let fetched = within(PATIENCE, &link, fetch(&request, job.equipment.fetch_through_proxy)).await;
    fetched.map_err(|why| {
        let mut text = format!("Cannot fetch {}: {}.", request.url, why.trim_end_matches('.'));
        let is_set = |name: &&str| link.shell.variable(name).is_some_and(|it| !it.is_empty());
        let proxy =
            ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"].into_iter().find(is_set);
        if let Some(name) = proxy.filter(|_| !job.equipment.fetch_through_proxy) {
            add_note(
                &mut text,
                &format!("{name} is used only if the user sets fetch_through_proxy."),
            );
        }
        text
    })
}

async fn fetch(request: &Request, use_proxy: bool) -> Ran {
    let response = web::get(request.url.clone(), request.address, use_proxy).await?;
    let (status, url) = (response.status(), response.url().clone());
    let header = |name| Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()));
    if let Some(next) = header(LOCATION).filter(|_| status.is_redirection()) {
        let next = url.join(&next).map_err(|_| "it redirects to a malformed address")?;
        let note = "That needs a call, and an approval, of its own.";
        return Ok(Outcome::ok(format!("{url} redirects to another site: {next}\n{note}")));
    }
    let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
    if response.content_length().is_some_and(|length| length > MAX_BODY_BYTES as u64) {
        return Err(format!("it is over the limit of {} MB", MAX_BODY_BYTES >> 20));
    }
    let (bytes, is_cut) = web::body(response, MAX_BODY_BYTES).await?;
    let (download, offset) =
        (Download { url: url.clone(), content_type, bytes, is_cut }, request.offset);
    let read = spawn_blocking(move || download.read(offset)).await.map_err(|it| it.to_string())?;
    if !status.is_success() {
        let said = read.map(|outcome| outcome.text).unwrap_or_default();
        let text = format!("{url} answered {status}.\n{}", clip(&said, MAX_EXCUSE_BYTES));
        return Ok(Outcome::error(text.trim_end()));
    }
    let mut outcome = read?;
    if outcome.text.trim().is_empty() {
        add_note(
            &mut outcome.text,
            "The page has no text. It may need a browser to run its scripts.",
        );
    }
    if url[..url::Position::AfterQuery] != request.url[..url::Position::AfterQuery] {
        outcome.text.insert_str(0, &format!("[Redirected to {url}]\n"));
    }
    Ok(outcome)
}

struct Download {
    url: Url,
    content_type: String,
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Download {
    fn read(self, offset: usize) -> Ran {
        let Self { url, content_type, bytes, mut is_cut } = self;
        if images::is_image(&bytes) {
            let image = images::load(&bytes)?;
            let text = format!("An image, shown at {}×{} pixels.", image.width, image.height);
            return Ok(Outcome { images: vec![image], ..Outcome::ok(text) });
        }
        let is_wide = Encoding::for_bom(&bytes).is_some() || content_type.contains("utf-16");
        if bytes.starts_with(b"%PDF-") || (bytes.contains(&0) && !is_wide) {
            return Err(format!("it is not text ({content_type}). Download it with a command"));
        }
        let mut text = html::decode(&content_type, &bytes);
        if html::is_html(&content_type, &bytes) {
            let html = html::bounded(&text);
            is_cut |= html.len() < text.len();
            text = html::to_markdown(html, &url)?;
        }
        let mut text = page(&text, offset)?;
        if is_cut {
            add_note(&mut text, "The page is too large, and its end was not read.");
        }
        Ok(Outcome::ok(text))
    }
}
