//! The names that other agents give wych's tools, which users' hooks and agent files are written in.

/// Claude Code's, where they differ from ours.
const CLAUDE: &[(&str, &str)] = &[("MultiEdit", "Edit"), ("Task", "Agent"), ("LS", "Read")];

/// Those of `hooks.json`. The first one for a tool is what its payload calls that tool.
const SNAKE_CASE: &[(&str, &str)] = &[
    ("read_file", "Read"),
    ("list_files", "Read"),
    ("write_file", "Write"),
    ("edit_file", "Edit"),
    ("multi_edit", "Edit"),
    ("notebook_edit", "NotebookEdit"),
    ("glob", "Glob"),
    ("grep", "Grep"),
    ("shell", "Bash"),
    ("shell_output", "BashOutput"),
    ("shell_kill", "KillShell"),
    ("monitor", "Monitor"),
    ("monitor_stop", "MonitorStop"),
    ("web_fetch", "WebFetch"),
    ("web_search", "WebSearch"),
    ("ssh_exec", "SshExec"),
    ("dispatch_agent", "Agent"),
    ("ask_user", "AskUserQuestion"),
    ("present_copy", "PresentCopy"),
    ("read_mcp_resource", "ReadMcpResource"),
    ("enter_plan_mode", "EnterPlanMode"),
    ("exit_plan_mode", "ExitPlanMode"),
    ("enter_worktree", "EnterWorktree"),
    ("exit_worktree", "ExitWorktree"),
];

/// Our name for the tool that is called `name` elsewhere, or else `name`.
pub fn ours(name: &str) -> &str {
    let mut known = SNAKE_CASE.iter().chain(CLAUDE);
    let is_it = |it: &&(&str, &str)| [it.0, it.1].iter().any(|it| it.eq_ignore_ascii_case(name));
    known.find(is_it).map_or(name, |(_, ours)| ours)
}

/// What else our `tool` is called.
pub fn others(tool: &str) -> impl Iterator<Item = &'static str> {
    SNAKE_CASE.iter().chain(CLAUDE).filter(move |(_, ours)| *ours == tool).map(|(other, _)| *other)
}

/// What `hooks.json` calls our `tool`.
pub fn snake_case(tool: &str) -> &str {
    SNAKE_CASE.iter().find(|(_, ours)| *ours == tool).map_or(tool, |(other, _)| other)
}

/// A list of tools, or of rules such as `Bash(git log *)`, in our names.
pub fn adapt(entries: Vec<String>) -> Vec<String> {
    let adapt = |entry: String| match entry.strip_prefix("git_") {
        Some(command) => format!("Bash(git {command} *)"),
        None => {
            let (tool, pattern) = entry.split_at(entry.find('(').unwrap_or(entry.len()));
            format!("{}{pattern}", ours(tool))
        }
    };
    entries.into_iter().map(adapt).collect()
}
