//! The agent loop as a pure machine.
//!
//! Handlers only record facts; [`Agent::advance`] alone picks the next step. History only grows,
//! except through [`window`], and every tool call in it gets exactly one result.

mod batch;
mod briefing;
mod cache;
mod call;
mod configure;
mod context;
mod core;
mod event;
mod extract;
mod fallback;
pub mod goal;
pub mod hooks;
mod ledger;
mod manner;
mod mcp;
mod mcp_prompt;
mod memory;
mod pending;
mod plan;
mod prepare;
pub mod prompt;
mod record;
mod repeats;
mod reply;
mod request;
mod retry;
mod sandbox;
mod side;
mod skills;
mod surroundings;
mod switch;
mod tasks;
mod title;
pub mod tree;
mod turn;
pub mod undo;
pub mod window;

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::core::Core;
pub use briefing::Briefing;
pub use cache::{CACHE_LIFETIME, Miss};
pub use call::{Answer, Approval, Call, Stage, keep_live_output};
pub use configure::{find_fallback, find_model};
pub use context::{Context, Limits, Output, Shared};
pub use event::{Ending, Event};
pub use extract::Extractor;
pub use ledger::{Ledger, Spend};
pub use memory::Memory;
pub use pending::Pending;
pub use record::{Record, Saving};
pub use request::{Part, Request};
pub use retry::Retry;
pub use side::{Purpose, SideCall};
pub use tasks::{Task, Tasks};
pub use title::MAX_TITLE_CHARS;
pub use turn::{Phase, Turn};

use crate::domain::{
    Block, Compacted, Delta, Effort, Message, Model, ModelError, OpId, Outcome, Prompt, Reply,
    Role, Stamp,
};
use crate::tools::Toolset;

/// What an agent is made of. `system` and `tools` never change within a conversation, because
/// prompt caches and thinking signatures are bound to them.
#[derive(Clone, Debug)]
pub struct Setup {
    pub model: Arc<Model>,
    pub system: Arc<str>,
    pub briefing: Briefing,
    pub tools: Toolset,
    pub effort: Option<Effort>,
    pub max_tokens: Option<u64>,
}

/// What the executor has to say about an operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Streamed(Vec<Delta>),
    /// Final, for a request.
    Replied(Result<Reply, ModelError>),
    /// Final, for paths.
    Resolved(Vec<PathBuf>),
    /// New output from a running tool.
    Progress(String),
    /// Final, for a tool.
    Finished(Outcome),
    /// Final, for a hook.
    Hooked(crate::domain::hooks::Ran),
    /// Final, for work on a worktree.
    Git(Result<crate::domain::worktree::Done, String>),
}

#[derive(Debug)]
pub struct Agent {
    pub setup: Setup,
    history: Vec<Arc<Message>>,
    /// Only the latest, so that memory levels off. The session's files have the others.
    compactions: Vec<Compacted>,
    memory: Memory,
    /// The user's words that wait for the next step.
    inbox: Vec<Prompt>,
    /// wych's words that wait for the next step.
    notices: Vec<String>,
    /// The latest notice on each topic that stays true, to be said again after a compaction.
    standing: Vec<(&'static str, String)>,
    /// Hooks whose words the next request waits for.
    firings: std::collections::VecDeque<hooks::Firing>,
    turn: Option<Turn>,
    pursuit: Option<goal::Pursuit>,
    cache: cache::Cache,
    side_calls: Vec<(Purpose, Request)>,
}

impl Agent {
    /// Starts in `dir`, wherever an earlier run of the same history had moved to.
    pub fn new(
        setup: Setup,
        dir: PathBuf,
        history: Vec<Arc<Message>>,
        mut compactions: Vec<Compacted>,
    ) -> Self {
        Self {
            setup,
            memory: Memory::of(&history, dir),
            history,
            compactions: compactions.pop().into_iter().collect(),
            inbox: Vec::new(),
            notices: Vec::new(),
            standing: Vec::new(),
            firings: Default::default(),
            turn: None,
            pursuit: None,
            cache: cache::Cache::default(),
            side_calls: Vec::new(),
        }
    }

    pub fn history(&self) -> &[Arc<Message>] {
        &self.history
    }

