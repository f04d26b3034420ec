//! Fetching a model from a hub that keeps its large files on another host.

use std::fs;

use ring::digest::{SHA256, digest};

use super::{Web, babble, response, wav};
use crate::harness::Sandbox;

const WEIGHTS: &str = "0123456789";
const FETCH: [&str; 5] = ["transcribe", "--download", "--model", "tiny", "speech.wav"];

fn sandbox(store: &Web) -> Sandbox {
    let hash = digest(&SHA256, WEIGHTS.as_bytes());
    let hash: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let moved = format!("location: {}/blob\r\nx-linked-etag: \"{hash}\"\r\n", store.url);
    let hub = Web::start(move |call| match &*call.path {
        "/openai/whisper-tiny/resolve/main/model.safetensors" => response(302, &moved, ""),
        _ => response(200, "", "{}"),
    });
    let sandbox = Sandbox::bare().with("HF_ENDPOINT", &hub.url);
    sandbox.write("speech.wav", wav(&babble(1.0, 8000), 8000, 1));
    sandbox
}

fn saved(sandbox: &Sandbox, name: &str) -> Option<String> {
    fs::read_to_string(sandbox.home.join(".wych/models/whisper-tiny").join(name)).ok()
}

#[test]
fn a_download_goes_on_where_it_was_cut_off() {
    for takes_ranges in [true, false] {
        let store = Web::start(move |call| match call.headers.get("range") {
            None => response(200, "", WEIGHTS).strip_suffix(b"456789").unwrap().into(),
            Some(_) if takes_ranges => response(206, "", &WEIGHTS[4..]),
            Some(_) => response(200, "", WEIGHTS),
        });
        let sandbox = sandbox(&store);
        assert!(sandbox.run(&FETCH).stderr.contains("Cannot download whisper-tiny"));
        assert_eq!(saved(&sandbox, "model.safetensors"), None);
        sandbox.run(&FETCH);
        assert_eq!(saved(&sandbox, "model.safetensors").as_deref(), Some(WEIGHTS));
        sandbox.run(&FETCH);
        assert_eq!((store.calls().len(), &*store.calls()[1].headers["range"]), (2, "bytes=4-"));
    }
}

#[test]
fn a_damaged_download_is_not_kept() {
    let sandbox = sandbox(&Web::start(|_| response(200, "", "9876543210")));
    assert!(sandbox.run(&FETCH).stderr.contains("arrived damaged"));
    assert_eq!(
        ["model.safetensors", "model.safetensors.part"].map(|it| saved(&sandbox, it)),
        [None, None]
    );
}
