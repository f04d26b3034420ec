//! Sends one query, in the form that the service takes.

use std::time::Duration;

use reqwest::header::{ACCEPT, AUTHORIZATION};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::json;
use url::Url;

use super::{MAX_RESULTS, Search};
use crate::domain::equipment::{Engine, SearchService};
use crate::domain::{Outcome, ToolJob, is_local};
use crate::host::credentials::Credentials;
use crate::host::http::{Http, key_header, root_cause};
use crate::host::web;
use crate::tools::Args;
use crate::tools::run::{Link, Ran, Runner, within};
use crate::tools::text::clip;

pub const RUNNER: Runner = Runner::Async(|job, link| Box::pin(run(job, link)));

const PATIENCE: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 4 << 20;
const MAX_EXCUSE_BYTES: usize = 300;

async fn run(job: ToolJob, link: Link) -> Ran {
    let search = Search::parse(Args::of(&job.call), &job.equipment)?;
    let found = within(PATIENCE, &link, ask(&search, link.shell.credentials())).await;
    let failed =
        |why: String| format!("{:?} failed: {}.", search.service.engine, why.trim_end_matches('.'));
    found.map(Outcome::ok).map_err(failed)
}

async fn ask(search: &Search<'_>, credentials: &Credentials) -> Result<String, String> {
    let request = request(search, credentials).await?.header(ACCEPT, "application/json");
    let response = request.send().await.map_err(|error| root_cause(&error))?;
    let status = response.status();
    let (body, _) = web::body(response, MAX_ANSWER_BYTES).await?;
    let body = encoding_rs::UTF_8.decode(&body).0;
    match (status, search.service.engine) {
        (StatusCode::OK, _) => search.results(&body.parse().map_err(|_| "its answer is not JSON")?),
        (StatusCode::FORBIDDEN, Engine::SearXNG) => {
            Err(format!("{status}. Its settings.yml must list json under search.formats"))
        }
        _ => Err(format!("{status}: {}", clip(credentials.redact(&body).trim(), MAX_EXCUSE_BYTES))),
    }
}

async fn request(search: &Search<'_>, credentials: &Credentials) -> Result<RequestBuilder, String> {
    let SearchService { engine, address, key_name } = search.service;
    let key = |prefix| key_header(credentials, key_name.as_deref().unwrap_or_default(), prefix);
    let base = address.trim().trim_end_matches('/').trim_end_matches("/search");
    let path = if *engine == Engine::Brave { "res/v1/web/search" } else { "search" };
    let url =
        Url::parse(&format!("{base}/{path}")).ok().filter(|it| it.scheme().starts_with("http"));
    let url = url.ok_or("its address must start with http:// or https://")?;
    let (http, local, query) = (Http::default(), is_local(base), search.with_operators());
    Ok(match engine {
        Engine::Tavily => {
            http.post(url, local).await?.header(AUTHORIZATION, key("Bearer ")?).json(&json!({
                "query": search.query,
                "max_results": MAX_RESULTS,
                "include_domains": search.allowed,
                "exclude_domains": search.blocked,
            }))
        }
        Engine::Brave => {
            let count = MAX_RESULTS.to_string();
            let query = [("q", &*query), ("count", &count), ("text_decorations", "false")];
            http.get(url, local).await?.header("X-Subscription-Token", key("")?).query(&query)
        }
        Engine::SearXNG => http.get(url, local).await?.query(&[("q", &*query), ("format", "json")]),
    })
}