    /// The compaction that can be undone.
    pub fn compacted(&self) -> Option<&Compacted> {
        self.compactions.last()
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn inbox(&self) -> &[Prompt] {
        &self.inbox
    }

    /// The turn under way, if any.
    pub fn turn(&self) -> Option<&Turn> {
        self.turn.as_ref()
    }

    pub fn is_idle(&self) -> bool {
        self.turn.is_none() && self.inbox.is_empty()
    }

    /// The reply that is streaming in.
    pub fn request(&self) -> Option<&Request> {
        match &self.turn.as_ref().filter(|turn| !turn.is_compacting())?.phase {
            Phase::Requesting(request) => Some(request),
            _ => None,
        }
    }

    /// The calls of the last reply, while any is unfinished.
    pub fn calls(&self) -> &[Call] {
        match self.turn.as_ref().map(|turn| &turn.phase) {
            Some(Phase::Working(batch)) => batch.calls(),
            _ => &[],
        }
    }

    /// Whether one of those waits for this operation.
    fn is_waiting_for(&self, op: OpId) -> bool {
        self.calls().iter().any(|call| call.op() == Some(op))
    }

    /// When [`advance`](Self::advance) next has something to do without a message.
    pub fn deadline(&self) -> Option<Stamp> {
        let side_calls = self.side_calls.iter().map(|(_, request)| request.deadline());
        side_calls.chain(self.turn.as_ref().and_then(Turn::deadline)).min()
    }

    /// Starts a turn or, during one, steers it at the next step.
    pub fn prompt(&mut self, prompt: impl Into<Prompt>) {
        self.inbox.push(prompt.into());
    }

    /// Takes back the prompts that have not been sent.
    pub fn withdraw(&mut self) -> Vec<Prompt> {
        std::mem::take(&mut self.inbox)
    }

    /// Tells the model something with the next message.
    pub fn notify(&mut self, text: String) {
        self.notices.push(text);
    }

    /// As [`notify`](Self::notify), for what stays true until the next notice on the same `topic`.
    /// It outlives compactions.
    pub fn brief(&mut self, topic: &'static str, text: String) {
        self.standing.retain(|(it, _)| *it != topic);
        self.standing.push((topic, text.clone()));
        self.notify(text);
    }

    /// Adds a message from elsewhere to the history of an idle agent, without starting a turn.
    pub fn seed(&mut self, role: Role, text: String, cx: &mut Context) {
        self.append(Message { role, ..Message::user(vec![Block::text(text)]) }, cx);
    }

    /// Records a report. One about an unknown operation is dropped.
    pub fn receive(&mut self, op: OpId, report: Report, cx: &mut Context) {
        if let Report::Streamed(deltas) = &report {
            deltas.iter().for_each(|delta| self.heed(delta, cx));
        }
        if let Some((_, request)) = self.side_calls.iter_mut().find(|(_, it)| it.op == op) {
            return request.receive(report, cx);
        }
        match self.turn.as_mut().map(|turn| &mut turn.phase) {
            Some(Phase::Requesting(request)) if request.op == op => request.receive(report, cx),
            Some(Phase::Working(batch)) => batch.receive(op, report),
            _ => {}
        }
    }

    /// Takes from a stream what outlasts its request.
    fn heed(&mut self, delta: &Delta, cx: &mut Context) {
        match delta {
            Delta::Learned(model) if model.name() == self.setup.model.name() => {
                self.setup.model = Arc::clone(model);
            }
            Delta::Warning(text) => cx.emit(Event::Warned(text.clone())),
            _ => {}
        }
    }

    /// Records the user's answer to the approval `id`.
    fn answer(&mut self, id: OpId, answer: Answer, cx: &mut Context) {
        let Some(turn) = &mut self.turn else { return };
        let Phase::Working(batch) = &mut turn.phase else { return };
        if !batch.answer(id, &answer, cx) {
            return;
        }
        match answer {
            Answer::Once | Answer::Always | Answer::Replies(_) => {}
            Answer::Amended(_) | Answer::Refused(_) => {}
            Answer::No => turn.stop(Ending::Declined),
            Answer::Instead(text) => {
                batch.abandon(cx);
                self.prompt(text);
            }
        }
    }

    fn reconsider(&mut self) {
        if let Some(Turn { phase: Phase::Working(batch), .. }) = &mut self.turn {
            batch.reconsider();
        }
    }

    pub fn interrupt(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.stop(Ending::Cancelled);
        }
    }

    fn append(&mut self, message: Message, cx: &mut Context) {
        let message = Arc::new(message);
        self.memory.recall(&message);
        self.history.push(Arc::clone(&message));
        cx.emit(Event::Appended(message));
    }
}
