//! A kind of subagent, as a Markdown file defines it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FrontMatter, description, model};
use crate::domain::settings::{Grant, Level};
use crate::domain::tool_names;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentDefinition {
    pub name: String,
    pub description: String,
    /// Its system prompt.
    pub prompt: String,
    /// In our names: tools, or rules such as `Bash(git diff *)`. `None` offers all of them.
    pub tools: Option<Vec<String>>,
    pub disallowed_tools: Vec<String>,
    /// An id, or an alias such as `sonnet`. `None` is the parent's.
    pub model: Option<String>,
    pub effort: Option<Level>,
    pub max_turns: Option<u32>,
    /// As it is written. A project's file is read without trust, so this may only narrow.
    pub permission_mode: Option<String>,
    /// Skills that it knows from the start.
    pub skills: Vec<String>,
    pub has_worktree: bool,
    pub path: PathBuf,
}

impl AgentDefinition {
    /// What a project's file needs trust for: a model that may be another provider's.
    pub fn grant(&self) -> Option<Grant> {
        let model = self.model.as_deref().filter(|model| model.contains('/'))?;
        Some(Grant::new(&self.path, "model", &model.into()))
    }

    /// `name` is the file's, which the front matter may replace.
    pub fn parse(name: &str, path: &Path, text: &str) -> Result<Self, String> {
        let matter = FrontMatter::parse(text)?;
        if matter.body.is_empty() {
            return Err("it has no prompt below its front matter".into());
        }
        let tools = matter.list("tools")?.filter(|tools| tools != &["*"]);
        let has_worktree = match matter.text("isolation")?.map(|it| it.to_lowercase()).as_deref() {
            None | Some("none") => false,
            Some("worktree") => true,
            Some(other) => return Err(format!("`isolation: {other}`: expected worktree")),
        };
        Ok(Self {
            name: matter.text("name")?.unwrap_or_else(|| name.into()),
            description: description(&matter)?,
            prompt: matter.body.into(),
            tools: tools.map(tool_names::adapt),
            disallowed_tools: tool_names::adapt(
                matter.list("disallowedTools")?.unwrap_or_default(),
            ),
            model: model(&matter)?,
            effort: matter.parsed("effort")?,
            max_turns: matter.parsed("maxTurns")?,
            permission_mode: matter.text("permissionMode")?,
            skills: matter.list("skills")?.unwrap_or_default(),
            has_worktree,
            path: path.into(),
        })
    }
}
