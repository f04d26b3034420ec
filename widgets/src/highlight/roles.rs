//! Maps the syntaxes' scopes to the few styles that a theme has for code.

use std::sync::LazyLock;

use ratatui::style::Style;
use syntect::parsing::{Scope, ScopeStack};

use crate::theme::Theme;

pub(super) type Role = fn(&Theme) -> Style;

/// Scope prefixes and their style. The first match wins, so exceptions come first.
const RULES: [(&str, Role); 11] = [
    ("keyword.operator.word keyword.operator.logical.python", |t| t.syntax_keyword),
    ("keyword.operator meta.interpolation meta.template.expression", |t| t.text),
    ("comment meta.diff", |t| t.syntax_comment),
    ("string constant.character markup.raw", |t| t.syntax_string),
    ("constant", |t| t.syntax_number),
    ("keyword storage variable.language", |t| t.syntax_keyword),
    (
        "entity.name.function entity.name.tag support.function support.macro variable.function",
        |t| t.syntax_function,
    ),
    ("entity.name entity.other support.type support.class", |t| t.syntax_type),
    ("markup.heading", |t| t.heading),
    ("markup.inserted", |t| t.diff_added_sign),
    ("markup.deleted", |t| t.diff_removed_sign),
];

static SCOPES: LazyLock<Vec<(Scope, Role)>> = LazyLock::new(|| {
    let scope = |prefix| Scope::new(prefix).expect("a scope has at most eight parts");
    RULES
        .iter()
        .flat_map(|&(prefixes, role)| prefixes.split(' ').map(move |prefix| (scope(prefix), role)))
        .collect()
});

/// The role of the innermost scope that has one.
pub(super) fn of(stack: &ScopeStack) -> Option<Role> {
    stack.as_slice().iter().rev().find_map(|&scope| {
        let rule = SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(scope));
        rule.map(|&(_, role)| role)
    })
}
