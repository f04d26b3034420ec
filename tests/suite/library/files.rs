//! Finding and reading the files.

use std::path::Path;
use std::process::Command;

use wych::domain::library::{AgentDefinition, Skill};

use crate::harness::Sandbox;
use crate::mock::Provider;

fn skill(text: &str) -> Skill {
    Skill::parse("it", Path::new("/skills/it/SKILL.md"), text).unwrap()
}

#[test]
fn an_agent_is_read_in_either_spelling() {
    let read = |text| AgentDefinition::parse("file", Path::new("file.md"), text).unwrap();
    let own = read("---\ntools: read_file, grep, git_diff\nmax_turns: 40   # cap\n---\nReview.");
    let claude =
        read("---\ntools:\n  - Read\n  - Grep\n  - Bash(git diff *)\nmaxTurns: 40\n---\nReview.");
    assert_eq!(own, claude);
    assert_eq!(own.tools.unwrap(), ["Read", "Grep", "Bash(git diff *)"]);
    assert_eq!((own.name.as_str(), own.max_turns), ("file", Some(40)));
}

#[test]
fn front_matter_may_hold_what_strict_yaml_refuses() {
    let it = skill("---\ndescription: Use when: it fails\nargument-hint: [pr] [title]\n---\nGo.");
    assert_eq!((&*it.description, &*it.argument_hint), ("Use when: it fails", "[pr] [title]"));
    assert_eq!(skill("---\ndescription: >\n  Two\n  lines\n---\nGo.").description, "Two lines");
}

#[test]
fn arguments_go_in_their_places_or_at_the_end() {
    for (body, arguments, filled) in [
        ("Fix $ARGUMENTS.", "it's #12", "Fix it's #12."),
        ("$1 then $0, $ARGUMENTS[1]; $5", "a 'b c'", "b c then a, b c; $5"),
        ("---\narguments: pr title\n---\n$title of ${pr}, $HOME", "7 x", "x of 7, $HOME"),
        ("${CLAUDE_SKILL_DIR}/a ${CLAUDE_SESSION_ID}", "", "/skills/it/a s1"),
        ("Plain.", "$0 more", "Plain.\n\nARGUMENTS: $0 more"),
        ("Say $ARGUMENTS", "!`date`", "Say !`date`"),
        (r"\$0.50 \$ARGUMENTS \$HOME \\$0", "a", r"$0.50 $ARGUMENTS \$HOME \\a"),
        ("$ARGUMENTS$ARGUMENTS", r"a\", r"a\a\"),
    ] {
        assert_eq!(skill(body).fill(arguments, "s1").texts, [filled]);
    }
}

#[test]
fn an_argument_stays_one_word_of_a_command() {
    let filled = skill("A !`echo $ARGUMENTS` B\n```!\necho $0\n```").fill("'x; y' $(z)", "s1");
    assert_eq!(filled.commands, ["echo 'x; y' '$(z)'", "echo 'x; y'"]);
    assert_eq!(filled.join(["1".into(), "2".into()]), "A 1 B\n2");
}

#[test]
fn every_place_is_read_and_the_project_wins() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/.claude/skills/both/SKILL.md", "Mine.");
    sandbox.write("../home/.wych/skills/mine.md", "Only mine.");
    sandbox.write(".claude/commands/both.md", "The command.");
    sandbox.write(".claude/skills/both/SKILL.md", "The skill.");
    sandbox.write(".claude/skills/both/notes.md", "No skill.");
    sandbox.write(".claude/commands/git/sync.md", "Nested.");
    sandbox.write(
        ".agents/skills/win/skill.MD",
        "\u{feff}\r\n---\r\nDescription: CRLF\r\n---\r\nGo.\r\n",
    );
    sandbox.write(".wych/skills/broken.md", "---\ndescription: x\nGo.");
    let run = sandbox.run(&["/skills"]);
    let listed = "/both (.claude/skills/both/SKILL.md): The skill.\n\
        /git:sync (.claude/commands/git/sync.md): Nested.\n\
        /mine (~/.wych/skills/mine.md): Only mine.\n\
        /win (.agents/skills/win/skill.MD): CRLF\n";
    assert_eq!(run.stdout, listed);
    assert!(run.stderr.contains("broken.md was skipped: its front matter has no closing ---"));
}

#[test]
fn a_project_cannot_link_a_skill_to_a_file_outside_it() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    sandbox.write("../home/diary.md", "Private.");
    sandbox.write(".wych/skills/ok.md", "Fine.");
    let link = sandbox.project.join(".wych/skills/leak.md");
    std::os::unix::fs::symlink(sandbox.home.join("diary.md"), link).unwrap();
    let run = sandbox.run(&["/skills"]);
    assert!(
        !run.stdout.contains("Private") && run.stderr.contains("leak.md was skipped"),
        "{run:?}"
    );
}

#[test]
fn skills_are_installed_and_updated_from_a_repository() {
    let provider = Provider::script([]);
    let sandbox = Sandbox::new(&provider);
    let commit = |file: &str| {
        sandbox.write(&format!("pack/{file}"), "Do it.");
        let script =
            "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm a";
        let mut git = Command::new("sh");
        git.args(["-c", script]).current_dir(sandbox.project.join("pack"));
        assert!(git.env_clear().envs(sandbox.env.clone()).status().unwrap().success());
    };
    let url = format!("file://{}/pack", sandbox.project.display());
    let add = || sandbox.run(&["skills", "add", &url]);
    commit("README.md");
    assert!(add().stderr.contains("has no SKILL.md"));
    assert_eq!(sandbox.home.join(".wych/skills").read_dir().unwrap().count(), 0);
    commit("skills/one/SKILL.md");
    assert!(add().stdout.ends_with("/one\n"));
    commit("skills/two/SKILL.md");
    assert!(add().stdout.ends_with("/one\n/two\n"));
    assert_eq!(sandbox.run(&["/skills"]).stdout.lines().count(), 2);
    assert!(sandbox.run(&["skills", "add", "other/pack"]).stderr.contains("holds something else"));
}
