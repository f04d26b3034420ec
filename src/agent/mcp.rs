//! Keeps the MCP servers that run in line with those that are wanted, and the model told of them.

use std::path::PathBuf;

use serde_json::Value;

use super::{Agent, Context, Core, Output};
use crate::domain::mcp::{Entry, Job, Origin, Reply, Server, Status};
use crate::domain::{Block, Cmd};
use crate::tools::mcp::{View, notice};

const TOPIC: &str = "mcp";

impl Core {
    /// Connects what the files newly name, and ends what they no longer do.
    pub fn sync_servers(&mut self, before: &[Entry]) {
        let now = self.found.servers.clone();
        let is_dropped = |old: &&Entry| now.iter().all(|new| new.prefix() != old.prefix());
        for entry in before.iter().filter(is_dropped) {
            if !self.has_given(entry) {
                self.remove_server(&entry.name);
            }
        }
        for entry in now.into_iter().filter(|entry| !before.contains(entry)) {
            if !self.has_given(&entry) {
                self.place_server(entry, false);
            }
        }
    }

    /// Tells the servers if the folders are no longer those of `before`.
    pub(super) fn sync_roots(&mut self, before: &[PathBuf]) {
        let now = &self.shared.policy.workspace;
        if now != before && !self.shared.mcp.all.is_empty() {
            self.tend(Job::Roots(now.clone()));
        }
    }

    /// Adds a server for this run, in place of any of that name. `config` has the form of an entry
    /// of `mcpServers`. One that is there already in the same form is left running.
    pub fn add_server(&mut self, name: &str, config: Value) {
        let entry = Entry { name: name.into(), origin: Origin::Given(config), is_disabled: false };
        if self.shared.mcp.all.iter().all(|server| server.entry != entry) {
            self.place_server(entry, false);
        }
    }

    pub fn remove_server(&mut self, name: &str) {
        if let Some(name) = self.shared.mcp.find(name).map(|server| server.entry.name.clone()) {
            self.shared.mcp.all.retain(|server| server.entry.name != name);
            self.tend(Job::Disconnect(name));
        }
    }

    /// Starts it again, and enables it if it was disabled.
    pub fn reconnect_server(&mut self, name: &str, signs_in_anew: bool) -> Result<(), String> {
        let entry = Entry { is_disabled: false, ..self.server(name)?.entry.clone() };
        self.place_server(entry, signs_in_anew);
        Ok(())
    }

    /// For this run.
    pub fn enable_server(&mut self, name: &str, is_enabled: bool) -> Result<(), String> {
        let entry = &self.server(name)?.entry;
        if entry.is_disabled == is_enabled {
            self.place_server(Entry { is_disabled: !is_enabled, ..entry.clone() }, false);
        }
        Ok(())
    }

    /// Answers a server's question.
    pub fn reply_to_server(&mut self, id: u64, reply: Reply) {
        self.shared.mcp.asking.retain(|question| question.id != id);
        self.tend(Job::Answer { id, reply });
    }

    pub fn tend(&mut self, job: Job) {
        self.outputs.push(Output::Cmd(Cmd::Mcp(job)));
    }

    fn server(&self, name: &str) -> Result<&Server, String> {
        let found = self.shared.mcp.find(name);
        found.ok_or_else(|| format!("There is no MCP server `{name}`. /mcp lists them."))
    }

    /// Whether a server from the driving program stands in for `entry`.
    fn has_given(&self, entry: &Entry) -> bool {
        let server = self.shared.mcp.find(&entry.prefix());
        server.is_some_and(|server| matches!(server.entry.origin, Origin::Given(_)))
    }

    fn place_server(&mut self, entry: Entry, signs_in_anew: bool) {
        self.remove_server(&entry.prefix());
        let (link, limits) = (self.shared.ops.fresh(), (&self.shared.settings).into());
        let status = if entry.is_disabled { Status::Disabled } else { Status::Connecting };
        if !entry.is_disabled {
            if self.shared.policy.workspace.len() > 1 {
                self.tend(Job::Roots(self.shared.policy.workspace.clone()));
            }
            self.tend(Job::Connect { link, entry: entry.clone(), limits, signs_in_anew });
            self.shared.mcp.wait_until = Some(self.now + limits.connect);
        }
        let all = &mut self.shared.mcp.all;
        let at = all.partition_point(|server| server.entry.name < entry.name);
        all.insert(at, Server { entry, link, status, offer: None });
    }
}

impl Agent {
    pub fn servers<'a>(&'a self, shared: &'a super::Shared) -> View<'a> {
        View { servers: &shared.mcp, toolset: &self.setup.tools, policy: &shared.policy }
    }

    /// What the model has been told is read from the history, so a resume repeats nothing.
    pub(super) fn announce_servers(&mut self, cx: &Context) {
        let now = notice::lines(self.servers(cx.shared));
        let blocks = self.history.iter().flat_map(|message| &message.content);
        let told = notice::told(blocks.filter_map(|block| match block {
            Block::Notice { text } => Some(&**text),
            _ => None,
        }));
        self.notices.extend(notice::change(told.as_ref(), &now));
        self.standing.retain(|(topic, _)| *topic != TOPIC);
        self.standing.extend((!now.is_empty()).then(|| (TOPIC, notice::whole(&now))));
    }
}
