//! Images: checked and shrunk on the way in, and left out where a server refuses them.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage};
use serde_json::json;
use wych::domain::{Api, Block};
use wych::host::images::load;

use super::Client;
use super::vendors::{MODELS, ask, everywhere};
use crate::harness::Pty;
use crate::mock::{Answer, Provider, call, http_error, say};

pub fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    RgbImage::new(width, height).write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    bytes
}

fn png(side: u32) -> (Vec<u8>, String) {
    let bytes = picture(side, side, ImageFormat::Png);
    let encoded = BASE64_STANDARD.encode(&bytes);
    (bytes, encoded)
}

fn read(name: &str) -> Answer {
    call("Read", json!({"file_path": name}))
}

#[test]
fn every_format_comes_out_in_one_that_all_providers_take() {
    use ImageFormat::{Gif, Jpeg, Png, WebP};
    for (format, media_type) in
        [(Png, "image/png"), (Jpeg, "image/jpeg"), (Gif, "image/png"), (WebP, "image/png")]
    {
        for (size, shown) in [((9, 40), (9, 40)), ((9, 9000), (2, 2000))] {
            let image = load(&picture(size.0, size.1, format)).unwrap();
            assert_eq!((&*image.media_type, (image.width, image.height)), (media_type, shown));
            let sent =
                image::load_from_memory(&BASE64_STANDARD.decode(&*image.data).unwrap()).unwrap();
            assert_eq!((sent.width(), sent.height()), shown);
        }
    }
}

#[test]
fn a_heavy_image_is_compressed() {
    let noise =
        |x: u32, y: u32| xxhash_rust::xxh3::xxh3_64(&(x << 16 | y).to_le_bytes()).to_le_bytes();
    let noisy = RgbImage::from_fn(600, 600, |x, y| image::Rgb(*noise(x, y).first_chunk().unwrap()));
    let mut bytes = Vec::new();
    noisy.write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png).unwrap();
    let image = load(&bytes).unwrap();
    assert!(image.media_type == "image/jpeg" && image.data.len() < 1 << 20, "{image:?}");
}

#[test]
fn a_file_is_judged_by_its_bytes() {
    let provider =
        Provider::script([read("a.png").call("Read", json!({"file_path": "cut.png"})), say("Hm.")]);
    let sandbox = everywhere(&provider);
    sandbox.write("a.png", "<html>Not found</html>");
    sandbox.write("cut.png", &png(64).0[..50]);
    ask(&sandbox, MODELS[0], "Look");
    let results = provider.request(1).tool_results();
    assert!(!results[0].is_error && results[0].text.contains("<html>"), "{results:?}");
    assert!(results[1].is_error && results[1].text.contains("damaged"), "{results:?}");
}

#[test]
fn an_image_that_is_read_reaches_every_protocol() {
    let (bytes, encoded) = png(8);
    for model in [
        "anthropic/claude-opus-5",
        "mistral/mistral-large-4",
        "xai/grok-4.7",
        "gemini/gemini-4-neon",
        "ollama/qwen",
    ] {
        let provider = Provider::script([read("a.png"), say("Black.")]);
        let sandbox = everywhere(&provider);
        sandbox.write("a.png", &bytes);
        ask(&sandbox, model, "Look");
        assert!(provider.request(1).raw.contains(&encoded), "{model}");
    }
}

#[test]
fn an_image_in_a_prompt_reaches_the_model() {
    let (provider, (bytes, encoded)) = (Provider::script([say("Black.")]), png(8));
    let sandbox = everywhere(&provider);
    sandbox.write("a.png", bytes);
    let mut pty = Pty::wych(&sandbox, &["--model", "gemini/gemini-4-neon"]);
    pty.submit("What is in @a.png here?");
    assert!(provider.request(0).raw.contains(&encoded));
}

#[test]
fn only_the_rejected_image_becomes_a_note_also_after_a_resume() {
    let ((good, good_encoded), (bad, bad_encoded)) = (png(8), png(9));
    let mut answers = [read("good.png"), read("bad.png"), say("One."), say("Two.")].into_iter();
    let provider = Provider::new(move |request| match request.raw.contains(&bad_encoded) {
        true => http_error(400, "Could not process image"),
        false => answers.next().unwrap(),
    });
    let sandbox = everywhere(&provider);
    sandbox.write("good.png", good);
    sandbox.write("bad.png", bad);
    let run = sandbox.run(&["--model", MODELS[0], "Look"]);
    assert!(run.stdout == "One.\n" && run.stderr.contains("without the image"), "{run:?}");
    let sent = provider.request(3).raw;
    assert!(sent.contains(&good_encoded) && sent.contains("An image belongs here"));
    assert_eq!(ask(&sandbox, MODELS[0], "Again"), "Two.\n");
}

#[tokio::test]
async fn an_image_that_was_wrongly_blamed_is_sent_again() {
    let blame = || http_error(400, "Bad field near image_url");
    let provider = Provider::script([blame(), blame(), say("Black.")]);
    let (mut client, (bytes, encoded)) = (Client::new(&provider, Api::ChatCompletions), png(8));
    client.follow_with([Block::Image(load(&bytes).unwrap())]).await.unwrap_err();
    client.send().await.unwrap();
    let sent = provider.requests().into_iter().map(|request| request.raw.contains(&encoded));
    assert!(sent.eq([true, false, true]));
}

#[test]
fn a_model_without_vision_is_never_sent_an_image() {
    let (bytes, encoded) = png(8);
    let provider = Provider::script([read("a.png"), say("I cannot see.")]);
    let sandbox = everywhere(&provider);
    sandbox.write("a.png", bytes);
    let run = sandbox.run(&["--model", "deepseek/deepseek-v4-pro", "Look"]);
    assert!(run.stderr.contains("does not take images"), "{run:?}");
    assert!(!provider.request(1).raw.contains(&encoded));
}

#[test]
fn a_piped_image_goes_with_the_prompt() {
    let (provider, (bytes, encoded)) = (Provider::script([say("A square.")]), png(8));
    let sandbox = crate::harness::Sandbox::new(&provider);
    assert!(sandbox.pipe(&["-p"], &bytes).stderr.contains("Give a prompt"));
    assert!(sandbox.pipe(&["what is it?"], &bytes[..40]).stderr.contains("damaged"));
    assert_eq!(sandbox.pipe(&["what is it?"], &bytes).stdout, "A square.\n");
    assert!(provider.requests()[0].raw.contains(&encoded));
}
