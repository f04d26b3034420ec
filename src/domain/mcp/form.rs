//! The fields of the form that a server's schema describes, and what may be entered in each.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub title: String,
    pub description: String,
    pub is_required: bool,
    pub kind: Kind,
    /// At first, the schema's default.
    pub value: Option<Value>,
    schema: Value,
}

/// A choice is a value and its label.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    One(Vec<(Value, String)>),
    Many(Vec<(Value, String)>),
}

impl Field {
    pub fn all(form: &Value) -> Vec<Self> {
        let field = |(name, schema): (&String, &Value)| Self {
            name: name.clone(),
            title: schema["title"].as_str().unwrap_or(name).into(),
            description: schema["description"].as_str().unwrap_or_default().into(),
            is_required: list(&form["required"]).iter().any(|it| it == name),
            kind: match (schema["type"].as_str(), choices(schema)) {
                (Some("array"), _) => Kind::Many(choices(&schema["items"])),
                (_, choices) if !choices.is_empty() => Kind::One(choices),
                (Some("boolean"), _) => {
                    Kind::One(vec![(true.into(), "yes".into()), (false.into(), "no".into())])
                }
                (Some("number" | "integer"), _) => Kind::Number,
                _ => Kind::Text,
            },
            value: schema.get("default").cloned(),
            schema: schema.clone(),
        };
        form["properties"].as_object().into_iter().flatten().map(field).collect()
    }

    /// Takes what the user typed. Nothing clears the field.
    pub fn enter(&mut self, text: &str) -> Result<(), String> {
        let value = match self.kind {
            _ if text.is_empty() => None,
            Kind::Number => Some(Value::Number(text.parse().map_err(|_| "That is no number.")?)),
            _ => Some(text.into()),
        };
        value.iter().try_for_each(|value| self.check(value))?;
        self.value = value;
        Ok(())
    }

    /// Adds a choice to a list, or takes it out.
    pub fn toggle(&mut self, choice: &Value) {
        let mut chosen = self.chosen().to_vec();
        match chosen.iter().position(|it| it == choice) {
            Some(at) => drop(chosen.remove(at)),
            None => chosen.push(choice.clone()),
        }
        self.value = Some(chosen.into());
    }

    pub fn chosen(&self) -> &[Value] {
        match &self.value {
            Some(Value::Array(values)) => values,
            value => value.as_slice(),
        }
    }

    /// Why the form cannot be sent with this field as it is.
    pub fn fault(&self) -> Option<String> {
        match &self.value {
            None => self.is_required.then(|| format!("{} is required.", self.title)),
            Some(value) => self.check(value).err().map(|why| format!("{}: {why}", self.title)),
        }
    }

    pub fn shown(&self) -> String {
        let choices = match &self.kind {
            Kind::One(choices) | Kind::Many(choices) => &choices[..],
            Kind::Text | Kind::Number => &[],
        };
        let label = |value: &Value| {
            let choice = choices.iter().find(|(it, _)| it == value);
            choice.map_or_else(|| text(value), |(_, label)| label.clone())
        };
        self.chosen().iter().map(label).collect::<Vec<_>>().join(", ")
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        // The server checks the answer too, and may understand a schema that wych does not.
        let validator = jsonschema::options().should_validate_formats(true).build(&self.schema);
        validator.map_or(Ok(()), |it| it.validate(value).map_err(|error| error.to_string()))
    }
}

fn choices(schema: &Value) -> Vec<(Value, String)> {
    let labelled = |value: &Value, label: &Value| {
        (value.clone(), text(if label.is_string() { label } else { value }))
    };
    let plain = list(&schema["enum"]).iter().enumerate();
    let titled = list(&schema["oneOf"]).iter().chain(list(&schema["anyOf"]));
    (plain.map(|(at, value)| labelled(value, &schema["enumNames"][at])))
        .chain(titled.filter_map(|it| Some(labelled(it.get("const")?, &it["title"]))))
        .collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
