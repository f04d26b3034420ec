//! Moves an idle agent from one session to another.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::{Agent, Context, Core, Record, find_model};
use crate::domain::{Meta, Session, SessionId};

impl Core {
    /// The session as far as the program holds it: with only the latest compaction.
    pub fn session(&self) -> Session {
        let Self { agent, record, .. } = self;
        Session {
            meta: record.meta.clone(),
            system: Some(agent.system()),
            messages: agent.history.clone(),
            compactions: agent.compactions.clone(),
        }
    }

    /// Drawn from the run's seed, so that a replay draws the same one.
    pub fn fresh_session_id(&self) -> SessionId {
        self.drawn_id("")
    }

    /// Differs for each `salt`.
    pub(super) fn drawn_id(&self, salt: &str) -> SessionId {
        let source = format!("{} {} {}{salt}", self.shared.seed, self.now.0, self.record.meta.id);
        uuid::Builder::from_random_bytes(xxh3_128(source.as_bytes()).to_le_bytes())
            .into_uuid()
            .into()
    }

    /// Changes to the model that a session was saved with, unless `--model` or a manager has one.
    pub fn restore_model(&mut self, name: &str) -> Result<(), String> {
        let current = self.agent.setup.model.name();
        let is_chosen =
            self.layers.run.get("model").is_some() || self.shared.settings.managed_agents.enabled;
        if name.is_empty() || name == current || is_chosen {
            return Ok(());
        }
        let model = find_model(Some(name), &self.shared.settings, &self.found, &self.shared.limits)
            .map_err(|why| format!("Going on with {current}, as {name} cannot be used. {why}"))?;
        self.record.meta.model = model.name();
        self.agent.switch_model(Arc::new(model));
        Ok(())
    }

    /// Goes on with `session`, in this folder and with the model in use.
    pub fn switch(&mut self, session: Session) {
        let Meta { model, cwd, .. } = self.record.meta.clone();
        let meta = Meta { model, cwd, ..session.meta.clone() };
        self.record = Record::new(&session, meta.clone(), &self.shared.ledger);
        self.shared.session = meta.id.to_string();
        let (agent, mut cx) = self.lend();
        agent.restart(Session { meta, ..session }, &mut cx);
        self.tree.prune(0);
        self.tree.tournament = None;
        self.introduce();
    }
}

impl Agent {
    fn restart(&mut self, session: Session, cx: &mut Context) {
        while let Some(&(purpose, _)) = self.side_calls.last() {
            self.cancel_aside(purpose, cx);
        }
        let Session { meta, system, messages, compactions } = session;
        self.clear_goal(cx);
        let mut setup = self.setup.clone();
        setup.system = setup.briefing.freeze(system);
        *self = Self::new(setup, meta.cwd, messages, compactions);
    }
}
