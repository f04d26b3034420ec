//! `/theme`: the whole screen takes each theme as the selection moves over it.

use super::{Command, Completion};
use crate::agent::Core;
use crate::ui::Screen;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker, Text};
use crate::ui::transcript::Level;

const SAMPLE: &str = "Text, `code`, **bold** and a [link](https://example.com).

```rust
// Zero for an empty list.
fn total(prices: &[u32]) -> u32 {
    prices.iter().sum::<u32>() * 2
}
```";
const SAMPLE_DIFF: &str = "@@ -1 +1 @@\n-let name = \"elm\";\n+let name = \"wych\";\n";

const BUILT_IN: [(&str, &str); 5] = [
    ("terminal", "The terminal's colours"),
    ("dark", "For a dark background"),
    ("light", "For a light background"),
    ("colorblind", "Blue and yellow diffs"),
    ("high-contrast", "Nothing is dimmed"),
];

pub static COMMAND: Command = Command {
    name: "theme",
    arguments: "[name]",
    help: "Choose the colours",
    complete: |_, _, screen| {
        let names = screen.personal.themes.names().into_iter();
        names.map(|name| Completion::new(name, about(name))).collect()
    },
    show: Some(|name, core, screen| {
        screen.personal.reload();
        if !name.is_empty() {
            return choose(name, core, screen);
        }
        screen.overlays.open(Picker::new("Theme", items(core, screen)), ChooseTheme);
        Ok(())
    }),
    ..Command::BARE
};

#[derive(Debug)]
struct ChooseTheme;

impl Handler for ChooseTheme {
    type Widget = Picker<String>;

    fn handle(&mut self, picked: Picked<String>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Moved(name) => {
                screen.personal.themes.preview = Some(name);
                return Flow::Stay;
            }
            Picked::Chosen(name) => {
                if let Err(why) = choose(&name, core, screen) {
                    screen.transcript.note(Level::Error, why);
                }
            }
            Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        screen.personal.themes.preview = None;
        Flow::Close
    }
}

/// Lists the themes afresh, if the picker is open.
pub fn refresh(core: &Core, screen: &mut Screen) {
    if screen.overlays.find::<ChooseTheme>().is_some() {
        let items = items(core, screen);
        screen.overlays.find::<ChooseTheme>().expect("it is open").1.set_items(items);
    }
}

fn items(core: &Core, screen: &Screen) -> Vec<Item<String>> {
    let themes = &screen.personal.themes;
    let items = themes.names().into_iter().map(|name| {
        let diff = Text::Diff { path: "sample.rs".into(), hunks: SAMPLE_DIFF.into() };
        let sample = Text::Parts(vec![diff, Text::Markdown(SAMPLE.into())]);
        Item::new(name, name.to_owned())
            .detail(about(name))
            .preview(themes.get(name).map_or_else(Text::Plain, |_| sample))
            .current(name.eq_ignore_ascii_case(&core.shared.settings.theme))
    });
    items.collect()
}

fn about(name: &str) -> &'static str {
    BUILT_IN.iter().find(|(known, _)| *known == name).map_or("Your own", |(_, about)| about)
}

fn choose(name: &str, core: &mut Core, screen: &mut Screen) -> Result<(), String> {
    let name = name.to_lowercase();
    screen.personal.themes.get(&name)?;
    core.save_setting("theme", name.as_str())?;
    screen.hint(format!("Theme: {name}"), core.now);
    Ok(())
}
