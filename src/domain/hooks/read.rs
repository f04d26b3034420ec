//! Reads the value of `hooks`: Claude Code's groups by event, or the flat list of `hooks.json`.

use serde_json::Value;

use super::{Action, Dialect, Hook, KEY, Moment};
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
    let kind = entry.get("type");
    if let Some(other) = kind.text()?.filter(|kind| !kind.eq_ignore_ascii_case("command")) {
        return Err(kind.unknown(&format!("wych runs only `command` hooks, and this is `{other}`")));
    }
    let (command, args) = (entry.get("command").required()?.to_owned(), entry.get("args"));
    let action = match serde_json::from_value::<Option<Vec<String>>>(args.value.clone()) {
        Ok(None) => Action::Shell(command),
        Ok(Some(args)) => Action::Program([vec![command], args].concat()),
        Err(_) => return Err(args.fault("expected a list of strings")),
    };
    options(moment, group, entry, action, Dialect::Claude)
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
    let flag = is_detached.value.as_bool().or(is_detached.value.is_null().then_some(false));
    hook.is_detached = flag.ok_or_else(|| is_detached.fault("expected true or false"))?;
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
