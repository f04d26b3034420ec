//! The rules that keep the reducer pure, checked on the source. Clippy's lists in `.clippy.toml`
//! name the forbidden calls; these tests see that nothing opts out of them or goes around them.

use std::path::Path;

/// A module may import only from those before it.
const LAYERS: [&str; 11] = [
    "domain",
    "host",
    "providers",
    "policy",
    "tools",
    "agent",
    "ui",
    "slash",
    "app",
    "runtime",
    "cli",
];

const IMPURE: [&str; 12] = [
    "crate::host",
    "clippy::disallowed",
    "async ",
    ".await",
    "tokio",
    "reqwest::Client",
    "crossterm",
    "std::fs",
    "std::net::Tcp",
    "std::process",
    "std::thread",
    "tracing::",
];

struct Source {
    /// From `src/`, with forward slashes.
    path: String,
    /// Without comments or unit tests.
    code: String,
}

impl Source {
    fn layer(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    fn may_do_io(&self) -> bool {
        ["host", "runtime", "main"].contains(&self.layer())
            || (self.layer() == "tools"
                && (self.path.ends_with("/run.rs") || self.path.contains("/run/")))
    }
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(|file| {
        let text = std::fs::read_to_string(&file).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        Source {
            path: file.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"),
            code: lines
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect::<Vec<_>>()
                .join("\n"),
        }
    });
    sources.filter(|source| !["lib", "link"].contains(&source.layer())).collect()
}

/// The top-level modules that `code` names, in `crate::a::…` and in `crate::{a, b}`.
fn imports(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next()).collect()
}

#[test]
fn imports_are_found_in_either_form() {
    assert_eq!(
        imports("use crate::ui::Screen; use crate::{app, host::log};"),
        ["ui", "app", "host"]
    );
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for source in sources().iter().filter(|source| source.layer() != "main") {
        let own = rank(source.layer()).unwrap_or_else(|| panic!("{} is in no layer", source.path));
        for import in imports(&source.code) {
            assert!(rank(import) <= Some(own), "{} imports {import}", source.path);
        }
    }
}

#[test]
fn pure_modules_hold_no_io() {
    let sources = sources();
    let pure: Vec<_> = sources.iter().filter(|source| !source.may_do_io()).collect();
    assert!(pure.iter().any(|source| source.path == "app/update.rs"));
    for source in pure {
        let found = IMPURE.iter().find(|word| source.code.contains(*word));
        let imports_host = imports(&source.code).contains(&"host");
        assert!(found.is_none() && !imports_host, "{} is not pure: {found:?}", source.path);
        let runs_a_tool = source.layer() != "tools" && source.code.contains("tools::run");
        assert!(!runs_a_tool, "{} calls a tool's runner", source.path);
    }
}
