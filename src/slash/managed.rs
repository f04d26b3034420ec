//! `/managed-agents`: changes the setting of that name, and reports on it.

use std::num::NonZeroU32;

use serde_json::{Value, json};

use super::{Command, Completion, first_word};
use crate::agent::Core;
use crate::agent::tree::MAX_RUNNING;
use crate::domain::amounts::dollars;
use crate::domain::settings::{Change, Dollars, Edit, ManagedAgents, Scope, Split};

const KEY: &str = "managed_agents";

const ACTIONS: [(&str, &str); 9] = [
    ("status", "The configuration, and what has been spent"),
    ("enable", "Make the main agent a manager"),
    ("disable", "Stop that, and keep the configuration"),
    ("presets", "List the presets"),
    ("preset", "Take a preset, and enable it"),
    ("configure", "Set one parameter"),
    ("budget", "Set the total in dollars; 0 clears it"),
    ("setup", "How to set it up"),
    ("reset", "Remove the configuration"),
];

const PARAMETERS: [(&str, &str); 6] = [
    ("manager-model", "PROVIDER/MODEL"),
    ("executor-model", "PROVIDER/MODEL"),
    ("executor-turns", "N"),
    ("concurrent", "N"),
    ("isolation", "on|off"),
    ("budget-split", "shared|percentage:N|fixed:MANAGER:EXECUTOR"),
];

/// A name, the manager's model and the executors'.
const PRESETS: [[&str; 3]; 6] = [
    ["anthropic-tiered", "anthropic/claude-opus-5-6", "anthropic/claude-sonnet-5-6"],
    ["anthropic-budget", "anthropic/claude-sonnet-5-6", "anthropic/claude-haiku-5-5"],
    ["openai-tiered", "openai/gpt-6.3-astra", "openai/gpt-6.2-sol"],
    ["openai-budget", "openai/gpt-6.2-sol", "openai/gpt-6-luna"],
    ["google-tiered", "gemini/gemini-4-argon", "gemini/gemini-4-hydrogen"],
    ["cross-provider", "anthropic/claude-opus-5-6", "openai/gpt-6.1-terra"],
];

pub static COMMAND: Command = Command {
    name: "managed-agents",
    arguments: "[action]",
    help: "Have a manager model delegate to executors",
    complete: |typed, _, _| match typed.split_once(' ').map(|(action, _)| action) {
        Some("preset") => {
            PRESETS.map(|it| Completion::new(format!("preset {}", it[0]), crew(it))).into()
        }
        Some("configure") => PARAMETERS
            .map(|(name, value)| Completion::new(format!("configure {name}"), value))
            .into(),
        _ => ACTIONS.map(|(name, help)| Completion::new(name, help)).into(),
    },
    run: Some(run),
    ..Command::BARE
};

fn run(arguments: &str, core: &mut Core) -> Result<String, String> {
    let values = match first_word(arguments) {
        ("" | "status", "") => return Ok(status(core)),
        ("presets", "") => return Ok(presets()),
        ("setup", "") => return Ok(setup()),
        ("reset", "") => {
            let change = Change { key: KEY.into(), edit: Edit::Unset };
            core.change_setting(Some(Scope::User), change)?;
            let source = core.layers.source(KEY).map(|file| file.path.display());
            return Ok(source.map_or("The configuration is removed.".into(), |path| {
                format!("Yours is removed, but {path} still configures managed agents.")
            }));
        }
        (action @ ("enable" | "disable"), "") => json!({ "enabled": action == "enable" }),
        ("preset", name) => preset(name)?,
        ("configure", rest) => parameter(rest)?,
        ("budget", usd) => {
            json!({ "budget": usd.parse::<Dollars>().map_err(|why| format!("budget: {why}"))? })
        }
        _ => return Err(format!("/managed-agents takes {}.", ACTIONS.map(|it| it.0).join(", "))),
    };
    save(&values, core).map(|()| status(core))
}

/// Fails, and changes nothing, if managed agents would be on and could not work.
fn save(values: &Value, core: &mut Core) -> Result<(), String> {
    let with_values = |mut all: Value| {
        values.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        all
    };
    let terms = with_values(json!(core.shared.settings.managed_agents));
    let terms: ManagedAgents = serde_json::from_value(terms).map_err(|why| why.to_string())?;
    if terms.enabled {
        core.find_crew(&terms)?;
    }
    let own = core.layers.file(Scope::User).map_or(&core.layers.run, |file| &file.values);
    core.save_setting(KEY, with_values(own[KEY].clone()))
}

