//! Makes a subagent for a task: its model, its tools, its prompt and its charter.

use std::path::PathBuf;

use super::{Caller, Charter, Child, Life, MAX_DEPTH, MAX_FINISHED, Used};
use crate::agent::{Agent, Core, Report, Setup, prompt};
use crate::domain::agents::ChildId;
use crate::domain::{OpId, Outcome, ToolJob};
use crate::policy::Mode;
use crate::tools::agent::{self, Task};

const DEFAULT_MAX_TURNS: u32 = 100;
const MAX_LABEL_CHARS: usize = 80;

/// Tools that concern the user's own conversation.
const MAIN_ONLY: [&str; 6] = [
    "PresentCopy",
    "EnterPlanMode",
    "ExitPlanMode",
    "GoalComplete",
    "EnterWorktree",
    "ExitWorktree",
];
const EXPLORING: [&str; 7] = ["Read", "Glob", "Grep", "Bash", "LSP", "WebFetch", "WebSearch"];

const SUBAGENT: &str = "# Working as a subagent\nAnother agent has given you this task, and will \
    read only your last reply. Make that reply a full report: what you found or changed, with \
    paths and line numbers, how you checked it, and what is left. Others may be working beside \
    you, so keep to your task.";

impl Core {
    /// Runs an `Agent` call. A subagent that cannot be made is the call's result.
    pub(super) fn delegate(&mut self, op: OpId, job: ToolJob) {
        let parent = self.tree.owner(op);
        let caller = Caller { call_id: job.call.id.clone(), op };
        let task = agent::task(&job.call);
        if let Err(why) = task.and_then(|task| self.spawn(task, parent, Some(caller), job.dir)) {
            self.receive(op, Report::Finished(Outcome::error(why)));
        }
    }

    fn spawn(
        &mut self,
        task: Task,
        parent: Option<ChildId>,
        caller: Option<Caller>,
        dir: PathBuf,
    ) -> Result<ChildId, String> {
        let kind = task.kind.as_deref().unwrap_or("explore").to_lowercase();
        let is_exploring = match kind.as_str() {
            "explore" => true,
            "general" | "general-purpose" => false,
            _ => return Err(format!("There is no agent type `{kind}`. Use explore or general.")),
        };
        let above = parent.and_then(|id| self.tree.get(id));
        let depth = above.map_or(0, |it| it.charter.depth) + 1;
        let widest = above.map_or(Mode::BypassPermissions, |it| it.charter.widest);
        let widest = if is_exploring { Mode::Plan } else { widest };
        let Setup { model, tools, max_tokens, .. } =
            &above.map_or(&self.agent, |it| &it.agent).setup;
        let servers =
            crate::tools::mcp::Limit { only: is_exploring.then(Vec::new), except: Vec::new() };
        let tools = tools.narrowed(
            |name| {
                !MAIN_ONLY.contains(&name)
                    && (name != agent::NAME || depth < MAX_DEPTH)
                    && (!is_exploring || EXPLORING.contains(&name))
            },
            servers,
        )?;
        let mut briefing = self.agent.setup.briefing.for_child(None, SUBAGENT);
        let (model, system, max_tokens) = (model.clone(), briefing.freeze(None), *max_tokens);
        let setup = Setup { model, system, briefing, tools, effort: None, max_tokens };
        let mut agent = Agent::new(setup, dir.clone(), Vec::new(), Vec::new());
        let mode = self.shared.policy.mode.at_most(widest);
        agent.brief("surroundings", prompt::surroundings(&dir, self.is_repository, mode, self.now));
        self.tell_of_sandbox(&mut agent);
        agent.prompt(task.prompt);

        self.tree.prune(MAX_FINISHED);
        self.tree.spawned += 1;
        let id = ChildId(self.tree.spawned);
        let label = task.label.trim().lines().next().unwrap_or_default();
        let charter = Charter {
            id,
            parent,
            caller,
            kind,
            label: label.chars().take(MAX_LABEL_CHARS).collect(),
            depth,
            dir,
            transcript: self.drawn_id(&id.to_string()),
            widest,
            effort: None,
            max_turns: task.max_turns.unwrap_or(DEFAULT_MAX_TURNS),
        };
        let (life, used) = (Life::Queued, Used::default());
        self.tree.children.insert(id, Child { charter, agent, life, used, started: self.now });
        Ok(id)
    }
}
