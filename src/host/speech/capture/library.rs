//! Records through the system's audio library. Everything here blocks.

use std::fmt::Display;
use std::sync::mpsc;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Data, Error, ErrorKind, FromSample, SampleFormat, SizedSample};
use tokio_util::sync::CancellationToken;

use super::{Captured, OTHER_WAYS, PATIENCE, Sink, not_found};
use crate::domain::voice::Device;
use crate::host::speech::resample::Converter;

pub fn devices() -> Result<Vec<Device>, String> {
    let all = cpal::default_host().input_devices();
    let all = all.map_err(|error| format!("Cannot list the microphones: {error}"))?;
    let device =
        |it: cpal::Device| Some(Device { id: it.id().ok()?.to_string(), name: it.to_string() });
    Ok(all.filter_map(device).collect())
}

pub fn find(id: Option<&str>) -> Result<cpal::Device, String> {
    let host = cpal::default_host();
    match id {
        Some(id) => {
            id.parse().ok().and_then(|it| host.device_by_id(&it)).ok_or_else(|| not_found(id))
        }
        None => {
            let none = |why: &dyn Display| format!("No microphone: {why} {OTHER_WAYS}");
            let device =
                host.default_input_device().ok_or_else(|| none(&"the system has none."))?;
            // ALSA always has a default, and only opening it shows whether it records.
            device.default_input_config().map_err(|error| none(&error))?;
            Ok(device)
        }
    }
}

pub fn record(id: Option<String>, sink: &Sink, stop: &CancellationToken) -> Result<(), String> {
    let device = find(id.as_deref())?;
    let unusable = |why: String| format!("The microphone, {device}, cannot be used: {why}");
    let failed = |error: Error| unusable(error.to_string());
    let config = device.default_input_config().map_err(failed)?;
    let convert = match config.sample_format() {
        SampleFormat::F32 => floats::<f32>,
        SampleFormat::F64 => floats::<f64>,
        SampleFormat::I8 => floats::<i8>,
        SampleFormat::I16 => floats::<i16>,
        SampleFormat::I24 => floats::<cpal::I24>,
        SampleFormat::I32 => floats::<i32>,
        SampleFormat::U8 => floats::<u8>,
        SampleFormat::U16 => floats::<u16>,
        other => return Err(unusable(format!("its samples are {other}."))),
    };
    let converter = Converter::new(config.sample_rate() as usize, config.channels().into());
    let mut converter = converter.map_err(unusable)?;

    // The library's thread must not be held up, so it only hands the samples over.
    let (hand_over, arrivals) = mpsc::channel();
    let complain = hand_over.clone();
    let stream = device.build_input_stream_raw(
        config.config(),
        config.sample_format(),
        move |data, _| drop(hand_over.send(Ok(convert(data)))),
        move |error| match error.kind() {
            ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied => {}
            _ => drop(complain.send(Err(error))),
        },
        Some(PATIENCE),
    );
    let stream = stream.map_err(failed)?;
    stream.play().map_err(failed)?;
    drop(sink.send(Captured::Opened(None)));

    let mut hear = |samples: Vec<f32>| drop(sink.send(Captured::Samples(converter.push(&samples))));
    let mut result = Ok(());
    while result.is_ok() && !stop.is_cancelled() {
        let arrival = arrivals.recv_timeout(PATIENCE).map_err(|_| "it sends nothing.".to_owned());
        result = arrival.and_then(|it| it.map_err(|error| error.to_string())).map(&mut hear);
    }
    drop(stream);
    arrivals.try_iter().flatten().for_each(hear);
    drop(sink.send(Captured::Samples(converter.finish())));
    result.map_err(|why| format!("The microphone, {device}, was lost: {why}"))
}

fn floats<T: SizedSample>(data: &Data) -> Vec<f32>
where
    f32: FromSample<T>,
{
    data.as_slice::<T>().unwrap_or_default().iter().map(|it| it.to_sample()).collect()
}
