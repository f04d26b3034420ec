//! `WebSearch`: asks the user's search service.

mod run;

use serde_json::{Value, json};
use url::Url;

use super::text::{clip, count};
use super::{Args, Place, Plan, Tool};
use crate::domain::equipment::{Engine, SearchService};
use crate::domain::reach::host_name;
use crate::domain::{Effect, Equipment, Outcome, Reach};

pub const TOOL: Tool = Tool {
    name: "WebSearch",
    description: "Search the web for a `query`. You get titles, addresses and extracts; read a \
        result in full with WebFetch. The query leaves this machine, so keep secrets and private \
        code out of it.",
    schema,
    plan,
    subject: Some("query"),
    gist,
    runner: Some(run::RUNNER),
};

const MAX_RESULTS: usize = 10;
/// Tavily's limit, and Brave's.
const MAX_QUERY_CHARS: usize = 400;
const MAX_EXTRACT_BYTES: usize = 1000;
const MAX_DOMAINS: usize = 10;

fn schema() -> Value {
    let domains = json!({"type": "array", "items": {"type": "string"}});
    json!({
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "allowed_domains": domains,
            "blocked_domains": domains,
        },
        "required": ["query"],
    })
}

struct Search<'a> {
    service: &'a SearchService,
    query: &'a str,
    allowed: Vec<String>,
    blocked: Vec<String>,
}

impl<'a> Search<'a> {
    fn parse(args: Args<'a>, equipment: &'a Equipment) -> Result<Self, String> {
        let unset = "No search service is set up: TAVILY_API_KEY, BRAVE_API_KEY or SEARXNG_URL.";
        let service = equipment.search.as_ref().ok_or(unset)?;
        let query = args.required("query")?;
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(format!("`query` is longer than {MAX_QUERY_CHARS} characters."));
        }
        let (allowed, blocked) =
            (domains(args, "allowed_domains")?, domains(args, "blocked_domains")?);
        Ok(Self { service, query, allowed, blocked })
    }

    /// The query with its domains, in the syntax that search engines share.
    fn with_operators(&self) -> String {
        let allowed: Vec<_> = self.allowed.iter().map(|it| format!("site:{it}")).collect();
        let blocked: String = self.blocked.iter().map(|it| format!(" -site:{it}")).collect();
        format!("{} {}", self.query, allowed.join(" OR ")).trim_end().to_owned() + &blocked
    }

    /// Not every engine behind a service obeys the domains.
    fn admits(&self, url: &Url) -> bool {
        let host = format!(".{}", host_name(url));
        let is_in = |domains: &[String]| domains.iter().any(|it| host.ends_with(&format!(".{it}")));
        (self.allowed.is_empty() || is_in(&self.allowed)) && !is_in(&self.blocked)
    }

    fn results(&self, answer: &Value) -> Result<String, String> {
        let (results, extract) = match self.service.engine {
            // Brave leaves out a kind of result that it has none of.
            Engine::Brave if answer["type"] == "search" && answer["web"].is_null() => {
                (&json!([]), "")
            }
            Engine::Brave => (&answer["web"]["results"], "description"),
            Engine::Tavily | Engine::SearXNG => (&answer["results"], "content"),
        };
        let results = results.as_array().ok_or("its answer holds no list of results")?;
        let entries = results.iter().filter_map(|result| {
            let url = Url::parse(result["url"].as_str()?).ok().filter(|url| self.admits(url))?;
            let [title, extract] = ["title", extract].map(|field| self.plain(&result[field]));
            Some(format!("{title}\n{url}\n{extract}").trim().to_owned())
        });
        let entries: Vec<_> = entries.take(MAX_RESULTS).collect();
        let failed = answer["unresponsive_engines"].as_array().filter(|it| !it.is_empty());
        match failed.filter(|_| results.is_empty()) {
            Some(engines) => {
                Err(format!("no results, and these engines failed: {}", json!(engines)))
            }
            None if entries.is_empty() => Ok("[No results.]".into()),
            None => Ok(entries.join("\n\n")),
        }
    }

    /// A field as one short line. Brave's are HTML.
    fn plain(&self, field: &Value) -> String {
        let mut text = field.as_str().unwrap_or_default().to_owned();
        if self.service.engine == Engine::Brave {
            for (mark, meant) in BRAVE_MARKUP {
                text = text.replace(mark, meant);
            }
        }
        clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_EXTRACT_BYTES).into()
    }
}

const BRAVE_MARKUP: [(&str, &str); 7] = [
    ("<strong>", ""),
    ("</strong>", ""),
    ("&#x27;", "'"),
    ("&quot;", "\""),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
];

fn domains(args: Args, field: &str) -> Result<Vec<String>, String> {
    let domain = |item: Args| {
        let text = item.itself().as_str().unwrap_or_default().trim().trim_start_matches("*.");
        let name = text.split_once("://").map_or(text, |(_, rest)| rest);
        let url = Url::parse(&format!("https://{name}"));
        url.map(|url| host_name(&url)).map_err(|_| "expected a domain, such as docs.rs.".to_owned())
    };
    let domains = args.list(field, domain)?.unwrap_or_default();
    let is_few = domains.len() <= MAX_DOMAINS;
    is_few.then_some(domains).ok_or_else(|| format!("`{field}` takes up to {MAX_DOMAINS} domains."))
}

fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let words = Search::parse(args, place.equipment)?.with_operators();
    Ok(Plan::Run(vec![Effect::Reach(Reach::Search(words))]))
}

fn gist(outcome: &Outcome) -> String {
    let results = outcome.text.split("\n\n").filter(|entry| entry.contains("://")).count();
    if outcome.is_error { String::new() } else { count(results, "result") }
}
