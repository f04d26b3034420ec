//! `/cost`: what has been spent, on what, and how well the prompt cache has worked.

use crate::agent::{Core, Ledger, Purpose, Spend};
use crate::domain::Usage;
use crate::domain::amounts::{dollars, short};
use crate::ui::overlay::Text;

pub fn cost(Core { agent, shared, record, .. }: &Core) -> Text {
    let (ledger, model) = (&shared.ledger, &agent.setup.model);
    let mut rows = vec![("Session".to_owned(), dollars(record.cost_usd(ledger)))];
    let waited = ledger.api_time.as_secs_f64();
    rows.push((
        "This run".into(),
        format!("{} · {waited:.1} s waiting for models", dollars(ledger.cost_usd)),
    ));
    if let Some(budget) = shared.limits.max_budget_usd {
        rows.push(("Limit".into(), dollars(budget)));
    }
    if model.price.is_none() {
        rows.push(("Not counted".into(), format!("The price of {} is not known.", model.name())));
    }
    if !ledger.parts.is_empty() {
        rows.extend(heading("Requests in this run"));
        rows.extend(
            ledger.parts.iter().map(|(purpose, spend)| (name(*purpose).into(), line(spend))),
        );
        rows.extend(heading("Prompt cache"));
        rows.extend(cache(ledger));
    }
    Text::Table(rows)
}

fn heading(text: &str) -> [(String, String); 2] {
    [Default::default(), (text.into(), String::new())]
}

fn name(purpose: Option<Purpose>) -> &'static str {
    match purpose {
        None => "Conversation",
        Some(Purpose::Subagent) => "Subagents",
        Some(Purpose::Judge) => "Judge",
        Some(Purpose::Hook) => "Hooks",
        Some(Purpose::Compaction) => "Compaction",
        Some(Purpose::Title) => "Titles",
        Some(Purpose::Memory) => "Memory",
        Some(Purpose::Suggestion) => "Suggestions",
    }
}

fn line(Spend { requests, usage, cost_usd }: &Spend) -> String {
    let (sent, received) = (short(usage.prompt()), short(usage.output_tokens));
    let plural = if *requests == 1 { "" } else { "s" };
    format!(
        "{} · {requests} request{plural} · {sent} tokens in, {received} out",
        dollars(*cost_usd)
    )
}

/// Of the conversation alone, as no other request repeats an earlier one.
fn cache(ledger: &Ledger) -> Vec<(String, String)> {
    let usage = ledger.parts.get(&None).map_or(Usage::default(), |spend| spend.usage);
    let (read, written) = (usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
    if read == 0 && written == 0 {
        return vec![("Hit rate".into(), "0% · the provider has reported no caching".into())];
    }
    let rate = read as f64 * 100.0 / usage.prompt() as f64;
    let hits = format!("{rate:.0}% · {} tokens read, {} written", short(read), short(written));
    let misses = ledger.misses.iter().map(|(cause, (count, tokens))| {
        (format!("Missed {count}×"), format!("{} tokens: {cause}", short(*tokens)))
    });
    [("Hit rate".into(), hits)].into_iter().chain(misses).collect()
}
