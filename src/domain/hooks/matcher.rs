//! Which occasions a hook is for.

use std::path::Path;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};
use regex::Regex;

use super::Dialect;
use crate::domain::tool_names;

/// Its patterns are compiled when they are first used.
#[derive(Clone, Debug)]
pub struct Matcher {
    /// As it is written.
    pub text: String,
    names: String,
    path: Option<String>,
    regex: OnceLock<Option<Regex>>,
    glob: OnceLock<Option<GlobMatcher>>,
}

impl Matcher {
    pub fn new(text: &str, dialect: Dialect) -> Self {
        let parts = text.split_once(':').filter(|_| dialect == Dialect::Flat);
        let (names, path) = parts.map_or((text, None), |(names, path)| (names, Some(path.trim())));
        let path = path.filter(|path| !path.is_empty()).map(Into::into);
        let (regex, glob) = Default::default();
        Self { text: text.into(), names: names.trim().into(), path, regex, glob }
    }

    pub fn check(&self) -> Result<(), String> {
        // Compiling would take a third of the time to start, and names with `.*` cannot be wrong.
        if !is_list(&self.names.replace(".*", "_")) && self.is_regex() {
            let cause = |error: regex::Error| {
                let text = error.to_string();
                let last = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("not a regular expression that wych can use: {last}")
            };
            Regex::new(&self.names).map_err(cause)?;
        }
        self.path.as_deref().map(glob).transpose().map(drop).map_err(|it| it.kind().to_string())
    }

    /// Whether it takes `name`, or another agent's name for the same tool.
    pub fn takes(&self, name: &str) -> bool {
        if self.is_regex() {
            let regex = self.regex.get_or_init(|| Regex::new(&self.names).ok());
            let mut names = [name].into_iter().chain(tool_names::others(name).map(|it| it as &str));
            return names.any(|name| regex.as_ref().is_some_and(|it| it.is_match(name)));
        }
        let mut listed = self.names.split(['|', ',']).map(|it| tool_names::ours(it.trim()));
        self.takes_all() || listed.any(|it| it.eq_ignore_ascii_case(name))
    }

    /// `file` has no `..` in it. A relative pattern starts at `root`.
    pub fn takes_file(&self, file: Option<&Path>, root: &Path) -> bool {
        let Some(pattern) = &self.path else { return true };
        let glob = self.glob.get_or_init(|| Some(glob(pattern).ok()?.compile_matcher()));
        glob.as_ref().zip(file).is_some_and(|(glob, file)| {
            let inside = file.strip_prefix(root).ok();
            let rooted = inside.map(|inside| Path::new("/").join(inside));
            [Some(file), inside, rooted.as_deref()]
                .into_iter()
                .flatten()
                .any(|it| glob.is_match(it))
        })
    }

    fn takes_all(&self) -> bool {
        matches!(&*self.names, "" | "*")
    }

    fn is_regex(&self) -> bool {
        !self.takes_all() && !is_list(&self.names)
    }
}

fn is_list(names: &str) -> bool {
    names.chars().all(|c| c.is_alphanumeric() || "_-|, ".contains(c))
}

/// As in gitignore, a lone name matches at any depth.
fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    let above = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
    let below = if pattern.ends_with('/') { "**" } else { "" };
    let pattern = format!("{above}{}{below}", pattern.trim_start_matches("./"));
    GlobBuilder::new(&pattern)
        .literal_separator(true)
        .case_insensitive(crate::domain::platform::IGNORES_CASE)
        .build()
}
