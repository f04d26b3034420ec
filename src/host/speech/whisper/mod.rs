//! Whisper on this machine's CPU, from a model in Hugging Face's layout. Everything here blocks.

mod dense;
mod mel;
mod network;
mod tokens;

use std::fs;
use std::path::Path;

use candle_core::utils::with_threadpool;
use candle_core::{DType, Device, Error, Tensor};
use candle_nn::VarBuilder;
use candle_nn::ops::softmax_last_dim;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use self::mel::{HOP, Spectrogram};
use self::network::{Cache, Config, Heard, Network};
use self::tokens::Tokens;
use super::Speech;
use super::download::{CONFIG, TENSORS, TOKENIZER};
use crate::domain::voice::RATE;

/// Whisper was trained on 30 s with silence to fill them, and the encoder's work grows with that
/// window. A clip with this much silence after it, in a window of at least this, does nearly as well.
const PADDING: usize = 2 * RATE;
const MIN_WINDOW: usize = 8 * RATE;
/// Below this mean log-probability of its tokens, a text is doubtful.
const DOUBTFUL: f32 = -1.0;
/// A doubtful text is dropped if the model thinks it this likely that nobody spoke.
const NO_SPEECH: f32 = 0.6;
/// Nobody speaks faster, in any language.
const MAX_TOKENS_A_SECOND: usize = 14;
/// A text that ends in the same tokens this often is caught in a loop.
const LOOP_TURNS: usize = 3;
/// How many times likelier another language must be to take over from the last.
const LANGUAGE_INERTIA: f32 = 8.0;
/// The models with fewer tokens know only English, and take no language.
const MULTILINGUAL_VOCABULARY: usize = 51_865;

type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Whisper {
    config: Config,
    network: Network,
    tokens: Tokens,
    spectrogram: Spectrogram,
    /// Added to the scores, to rule out all that is not speech.
    ban: Tensor,
    /// The token of the last clip's language.
    language: u32,
}

struct Attempt {
    text: Vec<u32>,
    is_sure: bool,
    is_silence: bool,
}

impl Whisper {
    pub fn load(folder: &Path) -> Result<Self, String> {
        let config = read(folder, CONFIG)?;
        let tokens = Tokens::new(read(folder, TOKENIZER)?);
        let tokens = tokens.ok_or_else(|| format!("{TOKENIZER} is not Whisper's"))?;
        Self::assemble(config, tokens, folder).map_err(|error| format!("{TENSORS}: {error}"))
    }

    pub fn knows(&self, language: &str) -> bool {
        self.languages().iter().any(|(code, _)| code == language)
    }

    /// Takes up to 30 s.
    pub fn transcribe(
        &mut self,
        speech: &Speech,
        cancel: &CancellationToken,
    ) -> Result<String, String> {
        let whole = 2 * HOP * self.config.max_source_positions;
        let short = (speech.samples.len() + PADDING).max(MIN_WINDOW).min(whole);
        let mut attempt = |window, is_prompted| {
            // From inside the pool, this thread does the work that the others are too busy to take.
            let attempt = with_threadpool(|| self.attempt(speech, window, is_prompted, cancel));
            attempt.map_err(|error| error.to_string())
        };
        let mut best = attempt(short, true)?;
        // Both the short window and the prompt can lead the model astray.
        if !best.is_sure && !best.is_silence {
            best = attempt(whole, false)?;
        }
        Ok(if best.is_silence { String::new() } else { self.tokens.decode(&best.text) })
    }

    fn assemble(config: Config, tokens: Tokens, folder: &Path) -> Result<Self> {
        let path = folder.join(TENSORS);
        // SAFETY: wych never writes to the file once it has this name, and the map ends with this
        // function. Reading it instead would double the memory that loading takes.
        #[allow(unsafe_code)]
        let tensors =
            unsafe { VarBuilder::from_mmaped_safetensors(&[path], DType::F32, &Device::Cpu)? };
        // Subtitles note sounds as in "[music]", "(sighs)" and "♪", and speakers with ">>".
        // Once it has written one underscore, the model joins ordinary words with more.
        let is_note = |text: &Vec<u8>| {
            text.iter().any(|byte| b"[]()*<>_\n".contains(byte))
                || text.trim_ascii_start().starts_with(&"♪".as_bytes()[..2])
        };
        let is_banned = |id| id != tokens.end as usize && tokens.all().get(id).is_none_or(is_note);
        let ban = (0..config.vocab_size).map(|id| if is_banned(id) { f32::MIN } else { 0.0 });
        Ok(Self {
            network: Network::load(&config, &tensors)?,
            spectrogram: Spectrogram::new(config.num_mel_bins)?,
            ban: Tensor::from_iter(ban, &Device::Cpu)?,
            language: tokens.start + 1,
            config,
            tokens,
        })
    }

