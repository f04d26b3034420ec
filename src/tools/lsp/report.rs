//! A server's answers, in words for a model.

use std::borrow::Cow;

use gen_lsp_types::{
    Code, Contents, Definition, DefinitionResponse, Diagnostic, DiagnosticSeverity, DocumentSymbol,
    DocumentSymbolResponse, Hover, Message, Position, SymbolKind, Uri,
};

use super::Spot;
use crate::tools::text::{add_note, clip};

pub const MAX_ROWS: usize = 200;
const MAX_ROW_BYTES: usize = 400;
const MAX_HOVER_BYTES: usize = 8000;

pub fn excerpt(row: &str) -> Cow<'_, str> {
    clip(row.trim(), MAX_ROW_BYTES)
}

/// Up to `most` of `total` rows, or a note that there is none.
pub fn listing(
    rows: impl Iterator<Item = String>,
    total: usize,
    most: usize,
    none: &str,
) -> String {
    let mut text = rows.take(most).collect::<Vec<_>>().join("\n");
    match total {
        0 => add_note(&mut text, none),
        _ if total > most => add_note(&mut text, &format!("{} more are not shown.", total - most)),
        _ => {}
    }
    text
}

#[allow(deprecated, reason = "servers still send the older form")]
pub fn hover(hover: Option<Hover>) -> String {
    use gen_lsp_types::MarkedString;
    let marked = |it| match it {
        MarkedString::String(text) => text,
        MarkedString::MarkedStringWithLanguage(code) => code.value,
    };
    let text = hover.map(|hover| match hover.contents {
        Contents::MarkupContent(markup) => markup.value,
        Contents::MarkedString(one) => marked(one),
        Contents::MarkedStringList(all) => {
            all.into_iter().map(marked).collect::<Vec<_>>().join("\n")
        }
    });
    match text.as_deref().map_or("", str::trim) {
        "" => "[Nothing is known about that place.]".into(),
        text => clip(text, MAX_HOVER_BYTES).into(),
    }
}

/// In order. References come in one of the forms of a definition.
pub fn places(answer: Option<DefinitionResponse>) -> Vec<(Uri, Position)> {
    let mut places = match answer {
        None => Vec::new(),
        Some(DefinitionResponse::Definition(Definition::Location(it))) => {
            vec![(it.uri, it.range.start)]
        }
        Some(DefinitionResponse::Definition(Definition::LocationList(all))) => {
            all.into_iter().map(|it| (it.uri, it.range.start)).collect()
        }
        Some(DefinitionResponse::DefinitionLinkList(all)) => {
            all.into_iter().map(|it| (it.target_uri, it.target_selection_range.start)).collect()
        }
    };
    places.sort_by(|a, b| (&a.0.0, a.1).cmp(&(&b.0.0, b.1)));
    places.dedup();
    places
}

/// `line:column`, and that line.
pub fn locate(text: &str, position: Position) -> (String, &str) {
    let row = text.lines().nth(position.line as usize).unwrap_or_default();
    let Spot { line, column } = Spot::of(position, row);
    (format!("{line}:{column}"), row)
}

struct Symbol {
    depth: usize,
    at: Position,
    kind: SymbolKind,
    name: String,
}

pub fn symbols(answer: Option<DocumentSymbolResponse>, text: &str) -> String {
    let mut all = Vec::new();
    match answer {
        Some(DocumentSymbolResponse::DocumentSymbolList(tree)) => flatten(tree, 0, &mut all),
        Some(DocumentSymbolResponse::SymbolInformationList(list)) => {
            all.extend(list.into_iter().map(|it| {
                let (about, at) = (it.base_symbol_information, it.location.range.start);
                let depth = about.container_name.is_some_and(|name| !name.is_empty()).into();
                Symbol { depth, at, kind: about.kind, name: about.name }
            }))
        }
        None => {}
    }
    // The outermost say the most about a long file.
    let total = all.len();
    all.sort_by_key(|symbol| symbol.depth);
    all.truncate(MAX_ROWS);
    all.sort_by_key(|symbol| symbol.at);
    let row = |Symbol { depth, at, kind, name }| {
        let kind = format!("{kind:?}").to_lowercase();
        format!("{}{} {kind} {}", "  ".repeat(depth), locate(text, at).0, excerpt(&name))
    };
    listing(all.into_iter().map(row), total, MAX_ROWS, "No symbols.")
}

fn flatten(tree: Vec<DocumentSymbol>, depth: usize, all: &mut Vec<Symbol>) {
    for DocumentSymbol { name, kind, selection_range, children, .. } in tree {
        all.push(Symbol { depth, at: selection_range.start, kind, name });
        flatten(children.unwrap_or_default(), depth + 1, all);
    }
}

pub fn is_error(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.severity, None | Some(DiagnosticSeverity::Error))
}

/// `file` is the name to show, and `text` its content.
pub fn diagnostic(diagnostic: &Diagnostic, file: &str, text: &str) -> String {
    let severity = match diagnostic.severity {
        _ if is_error(diagnostic) => "error",
        Some(DiagnosticSeverity::Warning) => "warning",
        _ => "note",
    };
    let message = match &diagnostic.message {
        Message::String(text) => text,
        Message::MarkupContent(markup) => &markup.value,
    };
    let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    let code = diagnostic.code.as_ref().map(|code| match code {
        Code::Int(number) => format!(" ({number})"),
        Code::String(name) => format!(" ({name})"),
    });
    let (at, code) = (locate(text, diagnostic.range.start).0, code.unwrap_or_default());
    format!("{file}:{at}: {severity}: {}{code}", excerpt(&message))
}

/// The errors in `now` that `before` has no match for. An edit moves those below it, so the place
/// only breaks ties.
pub fn new_errors<'a>(before: &[Diagnostic], now: &'a [Diagnostic]) -> Vec<&'a Diagnostic> {
    let mut new: Vec<_> = now.iter().filter(|it| is_error(it)).collect();
    for old in before.iter().filter(|it| is_error(it)) {
        let (line, column) = (old.range.start.line, old.range.start.character);
        let same = (0..new.len()).filter(|&at| new[at].message == old.message);
        let nearest = same.min_by_key(|&at| {
            let start = new[at].range.start;
            (start.character != column, start.line.abs_diff(line))
        });
        if let Some(at) = nearest {
            new.remove(at);
        }
    }
    new
}
