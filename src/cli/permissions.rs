//! The flags that say what the agent may do.

use clap::Args;
use serde_json::json;

use crate::policy::{Mode, Rule};
use crate::runtime::Launch;

#[derive(Debug, Args)]
#[command(next_help_heading = "Permissions")]
pub struct PermissionFlags {
    /// default, acceptEdits, plan, sandboxed, dontAsk or bypassPermissions
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<Mode>,
    /// The same as --permission-mode bypassPermissions
    #[arg(long, visible_alias = "yolo", conflicts_with = "permission_mode")]
    dangerously_skip_permissions: bool,
    /// The same, and lift the guards: even Critical commands run
    #[arg(long, conflicts_with = "permission_mode")]
    unrestricted: bool,
    /// Allow without asking, as in "Edit,Bash(cargo test *)"
    #[arg(long, alias = "allowedTools", value_name = "RULES")]
    allowed_tools: Vec<String>,
    /// Deny in every mode
    #[arg(long, alias = "disallowedTools", value_name = "RULES")]
    disallowed_tools: Vec<String>,
    /// Add a folder to the workspace
    #[arg(long, value_name = "FOLDER")]
    add_dir: Vec<String>,
    /// For this run, let the project's settings and .env widen access
    #[arg(long)]
    trust: bool,
}

impl PermissionFlags {
    pub fn apply(self, launch: &mut Launch) -> Result<(), String> {
        let bypass = (self.dangerously_skip_permissions || self.unrestricted)
            .then_some(Mode::BypassPermissions);
        let mode = bypass.or(self.permission_mode);
        launch.set("permissions", mode.map(|mode| json!({ "defaultMode": mode })));
        launch.allow = parse_rules("--allowed-tools", &self.allowed_tools)?;
        launch.deny = parse_rules("--disallowed-tools", &self.disallowed_tools)?;
        launch.folders = self.add_dir;
        launch.unrestricted = self.unrestricted;
        launch.trust = self.trust;
        Ok(())
    }
}

fn parse_rules(flag: &str, lists: &[String]) -> Result<Vec<Rule>, String> {
    let lists: Result<Vec<_>, _> = lists.iter().map(|list| Rule::parse_list(list)).collect();
    Ok(lists.map_err(|cause| format!("{flag}: {cause}"))?.concat())
}
