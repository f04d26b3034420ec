//! Puts what follows a skill's name in the places that the skill has for it.

use std::borrow::Cow;

use super::{Piece, Skill};

const ALL: &str = "ARGUMENTS";
const MAX_FILES: usize = 20;

/// A skill's body with its places filled.
#[derive(Clone, Debug, PartialEq)]
pub struct Filled {
    /// The output of each command goes between two texts.
    pub texts: Vec<String>,
    pub commands: Vec<String>,
}

struct Values<'a> {
    skill: &'a Skill,
    session: &'a str,
    all: &'a str,
    words: Vec<String>,
    is_used: bool,
}

impl Skill {
    /// The body is split first, so that an argument can never add a command.
    pub fn fill(&self, arguments: &str, session: &str) -> Filled {
        // The shell's rules would take `#12` for a comment, and `it's` for an open quote.
        let quoted = shlex::split(arguments).filter(|_| !arguments.contains('#'));
        let words =
            quoted.unwrap_or_else(|| arguments.split_whitespace().map(Into::into).collect());
        let mut values = Values { skill: self, session, all: arguments, words, is_used: false };
        let (mut texts, mut commands) = (Vec::new(), Vec::new());
        for piece in self.pieces() {
            match piece {
                Piece::Text(text) => texts.push(values.put(text, false)),
                Piece::Command(command) => commands.push(values.put(command, true)),
            }
        }
        if let Some(last) = texts.last_mut().filter(|_| !values.is_used && !arguments.is_empty()) {
            *last += &format!("\n\n{ALL}: {arguments}");
        }
        Filled { texts, commands }
    }
}

impl Filled {
    /// Each `@path` in it that is not in `typed`, whose own are attached as any prompt's are.
    pub fn files(&self, typed: &str) -> Vec<String> {
        let (mut files, own): (Vec<String>, Vec<&str>) = (Vec::new(), mentions(typed).collect());
        for path in self.texts.iter().flat_map(|text| mentions(text)) {
            if files.len() < MAX_FILES && !own.contains(&path) && files.iter().all(|it| it != path)
            {
                files.push(path.into());
            }
        }
        files
    }

    pub fn join(&self, outputs: impl IntoIterator<Item = String>) -> String {
        let mut outputs = outputs.into_iter();
        self.texts.iter().map(|text| text.clone() + &outputs.next().unwrap_or_default()).collect()
    }
}

impl Values<'_> {
    fn put(&mut self, text: &str, is_command: bool) -> String {
        let mut parts = text.split('$');
        let mut before = parts.next().unwrap_or_default();
        let mut filled = before.to_owned();
        for part in parts {
            let ((name, rest), before) = (name(part), std::mem::replace(&mut before, part));
            if before.ends_with('\\') && !before.ends_with("\\\\") && self.is_argument(name) {
                filled.pop();
                filled.extend(["$", part]);
                continue;
            }
            let quote = if is_command { open_quote(&filled) } else { None };
            match self.value(name, is_command, quote) {
                Some(value) => filled.extend([&value, rest]),
                None => filled.extend(["$", part]),
            }
        }
        filled
    }

    /// Only these lose their meaning, and the backslash, after one.
    fn is_argument(&self, name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_digit())
            || name.split('[').next() == Some(ALL)
            || self.skill.arguments.iter().any(|it| it == name)
    }

    fn value(&mut self, name: &str, is_command: bool, quote: Option<char>) -> Option<String> {
        let word = |word: &str| match quote {
            Some('"') => ['\\', '"', '$', '`']
                .into_iter()
                .fold(word.to_owned(), |word, c| word.replace(c, &format!("\\{c}"))),
            Some(_) => word.replace('\'', r"'\''"),
            None if is_command => shlex::try_quote(word).map(Cow::into_owned).unwrap_or_default(),
            None => word.to_owned(),
        };
        let Self { skill, words, .. } = &*self;
        let value = match name {
            "CLAUDE_SKILL_DIR" => return Some(skill.path.parent()?.to_string_lossy().into()),
            "CLAUDE_SESSION_ID" => return Some(self.session.into()),
            ALL if is_command => words.iter().map(|it| word(it)).collect::<Vec<_>>().join(" "),
            ALL => self.all.into(),
            _ if let Ok(number) = name.parse::<usize>() => {
                // Files count from 0, as Claude Code does. Without its argument, `$5` is a price.
                word(words.get(number.checked_sub((!skill.is_file()).into())?)?)
            }
            _ => {
                let index =
                    name.strip_prefix(ALL).and_then(|it| it.trim_matches(['[', ']']).parse().ok());
                let index = index.or_else(|| skill.arguments.iter().position(|it| it == name))?;
                words.get(index).map(|it| word(it)).unwrap_or_default()
            }
        };
        self.is_used = true;
        Some(value)
    }
}

/// Only those with a `.` or a `/`: `@param` and `@someone` are common in prompts.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .filter_map(|word| word.trim_start_matches('(').strip_prefix('@'))
        .map(|word| word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']))
        .filter(|path| path.contains(['.', '/']))
}

/// The quote that is open at the end of `command`, which may be the start of a longer one.
fn open_quote(command: &str) -> Option<char> {
    let mut open: Vec<char> = Vec::new();
    let (mut chars, mut before) = (command.chars(), ' ');
    while let Some(c) = chars.next() {
        match (open.last().copied(), c) {
            (Some('\''), '\'') | (Some('"'), '"') | (Some('('), ')') | (Some('#'), '\n') => {
                open.pop();
            }
            (Some('\'' | '#'), _) => {}
            (_, '\\') => {
                chars.next();
            }
            (Some('`'), '`') => {
                open.pop();
            }
            (Some('"'), '(') if before == '$' => open.push(c),
            (Some('"'), _) if c != '`' => {}
            (_, '\'' | '"' | '(' | '`') => open.push(c),
            (_, '#') if before.is_whitespace() => open.push(c),
            _ => {}
        }
        before = c;
    }
    open.pop().filter(|c| matches!(*c, '\'' | '"'))
}

/// Splits what follows a `$` into `name`, `{name}` or `ARGUMENTS[2]`, and the rest.
fn name(text: &str) -> (&str, &str) {
    if let Some(braced) = text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        return braced;
    }
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let index = text[end..].strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let index = index.filter(|(index, _)| &text[..end] == ALL && index.parse::<usize>().is_ok());
    text.split_at(end + index.map_or(0, |(index, _)| index.len() + 2))
}
