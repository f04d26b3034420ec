//! Reads WAV, FLAC, MP3 or Ogg Vorbis from a file or a pipe. Everything here blocks.

use std::io::{ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::default::{get_codecs, get_probe};

use super::resample::Converter;

const UNKNOWN: &str = "it is not WAV, FLAC, MP3 or Ogg Vorbis";

/// Hands `each` the audio as 16 kHz mono while it arrives, and stops if that fails.
pub fn decode(
    source: impl Read + Send + Sync + 'static,
    mut each: impl FnMut(Vec<f32>) -> Result<(), String>,
) -> Result<(), String> {
    let stream = MediaSourceStream::new(Box::new(ReadOnlySource::new(source)), Default::default());
    let probe = || get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    // Where overflow is checked, the library panics on a WAV header with too many channels.
    let format = catch_unwind(AssertUnwindSafe(probe)).map_err(|_| UNKNOWN)?;
    let mut format = format.map_err(|error| match error {
        Error::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => error.to_string(),
        Error::DecodeError(fault) => fault.into(),
        _ => UNKNOWN.into(),
    })?;
    let track = format.default_track(TrackType::Audio).ok_or(UNKNOWN)?;
    let (id, codec) = (track.id, track.codec_params.as_ref().and_then(|it| it.audio()));
    let decoder = get_codecs().make_audio_decoder(codec.ok_or(UNKNOWN)?, &Default::default());
    let mut decoder = decoder.map_err(|_| UNKNOWN)?;

    let (mut converter, mut samples) = (None, Vec::new());
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A recorder that writes to a pipe cannot know the length that its header gives.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error.to_string()),
        };
        let audio = match decoder.decode(&packet) {
            Ok(audio) => audio,
            // One damaged packet is a moment lost, and the rest still plays.
            Err(Error::DecodeError(_) | Error::IoError(_)) => continue,
            Err(error) => return Err(error.to_string()),
        };
        let (rate, channels) = (audio.spec().rate() as usize, audio.spec().channels().count());
        let converter = match &mut converter {
            Some(converter) => converter,
            None => converter.insert(Converter::new(rate, channels)?),
        };
        audio.copy_to_vec_interleaved(&mut samples);
        each(converter.push(&samples))?;
    }
    each(converter.ok_or("it holds no audio")?.finish())
}
