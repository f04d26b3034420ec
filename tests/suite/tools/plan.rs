use std::path::Path;

use serde_json::{Value, json};
use wych::domain::{Effect, Fact, Outcome, Todo, TodoStatus, ToolSpec};
use wych::tools::{self, Place, Plan, Toolset};

use super::{assert_has, call};
use crate::providers::hosted;

fn plan_with(toolset: &Toolset, name: &str, input: Value) -> Plan {
    let (dir, home) = (Path::new("/project"), Path::new("/home"));
    toolset.plan(&call(name, input), Place { dir, home, equipment: &Default::default() })
}

fn plan(name: &str, input: Value) -> Plan {
    plan_with(&Toolset::new(|_| true, None).unwrap(), name, input)
}

#[track_caller]
fn refusal(plan: Plan) -> String {
    let Plan::Answer(Outcome { text, is_error: true, .. }) = plan else { panic!("{plan:?}") };
    text
}

#[test]
fn specs_are_small_and_in_the_form_that_every_provider_takes() {
    let toolset = Toolset::new(|_| true, None).unwrap();
    check_specs(&toolset.specs(&hosted("claude-opus-5")), "ApplyPatch");
    check_specs(&toolset.specs(&hosted("gpt-6-sol")), "Edit");
}

fn check_specs(specs: &[ToolSpec], left_out: &str) {
    let json = serde_json::to_string(&specs).unwrap();
    assert!(json.len() <= 7500, "{} bytes", json.len());
    let listed = &specs.iter().find(|spec| spec.name == "Tool").unwrap().description;
    for name in tools::names() {
        let is_described = specs.iter().any(|spec| spec.name == name);
        assert_eq!(is_described != listed.contains(&format!("\n{name}: ")), name != left_out);
    }
    assert!(["anyOf", "oneOf", "allOf"].iter().all(|keyword| !json.contains(keyword)));
    for spec in specs.iter() {
        assert_eq!(spec.schema["type"], "object");
        assert!(jsonschema::meta::is_valid(&spec.schema));
    }
}

#[test]
fn effects_name_where_a_call_reaches() {
    let read = |path: &str| Effect::Read(path.into());
    for (name, input, effect) in [
        (
            "Read",
            json!({"file_path": "./a", "limit": "5", "offset": null, "x": 1}),
            read("/project/a"),
        ),
        ("Read", json!({"file_path": "~/a"}), read("/home/a")),
        ("Read", json!({"file_path": "~a"}), read("/project/~a")),
        ("Write", json!({"file_path": "/a", "content": ""}), Effect::Write("/a".into())),
        ("Grep", json!({"pattern": "a", "path": "", "-i": "True"}), read("/project")),
        ("Glob", json!({"pattern": "**/*.rs", "path": "src"}), read("/project/src")),
        ("Glob", json!({"pattern": "/etc/*.conf", "path": "src"}), read("/etc")),
        ("Glob", json!({"pattern": "../other/**"}), read("/project/../other")),
        ("Glob", json!({"pattern": "~/notes/*"}), read("/home/notes")),
        ("Bash", json!({"command": "ls", "timeout": 1e3}), Effect::Run("ls".into())),
    ] {
        assert_eq!(plan(name, input), Plan::Run(vec![effect]));
    }
}

#[test]
fn a_patch_writes_every_file_that_it_names() {
    let input = "*** Begin Patch\n*** Delete File: /a\n*** Update File: b\n*** Move to: ~/c\n\
        *** End Patch";
    let effects = ["/a", "/project/b", "/home/c"].map(|path| Effect::Write(path.into()));
    assert_eq!(plan("ApplyPatch", json!({"input": input})), Plan::Run(effects.into()));
}

#[test]
fn bad_arguments_are_named() {
    for (name, input, field) in [
        ("Read", json!({}), "`file_path`"),
        ("Read", json!({"file_path": "a", "offset": -1}), "`offset`"),
        ("Write", json!({"file_path": "a"}), "`content`"),
        ("Write", json!({"file_path": "a/", "content": ""}), "`file_path`"),
        ("Edit", json!({"file_path": "a", "edits": [{"old_string": "a"}]}), "[0]`: `new_string`"),
        ("Glob", json!({"pattern": "*/../../*"}), "`pattern`"),
        ("Grep", json!({"pattern": "a", "glob": "{"}), "`glob`"),
        ("Bash", json!({"command": "a\0"}), "`command`"),
        ("TodoWrite", json!({"todos": [{"content": "a", "status": "x"}]}), "`status`"),
    ] {
        assert_has(&refusal(plan(name, input)), field);
    }
}

#[test]
fn a_tool_that_is_not_offered_does_not_exist() {
    let toolset = Toolset::new(|name| name == "Read", None).unwrap();
    for name in ["Bash", "StructuredOutput", "Nope"] {
        assert_has(
            &refusal(plan_with(&toolset, name, json!({"command": "ls"}))),
            "Available: Read.",
        );
    }
}

#[test]
fn todos_may_come_as_a_json_string() {
    let input = json!({"todos": r#"[{"content": "a", "status": "in-progress"}]"#});
    let Plan::Answer(outcome) = plan("TodoWrite", input) else { panic!() };
    let todo = Todo { content: "a".into(), status: TodoStatus::InProgress };
    assert_eq!(outcome.facts, [Fact::Todos(vec![todo])]);
}

#[test]
fn structured_output_is_validated_in_depth() {
    let schema = json!({"type": "object", "properties": {"n": {"items": {"minimum": 1}}}});
    let toolset = Toolset::new(|_| false, Some(schema)).unwrap();
    let answer = |input| plan_with(&toolset, "StructuredOutput", input);
    assert_has(&refusal(answer(json!({"n": [1, 0]}))), "at /n/1: 0 is less than the minimum of 1");
    let Plan::Answer(outcome) = answer(json!({"n": [1]})) else { panic!() };
    assert_eq!(outcome.facts, [Fact::Output(json!({"n": [1]}))]);
}

#[test]
fn an_unusable_output_schema_is_refused() {
    let error = |schema| Toolset::new(|_| true, Some(schema)).unwrap_err();
    assert_has(&error(json!({"type": "array"})), r#""type": "object""#);
    assert_has(&error(json!({"type": "object", "required": 3})), "not a valid JSON Schema");
}

#[test]
fn a_call_has_a_subject_and_a_gist() {
    let bash = call("Bash", json!({"command": "make"}));
    assert_eq!(tools::subject(&bash), "make");
    assert_eq!(tools::gist(&bash, &Outcome::error("x\n[Exit code 1]")), "exit 1");
    assert_eq!(tools::gist(&bash, &Outcome::ok("[1, 2]")), "");
    assert_eq!(
        tools::gist(&call("Glob", json!({})), &Outcome::ok("a\n[3 files. More.]")),
        "3 files"
    );
}
