//! Which engine transcribes, from the settings and the keys. The chat model has no say in it.

use std::path::Path;

use url::Url;

use super::endpoint::{Lookup, services};
use crate::domain::settings::Transcriber;
use crate::domain::voice::{DEFAULT_MODEL, ENDPOINT_VARIABLE, Engine, MODELS, Server, Weights};
use crate::domain::{Endpoint, Settings, WHISPER_API_KEY};

/// The providers that transcribe, in order of preference, each with its model.
const HOSTED: [(&str, &str); 2] =
    [("openai", "gpt-transcribe"), ("groq", "whisper-large-v3-turbo")];
/// The name that servers which imitate OpenAI take for whichever model they have.
const ANY_MODEL: &str = "whisper-1";
const PATH: &str = "/audio/transcriptions";

/// What a model's name or folder is taken from.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub project: &'a Path,
    pub home: &'a Path,
    pub wych_home: &'a Path,
}

pub fn engine(settings: &Settings, var: Lookup, places: Places) -> Result<Engine, String> {
    let voice = &settings.voice;
    let server = |url: String, model: &str, key_name| {
        let model = voice.server_model.as_deref().unwrap_or(model).to_owned();
        Engine::Server(Server { url, model, key_name })
    };
    let hosted = HOSTED.map(|(name, model)| {
        let service = services(settings, var).find(|service| service.name == name);
        (service.map_or_else(|| Err(format!("There is no {name}.")), |it| it.endpoint()), model)
    });
    let at = |it: Endpoint, model| server(it.base_url + PATH, model, it.key_name);
    // A key for a server that stands in for a provider must not go to the provider, and that
    // server may well not transcribe.
    let mut own = hosted.iter().filter_map(|(endpoint, model)| {
        Some((endpoint.clone().ok().filter(|it| it.is_home_of(&it.provider))?, *model))
    });
    let named = |(endpoint, model): &(Result<Endpoint, String>, &'static str)| {
        Ok(at(endpoint.clone()?, *model))
    };
    match (voice.engine, &voice.url) {
        (Transcriber::Auto | Transcriber::Server, Some(address)) => {
            let url = complete(address)?;
            let is_there = |it: &Endpoint| {
                Url::parse(&it.base_url).is_ok_and(|home| home.origin() == url.origin())
            };
            let owner = own.find(|(endpoint, _)| is_there(endpoint));
            let model = owner.as_ref().map_or(ANY_MODEL, |(_, model)| model);
            let key = var(WHISPER_API_KEY).map(|_| WHISPER_API_KEY.to_owned());
            Ok(server(url.into(), model, key.or(owner.and_then(|(it, _)| it.key_name))))
        }
        (Transcriber::Server, None) => {
            Err(format!("Set {ENDPOINT_VARIABLE} or voice.url to the server's address."))
        }
        (Transcriber::Openai, _) => named(&hosted[0]),
        (Transcriber::Groq, _) => named(&hosted[1]),
        (Transcriber::Auto, None) if let Some((endpoint, model)) = own.next() => {
            Ok(at(endpoint, model))
        }
        (Transcriber::Auto | Transcriber::Device, _) => {
            Ok(Engine::Device(weights(voice.model.as_deref().unwrap_or(DEFAULT_MODEL), places)))
        }
    }
}

/// A bare host is taken for whisper.cpp, and a path that ends in `/v1` for OpenAI's API.
fn complete(address: &str) -> Result<Url, String> {
    let url = Url::parse(address.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        format!("{ENDPOINT_VARIABLE} or voice.url must start with http:// or https://.")
    })?;
    match url.path().trim_end_matches('/') {
        "" => url.set_path("/inference"),
        path if path.ends_with("/v1") => url.set_path(&format!("{path}{PATH}")),
        _ => {}
    }
    Ok(url)
}

fn weights(model: &str, places: Places) -> Weights {
    match MODELS.iter().find(|(size, _)| size.eq_ignore_ascii_case(model)) {
        Some((size, megabytes)) => {
            let name = format!("whisper-{size}");
            let folder = places.wych_home.join("models").join(&name);
            Weights { name, folder, megabytes: Some(*megabytes) }
        }
        None => {
            let in_home = Path::new(model).strip_prefix("~").map(|rest| places.home.join(rest));
            let folder = in_home.unwrap_or_else(|_| places.project.join(model));
            Weights { name: model.into(), folder, megabytes: None }
        }
    }
}
