//! Asks before a large conversation is sent again after its cache has expired.

use crate::agent::window::size::short;
use crate::agent::{CACHE_LIFETIME, Core};
use crate::domain::{Prompt, Usage};
use crate::slash;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};
use crate::ui::transcript::Level;

#[derive(Clone, Copy, Debug)]
enum Choice {
    Send,
    Compact,
    StartOver,
}

/// The prompts that wait for the answer.
#[derive(Debug)]
struct Held(Vec<Prompt>);

/// Holds back the prompts that are about to start a turn, if the user should see the cost first.
pub fn guard(core: &mut Core, screen: &mut Screen) {
    if core.agent.turn().is_some() || core.agent.inbox().is_empty() {
        return;
    }
    let (tokens, limit) = (core.agent.fill().tokens, core.shared.settings.cold_warning_tokens);
    let is_cold =
        core.record.is_started() && core.now.since(core.record.meta.updated) > CACHE_LIFETIME;
    let model = &core.agent.setup.model;
    let uncached = Usage { input_tokens: tokens, ..Usage::default() };
    let rewritten = Usage { cache_creation_input_tokens: tokens, ..Usage::default() };
    let cost = model.cost(&uncached).zip(model.cost(&rewritten)).map(|(a, b)| a.max(b));
    if !is_cold || limit == 0 || tokens < limit || cost == Some(0.0) {
        return;
    }
    let price = cost.map_or("at the full price".into(), |usd| format!("for about ${usd:.2}"));
    let intro = format!(
        "After this pause the provider has probably dropped its cache, so it would read all {} \
         tokens again, {price}.",
        short(tokens)
    );
    let items = [
        Item::new("Send", Choice::Send).detail("Keeps everything"),
        Item::new("Compact, then send", Choice::Compact).detail("Pays for a summary instead"),
        Item::new("Start a new conversation", Choice::StartOver)
            .detail("Keeps your prompt as a draft"),
    ];
    let picker = Picker::menu("This is a large conversation", items).intro(intro);
    screen.overlays.open(picker, Held(core.agent.withdraw()));
}

impl Handler for Held {
    type Widget = Picker<Choice>;

    fn handle(&mut self, picked: Picked<Choice>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        let (run, is_sent) = match picked {
            Picked::Chosen(Choice::Send) => (None, true),
            Picked::Chosen(Choice::Compact) => (slash::run("/compact", core, screen), true),
            // The new conversation opens a moment later, so a prompt sent now would miss it.
            Picked::Chosen(Choice::StartOver) => (slash::run("/clear", core, screen), false),
            Picked::Cancelled => (None, false),
            _ => return Flow::Stay,
        };
        let failure = run.and_then(Result::err);
        if !is_sent || failure.is_some() {
            failure.into_iter().for_each(|why| screen.transcript.note(Level::Error, why));
            screen.composer.restore(&self.0.drain(..).map(|it| it.text).collect::<Vec<_>>());
            return Flow::Close;
        }
        // The turn is about to say so anyway, and the question must not come again.
        core.record.meta.updated = core.now;
        self.0.drain(..).for_each(|prompt| core.agent.prompt(prompt));
        Flow::Close
    }
}
