//! `/goal` and `/plan`.

use super::{Command, Completion, first_word};
use crate::agent::Core;
use crate::agent::goal::{MAX_TURNS, SHELL};
use crate::domain::amounts::short;
use crate::domain::{Goal, GoalStatus};
use crate::tools::goal_complete;

const OPTIONS: [&str; 2] = ["--tokens", "--check"];
const NONE: &str = "There is no goal. /goal OBJECTIVE sets one.";

pub static PLAN: Command = Command {
    name: "plan",
    arguments: "[task]",
    help: "Have the model plan, and change nothing until you approve",
    run: Some(|task, core| {
        core.begin_planning();
        if task.is_empty() {
            return Ok("Plan mode is on. Nothing is changed until you approve a plan.".into());
        }
        core.agent.prompt(task.to_owned());
        Ok(String::new())
    }),
    ..Command::BARE
};

pub static GOAL: Command = Command {
    name: "goal",
    arguments: "[objective]",
    help: "Work until an objective is met; takes --tokens N and --check COMMAND",
    complete: |_, _, _| {
        vec![
            Completion::new("status", "Show the goal"),
            Completion::new("pause", "Stop after this turn"),
            Completion::new("resume", "Go on with it"),
            Completion::new("complete", "Ask for its audit now"),
            Completion::new("clear", "Forget it"),
        ]
    },
    run: Some(run),
    ..Command::BARE
};

fn run(line: &str, core: &mut Core) -> Result<String, String> {
    if !core.shared.settings.goals {
        return Err("Goals are turned off, by WYCH_GOALS or the `goals` setting.".into());
    }
    let Request { words, tokens, check } = Request::parse(line)?;
    let has_options = tokens.is_some() || check.is_some();
    let current = core.agent.goal().cloned().ok_or(NONE);
    let (goal, prompt) = match words.to_lowercase().as_str() {
        "" | "status" | "pause" | "clear" if has_options => {
            return Err("--tokens and --check go with an objective or with `resume`.".into());
        }
        "" | "status" => return Ok(current.map_or_else(Into::into, |goal| status(&goal))),
        "pause" if current.as_ref().is_ok_and(Goal::is_active) => {
            let (agent, mut cx) = core.lend();
            agent.settle_goal(GoalStatus::Paused, &mut cx);
            return Ok("The goal is paused. /goal resume goes on.".into());
        }
        "pause" => return Err("No goal is active.".into()),
        "clear" => {
            let (agent, mut cx) = core.lend();
            agent.clear_goal(&mut cx);
            return current.map(|_| "The goal is cleared.".into()).map_err(Into::into);
        }
        "resume" => (current?, "Go on with the goal.".to_owned()),
        "complete" => (current?, "Audit the goal now, and report it if it is met.".to_owned()),
        _ => (Goal::new(words.into()), words.to_owned()),
    };
    let token_budget = tokens.map(|more| more.saturating_add(goal.tokens)).or(goal.token_budget);
    let goal = Goal { token_budget, check: check.map(Into::into).or(goal.check), ..goal };
    admit(&goal, core)?;
    let told = if has_options {
        status(&Goal { status: GoalStatus::Active, ..goal.clone() })
    } else {
        String::new()
    };
    let (agent, mut cx) = core.lend();
    agent.pursue(goal, prompt, &mut cx);
    Ok(told)
}

fn admit(goal: &Goal, core: &Core) -> Result<(), String> {
    let needed = [goal_complete::NAME].into_iter().chain(goal.check.as_ref().map(|_| SHELL));
    if let Some(tool) = needed.into_iter().find(|tool| !core.agent.setup.tools.offers(tool)) {
        Err(format!("This goal needs the {tool} tool, which is turned off."))
    } else if goal.status == GoalStatus::Complete {
        Err("The goal is complete. /goal OBJECTIVE sets another.".into())
    } else if goal.tokens_left() == Some(0) {
        Err("The goal's tokens are spent. /goal resume --tokens N gives it more.".into())
    } else {
        Ok(())
    }
}

