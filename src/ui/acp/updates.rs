//! `session/update`: the conversation as it goes on, and whatever has changed around it.

use std::mem;

use serde_json::{Value, json};

use super::calls::Calls;
use super::{Abilities, choices, rpc};
use crate::agent::tree::Charter;
use crate::agent::{Core, Event};
use crate::domain::settings::Level;
use crate::domain::{Block, Cmd, Endpoint, Entry, Message, Role, Todo};
use crate::policy::Mode;
use crate::ui::client::{Offers, Piece, Streamed, line};
use crate::ui::context;
use crate::ui::export::fenced;

#[derive(Debug)]
pub struct Updates {
    pub(super) calls: Calls,
    pub(super) servers: Vec<(Endpoint, Vec<String>)>,
    abilities: Abilities,
    offers: Offers,
    streamed: Streamed,
    /// Chunks with the same number are one message.
    message: u64,
    /// They wait for the editor to learn the session's id.
    warnings: Vec<String>,
    /// `None` until then.
    known: Option<Known>,
}

/// What the editor was last told.
#[derive(Debug, Default)]
struct Known {
    choices: Choices,
    title: String,
    todos: Vec<Todo>,
    usage: (u64, u64, f64),
    commands: Vec<String>,
}

#[derive(Debug, Default, PartialEq)]
struct Choices {
    mode: Mode,
    model: String,
    effort: Option<Level>,
    servers: usize,
}

impl Updates {
    pub(super) fn new(abilities: Abilities, offers: Offers) -> Self {
        let (calls, servers, streamed, warnings) = Default::default();
        Self { calls, servers, abilities, offers, streamed, message: 0, warnings, known: None }
    }

    /// The state that a session is opened with. The rest follows as updates.
    pub(super) fn open(&mut self, core: &Core) -> Value {
        self.known = Some(Known { choices: self.choices(core), ..Known::default() });
        let options = choices::options(&self.servers, core);
        json!({ "modes": choices::modes(core), "configOptions": options })
    }

    /// Shows the conversation so far, as if it were happening.
    pub(super) fn replay(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        // A turn under way goes on under the ids that its calls get here.
        self.calls.abandon();
        self.streamed = Streamed::default();
        for message in core.session().unabridged() {
            if message.role == Role::User {
                self.message += 1;
                let said = message.content.iter().filter_map(spoken);
                send(said.map(|content| self.chunk("user_message_chunk", content)), core, cmds);
            }
            self.show(message, core, cmds);
        }
        if core.is_idle() {
            send(self.calls.abandon(), core, cmds);
        }
    }

    pub fn observe(&mut self, event: &Event, core: &Core, cmds: &mut Vec<Cmd>) {
        match event {
            Event::Appended(message) => self.show(message, core, cmds),
            Event::Retrying(retry) => self.warn(retry.to_string()),
            Event::Warned(text) => self.warn(text.clone()),
            Event::Edited(Entry::Compaction { record, .. }) => {
                self.notice("info", &context::compacted(record), core, cmds);
            }
            _ => {}
        }
    }

    /// A subagent's words are for the agent that called it, so only its calls show.
    pub fn observe_child(&mut self, by: &Charter, event: &Event, core: &Core, cmds: &mut Vec<Cmd>) {
        match event {
            Event::Appended(message) => {
                send(self.calls.observe(message, Some(by), core), core, cmds);
            }
            Event::Warned(text) => self.warn(text.clone()),
            _ => {}
        }
    }

    pub fn warn(&mut self, text: String) {
        self.warnings.push(text);
    }

    /// wych's own words, as a message of their own.
    pub fn say(&mut self, text: &str, core: &Core, cmds: &mut Vec<Cmd>) {
        self.message += 1;
        // Editors that know no message ids join all chunks up.
        let text = format!("\n\n{}\n\n", fenced("", text));
        let chunk = self.chunk("agent_message_chunk", json!({ "type": "text", "text": text }));
        send([chunk], core, cmds);
    }

    fn notice(&mut self, severity: &str, text: &str, core: &Core, cmds: &mut Vec<Cmd>) {
        if !self.abilities.has_notices {
            return self.say(text, core, cmds);
        }
        send(
            [json!({ "sessionUpdate": "notice", "severity": severity, "title": text })],
            core,
            cmds,
        );
    }

