//! One page that runs no script and loads nothing, whatever the conversation holds.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use wych_widgets::text::printable;

use super::{Part, byline};
use crate::domain::{Image, Meta};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const STYLE: &str = include_str!("style.css");

pub(super) fn render(meta: &Meta, parts: &[Part]) -> String {
    let (title, byline) = (escaped(&meta.title), escaped(&byline(meta)));
    let body: Vec<_> = parts.iter().map(part).collect();
    format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n\
         <h1>{title}</h1>\n<p class=\"byline\">{byline}</p>\n{}\n",
        body.join("\n")
    )
}

fn part(part: &Part) -> String {
    let folded = |line: &str, texts: &[&str]| {
        let texts: String = texts.iter().map(|it| format!("<pre>{}</pre>", escaped(it))).collect();
        format!("<details><summary>{}</summary>{texts}</details>", escaped(line))
    };
    match part {
        Part::Prompt(text) => format!("<div class=\"prompt\">{}</div>", escaped(text)),
        Part::Answer(text) => answer(text),
        Part::Thinking(text) => folded("Reasoning", &[text]),
        Part::Image(Image { media_type, data, .. }) => {
            format!("<img alt=\"\" src=\"data:{};base64,{}\">", escaped(media_type), escaped(data))
        }
        Part::Tool(line, texts) => {
            folded(line, &texts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>())
        }
    }
}

pub fn answer(markdown: &str) -> String {
    let markdown = printable(markdown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(&markdown, options).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Html("<pre>".into()),
        Event::End(TagEnd::HtmlBlock) => Event::Html("</pre>".into()),
        // A picture becomes a link, as fetching it would tell its server of the reader.
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            let is_web = dest_url.starts_with("https://") || dest_url.starts_with("http://");
            let attribute = if is_web { "href" } else { "title" };
            Event::InlineHtml(format!("<a {attribute}=\"{}\">", escaped(&dest_url)).into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => Event::InlineHtml("</a>".into()),
        other => other,
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

pub fn escaped(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
