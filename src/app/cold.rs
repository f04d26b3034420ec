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
        Item::new("Start a new conversation", Choice::StartOver).detail("This one stays saved"),
    ];
    let picker = Picker::menu("This is a large conversation", items).intro(intro);
    screen.overlays.open(picker, Held(core.agent.withdraw()));
}

impl Handler for Held {
    type Widget = Picker<Choice>;

    fn handle(&mut self, picked: Picked<Choice>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        let command = match picked {
            Picked::Chosen(Choice::Send) => None,
            Picked::Chosen(Choice::Compact) => Some("/compact"),
            Picked::Chosen(Choice::StartOver) => Some("/clear"),
            Picked::Cancelled => return self.give_back(screen),
            _ => return Flow::Stay,
        };
        if let Some(Err(why)) = command.and_then(|line| slash::run(line, core, screen)) {
            screen.transcript.note(Level::Error, why);
            return self.give_back(screen);
        }
        // The turn is about to say so anyway, and the question must not come again.
        core.record.meta.updated = core.now;
        self.0.drain(..).for_each(|prompt| core.agent.prompt(prompt));
        Flow::Close
    }
}

impl Held {
    fn give_back(&mut self, screen: &mut Screen) -> Flow {
        screen.composer.restore(&self.0.drain(..).map(|prompt| prompt.text).collect::<Vec<_>>());
        Flow::Close
    }
}
