//! Finds the imports in Markdown: `@path` as a word of its own, and `@include path` as a line.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

const INCLUDE: &str = "@include ";
/// What may follow a path that ends a clause.
const PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '!', '?', ')'];

#[derive(Debug)]
pub struct Import {
    path: String,
    /// An `@include`, which cannot be a mention of a person or a package.
    pub is_explicit: bool,
}

impl Import {
    pub fn target(&self, dir: &Path, home: &Path) -> PathBuf {
        self.path.strip_prefix("~/").map_or_else(|| dir.join(&self.path), |rest| home.join(rest))
    }
}

pub fn find(text: &str) -> Vec<Import> {
    if !text.contains('@') {
        return Vec::new();
    }
    prose(text).lines().flat_map(in_line).collect()
}

fn in_line(line: &str) -> Vec<Import> {
    if let Some(path) = line.trim_start().strip_prefix(INCLUDE) {
        let path = path.trim().trim_matches(['"', '\'']).into();
        return vec![Import { path, is_explicit: true }];
    }
    let words = line.split_whitespace().map(|word| word.trim_start_matches('('));
    let paths = words.filter_map(|word| word.trim_end_matches(PUNCTUATION).strip_prefix('@'));
    paths.map(|path| Import { path: path.into(), is_explicit: false }).collect()
}

/// `text` without its code.
fn prose(text: &str) -> String {
    let (mut prose, mut from) = (String::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) && range.start >= from
        {
            prose.push_str(&text[from..range.start]);
            prose.push('\n');
            from = range.end;
        }
    }
    prose + &text[from..]
}
