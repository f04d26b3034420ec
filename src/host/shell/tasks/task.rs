//! One background command: the end of its output, its monitors, and how it ended.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::Listener;
use super::monitor::{Monitor, Watch};
use crate::domain::tasks::{Cause, MonitorId, News, TaskId};
use crate::host::shell::process::DISCARD_PAUSE;
use crate::host::shell::{Exit, Process, Spill};

/// Of the latest output. The rest is only on disk.
const KEPT_BYTES: usize = 30_000;
const NOTICE_BYTES: usize = 2000;
const MAX_MONITORS: usize = 8;
/// A server gets longer to clean up than an interrupted command does.
const STOP_GRACE: Duration = Duration::from_secs(1);

/// Takes output and whether the command failed, and gives a note to add to it.
pub type Explain = Box<dyn Fn(&str, bool) -> Option<String> + Send + Sync>;

pub struct Task {
    pub id: TaskId,
    explain: Explain,
    state: Mutex<State>,
    /// A monitor has been attached.
    changed: Notify,
    stop: CancellationToken,
    ended: CancellationToken,
}

#[derive(Default)]
struct State {
    kept: Vec<u8>,
    /// May be more than is kept.
    unread: usize,
    saved: Option<PathBuf>,
    monitors: Vec<Monitor>,
    /// How it ended, and whether that is a failure.
    end: Option<(String, bool)>,
    /// Why nobody needs a notice of its end.
    cause: Option<Cause>,
    waiters: usize,
}

/// What has come since the last reading.
pub struct Reading {
    pub output: String,
    /// Bytes before `output` that are only in `saved`.
    pub left_out: usize,
    pub saved: Option<PathBuf>,
    pub note: Option<String>,
    /// `None` while it runs.
    pub how: Option<String>,
}

impl State {
    fn last(&self, bytes: usize) -> &[u8] {
        &self.kept[self.kept.len().saturating_sub(bytes)..]
    }

    fn push(&mut self, chunk: &[u8]) {
        self.monitors.iter_mut().for_each(|monitor| monitor.hear(chunk));
        self.unread += chunk.len();
        self.kept.extend(chunk);
        self.kept.drain(..self.kept.len().saturating_sub(KEPT_BYTES));
    }

    /// With no `now`, all that is left.
    fn matches(&mut self, now: Option<Instant>) -> Vec<News> {
        let news = self.monitors.iter_mut().filter_map(|monitor| monitor.report(now)).collect();
        self.monitors.retain(|monitor| now.is_some() && !monitor.is_spent());
        news
    }
}

impl Task {
    pub(super) fn new(id: TaskId, explain: Explain) -> Self {
        let (state, changed, stop, ended) = Default::default();
        Self { id, explain, state, changed, stop, ended }
    }

    pub fn is_running(&self) -> bool {
        self.state().end.is_none()
    }

    pub fn read(&self) -> Reading {
        let mut state = self.state();
        let unread = std::mem::take(&mut state.unread);
        let output = String::from_utf8_lossy(state.last(unread)).into_owned();
        let (how, has_failed) = state.end.clone().unzip();
        let note = (self.explain)(&output, has_failed == Some(true));
        let left_out = unread.saturating_sub(state.kept.len());
        Reading { output, left_out, saved: state.saved.clone(), note, how }
    }

    /// Waits for its end, until `patience` runs out or `cancel` is set.
    pub async fn wait(&self, patience: Duration, cancel: &CancellationToken) {
        self.state().waiters += 1;
        cancel.run_until_cancelled(timeout(patience, self.ended.cancelled())).await;
        self.state().waiters -= 1;
    }

    /// Begins to end it, with all that it started.
    pub fn stop(&self, cause: Cause) {
        self.state().cause.get_or_insert(cause);
        self.stop.cancel();
    }

    pub(super) fn latest(&self) -> String {
        String::from_utf8_lossy(self.state().last(NOTICE_BYTES)).into_owned()
    }

    /// It first hears what has not been read, as the line that it waits for may be there already.
    pub(super) fn attach(&self, id: MonitorId, watch: Watch) -> Result<(), String> {
        let mut state = self.state();
        if let Some((how, _)) = &state.end {
            return Err(format!("{} {how}. BashOutput has its output.", self.id));
        }
        if state.monitors.len() == MAX_MONITORS {
            return Err(format!("{} has {MAX_MONITORS} monitors. Stop one.", self.id));
        }
        let mut monitor = Monitor::new(id, watch, Instant::now());
        monitor.hear(state.last(state.unread));
        state.monitors.push(monitor);
        self.changed.notify_one();
        Ok(())
    }

    pub(super) fn detach(&self, id: MonitorId) -> bool {
        self.state().monitors.extract_if(.., |monitor| monitor.id == id).count() > 0
    }

    /// Runs until the shell has ended and nothing holds its output open.
    pub(super) async fn follow(
        self: Arc<Self>,
        mut process: Process,
        mut spill: Spill,
        tell: Listener,
    ) {
        while !process.is_over() && !self.stop.is_cancelled() {
            let due = self.state().monitors.iter().filter_map(Monitor::due).min();
            tokio::select! {
                chunk = process.next() => self.keep(&chunk, &mut spill).await,
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
                () = self.changed.notified() => {}
                () = self.stop.cancelled() => {}
            }
            let matches = self.state().matches(Some(Instant::now()));
            for news in matches {
                tell(news).await;
            }
        }
        let end = match process.exit().filter(|_| process.is_over()) {
            Some(Exit::Code(code)) => (format!("exited with code {code}"), code != 0),
            Some(Exit::Signal(signal)) => (format!("was killed by signal {signal}"), true),
            None => {
                self.end(&mut process, &mut spill).await;
                ("was stopped".into(), false)
            }
        };
        process.release(spill);
        for news in self.last_news(end) {
            tell(news).await;
        }
        self.ended.cancel();
    }

    async fn keep(&self, chunk: &[u8], spill: &mut Spill) {
        if chunk.is_empty() {
            return;
        }
        spill.write(chunk).await;
        {
            let mut state = self.state();
            state.push(chunk);
            state.saved = spill.path().map(PathBuf::from);
        }
        if spill.is_cut() {
            sleep(DISCARD_PAUSE).await;
        }
    }

    async fn end(&self, process: &mut Process, spill: &mut Spill) {
        process.terminate().await;
        let deadline = Instant::now() + STOP_GRACE;
        while !process.is_over() && Instant::now() < deadline {
            let chunk = tokio::time::timeout_at(deadline, process.next()).await;
            self.keep(&chunk.unwrap_or_default(), spill).await;
        }
        process.kill().await;
    }

    fn last_news(&self, (how, has_failed): (String, bool)) -> Vec<News> {
        let mut state = self.state();
        state.end = Some((how.clone(), has_failed));
        let mut unread = String::from_utf8_lossy(state.last(state.unread.min(NOTICE_BYTES)));
        if let Some(note) = (self.explain)(&unread, has_failed) {
            unread = format!("{}\n[{note}]", unread.trim_end()).into();
        }
        let unread = unread.into_owned();
        let usual = if state.waiters > 0 { Cause::Awaited } else { Cause::Itself };
        let ended = News::Ended { task: self.id, how, unread, cause: state.cause.unwrap_or(usual) };
        state.matches(None).into_iter().chain([ended]).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}
