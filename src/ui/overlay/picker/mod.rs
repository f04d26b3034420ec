//! The one list to choose from.
//!
//! - [`Picker::new`] filters its items fuzzily as the user types.
//! - [`Picker::search`] leaves that to its handler, which hears each [`Picked::Query`] and calls
//!   [`Picker::set_items`], at once or when the executor answers.
//! - [`Picker::menu`] has no query: its items are numbered, and letters are free for
//!   [`Picker::key`].
//!
//! If any item has a preview, the selected item's is shown beside or below the list.

mod plain;
mod view;

use super::field::Line;
use super::fuzzy::Query;
use super::{Canvas, Input, Move, Panel, Response, Text, Wants, Widget};
use crate::domain::Key;

#[derive(Clone, Debug, PartialEq)]
pub struct Item<T> {
    pub label: String,
    /// Dimmed, after the label. A query that no label matches is looked for here too.
    pub detail: String,
    pub preview: Text,
    /// Ticked, and selected at first.
    pub is_current: bool,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        let (detail, preview) = Default::default();
        Self { label: label.into(), detail, preview, is_current: false, value }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn preview(self, preview: impl Into<Text>) -> Self {
        Self { preview: preview.into(), ..self }
    }

    pub fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Picked<T> {
    Chosen(T),
    /// The selection is now on this.
    Moved(T),
    /// A key that was added with [`Picker::key`], named by what it does, and the selection.
    Pressed(&'static str, T),
    /// The query of a [`Picker::search`] has changed.
    Query(String),
    /// Enter, with a query that nothing matches.
    Unlisted(String),
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Filter,
    Search,
    Menu,
}

#[derive(Debug)]
pub struct Picker<T> {
    pub title: String,
    /// Said above the list.
    pub intro: Text,
    /// Said in place of an empty list.
    pub empty: String,
    kind: Kind,
    query: Line,
    items: Vec<Item<T>>,
    /// Positions in `items`, in the order that they are listed.
    shown: Vec<usize>,
    /// A position in `shown`.
    selected: usize,
    has_previews: bool,
    accept: &'static str,
    keys: Vec<(&'static str, &'static str)>,
}

impl<T> Picker<T> {
    pub fn new(title: impl Into<String>, items: impl IntoIterator<Item = Item<T>>) -> Self {
        let mut picker = Self {
            title: title.into(),
            intro: Text::None,
            empty: "Nothing matches".into(),
            kind: Kind::Filter,
            query: Line::default(),
            items: Vec::new(),
            shown: Vec::new(),
            selected: 0,
            has_previews: false,
            accept: "chooses",
            keys: Vec::new(),
        };
        picker.query.placeholder = "Type to search".into();
        picker.set_items(items);
        picker
    }

    pub fn search(title: impl Into<String>, items: impl IntoIterator<Item = Item<T>>) -> Self {
        Self { kind: Kind::Search, ..Self::new(title, items) }
    }

    pub fn menu(title: impl Into<String>, items: impl IntoIterator<Item = Item<T>>) -> Self {
        Self { kind: Kind::Menu, ..Self::new(title, items) }
    }

    pub fn intro(self, intro: impl Into<Text>) -> Self {
        Self { intro: intro.into(), ..self }
    }

    /// What Enter does, for the line of keys: `"resumes"`.
    pub fn accept(self, does: &'static str) -> Self {
        Self { accept: does, ..self }
    }

    /// Adds a key that acts on the selection, written as [`Key`] displays it: `("Ctrl+D", "drops")`.
    pub fn key(mut self, key: &'static str, does: &'static str) -> Self {
        self.keys.push((key, does));
        self
    }

    /// Starts with `query` typed.
    pub fn with_query(mut self, query: &str) -> Self {
        self.query.insert(query);
        self.requery();
        self
    }

    pub fn query(&self) -> &str {
        self.query.text()
    }

    /// The selection stays on its row; in a list that was empty it goes to the current item.
    pub fn set_items(&mut self, items: impl IntoIterator<Item = Item<T>>) {
        let was_empty = self.items.is_empty();
        self.items = items.into_iter().collect();
        self.has_previews = self.items.iter().any(|item| item.preview != Text::None);
        self.filter();
        let current = self.shown.iter().position(|&at| self.items[at].is_current);
        let current = current.filter(|_| was_empty && self.query().is_empty());
        self.selected = current.unwrap_or(self.selected).min(self.last());
    }

    pub fn selected(&self) -> Option<&Item<T>> {
        Some(&self.items[*self.shown.get(self.selected)?])
    }

    /// Selects the first listed item whose value is wanted, if there is one.
    pub fn select(&mut self, is_wanted: impl Fn(&T) -> bool) {
        let found = self.shown.iter().position(|&at| is_wanted(&self.items[at].value));
        self.selected = found.unwrap_or(self.selected);
    }

    fn last(&self) -> usize {
        self.shown.len().saturating_sub(1)
    }

    fn requery(&mut self) {
        self.filter();
        self.selected = 0;
    }

    fn filter(&mut self) {
        if self.kind != Kind::Filter || self.query().is_empty() {
            self.shown = (0..self.items.len()).collect();
            return;
        }
        let mut query = Query::new(self.query());
        self.shown = query.rank(self.items.iter().map(|item| item.label.as_str()));
        if self.shown.is_empty() {
            let whole = self.items.iter().map(|item| format!("{} {}", item.label, item.detail));
            self.shown = query.rank(whole.collect::<Vec<_>>().iter().map(String::as_str));
        }
    }
}

impl<T: Clone> Picker<T> {
    fn tell(&self, picked: impl FnOnce(T) -> Picked<T>) -> Response<Picked<T>> {
        let outcome = self.selected().map(|item| picked(item.value.clone()));
        outcome.map_or(Response::Handled, Response::Outcome)
    }

    fn go(&mut self, to: Move, canvas: Canvas) -> Response<Picked<T>> {
        self.selected = match to {
            Move::Rows(-1) if self.selected == 0 => self.last(),
            Move::Rows(1) if self.selected == self.last() => 0,
            _ => to.apply(self.selected, self.last(), self.list_height(canvas)),
        };
        self.tell(Picked::Moved)
    }

    fn added_key(&self, input: &Input) -> Option<&'static str> {
        let Input::Key(key) = input else { return None };
        let name = key.to_string();
        self.keys.iter().find(|(key, _)| *key == name).map(|(_, does)| *does)
    }

    fn numbered(&self, key: Key) -> Option<usize> {
        let number = key.typed()?.to_digit(10)? as usize;
        number.checked_sub(1).filter(|at| *at < self.shown.len())
    }

    fn edit_query(&mut self, input: &Input, canvas: Canvas) -> Response<Picked<T>> {
        let before = self.query().to_owned();
        if !self.query.edit(input, canvas.keymap) {
            return Response::Ignored;
        }
        if self.query() == before {
            return Response::Handled;
        }
        self.requery();
        match self.kind {
            Kind::Search => Response::Outcome(Picked::Query(self.query().into())),
            _ => self.tell(Picked::Moved),
        }
    }
}

impl<T: Clone + std::fmt::Debug + 'static> Widget for Picker<T> {
    type Outcome = Picked<T>;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Picked<T>> {
        if let Some(does) = self.added_key(input) {
            return self.tell(|value| Picked::Pressed(does, value));
        }
        let has_query = !self.query().trim().is_empty();
        match (input, input.as_move()) {
            (Input::Line(line), _) => self.hear(line.trim()),
            (Input::Move(to), _) => self.go(*to, canvas),
            (_, Some(to)) if !has_query => self.go(to, canvas),
            (Input::Accept, _) if self.shown.is_empty() && has_query => {
                Response::Outcome(Picked::Unlisted(self.query().trim().into()))
            }
            (Input::Accept, _) => self.tell(Picked::Chosen),
            (Input::Cancel, _) => Response::Outcome(Picked::Cancelled),
            _ if self.kind != Kind::Menu => self.edit_query(input, canvas),
            (Input::Key(key), _) if let Some(at) = self.numbered(*key) => {
                self.selected = at;
                self.tell(Picked::Chosen)
            }
            _ => Response::Ignored,
        }
    }

    fn view(&self, canvas: Canvas) -> Panel {
        self.panel(canvas)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        (self.numbered_list(), Wants::Line)
    }
}
