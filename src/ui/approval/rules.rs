//! Changing the rules that an approval proposes, and choosing how long they last. The call is
//! then judged again, so it runs only if they cover it.

use crate::agent::Core;
use crate::policy::Rule;
use crate::policy::settings::List;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Entered, Field, Flow, Handler, Item, Picked, Picker};
use crate::ui::setup::{permissions, report};

pub fn open(core: &Core, screen: &mut Screen) {
    let approval = screen.dialog.as_ref().and_then(|dialog| dialog.pending(core)?.approval());
    let Some(approval) = approval else { return };
    let intro = "`*` stands for anything. Separate rules with a space.";
    let field = Field::new("What to allow").intro(intro).text(&written(&approval.always));
    screen.overlays.open(field, Edit);
}

fn written(rules: &[Rule]) -> String {
    rules.iter().map(Rule::to_string).collect::<Vec<_>>().join(" ")
}

#[derive(Debug)]
struct Edit;

impl Handler for Edit {
    type Widget = Field;

    fn handle(&mut self, entered: Entered, Cx { widget, screen, .. }: Cx<Self>) -> Flow {
        let Entered::Text(text) = entered else { return Flow::Close };
        match Rule::parse_list(&text) {
            Ok(rules) if rules.is_empty() => {}
            Ok(rules) => {
                let items = [
                    Item::new("Until wych exits", Span::Run),
                    Item::new("In this project", Span::Project).detail(".wych/settings.local.json"),
                ];
                let picker = Picker::menu("For how long?", items).intro(written(&rules));
                screen.overlays.open(picker, Keep(rules));
            }
            Err(why) => {
                widget.error = Some(why);
                return Flow::Stay;
            }
        }
        Flow::Close
    }
}

#[derive(Clone, Copy, Debug)]
enum Span {
    Run,
    Project,
}

#[derive(Debug)]
struct Keep(Vec<Rule>);

impl Handler for Keep {
    type Widget = Picker<Span>;

    fn handle(&mut self, picked: Picked<Span>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(Span::Run) => {
                report(Ok(format!("Allowed until wych exits: {}", written(&self.0))), screen);
                core.shared.policy.allow.append(&mut self.0);
                core.reconsider();
            }
            Picked::Chosen(Span::Project) => {
                for rule in &self.0 {
                    report(permissions::add(List::Allow, &rule.to_string(), core), screen);
                }
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}
