//! The list of saved sessions. It shows what the index has at once, and again when the index has
//! caught up with the files.

use wych_widgets::text::Styled;
use wych_widgets::theme::Theme;

use super::{age, confirm, resume, start};
use crate::agent::Core;
use crate::domain::SessionId;
use crate::domain::sessions::{Found, Job, Listing};
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker, Text};
use crate::ui::transcript::Level;

const TITLE: &str = "Sessions";

#[derive(Debug, Default)]
struct Browse {
    is_indexed: bool,
    /// What the list on screen was found for.
    listed: Option<String>,
    /// Enter came before the answer to the query.
    is_chosen: bool,
}

pub fn open(query: &str, core: &mut Core, screen: &mut Screen) {
    let picker = Picker::search(TITLE, []).accept("resumes").key("Ctrl+X", "deletes");
    let mut picker = picker.with_query(query);
    picker.empty = "Searching…".into();
    start(Job::Search(picker.query().into()), core);
    start(Job::IndexAll, core);
    screen.overlays.open(picker, Browse::default());
}

pub fn close(screen: &mut Screen) {
    screen.overlays.close::<Browse>();
}

pub fn indexed(core: &mut Core, screen: &mut Screen) {
    if let Some((browse, picker)) = screen.overlays.find::<Browse>() {
        browse.is_indexed = true;
        start(Job::Search(picker.query().into()), core);
    }
}

pub fn show(Found { query, sessions, total }: Found, core: &mut Core, screen: &mut Screen) {
    let Screen { overlays, theme, .. } = screen;
    let Some((browse, picker)) = overlays.find::<Browse>() else { return };
    if picker.query() != query {
        return;
    }
    picker.title = match sessions.len() {
        shown if shown < total => format!("{TITLE}: first {shown} of {total}"),
        _ => format!("{TITLE}: {total}"),
    };
    if browse.is_indexed {
        picker.empty = if query.is_empty() { "None saved yet" } else { "Nothing matches" }.into();
    }
    let is_same_list = browse.listed.replace(query.clone()) == Some(query);
    let selected = picker.selected().map(|item| item.value.clone()).filter(|_| is_same_list);
    picker.set_items(sessions.iter().map(|listing| item(listing, core, theme)));
    picker.select(|id| Some(id) == selected.as_ref());
    let first = sessions.into_iter().next().filter(|_| std::mem::take(&mut browse.is_chosen));
    if let Some(Listing { id, .. }) = first {
        close(screen);
        choose(id, core, screen);
    }
}

fn item(listing: &Listing, core: &Core, theme: &Theme) -> Item<SessionId> {
    let Listing { id, title, cwd, model, updated, prompts, .. } = listing;
    let mut detail = age(*updated, core.now);
    if *id == core.record.meta.id {
        detail = "this one".into();
    } else if *cwd != core.record.meta.cwd {
        detail += &format!(" · {}", cwd.file_name().unwrap_or_default().display());
    }
    let plural = if *prompts == 1 { "" } else { "s" };
    let said = [("Found: ", &listing.matched), ("You: ", &listing.last_prompt)];
    let said = said.into_iter().chain([("wych: ", &listing.last_answer)]);
    let said = said.filter(|(_, text)| !text.is_empty()).map(|(who, text)| {
        let words: Vec<_> = text.split_whitespace().collect();
        Styled::new(who, theme.accent).with(&words.join(" "), theme.text)
    });
    let about = [cwd.display().to_string(), format!("{prompts} prompt{plural} · {model}")];
    let mut lines: Vec<_> = about.iter().map(|line| Styled::new(line, theme.dim)).collect();
    lines.extend(said.chain([Styled::new(id.as_str(), theme.dim)]));
    let label = if title.is_empty() { id.as_str() } else { title };
    Item::new(label, id.clone()).detail(detail).preview(Text::Lines(lines))
}

fn choose(id: SessionId, core: &mut Core, screen: &mut Screen) {
    if let Err(why) = resume(id, core) {
        screen.transcript.note(Level::Error, why);
    }
}

impl Handler for Browse {
    type Widget = Picker<SessionId>;

    fn handle(&mut self, picked: Picked<SessionId>, cx: Cx<Self>) -> Flow {
        let is_stale = self.listed.as_deref() != Some(cx.widget.query());
        match picked {
            Picked::Cancelled => return Flow::Close,
            Picked::Chosen(_) | Picked::Unlisted(_) if is_stale => self.is_chosen = true,
            Picked::Chosen(id) => {
                choose(id, cx.core, cx.screen);
                return Flow::Close;
            }
            Picked::Query(query) => {
                self.is_chosen = false;
                start(Job::Search(query), cx.core);
            }
            Picked::Pressed(_, id) if id == cx.core.record.meta.id => {
                cx.screen.hint("This session is in use; /clear leaves it", cx.core.now);
            }
            Picked::Pressed(_, id) => {
                let title = cx.widget.selected().map_or("", |item| &item.label);
                confirm::ask(
                    "Delete this session?",
                    title,
                    "Delete it for good",
                    Job::Delete(id),
                    cx.screen,
                );
            }
            Picked::Moved(_) | Picked::Unlisted(_) => {}
        }
        Flow::Stay
    }
}
