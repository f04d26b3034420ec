//! Turns a stream of any rate and number of channels into 16 kHz mono.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

use crate::domain::voice::RATE;

const RATES: RangeInclusive<usize> = 1_000..=768_000;
const CHUNK_FRAMES: usize = 512;

pub struct Converter {
    channels: usize,
    /// `None` if the rate is right already.
    resampler: Option<Fft<f32>>,
    waiting: Vec<f32>,
}

impl Converter {
    pub fn new(rate: usize, channels: usize) -> Result<Self, String> {
        if !RATES.contains(&rate) || channels == 0 {
            return Err(format!("it claims {rate} samples a second in {channels} channels"));
        }
        let resampler =
            (rate != RATE).then(|| Fft::new(rate, RATE, CHUNK_FRAMES, 1, FixedSync::Both));
        let resampler = resampler.transpose().map_err(|error| error.to_string())?;
        Ok(Self { channels, resampler, waiting: Vec::new() })
    }

    /// Takes whole frames, interleaved.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let mixed = samples.chunks_exact(self.channels).map(|frame| {
            let mean = frame.iter().sum::<f32>() / frame.len() as f32;
            if mean.is_finite() { mean.clamp(-1.0, 1.0) } else { 0.0 }
        });
        self.waiting.extend(mixed);
        self.convert()
    }

    /// What the resampler still holds.
    pub fn finish(mut self) -> Vec<f32> {
        let padding = self.resampler.as_ref().map_or(0, |it| 2 * it.input_frames_max());
        self.waiting.resize(self.waiting.len() + padding, 0.0);
        self.convert()
    }

    fn convert(&mut self) -> Vec<f32> {
        let Some(resampler) = &mut self.resampler else { return std::mem::take(&mut self.waiting) };
        let (size, mut converted) = (resampler.input_frames_next(), Vec::new());
        for chunk in self.waiting.chunks_exact(size) {
            let chunk = InterleavedSlice::new(chunk, 1, size).expect("it has that many frames");
            converted.extend(resampler.process(&chunk, None).expect("it fits").take_data());
        }
        self.waiting.drain(..self.waiting.len() / size * size);
        converted
    }
}
