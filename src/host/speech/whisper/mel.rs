//! The log-mel spectrogram that Whisper hears.

use std::f32::consts::TAU;
use std::sync::Arc;

use candle_core::{Device, Result, Tensor};
use realfft::{RealFftPlanner, RealToComplex};

use crate::domain::voice::RATE;

/// Samples in a frame, and between the starts of two.
const WINDOW: usize = 400;
pub const HOP: usize = 160;
const BINS: usize = WINDOW / 2 + 1;

pub struct Spectrogram {
    fft: Arc<dyn RealToComplex<f32>>,
    hann: Vec<f32>,
    /// Bands by bins.
    filters: Tensor,
}

impl Spectrogram {
    pub fn new(bands: usize) -> Result<Self> {
        let top = to_mel(RATE as f32 / 2.0);
        let edge = |index: usize| to_hertz(top * index as f32 / (bands + 1) as f32);
        let filters = (0..bands).flat_map(|band| {
            let (low, peak, high) = (edge(band), edge(band + 1), edge(band + 2));
            (0..BINS).map(move |bin| {
                let hertz = (bin * RATE / WINDOW) as f32;
                let height = ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak));
                // Each triangle has the same area.
                height.max(0.0) * 2.0 / (high - low)
            })
        });
        Ok(Self {
            fft: RealFftPlanner::new().plan_fft_forward(WINDOW),
            hann: (0..WINDOW)
                .map(|it| 0.5 - 0.5 * (TAU * it as f32 / WINDOW as f32).cos())
                .collect(),
            filters: Tensor::from_vec(filters.collect(), (bands, BINS), &Device::Cpu)?,
        })
    }

    /// Bands by `frames`, with silence after the samples.
    pub fn of(&self, samples: &[f32], frames: usize) -> Result<Tensor> {
        let (mut input, mut output) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut power = Vec::with_capacity(frames * BINS);
        for frame in 0..frames.min((samples.len() + WINDOW) / HOP) {
            for (offset, value) in input.iter_mut().enumerate() {
                // A frame is centred on its time, so the first ones reflect off the start.
                let at = (frame * HOP + offset).abs_diff(WINDOW / 2);
                *value = samples.get(at).unwrap_or(&0.0) * self.hann[offset];
            }
            self.fft.process(&mut input, &mut output).map_err(candle_core::Error::wrap)?;
            power.extend(output.iter().map(|bin| bin.norm_sqr()));
        }
        power.resize(frames * BINS, 0.0);
        let power = Tensor::from_vec(power, (frames, BINS), &Device::Cpu)?;
        let mel = self.filters.matmul(&power.t()?)?.maximum(1e-10_f32)?;
        let log = (mel.log()? * std::f64::consts::LOG10_E)?;
        let floor = log.max_all()?.to_scalar::<f32>()? - 8.0;
        log.maximum(floor)?.affine(0.25, 1.0)
    }
}

/// Slaney's scale is linear up to 1 kHz, which is 15 mel, and then has 27 to each factor of 6.4.
fn to_mel(hertz: f32) -> f32 {
    if hertz < 1000.0 { hertz * 0.015 } else { 15.0 + 27.0 * (hertz / 1000.0).log(6.4) }
}

fn to_hertz(mel: f32) -> f32 {
    if mel < 15.0 { mel / 0.015 } else { 1000.0 * 6.4_f32.powf((mel - 15.0) / 27.0) }
}
