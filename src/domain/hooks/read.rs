//! Reads the value of `hooks`: Claude Code's groups by event, or the flat list of `hooks.json`.

use serde_json::{Map, Value};

use super::{Action, Dialect, Hook, Inquiry, KEY, Moment, Post};
use crate::domain::parse_seconds;

#[derive(Debug)]
pub struct Fault {
    /// The way to the value, from the top of the file.
    pub keys: Vec<String>,
    pub why: String,
    /// False for what another agent, or a later release, may well understand.
    pub is_mistake: bool,
}

/// Says what is wrong with a permission rule.
type Check<'a> = &'a dyn Fn(&str) -> Result<(), String>;

/// The hooks that can be read.
pub fn read(value: &Value) -> Vec<Hook> {
    entries(value, None).into_iter().flatten().collect()
}

/// What is wrong with the others.
pub fn faults(value: &Value, check: Check) -> Vec<Fault> {
    entries(value, Some(check)).into_iter().filter_map(Result::err).collect()
}

type Entry = Result<Hook, Fault>;

fn entries(value: &Value, check: Option<Check>) -> Vec<Entry> {
    let top = Node { value, keys: vec![KEY.into()], check };
    match value {
        Value::Null => Vec::new(),
        Value::Array(_) => top.each(|entry| vec![flat(&entry)]),
        Value::Object(events) => {
            let groups = events.keys().map(|name| (name, top.get(name)));
            let groups = groups.map(|(name, groups)| match moment(name, &groups) {
                Ok(moment) => {
                    groups.each(|it| it.get(KEY).each(|one| vec![claude(moment, &it, &one)]))
                }
                Err(fault) => vec![Err(fault)],
            });
            groups.flatten().collect()
        }
        _ => vec![Err(top.fault("expected an object of events, or a list of hooks"))],
    }
}

fn moment(name: &str, at: &Node) -> Result<Moment, Fault> {
    Moment::named(name).ok_or_else(|| at.unknown(&format!("wych has no event `{name}`")))
}

fn flat(entry: &Node) -> Entry {
    let event = entry.get("event");
    let moment = moment(event.required()?, &event)?;
    let action = Action::Shell(entry.get("command").required()?.into());
    options(moment, entry, entry, action, Dialect::Flat)
}

fn claude(moment: Moment, group: &Node, entry: &Node) -> Entry {
    use Moment::*;
    let (kind, text) = (entry.get("type"), |key| entry.get(key).required().map(str::to_owned));
    let action = match kind.text()?.unwrap_or("command").to_lowercase().as_str() {
        "command" => match entry.get("args").texts()? {
            None => Action::Shell(text("command")?),
            Some(args) => Action::Program([vec![text("command")?], args].concat()),
        },
        "http" => Action::Post(post(entry)?),
        "mcp_tool" => {
            let input = entry.get("input").fields()?.cloned().unwrap_or_default().into();
            Action::Tool { server: text("server")?, tool: text("tool")?, input }
        }
        "prompt" | "agent" if !moment.takes_opinions() => {
            return Err(kind.unknown(&format!("a model has no say in {moment}")));
        }
        name @ ("prompt" | "agent") => {
            let model = entry.get("model").text()?.map(Into::into);
            Action::Ask(Inquiry { prompt: text("prompt")?, model, has_tools: name == "agent" })
        }
        other => return Err(kind.unknown(&format!("wych has no hooks of the type `{other}`"))),
    };
    let mut hook = options(moment, group, entry, action, Dialect::Claude)?;
    if let Action::Ask(Inquiry { has_tools, .. }) = hook.action {
        let goes_on = has_tools || entry.get("continueOnBlock").flag()?;
        hook.halts_on_block = !goes_on && matches!(moment, PreToolUse | PostToolUse);
        // Its answer is all that it does.
        hook.is_detached = false;
    }
    Ok(hook)
}

