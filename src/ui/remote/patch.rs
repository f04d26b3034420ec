//! What one page must be sent to show the present state. A page that is behind skips the states
//! in between, and a new one gets everything.

use std::sync::Arc;

use serde::Serialize;

use super::html;
use super::panel::Panel;
use crate::ui::transcript::mirror::Item;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub items: Vec<Arc<Item>>,
    pub panel: Arc<Panel>,
}

/// What a page has.
#[derive(Debug, Default)]
pub struct Sent {
    items: Vec<(Arc<Item>, String)>,
    panel: Option<Arc<Panel>>,
}

#[derive(Debug, Serialize)]
pub struct Patch {
    /// The items from this index on are replaced by `items`.
    from: usize,
    /// The first of them starts with this many UTF-16 units of the one that it replaces.
    keep: usize,
    items: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    panel: Option<Arc<Panel>>,
}

impl Sent {
    pub fn catch_up(&mut self, now: Snapshot) -> Patch {
        let pairs = self.items.iter().zip(&now.items);
        let from = pairs.take_while(|((old, _), new)| Arc::ptr_eq(old, new)).count();
        let old = self.items.drain(from..).next().map(|(_, html)| html).unwrap_or_default();
        self.items.extend(now.items[from..].iter().map(|it| (Arc::clone(it), html::item(it))));
        let mut items: Vec<_> = self.items[from..].iter().map(|(_, html)| html.clone()).collect();
        let keep = items.first_mut().map_or(0, |new| {
            let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
            new.drain(..new.floor_char_boundary(same)).map(char::len_utf16).sum()
        });
        let is_known = self.panel.as_ref().is_some_and(|it| Arc::ptr_eq(it, &now.panel));
        self.panel = Some(Arc::clone(&now.panel));
        Patch { from, keep, items, panel: (!is_known).then_some(now.panel) }
    }
}
