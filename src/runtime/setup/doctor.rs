//! `wych doctor` and `/doctor`. Without `--live`, only a model server on this machine is contacted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::load::{self, Sources};
use super::{machine, off_loop, servers};
use crate::agent::{Limits, find_fallback, find_model};
use crate::domain::settings::{Grant, Layers};
use crate::domain::setup::Health::{Fault, Good, Warning};
use crate::domain::setup::{Check, Found, Loaded};
use crate::domain::{Api, Model, Settings};
use crate::host::http::Http;
use crate::providers::Trial;
use crate::runtime::launch::{block_on, print};
use crate::runtime::model::Models;

const LIVE_PATIENCE: Duration = Duration::from_secs(180);

/// Returns the exit code: 1 if something stops wych from working.
pub fn doctor(model: Option<String>, is_live: bool, trusts_all: bool) -> Result<u8, String> {
    let subject = Subject::Named(model);
    let checks = block_on(examine(Sources::locate(trusts_all)?, subject, is_live))?;
    checks.iter().try_for_each(|check| print(&format!("{} {}", check.label(), check.finding)))?;
    Ok(checks.iter().any(|check| check.health == Fault).into())
}

/// The model to examine.
pub enum Subject {
    InUse(Arc<Model>),
    /// With no name, the one that wych would start with.
    Named(Option<String>),
}

pub async fn examine(sources: Sources, subject: Subject, is_live: bool) -> Vec<Check> {
    let credentials = sources.credentials.clone();
    let (mut checks, model, mut rest) = off_loop(move || {
        let mut checks = vec![Good.of("Version", format!("wych {}", env!("CARGO_PKG_VERSION")))];
        let model = match configuration(&sources, &mut checks) {
            Ok((settings, found)) => {
                let model = model(subject, &settings, &found, &mut checks);
                checks.extend(crate::runtime::voice::doctor::checks(&sources, &settings, &found));
                model
            }
            Err(why) => {
                checks.push(Fault.of("Settings", why));
                None
            }
        };
        (checks, model, machine::checks(&sources.wych_home))
    })
    .await;
    if let Some(model) = model {
        let endpoint = &model.endpoint;
        if endpoint.is_local() && endpoint.api != Api::AnthropicMessages {
            let host = endpoint.host();
            checks.push(match servers::list(endpoint, &Http::default(), &credentials).await {
                Ok(models) => Good.of("Server", format!("{host} lists {}", models.join(", "))),
                Err(why) => Warning.of("Server", format!("{host}: {why}. Is it running?")),
            });
        }
        if is_live {
            checks.push(live(model, Models::new(credentials)).await);
        }
    }
    checks.append(&mut rest);
    checks
}

fn configuration(sources: &Sources, checks: &mut Vec<Check>) -> Result<(Settings, Found), String> {
    let Loaded { files, found, warnings } = sources.load()?;
    let paths = files.iter().map(|file| &file.path).filter(|path| path.exists());
    let paths: Vec<_> = paths.map(|path| path.display().to_string()).collect();
    let read =
        if paths.is_empty() { "No files; the defaults apply".into() } else { paths.join(", ") };
    let settings =
        Layers { files, run: load::for_this_run(serde_json::Value::Null)? }.settings()?;
    checks.push(Good.of("Settings", read));
    checks.extend(warnings.into_iter().map(|warning| Warning.of("Settings", warning)));
    for ignored in Grant::summary(&found.withheld, &sources.project) {
        checks.push(Warning.of("Trust", format!("Ignored until you /trust it: {ignored}")));
    }
    Ok((settings, found))
}

fn model(
    subject: Subject,
    settings: &Settings,
    found: &Found,
    checks: &mut Vec<Check>,
) -> Option<Arc<Model>> {
    let limits = Limits::default();
    let find = |name: Option<String>| {
        find_model(name.or(settings.model.clone()).as_deref(), settings, found, &limits)
    };
    let model = match subject {
        Subject::InUse(model) if model.is_set() => Ok(model),
        Subject::InUse(_) => find(None).map(Arc::new),
        Subject::Named(name) => find(name).map(Arc::new),
    };
    checks.push(match &model {
        Ok(model) => {
            let key = model.endpoint.key_name.as_ref().and_then(|it| found.keys.get_key_value(it));
            let key = key.map_or("no key".into(), |(name, source)| format!("{name} from {source}"));
            Good.of("Model", format!("{} at {}, with {key}", model.name(), model.endpoint.host()))
        }
        Err(why) => Fault.of("Model", why),
    });
    checks.extend(find_fallback(settings, found, &limits).err().map(|it| Warning.of("Model", it)));
    model.ok()
}

async fn live(model: Arc<Model>, models: Models) -> Check {
    let started = Instant::now();
    let ask = async |request| {
        let reply = models.request(request, mpsc::channel(1).0).await;
        reply.map_err(|error| error.message)
    };
    let round_trip = async {
        let mut trial = Trial::new(model, uuid::Uuid::new_v4().as_fields().0);
        let call = ask(trial.request()).await?;
        trial.answer(call)?;
        trial.judge(&ask(trial.request()).await?)
    };
    match tokio::time::timeout(LIVE_PATIENCE, round_trip).await {
        Ok(Ok(())) => {
            let seconds = started.elapsed().as_secs_f64();
            Good.of(
                "Live",
                format!("The model called a tool and read its result in {seconds:.1} s"),
            )
        }
        Ok(Err(why)) => Fault.of("Live", why),
        Err(_) => Fault.of("Live", format!("No answer in {} s.", LIVE_PATIENCE.as_secs())),
    }
}
