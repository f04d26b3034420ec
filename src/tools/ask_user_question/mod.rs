//! `AskUserQuestion`: multiple-choice questions, which the agent holds open until they are answered.

use serde_json::{Value, json};

use super::{Args, Place, Plan, Tool};
use crate::domain::{Offer, Outcome, Question};

pub const NAME: &str = "AskUserQuestion";
const MAX_QUESTIONS: usize = 4;
/// With the two rows that the chooser adds, each still has a digit.
const MAX_OPTIONS: usize = 7;
const ARROW: &str = "\n→ ";

pub(super) const TOOL: Tool = Tool {
    name: NAME,
    description: "Ask the user 1-4 multiple-choice questions, only about decisions that are theirs \
        and that you cannot look up. They can always type another answer.",
    schema,
    plan,
    subject: None,
    gist,
    runner: None,
};

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {"questions": {"type": "array", "items": {
            "type": "object",
            "properties": {
                "question": {"type": "string"},
                "options": {"type": "array", "items": {
                    "type": "object",
                    "properties": {"label": {"type": "string"}, "description": {"type": "string"}},
                    "required": ["label"],
                }},
                "multiSelect": {"type": "boolean"},
            },
            "required": ["question", "options"],
        }}},
        "required": ["questions"],
    })
}

fn plan(args: Args, _: Place) -> Result<Plan, String> {
    let questions = args.list("questions", question)?.ok_or("`questions` is required.")?;
    if !(1..=MAX_QUESTIONS).contains(&questions.len()) {
        return Err(format!("`questions` must hold 1 to {MAX_QUESTIONS} questions."));
    }
    Ok(Plan::Ask(questions))
}

fn question(args: Args) -> Result<Question, String> {
    let options = args.list("options", option)?.unwrap_or_default();
    if options.len() > MAX_OPTIONS {
        return Err(format!("`options` can hold at most {MAX_OPTIONS}."));
    }
    let text = args.required("question")?.into();
    Ok(Question { text, options, allows_many: args.flag("multiSelect")? })
}

fn option(args: Args) -> Result<Offer, String> {
    let description = args.optional("description")?.unwrap_or_default().into();
    Ok(Offer { label: args.required("label")?.into(), description })
}

/// What the model is told.
pub fn answered(questions: &[Question], answers: &[String]) -> Outcome {
    let pairs = questions.iter().zip(answers);
    let pairs = pairs.map(|(question, answer)| format!("{}{ARROW}{answer}", question.text));
    Outcome::ok(pairs.collect::<Vec<_>>().join("\n\n"))
}

fn gist(outcome: &Outcome) -> String {
    let answers = outcome.text.split(ARROW).skip(1).filter_map(|rest| rest.lines().next());
    answers.collect::<Vec<_>>().join(" · ")
}
