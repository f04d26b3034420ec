//! Passes the reducer's MCP jobs to the hub, which the first of them starts.

mod commands;
pub mod load;

use std::sync::Arc;

use tokio::sync::mpsc::{Sender, UnboundedSender, unbounded_channel};
use tokio::sync::watch;

pub use self::commands::{Mcp, McpScope, mcp};
use super::executor::Executor;
use super::setup::load::Sources;
use crate::app::Msg;
use crate::domain::mcp::{Done, Job};
use crate::domain::{OpId, Outcome, ToolJob};
use crate::host::browser;
use crate::host::mcp::{Hub, SignIn, Surroundings};
use crate::host::shell::Shell;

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
        let hub = self.hub.take().map_or_else(|| self.start(executor), Ok)?;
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

    fn start(&self, executor: &Executor) -> std::io::Result<Hub> {
        let has_browser = self.has_screen || browser::chosen().is_some();
        let sign_in = if has_browser { SignIn::Browser } else { SignIn::Print };
        let ((outbox, mut news), (go, wait)) = (unbounded_channel(), std::sync::mpsc::channel());
        let (inbox, head_start) = (self.inbox.clone(), executor.head_start());
        tokio::spawn(async move {
            head_start.await;
            drop(go);
            while let Some(done) = news.recv().await {
                drop(inbox.send(Msg::Mcp(done)).await);
            }
        });
        Hub::start(self.sources.surroundings(executor.shell(), sign_in, outbox), wait)
    }
}

impl Sources {
    fn surroundings(
        &self,
        shell: Arc<Shell>,
        sign_in: SignIn,
        outbox: UnboundedSender<Done>,
    ) -> Surroundings {
        let Self { project, home, wych_home, credentials, servers, .. } = self.clone();
        let tell = Box::new(move |done| drop(outbox.send(done)));
        let (configs, roots) = (servers.configs, watch::Sender::new(vec![project.clone()]));
        Surroundings { shell, credentials, configs, project, roots, home, wych_home, sign_in, tell }
    }
}
