//! Copy mode: a list of every code block, message and box, the latest first.

use std::sync::Arc;

use wych_widgets::markdown::code_blocks;
use wych_widgets::text::printable;

use super::source::Kind;
use super::{Entry, live_parts};
use crate::agent::{Core, Output, Part};
use crate::domain::{Clipboard, Cmd};
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};

/// More of a text than any screen shows of it in a label or a preview.
const LABEL_BYTES: usize = 200;
const PREVIEW_BYTES: usize = 4096;

#[derive(Debug)]
struct CopyChosen;

pub fn open(core: &Core, screen: &mut Screen) {
    let mut items = Vec::new();
    screen.transcript.entries.iter().for_each(|entry| offer(entry, &mut items));
    for part in live_parts(&core.agent) {
        if let Part::Text(text) = part {
            offer_answer(text, &mut items);
        }
    }
    match items.is_empty() {
        true => screen.hint("Nothing to copy yet", core.now),
        false => {
            let picker = Picker::new("Copy", items.into_iter().rev()).accept("copies");
            screen.overlays.open(picker, CopyChosen);
        }
    }
}

pub fn copy(text: String, core: &mut Core) {
    core.outputs.push(Output::Cmd(Cmd::Clipboard(Clipboard::Copy(text))));
}

fn offer(entry: &Entry, items: &mut Vec<Item<Arc<str>>>) {
    if let Some((label, text)) = entry.presented() {
        items.push(item(if label.is_empty() { "box" } else { label }, text));
    } else if let Entry::Words(_) = entry {
        match entry.source() {
            Some((Kind::Prompt, text)) => items.push(item("prompt", &text)),
            Some((Kind::Answer, text)) => offer_answer(&text, items),
            _ => {}
        }
    }
}

fn offer_answer(text: &str, items: &mut Vec<Item<Arc<str>>>) {
    items.push(item("answer", text.trim_end()));
    let blocks = code_blocks(text).into_iter().filter(|block| !block.text.is_empty());
    items.extend(blocks.map(|block| {
        item(if block.language.is_empty() { "code" } else { &block.language }, &block.text)
    }));
}

/// Control characters are left out, as on screen: pasted, they could run what nobody saw.
fn item(kind: &str, text: &str) -> Item<Arc<str>> {
    let text = printable(text);
    let start = |bytes| &text[..text.floor_char_boundary(bytes)];
    let first = start(LABEL_BYTES).trim_start().lines().next().unwrap_or_default();
    let size = match text.lines().count() {
        0 | 1 => String::new(),
        lines => format!(" · {lines} lines"),
    };
    let item = Item::new(first, Arc::from(&*text));
    item.detail(format!("{kind}{size}")).preview(start(PREVIEW_BYTES))
}

impl Handler for CopyChosen {
    type Widget = Picker<Arc<str>>;

    fn handle(&mut self, picked: Picked<Arc<str>>, cx: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(text) => copy(text.to_string(), cx.core),
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
