//! Running a skill, as the user and as the model.

use serde_json::json;

use super::told;
use crate::harness::{Pty, Sandbox};
use crate::mock::{Provider, call, say};

#[test]
fn a_skill_and_a_command_from_the_settings_are_headless_prompts() {
    let provider = Provider::script([say("a"), say("b")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("a.txt", "from a file");
    sandbox.write(".claude/commands/fix.md", "Fix issue $ARGUMENTS. Notes: !`cat a.txt`.");
    sandbox.write(".wych/settings.json", r#"{"commands": {"why": {"template": "Explain $1."}}}"#);
    assert_eq!(sandbox.run(&["/fix 12"]).stdout, "a\n");
    assert!(told(&provider, 0).contains("Fix issue 12. Notes: from a file."));
    sandbox.run(&["/why this"]);
    assert!(told(&provider, 1).contains("Explain this."));
}

#[test]
fn an_argument_reaches_a_command_unchanged_inside_its_quotes() {
    let provider = Provider::script([say("a")]);
    let sandbox = Sandbox::new(&provider);
    let body = r#"A !`echo "<$ARGUMENTS>"` B !`echo '<$ARGUMENTS>'` C !`echo "<$(echo $0)>"`"#;
    sandbox.write(".claude/commands/say.md", body);
    sandbox.run(&["--allowed-tools=Bash", "/say it's $HOME"]);
    let all = told(&provider, 0);
    assert!(all.contains("A <it's $HOME> B <it's $HOME> C <it's>"), "{all}");
}

#[test]
fn a_command_attaches_the_files_that_it_mentions_and_may_read() {
    let provider = Provider::script([say("a")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("a.txt", "first text");
    sandbox.write("b.txt", "second text");
    sandbox.write("c.txt", "denied text");
    sandbox.write(".claude/commands/go.md", "!`echo hi` See @a.txt, @none.txt, @c.txt and @$0.");
    assert_eq!(sandbox.run(&["--disallowedTools", "Read(c.txt)", "/go b.txt"]).stdout, "a\n");
    let all = told(&provider, 0);
    assert!(all.contains("hi See @a.txt") && !all.contains("denied text"), "{all}");
    assert_eq!(["first text", "second text"].map(|it| all.matches(it).count()), [1, 1]);
}

#[test]
fn a_projects_allowed_tools_need_trust_and_last_one_turn() {
    let touch = || call("Bash", json!({"command": "touch later"}));
    let provider = Provider::script([say("a"), say("b"), touch(), say("c")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".claude/commands/go.md", "---\nallowed-tools: Bash(touch:*)\n---\n!`touch ran`");
    let run = sandbox.run(&["/go"]);
    assert!(run.stderr.contains("Ignored without --trust: .claude/commands/go.md"), "{run:?}");
    assert!(sandbox.read("ran").is_none() && told(&provider, 0).contains("Denied"));

    let line =
        |it| format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": it}}));
    let flags = ["-p", "--trust", "--input-format=stream-json", "--output-format=stream-json"];
    sandbox.pipe(&flags, line("/go") + &line("again"));
    assert!(sandbox.read("ran").is_some() && sandbox.read("later").is_none());
    assert!(provider.request(3).tool_results()[0].text.starts_with("Denied"));
}

#[test]
fn the_model_loads_a_listed_skill_and_reads_its_files_but_gains_nothing_else() {
    let load =
        |name| call("Tool", json!({"name": "Skill", "arguments": {"skill": name, "args": "x"}}));
    let read = call("Read", json!({"file_path": "~/.claude/skills/pdf/more.md"}));
    let provider = Provider::script([load("ship"), load("pdf"), read, say("Done.")]);
    let sandbox = Sandbox::new(&provider);
    let pdf = "---\ndescription: For PDFs\nallowed-tools: Bash\n---\nOpen $0. !`touch ran`";
    sandbox.write("../home/.claude/skills/pdf/SKILL.md", pdf);
    sandbox.write("../home/.claude/skills/pdf/more.md", "The rest.");
    sandbox.write(".wych/skills/ship.md", "---\ndisable-model-invocation: true\n---\nShip.");
    sandbox.write(".wych/skills/banned.md", "Banned.");
    sandbox.run(&["--disallowedTools", "Skill(banned)", "go"]);
    let all = told(&provider, 3);
    assert_eq!(all.matches("- pdf: For PDFs").count(), 1);
    assert!(all.contains("Open x.") && !all.contains("Ship.") && !all.contains("banned"), "{all}");
    let results = provider.request(3).tool_results();
    assert!(
        results[0].text.contains("no skill named `ship`") && results[2].text.contains("The rest.")
    );
    assert!(sandbox.read("ran").is_none());
}

#[test]
fn the_list_of_many_skills_is_bounded_and_names_them_all() {
    let provider = Provider::script([say("a")]);
    let sandbox = Sandbox::new(&provider);
    (0..200).for_each(|it| sandbox.write(&format!(".wych/skills/s{it}.md"), "é word ".repeat(99)));
    sandbox.run(&["go"]);
    let all = told(&provider, 0);
    assert!(all.len() < 9000 && all.matches(": é word").count() == 200, "{}", all.len());
}

#[test]
fn a_skill_may_choose_the_model_of_its_turn_and_run_in_a_subagent() {
    let provider = Provider::script([say("Found three."), say("Three."), say("b")]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write(".wych/skills/look.md", "---\ncontext: fork\nmodel: haiku\n---\nCount $0.");
    let mut pty = Pty::wych(&sandbox, &[]);
    pty.send("/loo");
    pty.wait_for("Count $0.");
    pty.send("\tbugs\r");
    pty.wait_for("Three.");
    pty.submit("more");
    assert!(told(&provider, 0).contains("Count bugs."));
    assert!(
        told(&provider, 1).contains("Found three.") && !told(&provider, 1).contains("Count bugs")
    );
    let is_haiku = |at| provider.request(at).body["model"].as_str().unwrap().contains("haiku");
    assert_eq!([0, 1, 2].map(is_haiku), [true, true, false]);
}
