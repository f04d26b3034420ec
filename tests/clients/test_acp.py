"""The official ACP client. Every message from wych must fit the protocol's own JSON Schema."""

import asyncio
import contextlib
import functools
import json
import os
import pathlib
import sys

import acp
import anyio
import jsonschema
import pytest
from acp import schema

pytestmark = pytest.mark.anyio

SCHEMA = json.loads(pathlib.Path(os.environ["WYCH_TEST_ACP_SCHEMA"]).read_text())


@functools.cache
def validator(method, is_response):
    [name] = [
        name
        for name, shape in SCHEMA["$defs"].items()
        if shape.get("x-method") == method and name.endswith("Response") == is_response
    ]
    return jsonschema.Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{name}"})


def validate(events):
    """The whole schema lets anything pass as an extension, so each method's part is checked too."""
    methods, whole = {}, jsonschema.Draft202012Validator(SCHEMA)
    for event in events:
        message = event.message
        if event.direction == "outgoing":
            methods[message.get("id")] = message.get("method")
            continue
        whole.validate(message)
        if "method" in message:
            validator(message["method"], False).validate(message["params"])
        elif "result" in message:
            validator(methods[message["id"]], True).validate(message["result"])


class Editor:
    def __init__(self):
        self.events, self.asked, self.choices = [], [], []
        self.is_asked = asyncio.Event()

    async def session_update(self, session_id, update, **_):
        pass

    async def request_permission(self, session_id, tool_call, options, **_):
        self.asked.append(tool_call)
        self.is_asked.set()
        if not self.choices:
            await asyncio.Event().wait()
        kind = self.choices.pop(0)
        [chosen] = [option.option_id for option in options if option.kind == kind]
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen)
        return schema.RequestPermissionResponse(outcome=outcome)

    async def create_elicitation(self, message, mode, **_):
        return schema.AcceptElicitationResponse(
            action="accept", content={"choice1": ["Red", "Blue"]}
        )

    def updates(self, kind):
        updates = [event.message.get("params", {}).get("update", {}) for event in self.events]
        return [update for update in updates if update.get("sessionUpdate") == kind]

    def text(self, kind="agent_message_chunk"):
        return "".join(update["content"].get("text", "") for update in self.updates(kind))

    def report(self):
        chunks = self.updates("agent_message_chunk")
        last = [
            it["content"]["text"] for it in chunks if it["messageId"] == chunks[-1]["messageId"]
        ]
        return json.loads("".join(last))

    async def open(self, project, servers=()):
        self.session = await self.agent.new_session(cwd=str(project), mcp_servers=list(servers))
        self.id = self.session.session_id

    async def send(self, *blocks):
        return (await self.agent.prompt(session_id=self.id, prompt=list(blocks))).stop_reason

    async def run(self, *steps):
        return await self.send(text(json.dumps(steps)))


@contextlib.asynccontextmanager
async def connect(*flags, command="acp"):
    editor = Editor()
    process = acp.spawn_agent_process(
        editor,
        os.environ["WYCH_BIN"],
        command,
        *flags,
        env=os.environ,
        observers=[editor.events.append],
        use_unstable_protocol=True,
    )
    with anyio.fail_after(60):
        async with process as (editor.agent, _):
            abilities = {"elicitation": {"form": {}}, "session": {"notices": {}}}
            abilities = schema.ClientCapabilities.model_validate(abilities)
            await editor.agent.initialize(protocol_version=1, client_capabilities=abilities)
            yield editor
    validate(editor.events)


def text(words):
    return schema.TextContentBlock(type="text", text=words)


def bash(command):
    return ["Bash", {"command": command}]


async def test_a_turn_streams_text_calls_diffs_and_a_plan(project):
    todos = [{"content": "Write it", "status": "in_progress"}]
    async with connect() as editor:
        await editor.open(project)
        editor.choices = ["allow_once", "allow_always"]
        stop = await editor.run(
            ["TodoWrite", {"todos": todos}],
            ["Write", {"file_path": "a.txt", "content": "new\n"}],
            bash("mkdir -p b"),
            bash("mkdir -p b"),
            ["Read", {"file_path": "missing"}],
            "All written.",
        )
    assert (stop, editor.text(), editor.text("agent_thought_chunk")) == (
        "end_turn",
        "All written.",
        "Hm.",
    )
    assert editor.updates("plan")[0]["entries"] == [{**todos[0], "priority": "medium"}]
    write, _ = editor.asked
    diff = write.content[0]
    assert (diff.path, diff.old_text, diff.new_text) == (str(project / "a.txt"), None, "new\n")
    calls = editor.updates("tool_call")
    assert [call["kind"] for call in calls] == ["think", "edit", "execute", "execute", "read"]
    last = {it["toolCallId"]: it["status"] for it in editor.updates("tool_call_update")}
    assert [last[call["toolCallId"]] for call in calls] == ["completed"] * 4 + ["failed"]
    assert editor.updates("usage_update")[-1]["cost"]["amount"] > 0
    assert (project / "a.txt").read_text() == "new\n"


async def test_a_refusal_a_cancellation_and_a_failure_each_end_only_the_turn(project):
    async with connect("--max-turns=1", command="app-server") as editor:
        await editor.open(project)
        turn = asyncio.create_task(editor.run(bash("touch a")))
        await editor.is_asked.wait()
        await editor.agent.cancel(session_id=editor.id)
        assert await turn == "cancelled"
        editor.choices = ["reject_once"]
        assert await editor.run(bash("touch a")) == "end_turn"
        with pytest.raises(acp.RequestError, match="It is broken"):
            await editor.run("fail")
        assert await editor.run(bash("true"), "Out of turns.") == "max_turn_requests"
    assert not (project / "a").exists()


