//! Fetches a Whisper model from Hugging Face. A file gets its name only once it is whole, and a
//! download that was cut off goes on where it ended.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use data_encoding::HEXLOWER;
use reqwest::header::{ETAG, LOCATION, RANGE};
use reqwest::{Response, StatusCode, Url};
use ring::digest::{Context, SHA256};
use tokio::time::timeout;

use crate::domain::is_local;
use crate::domain::voice::Weights;
use crate::host::http::{Http, root_cause};
use crate::host::private;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TENSORS: &str = "model.safetensors";
const FILES: [&str; 3] = [CONFIG, TOKENIZER, TENSORS];

/// Names a mirror, as it does for Hugging Face's own clients.
const HUB_VARIABLE: &str = "HF_ENDPOINT";
const HUB: &str = "https://huggingface.co";
const MAX_REDIRECTS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(120);

/// The first of a model's files that is not in `folder`.
pub fn missing(folder: &Path) -> Option<&'static str> {
    FILES.into_iter().find(|name| !folder.join(name).is_file())
}

/// `progress` hears each new percentage of the weights.
pub async fn download(
    http: &Http,
    weights: &Weights,
    mut progress: impl FnMut(u8),
) -> Result<(), String> {
    let hub = std::env::var(HUB_VARIABLE).ok().filter(|it| !it.is_empty());
    let (hub, model) = (hub.as_deref().unwrap_or(HUB).trim_end_matches('/'), &weights.name);
    while let Some(name) = missing(&weights.folder) {
        let url = Url::parse(&format!("{hub}/openai/{model}/resolve/main/{name}"));
        let url = url.map_err(|error| format!("{HUB_VARIABLE}: {error}."))?;
        let (host, mut last) = (url.host_str().unwrap_or_default().to_owned(), None);
        let tell = |percent| {
            if name == TENSORS && last.replace(percent) != Some(percent) {
                progress(percent);
            }
        };
        let fetched = fetch(http, url, &weights.folder.join(name), tell).await;
        fetched.map_err(|why| format!("Cannot download {model} from {host}: {why}."))?;
    }
    Ok(())
}

async fn fetch(http: &Http, url: Url, path: &Path, mut tell: impl FnMut(u8)) -> Result<(), String> {
    let part = path.with_added_extension("part");
    let local = |error: io::Error| format!("{}: {error}", part.display());
    let mut file = private::append(&part).map_err(local)?;
    if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        return Err("another wych is downloading it".into());
    }
    let mut have = file.metadata().map_err(local)?.len();
    let (mut response, mut digest) = request(http, url.clone(), have).await?;
    if response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
        (response, digest) = request(http, url, 0).await?;
    }
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => have = private::cut(&file, &part, 0).map(|()| 0).map_err(local)?,
        status => return Err(format!("it answered {status}")),
    }
    let total = have + response.content_length().unwrap_or(u64::MAX / 200);
    while let Some(chunk) = patiently(response.chunk()).await? {
        file.write_all(&chunk).map_err(local)?;
        have += chunk.len() as u64;
        tell((100 * have / total.max(1)) as u8);
    }
    if let Some(expected) = digest {
        // On Windows, only the handle that holds a lock can read the file.
        let copy = if cfg!(windows) { file.try_clone() } else { File::open(&part) };
        let found = tokio::task::spawn_blocking(move || sha256(copy?)).await;
        if found.map_err(|error| error.to_string())?.map_err(local)? != expected {
            fs::remove_file(&part).map_err(local)?;
            return Err("the file arrived damaged, and was deleted".into());
        }
    }
    fs::rename(&part, path).map_err(local)
}

/// Also returns the file's SHA-256, if the hub names it. Large files are on another host, to which
/// [`Http`] would not follow; no key travels here.
async fn request(
    http: &Http,
    mut url: Url,
    from: u64,
) -> Result<(Response, Option<String>), String> {
    let mut digest = None;
    for hop in 0..MAX_REDIRECTS {
        let mut request = http.get(url.clone(), is_local(url.as_str())).await?;
        if from > 0 {
            request = request.header(RANGE, format!("bytes={from}-"));
        }
        let response = patiently(request.send()).await?;
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        // The other host's own tag may be another kind of hash.
        let own = header(ETAG.as_str()).filter(|_| hop == 0 && response.status().is_success());
        let tag = header("x-linked-etag").or(own).map(|tag| tag.trim_matches('"').to_lowercase());
        digest = digest.or(tag.filter(|tag| tag.len() == 2 * SHA256.output_len()));
        let Some(next) = header(LOCATION.as_str()).filter(|_| response.status().is_redirection())
        else {
            return Ok((response, digest));
        };
        let is_as_safe = |next: &Url| next.scheme() == "https" || next.scheme() == url.scheme();
        url = url.join(next).ok().filter(is_as_safe).ok_or("it redirects to an unsafe address")?;
    }
    Err("it redirects too often".into())
}

async fn patiently<T>(work: impl Future<Output = reqwest::Result<T>>) -> Result<T, String> {
    let result = timeout(PATIENCE, work).await.map_err(|_| "it stopped answering")?;
    result.map_err(|error| root_cause(&error))
}

fn sha256(mut file: File) -> io::Result<String> {
    file.rewind()?;
    let mut hash = Context::new(&SHA256);
    let mut block = vec![0; 1 << 20];
    while let count @ 1.. = file.read(&mut block)? {
        hash.update(&block[..count]);
    }
    Ok(HEXLOWER.encode(hash.finish().as_ref()))
}
