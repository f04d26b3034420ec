//! Made-up audio.

use std::f32::consts::TAU;

/// Passes for speech: five syllables a second, of a 220 Hz tone.
pub fn babble(seconds: f32, rate: usize) -> Vec<f32> {
    let times = (0..(seconds * rate as f32) as usize).map(|it| (it % rate) as f32 / rate as f32);
    times.map(|at| if at % 0.2 < 0.16 { 0.3 * (TAU * 220.0 * at).sin() } else { 0.0 }).collect()
}

pub fn silence(seconds: f32, rate: usize) -> Vec<f32> {
    vec![0.0; (seconds * rate as f32) as usize]
}

/// The same 16-bit samples in each channel.
pub fn wav(samples: &[f32], rate: u32, channels: u16) -> Vec<u8> {
    let size = 2 * samples.len() as u32 * u32::from(channels);
    let mut bytes = [b"RIFF", &(36 + size).to_le_bytes()[..], b"WAVEfmt \x10\0\0\0\x01\0"].concat();
    bytes.extend(channels.to_le_bytes());
    bytes.extend([rate, 2 * rate * u32::from(channels)].map(u32::to_le_bytes).concat());
    bytes.extend([2 * channels, 16].map(u16::to_le_bytes).concat());
    bytes.extend([b"data", &size.to_le_bytes()[..]].concat());
    for sample in samples {
        (0..channels).for_each(|_| bytes.extend(((sample * 32767.0) as i16).to_le_bytes()));
    }
    bytes
}
