//! Reads a call's arguments. Slips with one possible meaning, such as a number in quotes, are
//! accepted; unknown fields are ignored; every error names its field.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::domain::{Equipment, ToolCall, platform};

#[derive(Clone, Copy)]
pub struct Args<'a>(&'a Value);

impl<'a> Args<'a> {
    pub fn of(call: &'a ToolCall) -> Self {
        Self(&call.input)
    }

    /// Some models fill every field that they do not want with `null`.
    fn get(self, field: &str) -> Option<&'a Value> {
        self.0.get(field).filter(|value| !value.is_null())
    }

    /// Others fill them with an empty string.
    fn filled(self, field: &str) -> Option<&'a Value> {
        self.get(field).filter(|value| value.as_str() != Some(""))
    }

    /// A required string, which may be empty.
    pub fn text(self, field: &str) -> Result<&'a str, String> {
        let value = self.get(field).ok_or_else(|| format!("`{field}` is required."))?;
        value.as_str().ok_or_else(|| format!("`{field}` must be a string."))
    }

    /// An optional path, pattern or command.
    pub fn optional(self, field: &str) -> Result<Option<&'a str>, String> {
        match self.filled(field).map(|_| self.text(field)).transpose()? {
            Some(text) if text.contains('\0') => Err(format!("`{field}` holds a NUL character.")),
            text => Ok(text),
        }
    }

    /// A path, pattern or command that has to be there.
    pub fn required(self, field: &str) -> Result<&'a str, String> {
        self.optional(field)?.ok_or_else(|| format!("`{field}` is required and cannot be empty."))
    }

    pub fn number(self, field: &str) -> Result<Option<usize>, String> {
        let Some(value) = self.filled(field) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(Some(number as usize)),
            _ => Err(format!("`{field}` must be a whole number, 0 or more.")),
        }
    }

    /// A number for which 0 means the same as leaving it out.
    pub fn positive(self, field: &str) -> Result<Option<usize>, String> {
        Ok(self.number(field)?.filter(|&number| number > 0))
    }

    pub fn flag(self, field: &str) -> Result<bool, String> {
        let Some(value) = self.filled(field) else { return Ok(false) };
        let flag = value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok());
        flag.ok_or_else(|| format!("`{field}` must be true or false."))
    }

    /// A list of strings, or one on its own.
    pub fn strings(self, field: &str) -> Result<Vec<&'a str>, String> {
        let Some(value) = self.filled(field) else { return Ok(Vec::new()) };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let strings: Option<_> = items.iter().map(Value::as_str).collect();
        strings.ok_or_else(|| format!("`{field}` must be a list of strings."))
    }

    /// One of `choices`, in any letter case.
    pub fn choice(
        self,
        field: &str,
        choices: &[&'static str],
    ) -> Result<Option<&'static str>, String> {
        let Some(given) = self.optional(field)? else { return Ok(None) };
        let choice = choices.iter().copied().find(|it| it.eq_ignore_ascii_case(given.trim()));
        choice.map(Some).ok_or_else(|| format!("`{field}` must be one of: {}.", choices.join(", ")))
    }

    /// An item of a [`list`](Self::list) that is not an object.
    pub fn itself(self) -> &'a Value {
        self.0
    }

    /// A list, with each item read by `item`. The list may have been sent as a JSON string.
    pub fn list<T>(
        self,
        field: &str,
        item: impl Fn(Args) -> Result<T, String>,
    ) -> Result<Option<Vec<T>>, String> {
        let Some(value) = self.filled(field) else { return Ok(None) };
        let unquoted: Option<Value> = value.as_str().and_then(|json| json.parse().ok());
        let items = unquoted.as_ref().unwrap_or(value).as_array();
        let items = items.ok_or_else(|| format!("`{field}` must be a list."))?;
        let read = |(index, value): (usize, &Value)| {
            item(Args(value)).map_err(|problem| format!("In `{field}[{index}]`: {problem}"))
        };
        items.iter().enumerate().map(read).collect::<Result<_, _>>().map(Some)
    }
}

/// Where a call's relative paths start, and what the user has set up for it.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub dir: &'a Path,
    pub home: &'a Path,
    pub equipment: &'a Equipment,
}

impl Place<'_> {
    pub fn path(self, written: impl AsRef<Path>) -> PathBuf {
        let written = &*platform::native(written.as_ref());
        let (base, rest) =
            written.strip_prefix("~").map_or((self.dir, written), |rest| (self.home, rest));
        base.join(rest).components().collect()
    }
}
