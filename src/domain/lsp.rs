//! Which language server is for which file.

use std::collections::BTreeMap;
use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The endings of each language's files, and its servers' commands, the preferred one first.
const WELL_KNOWN: &[(&str, &[&str])] = &[
    ("rs", &["rust-analyzer"]),
    ("go", &["gopls"]),
    (
        "py pyi",
        &["basedpyright-langserver --stdio", "pyright-langserver --stdio", "ty server", "pylsp"],
    ),
    ("ts tsx mts cts js jsx mjs cjs", &["typescript-language-server --stdio", "vtsls --stdio"]),
    ("c h cc cpp cxx hh hpp hxx", &["clangd"]),
    ("java", &["jdtls"]),
    ("rb", &["ruby-lsp", "solargraph stdio"]),
    ("swift", &["sourcekit-lsp"]),
    ("zig", &["zls"]),
    ("lua", &["lua-language-server"]),
    ("sh bash", &["bash-language-server start"]),
];

/// The protocol's names for the languages that are not named as their files end.
const LANGUAGES: [(&str, &str); 10] = [
    ("rs", "rust"),
    ("py pyi", "python"),
    ("ts mts cts", "typescript"),
    ("tsx", "typescriptreact"),
    ("js mjs cjs", "javascript"),
    ("jsx", "javascriptreact"),
    ("h cc cxx hh hpp hxx", "cpp"),
    ("rb", "ruby"),
    ("sh bash", "shellscript"),
    ("cs", "csharp"),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object with a name, a command and file_patterns")]
pub struct LanguageServer {
    pub name: String,
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// Such as `*.rs`. One with a slash is matched against the end of the path.
    pub file_patterns: Vec<FilePattern>,
    /// Such as `{".rs": "rust"}`.
    #[serde(default)]
    pub extension_to_language: BTreeMap<String, String>,
    /// Passed to the server when it starts.
    #[serde(default)]
    pub initialization_options: Option<Value>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl LanguageServer {
    /// The servers to try for `file`: the user's own, or failing that the well-known ones.
    pub fn candidates(own: &[Self], file: &Path) -> Vec<Self> {
        if let Some(server) = own.iter().find(|server| server.serves(file)) {
            return vec![server.clone()];
        }
        let Some((endings, commands)) = row(WELL_KNOWN, file) else { return Vec::new() };
        let server = |line: &&str| {
            let mut words = line.split(' ').map(String::from);
            let command = words.next().unwrap_or_default();
            // While the project loads, its second server would answer from the one file alone.
            let options = (command == "typescript-language-server")
                .then(|| json!({"tsserver": {"useSyntaxServer": "never"}}));
            Self {
                initialization_options: options,
                name: command.clone(),
                command,
                args: words.collect(),
                file_patterns: vec![FilePattern(format!("*.{{{}}}", endings.replace(' ', ",")))],
                ..Self::default()
            }
        };
        commands.iter().map(server).collect()
    }

    pub fn serves(&self, file: &Path) -> bool {
        self.matcher()(file)
    }

    /// [`serves`](Self::serves), for many files.
    pub fn matcher(&self) -> impl Fn(&Path) -> bool + use<> {
        let globs: Vec<_> = self.file_patterns.iter().flat_map(FilePattern::compile).collect();
        move |file| globs.iter().any(|glob| glob.is_match(file))
    }

    pub fn language_of(&self, file: &Path) -> String {
        let ending = ending(file);
        let mut own = self.extension_to_language.iter();
        match own.find(|(key, _)| key.trim_start_matches('.').eq_ignore_ascii_case(&ending)) {
            Some((_, language)) => language.clone(),
            None => row(&LANGUAGES, file).map_or(ending, |(_, language)| (*language).into()),
        }
    }
}

fn ending(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn row<'a, T>(table: &'a [(&'a str, T)], file: &Path) -> Option<&'a (&'a str, T)> {
    let ending = ending(file);
    table.iter().find(|(endings, _)| endings.split(' ').any(|it| it == ending))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct FilePattern(String);

impl FilePattern {
    fn compile(&self) -> Result<GlobMatcher, globset::Error> {
        let glob = format!("**/{}", self.0.trim_start_matches("./").trim_start_matches('/'));
        let glob = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
        Ok(glob?.compile_matcher())
    }
}

impl TryFrom<String> for FilePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        globset::Glob::new(text.trim()).map_err(|error| error.kind().to_string())?;
        Ok(Self(text.trim().into()))
    }
}
