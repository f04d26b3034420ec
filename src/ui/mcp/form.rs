//! Puts a server's question to the user: a form to fill in, or a page to visit.

use std::time::Duration;

use serde_json::Value;

use crate::agent::Core;
use crate::domain::Stamp;
use crate::domain::mcp::{Elicitation, Field, Kind, Reply, Wants};
use crate::ui::Screen;
use crate::ui::overlay::{self, Cx, Entered, Flow, Handler, Item, Picked, Picker};

/// A question opens only once typing has paused, or it would take keys meant for the draft.
const PAUSE: Duration = Duration::from_millis(700);

/// When a question that waits can be put.
pub fn deadline(core: &Core, screen: &Screen) -> Option<Stamp> {
    let is_next = !core.shared.mcp.asking.is_empty() && screen.overlays.is_empty();
    is_next.then(|| screen.window.touched + PAUSE)
}

/// Opens the next question, and closes one that has been withdrawn.
pub fn sync(core: &Core, screen: &mut Screen) {
    let asking = &core.shared.mcp.asking;
    if screen.overlays.find::<Form>().is_some_and(|it| !asking.contains(&it.0.question)) {
        screen.overlays.close::<Form>();
        screen.overlays.close::<Typing>();
        screen.overlays.close::<Choosing>();
    }
    if deadline(core, screen).is_some_and(|due| core.now >= due) {
        let question = asking[0].clone();
        let fields = match &question.wants {
            Wants::Form(schema) => Field::all(schema),
            Wants::Visit(_) => Vec::new(),
        };
        let title = format!("The MCP server {} asks", question.server);
        let form = Form { question, fields };
        screen.overlays.open(Picker::menu(title, form.items()).intro(form.intro(None)), form);
    }
}

#[derive(Debug)]
struct Form {
    question: Elicitation,
    fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Row {
    Field(usize),
    Accept,
    Decline,
}

impl Form {
    fn intro(&self, fault: Option<String>) -> String {
        let page = match &self.question.wants {
            Wants::Visit(page) => Some(page.clone()),
            Wants::Form(_) => None,
        };
        let lines = fault.into_iter().chain(page).chain([self.question.message.clone()]);
        lines.collect::<Vec<_>>().join("\n")
    }

    fn items(&self) -> Vec<Item<Row>> {
        let field = |(at, field): (usize, &Field)| {
            let detail = match field.shown() {
                shown if shown.is_empty() && field.is_required => "(required)".into(),
                shown => shown,
            };
            Item::new(&field.title, Row::Field(at)).detail(detail)
        };
        let accept = match self.question.wants {
            Wants::Visit(_) => "Open it in the browser",
            Wants::Form(_) if self.fields.is_empty() => "Accept",
            Wants::Form(_) => "Send",
        };
        let mut ends = [Item::new(accept, Row::Accept), Item::new("Decline", Row::Decline)];
        // Enter that was typed ahead must not accept.
        if self.fields.is_empty() {
            ends.reverse();
        }
        self.fields.iter().enumerate().map(field).chain(ends).collect()
    }

    fn values(&self) -> Option<Value> {
        let filled = self.fields.iter().filter_map(|it| Some((it.name.clone(), it.value.clone()?)));
        matches!(self.question.wants, Wants::Form(_)).then(|| Value::Object(filled.collect()))
    }
}

impl Handler for Form {
    type Widget = Picker<Row>;

    fn handle(&mut self, picked: Picked<Row>, Cx { widget, core, screen }: Cx<Self>) -> Flow {
        let reply = match picked {
            Picked::Chosen(Row::Field(at)) => {
                edit(at, self.fields[at].clone(), screen);
                return Flow::Stay;
            }
            Picked::Chosen(Row::Accept) => match self.fields.iter().find_map(Field::fault) {
                None => Reply::Accept(self.values()),
                fault => {
                    widget.intro = self.intro(fault).into();
                    return Flow::Stay;
                }
            },
            Picked::Chosen(Row::Decline) => Reply::Decline,
            Picked::Cancelled => Reply::Cancel,
            _ => return Flow::Stay,
        };
        core.reply_to_server(self.question.id, reply);
        Flow::Close
    }
}

fn edit(at: usize, field: Field, screen: &mut Screen) {
    let (title, intro) = (field.title.clone(), field.description.clone());
    if let Kind::Text | Kind::Number = field.kind {
        let line = overlay::Field::new(title).intro(intro).text(&field.shown());
        screen.overlays.open(line, Typing(at, field));
    } else {
        screen
            .overlays
            .open(Picker::menu(title, choices(&field)).intro(intro), Choosing(at, field));
    }
}

/// Puts a field back into the form, and moves on to the next row.
fn keep(at: usize, field: &Field, screen: &mut Screen) -> Flow {
    if let Some((form, picker)) = screen.overlays.find::<Form>() {
        form.fields[at] = field.clone();
        picker.intro = form.intro(None).into();
        picker.set_items(form.items());
        let next = if at + 1 < form.fields.len() { Row::Field(at + 1) } else { Row::Accept };
        picker.select(|row| *row == next);
    }
    Flow::Close
}

#[derive(Debug)]
struct Typing(usize, Field);

impl Handler for Typing {
    type Widget = overlay::Field;

    fn handle(&mut self, entered: Entered, cx: Cx<Self>) -> Flow {
        let Entered::Text(text) = entered else { return Flow::Close };
        cx.widget.error = self.1.enter(&text).err();
        if cx.widget.error.is_some() { Flow::Stay } else { keep(self.0, &self.1, cx.screen) }
    }
}

#[derive(Debug)]
struct Choosing(usize, Field);

/// `None` ends a choice of several.
fn choices(field: &Field) -> Vec<Item<Option<Value>>> {
    let (Kind::One(all) | Kind::Many(all)) = &field.kind else { return Vec::new() };
    let item = |(value, label): &(Value, String)| {
        Item::new(label, Some(value.clone())).current(field.chosen().contains(value))
    };
    let done = matches!(field.kind, Kind::Many(_)).then(|| Item::new("Done", None));
    all.iter().map(item).chain(done).collect()
}

impl Handler for Choosing {
    type Widget = Picker<Option<Value>>;

    fn handle(&mut self, picked: Picked<Option<Value>>, cx: Cx<Self>) -> Flow {
        let Self(at, field) = self;
        match picked {
            Picked::Chosen(Some(choice)) if matches!(field.kind, Kind::Many(_)) => {
                field.toggle(&choice);
                cx.widget.set_items(choices(field));
                Flow::Stay
            }
            Picked::Chosen(choice) => {
                field.value = choice.or(field.value.take());
                keep(*at, field, cx.screen)
            }
            Picked::Cancelled => Flow::Close,
            _ => Flow::Stay,
        }
    }
}
