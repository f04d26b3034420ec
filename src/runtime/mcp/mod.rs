//! Passes the reducer's MCP jobs to the hub, which the first of them starts.

mod commands;
pub mod load;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{Sender, UnboundedSender, unbounded_channel};

pub use self::commands::{Mcp, McpScope, mcp};
use super::executor::Executor;
use super::setup::load::Sources;
use crate::app::Msg;
use crate::domain::mcp::{Done, Job};
use crate::domain::{OpId, Outcome, ToolJob};
use crate::host::browser;
use crate::host::mcp::{Hub, SignIn, Surroundings};
use crate::host::shell::Shell;

/// In the TUI, the first frame and the keys that were typed ahead have the machine to themselves.
pub(super) const HEAD_START: Duration = Duration::from_millis(50);

pub struct Servers {
    sources: Sources,
    inbox: Sender<Msg>,
    has_screen: bool,
    hub: Option<Hub>,
}

impl Servers {
    pub fn new(sources: Sources, inbox: Sender<Msg>, has_screen: bool) -> Self {
        Self { sources, inbox, has_screen, hub: None }
    }

    pub fn run(&mut self, job: Job, executor: &Executor) -> std::io::Result<()> {
        let hub = self.hub.take().map_or_else(|| self.start(executor.shell()), Ok)?;
        self.hub.insert(hub).run(job);
        Ok(())
    }

    pub fn call(&self, op: OpId, job: &ToolJob, executor: &mut Executor) {
        executor.run_elsewhere(op, |progress, cancel| {
            let call = self.hub.as_ref().map(|hub| hub.call(&job.call, progress, cancel));
            async {
                let Some(call) = call else { return Outcome::error("No MCP server is connected.") };
                call.await
            }
        });
    }

    fn start(&self, shell: Arc<Shell>) -> std::io::Result<Hub> {
        let has_browser = self.has_screen || browser::chosen().is_some();
        let sign_in = if has_browser { SignIn::Browser } else { SignIn::Print };
        let ((outbox, mut news), (go, wait)) = (unbounded_channel(), std::sync::mpsc::channel());
        let (inbox, has_screen) = (self.inbox.clone(), self.has_screen);
        // It first runs when the loop waits, which is after a frame.
        tokio::spawn(async move {
            if has_screen {
                tokio::time::sleep(HEAD_START).await;
            }
            drop(go);
            while let Some(done) = news.recv().await {
                drop(inbox.send(Msg::Mcp(done)).await);
            }
        });
        Hub::start(self.sources.surroundings(shell, sign_in, outbox), wait)
    }
}

impl Sources {
    fn surroundings(
        &self,
        shell: Arc<Shell>,
        sign_in: SignIn,
        outbox: UnboundedSender<Done>,
    ) -> Surroundings {
        let Self { project, wych_home, credentials, servers, .. } = self.clone();
        let tell = Box::new(move |done| drop(outbox.send(done)));
        let configs = servers.configs;
        Surroundings { shell, credentials, configs, project, wych_home, sign_in, tell }
    }
}