async def test_mode_model_effort_and_commands(project):
    async with connect() as editor:
        await editor.open(project)
        assert editor.session.modes.current_mode_id == "default"
        [models] = [it for it in editor.session.config_options if it.category == "model"]
        model = "anthropic/claude-haiku-4-5"
        assert model in [option.value for option in models.options]
        await editor.agent.set_session_mode(session_id=editor.id, mode_id="acceptEdits")
        for name, value in [("model", model), ("effort", "high")]:
            now = await editor.agent.set_config_option(name, editor.id, value)
        assert [it.current_value for it in now.config_options] == ["acceptEdits", model, "high"]
        await editor.run(["Write", {"file_path": "a.txt", "content": "a"}])
        seen = editor.report()
        assert (seen["model"], seen["thinking"]["type"]) == ("claude-haiku-4-5", "enabled")
        assert await editor.send(text("/rename Tidy up")) == "end_turn"
    assert "Renamed to: Tidy up" in editor.text() and (project / "a.txt").exists()
    assert editor.updates("session_info_update")[-1]["title"] == "Tidy up"
    commands = editor.updates("available_commands_update")[0]["availableCommands"]
    assert {"compact", "rename"} <= {command["name"] for command in commands}


async def test_sessions_are_listed_loaded_resumed_closed_and_deleted(project):
    (project / "a.txt").write_text("hello\n")
    async with connect() as first:
        await first.open(project)
        await first.run(["Read", {"file_path": "a.txt"}], "Read it.")
    async with connect() as editor:
        [listed] = (await editor.agent.list_sessions(cwd=str(project))).sessions
        assert listed.session_id == first.id and "Read" in listed.title
        editor.id, where = first.id, {"session_id": first.id, "cwd": str(project)}
        await editor.agent.load_session(**where, mcp_servers=[])
        assert editor.text() == "Read it." and "a.txt" in editor.text("user_message_chunk")
        assert editor.updates("tool_call") == first.updates("tool_call")
        await editor.agent.close_session(session_id=first.id)
        await editor.agent.resume_session(**where)
        assert editor.text() == "Read it."
        await editor.run()
        assert "hello" in editor.report()["results"][0]
        await editor.agent.delete_session(session_id=first.id)
        assert (await editor.agent.list_sessions(cwd=str(project))).sessions == []


async def test_a_prompt_holds_links_buffers_and_images(project, png):
    buffer = schema.TextResourceContents(uri=f"{project.as_uri()}/c#L2", text="unsaved")
    async with connect() as editor:
        await editor.open(project)
        await editor.send(
            text("Compare"),
            schema.ResourceContentBlock(
                type="resource_link", name="a", uri=(project / "a b.txt").as_uri()
            ),
            text(" with "),
            schema.EmbeddedResourceContentBlock(type="resource", resource=buffer),
            schema.ImageContentBlock(type="image", data=png, mime_type="image/png"),
        )
    *_, prompt, attached = editor.report()["texts"]
    assert prompt == f"Compare {project}/a b.txt with {project}/c#L2"
    assert "unsaved" in attached and editor.report()["images"] == 1


async def test_questions_are_forms_and_a_subagent_asks_under_its_name(project):
    options = [{"label": "Red"}, {"label": "Blue"}]
    questions = [
        {"question": "Which?", "options": options, "multiSelect": it} for it in (True, False)
    ]
    agent = [
        "Agent",
        {
            "prompt": json.dumps([bash("touch a")]),
            "description": "Make it",
            "subagent_type": "general",
            "isolation": "none",
        },
    ]
    async with connect() as editor:
        await editor.open(project)
        editor.choices = ["allow_once"]
        await editor.run(["AskUserQuestion", {"questions": questions}], agent)
    assert "Red, Blue" in editor.report()["results"][0] and (project / "a").exists()
    [call] = editor.asked
    assert call.title.endswith("Make it] Bash touch a")
    assert call.tool_call_id == editor.updates("tool_call")[-1]["toolCallId"]


async def test_an_approved_plan_changes_the_mode(project):
    write = ["Write", {"file_path": "a.txt", "content": "a"}]
    async with connect() as editor:
        await editor.open(project)
        editor.choices = ["allow_always"]
        await editor.run(["EnterPlanMode", {}], ["ExitPlanMode", {"plan": "# Write it"}], write)
    [call] = editor.asked
    assert (call.kind, call.content[0].content.text) == ("switch_mode", "# Write it")
    modes = [update["currentModeId"] for update in editor.updates("current_mode_update")]
    assert modes == ["plan", "acceptEdits"] and (project / "a.txt").exists()


SERVER = """
import os
from mcp.server.mcpserver import MCPServer

server = MCPServer("words")

@server.tool()
def word() -> str:
    return os.environ["WORD"]

server.run()
"""


async def test_the_editor_brings_its_own_mcp_server(project):
    env = [schema.EnvVariable(name="WORD", value="marmalade")]
    server = schema.McpServerStdio(
        name="my words", command=sys.executable, args=["-c", SERVER], env=env
    )
    async with connect() as editor:
        await editor.open(project, [server])
        editor.choices = ["allow_once"]
        await editor.run(["mcp__my_words__word", {}])
    assert "marmalade" in editor.report()["results"][0] and len(editor.asked) == 1