    pub(super) fn sync(&mut self, core: &Core, cmds: &mut Vec<Cmd>) {
        let Some(mut known) = self.known.take() else { return };
        for warning in mem::take(&mut self.warnings) {
            self.notice("warning", &warning, core, cmds);
        }
        match core.agent.request() {
            Some(request) => {
                let pieces = self.streamed.advance(request);
                self.stream(pieces, core, cmds);
            }
            None => self.streamed = Streamed::default(),
        }
        send(self.calls.advance(core), core, cmds);
        send(self.changes(&mut known, core), core, cmds);
        self.known = Some(known);
    }

    fn show(&mut self, message: &Message, core: &Core, cmds: &mut Vec<Cmd>) {
        if message.role == Role::Assistant {
            let pieces = self.streamed.finish(message);
            self.stream(pieces, core, cmds);
        }
        send(self.calls.observe(message, None, core), core, cmds);
    }

    fn stream(&mut self, pieces: Vec<Piece>, core: &Core, cmds: &mut Vec<Cmd>) {
        for Piece { text, is_thinking, starts_block } in pieces {
            self.message += u64::from(starts_block);
            let kind = if is_thinking { "agent_thought_chunk" } else { "agent_message_chunk" };
            send([self.chunk(kind, json!({ "type": "text", "text": text }))], core, cmds);
        }
    }

    fn chunk(&self, kind: &str, content: Value) -> Value {
        let id = format!("message-{}", self.message);
        json!({ "sessionUpdate": kind, "messageId": id, "content": content })
    }

    fn choices(&self, Core { agent, shared, .. }: &Core) -> Choices {
        let (model, servers) = (agent.setup.model.name(), self.servers.len());
        Choices { mode: shared.policy.mode, model, effort: shared.settings.effort, servers }
    }

    fn changes(&self, known: &mut Known, core: &Core) -> Vec<Value> {
        let mut updates = Vec::new();
        let mut add = |kind: &str, mut update: Value| {
            update["sessionUpdate"] = kind.into();
            updates.push(update);
        };
        let before = mem::replace(&mut known.choices, self.choices(core));
        if before.mode != known.choices.mode {
            add("current_mode_update", json!({ "currentModeId": known.choices.mode }));
        }
        if before != known.choices {
            let options = choices::options(&self.servers, core);
            add("config_option_update", json!({ "configOptions": options }));
        }
        if renew(&mut known.title, &core.record.meta.title) {
            add("session_info_update", json!({ "title": known.title }));
        }
        if renew(&mut known.todos, &core.agent.memory().todos) {
            let entries = known.todos.iter().map(
                |it| json!({ "content": it.content, "status": it.status, "priority": "medium" }),
            );
            add("plan", json!({ "entries": entries.collect::<Vec<_>>() }));
        }
        let (fill, cost) = (core.agent.fill(), core.record.cost_usd(&core.shared.ledger));
        if renew(&mut known.usage, &(fill.tokens, fill.window, cost)) {
            let cost =
                core.agent.setup.model.price.map(|_| json!({ "amount": cost, "currency": "USD" }));
            add("usage_update", json!({ "used": fill.tokens, "size": fill.window, "cost": cost }));
        }
        let offers = if core.is_idle() { (self.offers)(core) } else { return updates };
        if renew(&mut known.commands, &offers.iter().map(|it| it.name.clone()).collect()) {
            let commands = offers.into_iter().map(|it| {
                let input = (!it.arguments.is_empty()).then(|| json!({ "hint": it.arguments }));
                json!({ "name": it.name, "description": it.help, "input": input })
            });
            let commands: Vec<_> = commands.collect();
            add("available_commands_update", json!({ "availableCommands": commands }));
        }
        updates
    }
}

/// True if `known` was out of date.
fn renew<T: Clone + PartialEq>(known: &mut T, now: &T) -> bool {
    let is_stale = known != now;
    if is_stale {
        known.clone_from(now);
    }
    is_stale
}

/// What the user sent, without wych's notices.
fn spoken(block: &Block) -> Option<Value> {
    match block {
        Block::Text { text } => Some(json!({ "type": "text", "text": text })),
        Block::Image(it) => {
            Some(json!({ "type": "image", "mimeType": it.media_type, "data": it.data }))
        }
        _ => None,
    }
}

fn send(updates: impl IntoIterator<Item = Value>, core: &Core, cmds: &mut Vec<Cmd>) {
    cmds.extend(updates.into_iter().map(|update| {
        let params = json!({ "sessionId": core.record.meta.id, "update": update });
        line(&rpc::notification("session/update", params))
    }));
}
