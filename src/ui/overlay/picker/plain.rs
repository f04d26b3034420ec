//! A picker in plain mode: a numbered list, and a line that picks from it or narrows it.

use super::{Kind, Picked, Picker};
use crate::ui::overlay::Response;
use crate::ui::overlay::page::lines;

/// A list that can be narrowed is read out only this far.
const MAX_LISTED: usize = 20;

impl<T: Clone> Picker<T> {
    pub(super) fn numbered_list(&self) -> String {
        let items = (1..).zip(&self.shown[..self.listed()]).map(|(number, &at)| {
            let item = &self.items[at];
            let label = item.label.lines().next().unwrap_or_default();
            let current = if item.is_current { " (current)" } else { "" };
            let colon = if item.detail.is_empty() { "" } else { ": " };
            format!("{number}. {label}{current}{colon}{}", item.detail)
        });
        let rest = match self.shown.len() - self.listed() {
            _ if self.shown.is_empty() => self.empty.clone(),
            0 => String::new(),
            more => format!("And {more} more."),
        };
        let search = if self.kind == Kind::Menu { "" } else { ", words to search" };
        let mut how = format!("Type a number{search}, or nothing to close.");
        for (_, does) in &self.keys {
            how += &format!(" \"1 {}\" {does} the first.", verb(does));
        }
        let head = [self.title.clone(), self.intro.spoken()];
        lines(head.into_iter().chain(items).chain([rest, how]))
    }

    pub(super) fn hear(&mut self, line: &str) -> Response<Picked<T>> {
        let (number, word) = line.split_once(' ').unwrap_or((line, ""));
        let at = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let does = self.keys.iter().map(|(_, does)| *does).find(|does| verb(does) == word.trim());
        if let Some(at) = at.filter(|at| *at < self.listed() && (word.is_empty() || does.is_some()))
        {
            self.selected = at;
            return self.tell(|value| match does {
                Some(does) => Picked::Pressed(does, value),
                None => Picked::Chosen(value),
            });
        }
        match self.kind {
            _ if line.is_empty() => Response::Outcome(Picked::Cancelled),
            Kind::Menu => Response::Handled,
            _ if line == self.query() && self.shown.is_empty() => {
                Response::Outcome(Picked::Unlisted(line.into()))
            }
            kind => {
                self.query.clear();
                self.query.insert(line);
                self.requery();
                let query = (kind == Kind::Search).then(|| Picked::Query(line.into()));
                query.map_or(Response::Handled, Response::Outcome)
            }
        }
    }

    fn listed(&self) -> usize {
        self.shown.len().min(if self.kind == Kind::Menu { usize::MAX } else { MAX_LISTED })
    }
}

/// `drop`, for a key that `drops`.
fn verb(does: &str) -> &str {
    let word = does.split(' ').next().unwrap_or(does);
    word.strip_suffix('s').filter(|_| !word.ends_with("ies")).unwrap_or(word)
}
