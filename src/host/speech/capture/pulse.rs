//! Records through PulseAudio's protocol, which PipeWire speaks too. Everything here blocks.

use std::ffi::CString;
use std::io::{BufReader, Read};
use std::os::unix::net::UnixStream;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    self, AuthParams, AuthReply, ChannelMap, Command, CommandReply, CreateRecordStreamReply,
    GetSourceInfo, Prop, Props, ProtocolError, RecordStreamParams, SampleFormat, SampleSpec,
    SetClientNameReply, SourceInfo, SourceInfoList,
};
use tokio_util::sync::CancellationToken;

use super::{Captured, OTHER_WAYS, PATIENCE, Sink, not_found};
use crate::domain::voice::{Device, RATE};

/// 40 ms. Left to itself, the server gathers seconds of audio before it sends any.
const FRAGMENT_BYTES: u32 = (RATE / 25 * size_of::<f32>()) as u32;
/// What is still on its way when the user stops.
const LAST_FRAGMENTS: usize = 2;
/// On this channel come commands, and on any other audio.
const COMMANDS: u32 = u32::MAX;

pub struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
}

impl Server {
    pub fn connect() -> Result<Self, String> {
        let path = pulseaudio::socket_path_from_env();
        let path = path.ok_or("there is no PulseAudio or PipeWire server on this machine")?;
        let greet = || {
            let socket = UnixStream::connect(&path)?;
            socket.set_read_timeout(Some(PATIENCE))?;
            let mut this = Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION };
            let cookie = pulseaudio::cookie_path_from_env().and_then(|it| std::fs::read(it).ok());
            let reply: AuthReply = this.ask(Command::Auth(AuthParams {
                version: this.version,
                supports_shm: false,
                supports_memfd: false,
                cookie: cookie.unwrap_or_else(|| vec![0; 256]),
            }))?;
            this.version = this.version.min(reply.version);
            let mut props = Props::new();
            props.set(Prop::ApplicationName, c"wych");
            this.ask::<SetClientNameReply>(Command::SetClientName(props))?;
            Ok(this)
        };
        greet().map_err(|error: ProtocolError| {
            format!("the sound server at {} does not answer ({error})", path.display())
        })
    }

    pub fn devices(&mut self) -> Result<Vec<Device>, String> {
        let mut sources: SourceInfoList = self.ask(Command::GetSourceInfoList).map_err(failed)?;
        sources.sort_by_key(|source| source.monitor_of_sink_index.is_some());
        let device =
            |it: &SourceInfo| Device { id: it.name.to_string_lossy().into(), name: name(it) };
        Ok(sources.iter().map(device).collect())
    }

    pub fn describe(&mut self, device: Option<&str>) -> Result<String, String> {
        let source = self.find(device)?;
        doubt(&source, device).map_or(Ok(name(&source)), Err)
    }

    pub fn record(
        mut self,
        device: Option<String>,
        sink: &Sink,
        stop: &CancellationToken,
    ) -> Result<(), String> {
        let source = self.find(device.as_deref())?;
        // The server resamples. Without `no_move`, it would swap a lost microphone for any other
        // source, even one that carries what is being played.
        let stream = RecordStreamParams {
            source_index: Some(source.index),
            sample_spec: SampleSpec {
                format: SampleFormat::Float32Le,
                channels: 1,
                sample_rate: RATE as u32,
            },
            channel_map: ChannelMap::mono(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT_BYTES, ..BufferAttr::default() },
            flags: StreamFlags { adjust_latency: true, no_move: true, ..StreamFlags::default() },
            ..RecordStreamParams::default()
        };
        self.ask::<CreateRecordStreamReply>(Command::CreateRecordStream(stream)).map_err(failed)?;
        drop(sink.send(Captured::Opened(doubt(&source, device.as_deref()))));

        let lost = |why: &str| format!("The microphone, {}, {why}.", name(&source));
        let (mut bytes, mut fragments_left) = (Vec::new(), LAST_FRAGMENTS);
        while fragments_left > 0 {
            let is_audio = self.receive(&mut bytes);
            if !is_audio.map_err(|_| lost("was lost: the sound server stopped sending"))? {
                return Err(lost("was disconnected"));
            }
            let (whole, rest) = bytes.as_chunks();
            drop(
                sink.send(Captured::Samples(
                    whole.iter().map(|it| f32::from_le_bytes(*it)).collect(),
                )),
            );
            bytes = rest.to_vec();
            fragments_left -= usize::from(stop.is_cancelled());
        }
        Ok(())
    }

    /// Adds the next audio to `bytes`. False if the server has ended the stream instead.
    fn receive(&mut self, bytes: &mut Vec<u8>) -> Result<bool, ProtocolError> {
        loop {
            let descriptor = protocol::read_descriptor(&mut self.socket)?;
            let mut body = Vec::new();
            (&mut self.socket).take(descriptor.length.into()).read_to_end(&mut body)?;
            if descriptor.channel != COMMANDS {
                bytes.extend(body);
                return Ok(true);
            }
            let command = Command::read_tag_prefixed(&mut &body[..], self.version);
            if let Ok((_, Command::RecordStreamKilled(_))) = command {
                return Ok(false);
            }
        }
    }

    fn find(&mut self, device: Option<&str>) -> Result<SourceInfo, String> {
        let named = device.map(|name| CString::new(name).unwrap_or_default());
        let wanted = Some(named.unwrap_or_else(|| protocol::DEFAULT_SOURCE.into()));
        let found = self.ask(Command::GetSourceInfo(GetSourceInfo { name: wanted, index: None }));
        let source: SourceInfo = found.map_err(|error| match (error, device) {
            (ProtocolError::ServerError(_), Some(device)) => not_found(device),
            (ProtocolError::ServerError(_), None) => {
                format!("No microphone: the sound server has none. {OTHER_WAYS}")
            }
            (error, _) => failed(error),
        })?;
        if source.muted {
            return Err(format!("The microphone, {}, is muted.", name(&source)));
        }
        Ok(source)
    }

    fn ask<T: CommandReply>(&mut self, command: Command) -> Result<T, ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), 0, &command, self.version)?;
        Ok(protocol::read_reply_message(&mut self.socket, self.version)?.1)
    }
}

/// With no microphone, the default source is a copy of the speakers.
fn doubt(source: &SourceInfo, chosen: Option<&str>) -> Option<String> {
    let is_unmeant = source.monitor_of_sink_index.is_some() && chosen.is_none();
    is_unmeant.then(|| format!("{} is no microphone: it hears only what is played.", name(source)))
}

fn name(source: &SourceInfo) -> String {
    source.description.as_ref().unwrap_or(&source.name).to_string_lossy().into()
}

fn failed(error: ProtocolError) -> String {
    format!("The sound server failed: {error}.")
}