fn status(goal: &Goal) -> String {
    let budget = goal.token_budget.map(|budget| format!(" of {}", short(budget)));
    let check = goal.check.as_ref().map(|command| format!("\nCheck: {command}"));
    format!(
        "Goal ({}): {}\nTurns: {} (it pauses every {MAX_TURNS}). Tokens: {}{}.{}",
        goal.status,
        goal.objective,
        goal.turns,
        short(goal.tokens),
        budget.unwrap_or_default(),
        check.unwrap_or_default(),
    )
}

#[derive(Debug, Default, PartialEq)]
struct Request<'a> {
    words: &'a str,
    tokens: Option<u64>,
    check: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// Options come first or last. One anywhere else would be dropped unseen, and so is refused.
    fn parse(line: &'a str) -> Result<Self, String> {
        let mut request = Self::default();
        request.words = request.options(line)?;
        let places = request.words.match_indices(" --").map(|(at, _)| at);
        let is_tail = |at: &usize| Self::default().options(&request.words[*at..]) == Ok("");
        if let Some(at) = places.take(16).find(is_tail) {
            request.options(&request.words[at..])?;
            request.words = request.words[..at].trim_end();
        }
        let prose = request.words.split('`').step_by(2).flat_map(str::split_whitespace);
        match prose.flat_map(|word| OPTIONS.into_iter().find(|it| starts(word, it))).next() {
            None => Ok(request),
            Some(option) => Err(format!(
                "{option} goes first or last, with a count or a quoted command. If it is part of \
                 the objective, put it between backticks."
            )),
        }
    }

    /// Takes the options at the start of `text`, and returns the rest.
    fn options(&mut self, text: &'a str) -> Result<&'a str, String> {
        let mut rest = text.trim();
        while let Some(option) = OPTIONS.into_iter().find(|it| starts(rest, it)) {
            let text = rest[option.len()..].trim_start_matches('=').trim_start();
            let value;
            (value, rest) = match text.chars().next() {
                Some(quote @ ('"' | '\'')) => text[1..]
                    .split_once(quote)
                    .filter(|(_, rest)| rest.chars().next().is_none_or(char::is_whitespace))
                    .ok_or(format!(
                        "{option} needs its value between two {quote}, with none inside."
                    ))?,
                _ => first_word(text),
            };
            rest = rest.trim_start();
            match option {
                _ if value.trim().is_empty() => return Err(format!("{option} needs a value.")),
                "--check" => self.check = Some(value),
                _ => self.tokens = Some(tokens(value)?),
            }
        }
        Ok(rest)
    }
}

fn starts(text: &str, option: &str) -> bool {
    text.split(|c: char| c == '=' || c.is_whitespace()).next() == Some(option)
}

fn tokens(text: &str) -> Result<u64, String> {
    let number = text.to_lowercase().replace([',', '_'], "");
    let number = number.replace('k', "e3").replace('m', "e6").parse::<f64>().ok();
    let number = number.filter(|number| number.is_finite() && *number >= 1.0);
    number.map(|it| it as u64).ok_or(format!("--tokens takes a count such as 250K, not `{text}`."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_come_first_or_last_and_leave_the_objective_as_typed() {
        for (line, words, tokens, check) in [
            ("--tokens 250K fix it's \"bug\"", "fix it's \"bug\"", Some(250_000), None),
            ("--check='make test' --tokens=1.5m go", "go", Some(1_500_000), Some("make test")),
            ("--check make go", "go", None, Some("make")),
            ("go --check \"a --b\" --tokens 9,000", "go", Some(9_000), Some("a --b")),
            ("make `cargo fmt --check` pass", "make `cargo fmt --check` pass", None, None),
            ("go --check pytest", "go", None, Some("pytest")),
            ("--checksums are wrong", "--checksums are wrong", None, None),
        ] {
            assert_eq!(Request::parse(line), Ok(Request { words, tokens, check }), "{line}");
        }
        for line in [
            "--tokens lots go",
            "--tokens 0 go",
            "--tokens inf go",
            "--check 'a",
            "go --check cargo test",
            "go --tokens 1KB",
            "--check 'a'b' go",
            "--check",
        ] {
            assert!(Request::parse(line).is_err(), "{line}");
        }
    }
}
