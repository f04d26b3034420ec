//! Items as HTML. All text is escaped here, and the page's policy would run nothing in it anyway.

use crate::ui::export::html::{answer, escaped};
use crate::ui::transcript::Level;
use crate::ui::transcript::mirror::{Item, Shown};

pub fn item(item: &Item) -> String {
    match item {
        Item::Prompt(text) => format!("<div class=\"prompt\">{}</div>", escaped(text)),
        Item::Answer(text) => answer(text),
        Item::Thinking(text) => format!(
            "<details class=\"thinking\"><summary>{}</summary><p>{}</p></details>",
            escaped(text.trim().lines().next().unwrap_or_default()),
            escaped(text.trim()),
        ),
        Item::Note(level, text) => {
            let class = match level {
                Level::Info => "info",
                Level::Warning => "warning",
                Level::Error => "error",
            };
            format!("<p class=\"note {class}\">{}</p>", escaped(text))
        }
        Item::Tool { progress, headline, gist, bodies } => {
            let is_open = bodies.iter().any(|body| !matches!(body, Shown::Folded(_)));
            let open = if is_open || *progress == "failed" { " open" } else { "" };
            let has_several = bodies.len() > 1;
            let bodies = bodies.iter().map(|body| match body {
                Shown::Diff { path, hunks } => diff(has_several.then_some(path), hunks),
                Shown::Open(text) | Shown::Folded(text) => code(text),
            });
            format!(
                "<details class=\"tool {progress}\"{open}><summary>{} <i>{}</i></summary>{}</details>",
                escaped(headline),
                escaped(gist),
                bodies.collect::<String>(),
            )
        }
    }
}

pub fn code(text: &str) -> String {
    format!("<pre>{}</pre>", escaped(text.trim_end()))
}

pub fn diff(path: Option<&String>, hunks: &str) -> String {
    let lines = hunks.lines().map(|line| {
        let tag = match line.as_bytes().first() {
            Some(b'+') => "ins",
            Some(b'-') => "del",
            Some(b'@') => "i",
            _ => "span",
        };
        format!("<{tag}>{}</{tag}>", escaped(&wych_widgets::text::visible(line)))
    });
    let name = path.map(|path| format!("<b>{}</b>", escaped(path))).unwrap_or_default();
    format!("<pre class=\"diff\">{name}{}</pre>", lines.collect::<String>())
}
