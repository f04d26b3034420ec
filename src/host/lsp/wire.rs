//! The protocol's framing: headers, a blank line, and that many bytes of JSON.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const MAX_HEADER_BYTES: u64 = 8 << 10;
const MAX_MESSAGE_BYTES: usize = 64 << 20;

pub fn frame(mut message: Value) -> Vec<u8> {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into()
}

/// Stray lines, such as a wrapper script prints, are passed over.
pub async fn read(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Value> {
    let (mut line, mut length) = (Vec::new(), None);
    let length = loop {
        line.clear();
        if (&mut *from).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        match (line.strip_prefix("content-length:"), length) {
            (Some(number), _) => length = number.trim().parse::<usize>().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::other(format!("a message is over {} MB", MAX_MESSAGE_BYTES >> 20)));
    }
    let mut body = vec![0; length];
    from.read_exact(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}