    fn is_multilingual(&self) -> bool {
        self.config.vocab_size >= MULTILINGUAL_VOCABULARY
    }

    fn languages(&self) -> Vec<&(String, u32)> {
        let all = self.tokens.languages.iter();
        all.filter(|(code, _)| self.is_multilingual() || code == "en").collect()
    }

    fn attempt(
        &mut self,
        speech: &Speech,
        window: usize,
        is_prompted: bool,
        cancel: &CancellationToken,
    ) -> Result<Attempt> {
        let mel = self.spectrogram.of(&speech.samples, window / (2 * HOP) * 2)?;
        let heard = self.network.encode(&mel)?;
        let Tokens { start, previous, transcribe, no_timestamps, no_speech, .. } = self.tokens;

        let first = self.network.next(&[start], &heard, &mut Cache::default())?;
        let odds: Vec<f32> = softmax_last_dim(&first)?.to_vec1()?;
        let odds = |id: u32| odds.get(id as usize).copied().unwrap_or_default();
        let weight = |(code, id): &(String, u32)| match &speech.language {
            Some(chosen) => f32::from(code == chosen),
            None => odds(*id) * if *id == self.language { LANGUAGE_INERTIA } else { 1.0 },
        };
        let likeliest = self.languages().into_iter().max_by(|a, b| weight(a).total_cmp(&weight(b)));
        self.language = likeliest.map_or(self.language, |(_, id)| *id);

        let is_english = self.languages().iter().any(|it| it.0 == "en" && it.1 == self.language);
        let example = speech.example.as_deref().filter(|_| is_prompted && is_english);
        let prompt = [&speech.prompt(), example.unwrap_or_default()].join(" ");
        let (prompt, mut lead) = (prompt.trim(), Vec::new());
        if is_prompted && !prompt.is_empty() {
            let (prompt, room) = (self.tokens.encode(prompt), self.config.max_target_positions / 3);
            lead.push(previous);
            lead.extend(&prompt[prompt.len().saturating_sub(room)..]);
        }
        lead.push(start);
        if self.is_multilingual() {
            lead.extend([self.language, transcribe]);
        }
        lead.push(no_timestamps);
        let room = self.config.max_target_positions.saturating_sub(lead.len());
        let limit = ((speech.samples.len() / RATE + 1) * MAX_TOKENS_A_SECOND).min(room);
        let (text, is_sure) = self.write(lead, limit, &heard, cancel)?;
        // Given a noise, the model may repeat its prompt.
        let written = self.tokens.decode(&text).trim().to_lowercase();
        let is_echo = |example: String| example.contains(&written) || written.contains(&example);
        let is_sure = is_sure && !example.map(str::to_lowercase).is_some_and(is_echo);
        Ok(Attempt { text, is_sure, is_silence: !is_sure && odds(no_speech) > NO_SPEECH })
    }

    /// Takes the likeliest token each time. Also says whether the text can be trusted.
    fn write(
        &self,
        mut input: Vec<u32>,
        limit: usize,
        heard: &Heard,
        cancel: &CancellationToken,
    ) -> Result<(Vec<u32>, bool)> {
        let (mut text, mut cache, mut log_odds) = (Vec::new(), Cache::default(), 0.0);
        while text.len() < limit {
            if cancel.is_cancelled() {
                candle_core::bail!("cancelled");
            }
            let scores = (self.network.next(&input, heard, &mut cache)? + &self.ban)?;
            let token: u32 = scores.argmax(0)?.to_scalar()?;
            log_odds += softmax_last_dim(&scores)?.get(token as usize)?.to_scalar::<f32>()?.ln();
            let is_sure = !text.is_empty() && log_odds / (text.len() + 1) as f32 > DOUBTFUL;
            if token == self.tokens.end {
                return Ok((text, is_sure));
            }
            text.push(token);
            if let Some(turn) = looping(&text) {
                text.truncate(text.len() - (LOOP_TURNS - 1) * turn);
                // In a short window, the model may start over where it should end.
                let is_whole =
                    text.len() == turn && self.tokens.decode(&text).ends_with(['.', '?']);
                return Ok((text, is_sure && is_whole));
            }
            input = vec![token];
        }
        Ok((text, false))
    }
}

/// The length of what `text` ends by repeating. A word or two may well be said three times.
fn looping(text: &[u32]) -> Option<usize> {
    (4..=text.len() / LOOP_TURNS).find(|turn| {
        let mut turns = text.rchunks(*turn).take(LOOP_TURNS);
        turns.all(|it| it == &text[text.len() - turn..])
    })
}

fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, String> {
    let bytes = fs::read(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    serde_json::from_str(&text).map_err(|error| format!("{name}: {error}"))
}
