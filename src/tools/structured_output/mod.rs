//! `StructuredOutput`: takes the final answer in the shape that the user asked for. Its schema is
//! the user's, so it is not a row among the built-in tools.

use serde_json::Value;

use super::text::clip;
use crate::domain::{Fact, Outcome, ToolSpec};

pub const NAME: &str = "StructuredOutput";
const DESCRIPTION: &str = "Deliver your final answer, as this tool's arguments. Call it once, \
    when the work is finished: a program reads this and nothing else that you write.";

const MAX_PROBLEMS: usize = 20;
const MAX_PROBLEM_BYTES: usize = 400;

pub fn spec(schema: Value) -> ToolSpec {
    ToolSpec { name: NAME.to_owned(), description: DESCRIPTION.to_owned(), schema }
}

#[derive(Clone, Debug)]
pub struct OutputSchema(jsonschema::Validator);

impl OutputSchema {
    pub fn new(schema: &Value) -> Result<Self, String> {
        if schema["type"] != "object" {
            return Err(r#"the schema must have "type": "object" at its top level"#.to_owned());
        }
        let validator = jsonschema::options().should_validate_formats(true).build(schema);
        validator.map(Self).map_err(|error| format!("not a valid JSON Schema: {}", explain(&error)))
    }

    pub fn check(&self, value: &Value) -> Outcome {
        let errors = self.0.iter_errors(value).take(MAX_PROBLEMS);
        let problems: String = errors.map(|error| format!("\n- {}", explain(&error))).collect();
        if problems.is_empty() {
            Outcome::ok("Accepted.").with(Fact::Output(value.clone()))
        } else {
            Outcome::error(format!(
                "This does not fit the schema. Fix it and call again:{problems}"
            ))
        }
    }
}

/// The library's wording opens with the value, which can be long enough to crowd out the reason.
fn explain(error: &jsonschema::ValidationError) -> String {
    let value = error.instance().to_string();
    let reason = error.masked_with(clip(&value, MAX_PROBLEM_BYTES));
    match error.instance_path().as_str() {
        "" => reason.to_string(),
        path => format!("at {path}: {reason}"),
    }
}
