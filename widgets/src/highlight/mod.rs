//! Syntax highlighting, one line at a time. The syntaxes are loaded on first use.

mod loading;
mod roles;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use ratatui::style::Style;
use syntect::parsing::{ParseState, ScopeStack};

use crate::text::{Styled, printable};
use crate::theme::Theme;
use loading::SYNTAXES;
pub use loading::{Loaded, Name, defer, generation, take_wanted};
use roles::Role;

/// A longer line is left plain: it is minified or data, and some syntaxes are quadratic in it.
pub const MAX_LINE_BYTES: usize = 1000;
/// The memory of parsed lines is emptied when it holds this many.
const MAX_REMEMBERED_LINES: usize = 8192;
/// How many different states one line, such as `}`, is remembered in.
const MAX_STATES_PER_LINE: usize = 8;

thread_local! {
    /// Parsing dwarfs layout, and the same lines come back: on a resize, on both sides of a diff,
    /// and all through any code.
    static PARSED: RefCell<HashMap<Box<str>, Vec<Rc<Parsed>>>> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct State {
    scopes: ScopeStack,
    parser: ParseState,
}

struct Parsed {
    before: Rc<State>,
    after: Rc<State>,
    /// Where each stretch of the line ends, and its role.
    tokens: Vec<(usize, Option<Role>)>,
}

/// A position between two lines of code. Cloning is cheap, and a clone resumes from there.
/// The default highlights nothing.
#[derive(Clone, Debug, Default)]
pub struct Highlighter(Option<Rc<State>>);

impl Highlighter {
    /// For a fence's token, such as `rust` or `py`.
    pub fn for_token(token: &str) -> Self {
        Self::new(Name::Token(token.to_ascii_lowercase()))
    }

    /// By a file's name or extension. The file is not read.
    pub fn for_path(path: &str) -> Self {
        Self::new(Name::File(path.rsplit(['/', '\\']).next().unwrap_or(path).into()))
    }

    fn new(name: Name) -> Self {
        Self(name.syntax().map(|syntax| {
            Rc::new(State { scopes: ScopeStack::new(), parser: ParseState::new(syntax) })
        }))
    }

    /// Whether no syntax was found.
    pub fn is_plain(&self) -> bool {
        self.0.is_none()
    }

    /// Highlights the next line, which is given without its line ending.
    pub fn line(&mut self, line: &str, theme: &Theme) -> Styled {
        let line = printable(line);
        let mut styled = Styled::default();
        let mut start = 0;
        for (end, style) in self.styles(&line, theme) {
            styled.push(&line[start..end], style);
            start = end;
        }
        styled
    }

    /// Where each stretch of the next line ends, and its style.
    pub(crate) fn styles(&mut self, line: &str, theme: &Theme) -> Vec<(usize, Style)> {
        let state = self.0.as_ref().filter(|_| line.len() <= MAX_LINE_BYTES);
        let Some(parsed) = state.and_then(|state| recall_or_parse(state, line)) else {
            return vec![(line.len(), theme.text)];
        };
        self.0 = Some(parsed.after.clone());
        let style =
            |role: Option<Role>| role.map_or(theme.text, |role| theme.text.patch(role(theme)));
        parsed.tokens.iter().map(|&(end, role)| (end, style(role))).collect()
    }
}

fn recall_or_parse(state: &Rc<State>, line: &str) -> Option<Rc<Parsed>> {
    PARSED.with_borrow_mut(|lines| {
        let mut known = lines.get(line).into_iter().flatten();
        if let Some(parsed) = known.find(|parsed| parsed.before == *state) {
            return Some(parsed.clone());
        }
        let parsed = Rc::new(parse(state, line)?);
        if lines.len() >= MAX_REMEMBERED_LINES {
            lines.clear();
        }
        let states = lines.entry(line.into()).or_default();
        states.truncate(MAX_STATES_PER_LINE - 1);
        states.insert(0, parsed.clone());
        Some(parsed)
    })
}

/// `None` if the syntax fails on this line.
fn parse(before: &Rc<State>, line: &str) -> Option<Parsed> {
    let mut state = State::clone(before);
    let changes = state.parser.parse_line(&format!("{line}\n"), &SYNTAXES).ok()?;
    let mut tokens = Vec::new();
    let mut start = 0;
    for (at, change) in changes {
        let end = at.min(line.len());
        if end > start {
            tokens.push((end, roles::of(&state.scopes)));
            start = end;
        }
        state.scopes.apply(&change).ok()?;
    }
    tokens.push((line.len(), roles::of(&state.scopes)));
    let after = if state == **before { before.clone() } else { Rc::new(state) };
    Some(Parsed { before: before.clone(), after, tokens })
}
