//! Turns what a server sent into text, and HTML into Markdown.

use encoding_rs::{Encoding, UTF_8};
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};
use regex::bytes::Regex;
use url::Url;

const UNREAD: [&str; 8] = ["head", "script", "style", "template", "svg", "iframe", "nav", "select"];
/// How far into a page a browser looks for its encoding.
const PRESCAN_BYTES: usize = 1024;
/// The converter recurses.
const MAX_DEPTH: usize = 200;
/// Parsing takes time by the square of the nesting, which only this bounds.
const MAX_TAGS: usize = 200_000;

/// `content_type` is the header in lower case, or empty.
pub fn is_html(content_type: &str, body: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&body[..body.len().min(PRESCAN_BYTES)]).to_lowercase();
    content_type.contains("html") || (content_type.is_empty() && start.contains("<html"))
}

/// By the byte order mark, or else the header, or else what HTML says of itself.
pub fn decode(content_type: &str, body: &[u8]) -> String {
    let charset = |pattern: &str, text: &[u8]| {
        let pattern = format!(r#"(?i-u){pattern}charset\s*=\s*["']?([\w.:-]+)"#);
        Encoding::for_label(&Regex::new(&pattern).ok()?.captures(text)?[1])
    };
    let own = || {
        let start = &body[..body.len().min(PRESCAN_BYTES)];
        let own = charset("<meta[^>]*", start).filter(|_| is_html(content_type, body));
        // A page that could be read this far is not in UTF-16, whatever it says.
        own.map(Encoding::output_encoding)
    };
    charset("", content_type.as_bytes()).or_else(own).unwrap_or(UTF_8).decode(body).0.into_owned()
}

/// As much of `html` as is converted.
pub fn bounded(html: &str) -> &str {
    html.match_indices('<').nth(MAX_TAGS).map_or(html, |(end, _)| &html[..end])
}

/// Links are made whole, starting from `url`.
pub fn to_markdown(html: &str, url: &Url) -> Result<String, String> {
    let tree = HtmlToMarkdown::builder().scripting_enabled(false).build().html_to_tree(html);
    let tree = tree.map_err(|error| error.to_string())?;
    let first = |tag| tree.root().find(|node| node.tag_name() == Some(tag));
    let base = first("base").and_then(|base| url.join(&base.attr("href")?).ok());
    let base = base.unwrap_or_else(|| url.clone());
    let title =
        first("title").and_then(|title| Some(title.first_child()?.text()?.trim().to_owned()));

    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
        ..Options::default()
    };
    let link = move |handlers: &dyn Handlers, element: &Element| link(handlers, element, &base);
    let builder = HtmlToMarkdown::builder().options(options).skip_tags(UNREAD.into());
    let body = builder.add_handler(vec!["a", "img"], link).build().convert(&tree);
    let body = body.map_err(|_| format!("its HTML nests more than {MAX_DEPTH} deep"))?;
    Ok(match title.filter(|title| !title.is_empty()) {
        Some(title) => format!("Title: {title}\n\n{}", body.trim()),
        None => body.trim().into(),
    })
}

/// Only what can be fetched stays a link: not a place on the same page, a script or inline data.
fn link(handlers: &dyn Handlers, element: &Element, base: &Url) -> Option<HandlerResult> {
    let node = element.node;
    let (mark, text, target) = match element.tag {
        "img" => ("!", node.attr("alt")?.to_string(), node.attr("src")),
        _ => ("", handlers.walk_children_content(node, element.context), node.attr("href")),
    };
    let target = target.filter(|it| !it.starts_with('#') && !element.context.literal);
    let target =
        target.and_then(|it| base.join(&it).ok()).filter(|it| it.scheme().starts_with("http"));
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some(target) = target.filter(|_| !words.is_empty()) else { return Some(text.into()) };
    let space = |is_there: bool| if is_there { " " } else { "" };
    let (before, after) = (space(text.starts_with(' ')), space(text.ends_with(' ')));
    Some(format!("{before}{mark}[{words}]({target}){after}").into())
}