fn preset(name: &str) -> Result<Value, String> {
    let preset = PRESETS.iter().find(|preset| preset[0].eq_ignore_ascii_case(name));
    let [_, manager, executor] = preset.ok_or_else(|| format!("Name a preset.\n{}", presets()))?;
    let ManagedAgents { executor_turns, concurrent, isolation, budget_split, .. } =
        Default::default();
    Ok(json!({
        "enabled": true,
        "manager_model": manager,
        "executor_model": executor,
        "executor_turns": executor_turns,
        "concurrent": concurrent,
        "isolation": isolation,
        "budget_split": budget_split,
    }))
}

fn parameter(arguments: &str) -> Result<Value, String> {
    let (name, text) = first_word(arguments);
    let known = PARAMETERS.iter().find(|it| it.0 == name);
    let (_, form) = known.ok_or_else(|| format!("Name a parameter.\n{}", parameters()))?;
    let count = |most| text.parse::<NonZeroU32>().ok().filter(|it| it.get() as usize <= most);
    let value = match (name, text.to_lowercase().as_str()) {
        (_, "") => Err(format!("expected {form}")),
        ("executor-turns", _) => {
            count(usize::MAX).map(|it| json!(it)).ok_or("expected a number above 0".into())
        }
        ("concurrent", _) => {
            count(MAX_RUNNING).map(|it| json!(it)).ok_or(format!("expected 1 to {MAX_RUNNING}"))
        }
        ("isolation", "on" | "true") => Ok(true.into()),
        ("isolation", "off" | "false") => Ok(false.into()),
        ("isolation", _) => Err("expected on or off".into()),
        ("budget-split", _) => text.parse::<Split>().map(|it| json!(it)).map_err(Into::into),
        _ => Ok(text.into()),
    };
    Ok(json!({ name.replace('-', "_"): value.map_err(|why| format!("{name}: {why}."))? }))
}

fn crew([_, manager, executor]: [&str; 3]) -> String {
    format!("{manager} manages {executor}")
}

fn presets() -> String {
    PRESETS.map(|preset| format!("{}: {}", preset[0], crew(preset))).join("\n")
}

fn parameters() -> String {
    PARAMETERS.map(|(name, value)| format!("/managed-agents configure {name} {value}")).join("\n")
}

fn setup() -> String {
    format!(
        "Take one of these with /managed-agents preset NAME:\n{}\n\nOr set both models and what \
         else you need, then /managed-agents enable:\n{}\n/managed-agents budget DOLLARS",
        presets(),
        parameters()
    )
}

fn status(core: &Core) -> String {
    let terms = &core.shared.settings.managed_agents;
    let ManagedAgents { executor_turns, concurrent, budget_split, .. } = terms;
    let switch = |is_on| if is_on { "on" } else { "off" };
    let model = |name: &Option<String>| name.clone().unwrap_or_else(|| "not set".into());
    let cap = |usd: f64| if usd.is_finite() { dollars(usd) } else { "no limit".into() };
    let caps = terms.caps();
    let shares = match budget_split {
        Split::Shared => String::new(),
        Split::Percentage(_) if !terms.has_budget() => " (of a total that is not set)".into(),
        Split::Percentage(_) => {
            format!(" (manager {}, executors {})", cap(caps.manager), cap(caps.executors))
        }
        Split::Fixed(..) => {
            format!(" (manager {}, each executor {})", cap(caps.manager), cap(caps.each_executor))
        }
    };
    let mut lines = vec![
        format!("Managed agents are {}.", switch(terms.enabled)),
        format!("Manager: {}", model(&terms.manager_model)),
        format!(
            "Executors: {}, {executor_turns} turns each, {concurrent} at once, isolation {}",
            model(&terms.executor_model),
            switch(terms.isolation)
        ),
        format!("Budget: {}, split {budget_split}{shares}", cap(caps.total)),
    ];
    let spent = core.tree.management.spent(&core.shared).map(|spent| spent.map(dollars));
    lines
        .extend(spent.map(|[manager, executors]| {
            format!("Spent: manager {manager}, executors {executors}")
        }));
    let is_named = terms.manager_model.is_some() && terms.executor_model.is_some();
    lines.extend((terms.enabled || is_named).then(|| core.find_crew(terms).err()).flatten());
    lines.join("\n")
}