fn post(entry: &Node) -> Result<Post, Fault> {
    let [url, headers, variables] = ["url", "headers", "allowedEnvVars"].map(|it| entry.get(it));
    let address = url.required()?;
    if !url::Url::parse(address).is_ok_and(|it| matches!(it.scheme(), "http" | "https")) {
        return Err(url.fault("expected an http or https address"));
    }
    let header =
        |name: &String| Ok((name.clone(), headers.get(name).text()?.unwrap_or_default().into()));
    let headers =
        headers.fields()?.into_iter().flat_map(Map::keys).map(header).collect::<Result<_, _>>()?;
    Ok(Post { url: address.into(), headers, variables: variables.texts()?.unwrap_or_default() })
}

fn options(moment: Moment, group: &Node, entry: &Node, action: Action, dialect: Dialect) -> Entry {
    let [condition, timeout, is_detached] = ["if", "timeout", "async"].map(|key| entry.get(key));
    let matcher = group.get("matcher");
    let mut hook = Hook::new(moment, matcher.text()?.unwrap_or_default(), action, dialect);
    hook.condition = condition.text()?.map(Into::into);
    if let Some(check) = entry.check {
        hook.matcher.check().map_err(|why| matcher.fault(&why))?;
        hook.condition.as_deref().map(check).transpose().map_err(|why| condition.fault(&why))?;
    }
    if !timeout.value.is_null() {
        let (unit, per_second) =
            if dialect == Dialect::Flat { ("milliseconds", 1000.0) } else { ("seconds", 1.0) };
        let time = timeout.value.as_f64().map(|it| parse_seconds(&(it / per_second).to_string()));
        let why = || timeout.fault(&format!("expected a number of {unit} above 0"));
        hook.timeout = time.and_then(Result::ok).ok_or_else(why)?;
    }
    hook.is_detached = is_detached.flag()?;
    let on_failure = entry.get("onFailure").text()?;
    hook.blocks_on_failure = on_failure.is_some_and(|it| it.eq_ignore_ascii_case("block"));
    Ok(hook)
}

/// A value, and the way to it.
struct Node<'a> {
    value: &'a Value,
    keys: Vec<String>,
    check: Option<Check<'a>>,
}

impl<'a> Node<'a> {
    fn below(&self, key: String, value: &'a Value) -> Self {
        Self { value, keys: [&self.keys[..], &[key]].concat(), check: self.check }
    }

    fn get(&self, key: &str) -> Self {
        let fields = || self.value.as_object().into_iter().flatten();
        let exact = fields().find(|(it, _)| *it == key);
        match exact.or_else(|| fields().find(|(it, _)| it.eq_ignore_ascii_case(key))) {
            Some((key, value)) => self.below(key.clone(), value),
            None => self.below(key.into(), &Value::Null),
        }
    }

    fn each(&self, read: impl Fn(Self) -> Vec<Entry>) -> Vec<Entry> {
        let Some(items) = self.value.as_array() else {
            return vec![Err(self.fault("expected a list"))];
        };
        items.iter().enumerate().flat_map(|(at, it)| read(self.below(at.to_string(), it))).collect()
    }

    fn text(&self) -> Result<Option<&'a str>, Fault> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            _ => Err(self.fault("expected a string")),
        }
    }

    fn texts(&self) -> Result<Option<Vec<String>>, Fault> {
        serde_json::from_value(self.value.clone())
            .map_err(|_| self.fault("expected a list of strings"))
    }

    fn fields(&self) -> Result<Option<&'a Map<String, Value>>, Fault> {
        match self.value {
            Value::Null | Value::Object(_) => Ok(self.value.as_object()),
            _ => Err(self.fault("expected an object")),
        }
    }

    fn flag(&self) -> Result<bool, Fault> {
        let flag = self.value.as_bool().or(self.value.is_null().then_some(false));
        flag.ok_or_else(|| self.fault("expected true or false"))
    }

    fn required(&self) -> Result<&'a str, Fault> {
        self.text()?.ok_or_else(|| self.fault("it is missing"))
    }

    fn fault(&self, why: &str) -> Fault {
        Fault { keys: self.keys.clone(), why: why.into(), is_mistake: true }
    }

    fn unknown(&self, why: &str) -> Fault {
        Fault { is_mistake: false, ..self.fault(&format!("{why}, so it never runs")) }
    }
}
