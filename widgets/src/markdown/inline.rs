//! Gathers text, emphasis and links into one styled line.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use ratatui::style::Style;

use super::autolink;
use crate::text::Styled;
use crate::theme::Theme;

struct OpenLink {
    target: String,
    /// What follows the text unless the text says the same.
    address: String,
    text: String,
}

#[derive(Default)]
pub(super) struct Inline {
    line: Styled,
    source: Option<Range<usize>>,
    /// The open styles, each already laid over those before it.
    styles: Vec<Style>,
    links: Vec<OpenLink>,
}

impl Inline {
    pub fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    pub fn pop_style(&mut self) {
        self.styles.pop();
    }

    /// The line so far and where it is in the source, if anything was added.
    pub fn take(&mut self) -> Option<(Styled, Range<usize>)> {
        let (line, source) = (std::mem::take(&mut self.line), self.source.take()?);
        let links: Vec<_> = autolink::find(line.text()).collect();
        Some((line.linked(&links), source))
    }

    pub fn event(&mut self, event: Event<'_>, source: Range<usize>, theme: &Theme) {
        // An opening tag spans all its content, and a closing one repeats that span.
        let (start, end) = match event {
            Event::Start(_) => (source.start, source.start),
            Event::End(_) => (source.end, source.end),
            _ => (source.start, source.end),
        };
        self.source.get_or_insert(start..end).end = end;
        match event {
            Event::Text(text) | Event::InlineHtml(text) => self.text(&text, Style::new(), theme),
            Event::Html(text) => self.text(text.trim_end(), Style::new(), theme),
            // Without a style of its own, code keeps its backticks.
            Event::Code(code) if theme.code == theme.text => {
                self.text(&format!("`{code}`"), theme.code, theme)
            }
            Event::Code(code) => self.text(&code, theme.code, theme),
            Event::Start(Tag::Emphasis) => self.push_style(Style::new().italic()),
            Event::Start(Tag::Strong) => self.push_style(Style::new().bold()),
            Event::Start(Tag::Strikethrough) => self.push_style(Style::new().crossed_out()),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {
                self.pop_style()
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                self.links.push(OpenLink {
                    target: format!("{scheme}{dest_url}"),
                    address: dest_url.into_string(),
                    text: String::new(),
                });
                self.push_style(theme.link);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => self.close_link(theme),
            _ => {}
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn text(&mut self, text: &str, style: Style, theme: &Theme) {
        let style = theme.text.patch(self.style()).patch(style);
        match self.links.last_mut() {
            Some(link) => {
                link.text.push_str(text);
                self.line.push_link(text, style, &link.target);
            }
            None => self.line.push(text, style),
        }
    }

    /// The address is shown because a link's text can lie, and not every terminal has hyperlinks.
    fn close_link(&mut self, theme: &Theme) {
        self.pop_style();
        let link = self.links.pop();
        if let Some(link) =
            link.filter(|link| !link.address.is_empty() && link.text != link.address)
        {
            self.line.push(" (", theme.dim);
            self.line.push_link(&link.address, theme.dim, &link.target);
            self.line.push(")", theme.dim);
        }
    }
}
