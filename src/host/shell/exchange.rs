//! Gives a program its input and collects its output.

use std::io;
use std::process::Output;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::time::sleep;

use super::Child;

/// How long [`Child::output`] waits for pipes that something left in the background holds open.
const TRAILING_OUTPUT: Duration = Duration::from_millis(50);

impl Child {
    /// Gives it `input` and waits for its end. Of each stream, the first `max_bytes` are kept.
    /// To set a time limit or to cancel, drop the future.
    pub async fn output(mut self, input: &[u8], max_bytes: usize) -> io::Result<Output> {
        self.exchange(input, max_bytes).await
    }

    /// As [`output`](Self::output), but dropping the future leaves it to be [stopped](Self::stop).
    pub async fn exchange(&mut self, input: &[u8], max_bytes: usize) -> io::Result<Output> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let (feed, out, err) = (self.stdin.take(), self.stdout.take(), self.stderr.take());
        let talk = async {
            // A program need not read its input.
            let write = async { feed?.write_all(input).await.ok() };
            tokio::join!(
                write,
                keep(out, &mut stdout, max_bytes),
                keep(err, &mut stderr, max_bytes)
            )
        };
        let ended = async {
            _ = self.wait().await;
            sleep(TRAILING_OUTPUT).await;
        };
        tokio::select! {
            biased;
            _ = talk => {}
            () = ended => {}
        }
        Ok(Output { status: self.wait().await?, stdout, stderr })
    }
}

/// Reads to the end even past the cap, as a full pipe would stop the program.
async fn keep(stream: Option<impl AsyncRead + Unpin>, kept: &mut Vec<u8>, max_bytes: usize) {
    let Some(stream) = stream else { return };
    let mut start = stream.take(max_bytes as u64);
    while let Ok(1..) = start.read_buf(kept).await {}
    _ = tokio::io::copy(&mut start.into_inner(), &mut tokio::io::sink()).await;
}
