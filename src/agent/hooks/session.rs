//! Loads the hooks, keeps their time, and tells them when a session begins and ends.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Firing, Occasion};
use crate::agent::Core;
use crate::domain::Cmd;
use crate::domain::hooks::{self, Hook, Moment, Ran};

/// How long the end of the program waits for hooks that are still running.
const EXIT_GRACE: Duration = Duration::from_millis(1500);

impl Core {
    /// Takes the hooks from the settings as they now are.
    pub fn load_hooks(&mut self) {
        let files = self.layers.files.iter().map(|file| (&file.values, Some(&file.path)));
        let sources = files.chain([(&self.layers.run, None)]);
        let hooks =
            sources.filter(|_| !self.shared.settings.disable_hooks).flat_map(|(values, path)| {
                let hooks = hooks::read(&values[hooks::KEY]).into_iter();
                hooks.map(move |hook| Arc::new(Hook { source: path.cloned(), ..hook }))
            });
        let known = mem::replace(&mut self.shared.hooks.files, hooks.collect());
        // A project's hooks come only with the user's trust, a moment after the start.
        if self.shared.hooks.started.is_some() {
            let (agent, mut cx) = self.lend();
            let source = if agent.history.is_empty() { "startup" } else { "resume" };
            let (occasion, dir) = (agent.session_start(source, json!({})), &agent.memory.dir);
            let is_new = |hook: &Hook| !known.iter().any(|it| it.action == hook.action);
            let new = cx
                .shared
                .hooks
                .files
                .iter()
                .filter(|it| is_new(it) && occasion.is_for(it, dir, &cx));
            let (new, mut firing): (Vec<_>, _) = (new.cloned().collect(), Firing::default());
            if !new.is_empty() {
                firing.add(new, &occasion, dir, &mut cx);
                agent.firings.push_back(firing);
            }
        }
    }

    /// Ends the hooks that are late, and starts those of a session that has just been taken up.
    pub fn tend_hooks(&mut self) {
        let (agent, mut cx) = self.lend();
        let late = cx.shared.hooks.running.iter().filter(|(_, it)| cx.at >= it.deadline);
        let late: Vec<_> = late.map(|(op, it)| (*op, it.deadline.since(it.started))).collect();
        for (op, time) in late {
            cx.run(Cmd::Cancel(op));
            let ran = Ran::failed(format!("timed out after {} s", time.as_secs_f64()));
            cx.shared.hooks.receive(op, &ran, cx.at);
        }
        if cx.shared.hooks.started.as_ref() == Some(&cx.shared.session) {
            return;
        }
        let left = cx.shared.hooks.started.replace(cx.shared.session.clone());
        let source = match &left {
            _ if !agent.history.is_empty() => "resume",
            Some(_) => "clear",
            None => "startup",
        };
        // Those of `hooks.json` are for the program's start and end only.
        let flat = if left.is_none() { json!({}) } else { Value::Null };
        if let Some(left) = left {
            let current = mem::replace(&mut cx.shared.session, left);
            Firing::start(&[session_end(source, Value::Null)], &agent.memory.dir, &mut cx);
            cx.shared.session = current;
        }
        agent.announce(agent.session_start(source, flat), &mut cx);
    }

    /// Starts the last hooks, once the program is about to end.
    pub fn end_hooks(&mut self) {
        let Some(code) = self.exit.filter(|_| self.is_idle()) else { return };
        let (agent, mut cx) = self.lend();
        if mem::replace(&mut cx.shared.hooks.has_ended, true) {
            return;
        }
        let reason = if cx.shared.can_ask && code == 0 { "prompt_input_exit" } else { "other" };
        let flat = json!({"endReason": if code > 128 { "interrupt" } else { "exit" }});
        let firing = Firing::start(&[session_end(reason, flat)], &agent.memory.dir, &mut cx);
        let others =
            cx.shared.hooks.running.iter_mut().filter(|(op, _)| !firing.ops().any(|it| it == *op));
        others.for_each(|(_, it)| it.deadline = it.deadline.min(cx.at + EXIT_GRACE));
    }

    /// Whether neither an agent nor a hook has anything left to do.
    pub fn may_exit(&self) -> bool {
        self.is_idle() && self.shared.hooks.running.is_empty()
    }
}

fn session_end(reason: &str, flat: Value) -> Occasion<'_> {
    Occasion::new(Moment::SessionEnd, Some(reason), json!({ "reason": reason }), flat)
}
