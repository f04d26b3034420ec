"""The official Claude Agent SDK, with wych as its `cli_path`."""

import json
import os
import uuid

import anyio
import claude_agent_sdk as sdk
import pytest

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def no_warnings(caplog):
    yield
    assert [it.message for it in caplog.get_records("call") if it.levelname == "WARNING"] == []


def options(project, **more):
    return sdk.ClaudeAgentOptions(cli_path=os.environ["WYCH_BIN"], cwd=project, **more)


def bash(command):
    return ["Bash", {"command": command}]


async def collect(messages):
    with anyio.fail_after(60):
        return [message async for message in messages]


async def run(project, *steps, **more):
    return await collect(sdk.query(prompt=json.dumps(steps), options=options(project, **more)))


async def turn(client, *steps):
    await client.query(json.dumps(steps))
    return await collect(client.receive_response())


def report(messages):
    return json.loads(messages[-1].result)


def only(kind, messages):
    return [message for message in messages if isinstance(message, kind)]


async def test_a_query_gives_typed_messages(project):
    (project / "a.txt").write_text("hello\n")
    init, call, result, answer, end = await run(project, ["Read", {"file_path": "a.txt"}], "Read.")
    assert sdk.SystemInitData.__required_keys__ <= init.data.keys()
    assert init.data["cwd"] == str(project)
    assert call.content[0].input == {"file_path": "a.txt"}
    assert result.content[0].tool_use_id == call.content[0].id
    assert "hello" in result.content[0].content
    assert [type(block) for block in answer.content] == [sdk.ThinkingBlock, sdk.TextBlock]
    assert (end.subtype, end.result, end.num_turns) == ("success", "Read.", 2)
    assert end.total_cost_usd > 0 and end.usage["output_tokens"] == 20
    assert len({init.data["uuid"], call.uuid, result.uuid, answer.uuid, end.uuid}) == 5


async def test_options_reach_the_request(project):
    seen = report(
        await run(
            project,
            model="claude-sonnet-4-5",
            system_prompt="- Be brief.",
            tools=["Read", "Grep", "Bash"],
            disallowed_tools=["Bash"],
            thinking={"type": "enabled", "budget_tokens": 2000, "display": "summarized"},
            fallback_model="claude-haiku-4-5",
            max_turns=3,
            max_budget_usd=1,
            add_dirs=[project.parent],
            setting_sources=[],
        )
    )
    assert (seen["model"], seen["system"]) == ("claude-sonnet-4-5", "- Be brief.")
    assert (seen["tools"], seen["thinking"]["budget_tokens"]) == (["Read", "Grep"], 2000)


async def test_each_kind_of_system_prompt_and_thinking(project):
    (project / "prompt.md").write_bytes(b"\xef\xbb\xbfFrom\r\na file.")
    assert report(await run(project))["system"] == ""
    file = {"type": "file", "path": "prompt.md"}
    seen = report(
        await run(project, system_prompt=file, thinking={"type": "adaptive"}, effort="low")
    )
    assert (seen["system"], seen["thinking"]["type"]) == ("From\na file.", "adaptive")
    preset = {"type": "preset", "preset": "claude_code", "append": "More."}
    off = {"thinking": {"type": "disabled"}, "model": "claude-sonnet-4-5"}
    seen = report(await run(project, system_prompt=preset, **off))
    assert "wych" in seen["system"] and seen["system"].endswith("More.")
    assert seen["thinking"] in (None, {"type": "disabled"})


async def test_a_client_changes_model_and_mode_between_turns(project):
    write = ["Write", {"file_path": "a.txt", "content": "a"}]
    async with sdk.ClaudeSDKClient(options(project)) as client:
        assert "compact" in [it["name"] for it in (await client.get_server_info())["commands"]]
        first = await turn(client, write)
        assert first[-1].permission_denials[0]["tool_name"] == "Write"
        await client.set_model("claude-haiku-4-5")
        await client.set_permission_mode("acceptEdits")
        assert report(await turn(client, write))["model"] == "claude-haiku-4-5"
        assert (project / "a.txt").read_text() == "a"
        await client.set_model(None)
        assert report(await turn(client))["model"] == report(first)["model"]
        usage = await client.get_context_usage()
        assert sdk.ContextUsageResponse.__required_keys__ <= usage.keys()
        assert 0 < usage["totalTokens"] < usage["maxTokens"]
        with pytest.raises(Exception, match="the modes are"):
            await client.set_permission_mode("reckless")


async def test_partial_messages_and_retries(project):
    messages = await run(project, "break off", include_partial_messages=True)
    [retry] = [it for it in only(sdk.SystemMessage, messages) if it.subtype == "api_retry"]
    events = only(sdk.StreamEvent, messages[messages.index(retry) :])
    deltas = [it.event.get("delta", {}) for it in events]
    assert "".join(delta.get("text", "") for delta in deltas) == messages[-1].result == "break off"
    assert "".join(delta.get("thinking", "") for delta in deltas) == "Hm."


async def test_an_interrupt_ends_the_turn_and_not_the_conversation(project):
    async with sdk.ClaudeSDKClient(options(project, include_partial_messages=True)) as client:
        await client.query(json.dumps(["stall"]))
        async for message in client.receive_response():
            if isinstance(message, sdk.StreamEvent) and message.event["type"] == "message_start":
                await client.interrupt()
        assert (message.subtype, message.is_error) == ("error_during_execution", True)
        assert (await turn(client, "Again."))[-1].result == "Again."


async def test_can_use_tool_denies_amends_remembers_and_answers(project):
    asked = []

    async def can_use_tool(name, arguments, context):
        asked.append(arguments.get("command", name))
        assert context.tool_use_id
        match asked[-1]:
            case "touch no":
                return sdk.PermissionResultDeny(message="Not that one.")
            case "touch wrong":
                return sdk.PermissionResultAllow(updated_input={"command": "touch right"})
            case "touch crash":
                raise RuntimeError("Oops.")
            case "AskUserQuestion":
                answers = {**arguments, "answers": {"Which?": "Blue"}}
                return sdk.PermissionResultAllow(updated_input=answers)
            case "mkdir -p twice":
                return sdk.PermissionResultAllow(updated_permissions=context.suggestions)
        return sdk.PermissionResultDeny(interrupt=True)

    question = {"question": "Which?", "options": [{"label": "Red"}, {"label": "Blue"}]}
    commands = ["touch no", "touch wrong", "touch crash", "mkdir -p twice"]
    steps = [
        *map(bash, commands),
        bash(commands[-1]),
        ["AskUserQuestion", {"questions": [question]}],
    ]
    async with sdk.ClaudeSDKClient(options(project, can_use_tool=can_use_tool)) as client:
        results = report(await turn(client, *steps))["results"]
        assert asked == [*commands, "AskUserQuestion"]
        assert "Not that one." in results[0] and "Oops." in results[2] and "Blue" in results[5]
        assert (await turn(client, bash("touch stop")))[-1].terminal_reason == "aborted_streaming"
        await client.set_permission_mode("dontAsk")
        assert (await turn(client, bash("touch unasked")))[-1].permission_denials
    assert asked[-1] == "touch stop"
    assert sorted(path.name for path in project.iterdir()) == ["right", "twice"]


async def test_a_permission_update_can_be_saved(project):
    async def can_use_tool(name, arguments, context):
        [update] = context.suggestions
        update.destination = "localSettings"
        return sdk.PermissionResultAllow(updated_permissions=[update])

    async with sdk.ClaudeSDKClient(options(project, can_use_tool=can_use_tool)) as client:
        await turn(client, bash("mkdir a"))
    assert not (await run(project, bash("mkdir a")))[-1].permission_denials


async def test_sessions_are_resumed_and_forked(project):
    name = str(uuid.uuid4())
    *_, answer, end = await run(project, "One.", session_id=name)
    assert end.session_id == name
    assert (await run(project, "Two.", continue_conversation=True))[-1].session_id == name
    fork = await run(project, resume=name, fork_session=True, resume_session_at=answer.uuid)
    assert fork[-1].session_id != name
    prompts = [
        [it for it in report(each)["texts"] if it.startswith("[")]
        for each in (fork, await run(project, resume=name))
    ]
    assert prompts == [['["One."]', "[]"], ['["One."]', '["Two."]', "[]"]]


async def test_images_structured_output_and_compaction(project, png):
    async def prompts():
        source = {"type": "base64", "media_type": "image/png", "data": png}
        content = [{"type": "image", "source": source}]
        yield {"type": "user", "message": {"role": "user", "content": content}}

    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
    shape = {"type": "json_schema", "schema": schema}
    async with sdk.ClaudeSDKClient(options(project, output_format=shape)) as client:
        await client.query(prompts())
        assert report(await collect(client.receive_response()))["images"] == 1
        end = (await turn(client, ["StructuredOutput", {"ok": True}], "word " * 9000))[-1]
        assert end.structured_output == {"ok": True}
        await turn(client, "Last.")
        await client.query("/compact")
        events = only(sdk.SystemMessage, await collect(client.receive_response()))
        assert events[-1].data["compact_metadata"]["trigger"] == "manual"


async def test_a_subagent_works_under_its_call(project):
    task = json.dumps([["Glob", {"pattern": "*"}], "Nothing there."])
    agent = ["Agent", {"prompt": task, "description": "Look"}]
    for forwards in (False, True):
        replies = only(
            sdk.AssistantMessage, await run(project, agent, forward_subagent_text=forwards)
        )
        own = [it for it in replies if it.parent_tool_use_id == replies[0].content[0].id]
        assert own[0].content[0].name == "Glob" and len(own) == 1 + forwards


async def test_a_failure_is_raised_with_its_cause(project):
    with pytest.raises(sdk.ResultError, match="It is broken"):
        await run(project, "fail")
    with pytest.raises(sdk.ResultError, match="turn limit"):
        await run(project, bash("true"), bash("true"), max_turns=1)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"betas": ["context-1m-2025-08-07"]}, r"\(betas\) is not supported"),
        ({"task_budget": {"total": 50_000}}, r"\(task_budget\) is not supported"),
        ({"plugins": [{"type": "local", "path": "a"}]}, r"\(plugins\) is not supported"),
        ({"resume": "gone"}, "No session gone"),
        ({"tools": ["Levitate"]}, "no tool `Levitate`"),
    ],
)
async def test_what_cannot_work_is_refused_by_name(project, more, cause):
    with pytest.raises(Exception, match=cause):
        await run(project, **more)


async def test_a_plan_is_put_to_the_program_which_can_rewrite_it(project):
    async def can_use_tool(name, arguments, context):
        if name != "ExitPlanMode":
            return sdk.PermissionResultAllow()
        return sdk.PermissionResultAllow(updated_input={"plan": arguments["plan"] + " Gently."})

    more = {"can_use_tool": can_use_tool, "permission_mode": "plan"}
    steps = [bash("touch early"), ["ExitPlanMode", {"plan": "Touch it."}], bash("touch late")]
    async with sdk.ClaudeSDKClient(options(project, **more)) as client:
        assert "Touch it. Gently." in report(await turn(client, *steps))["results"][1]
    assert [path.name for path in project.iterdir()] == ["late"]


async def test_a_server_in_the_program_is_called_toggled_and_reconnected(project):
    @sdk.tool("add", "Adds two numbers.", {"a": int, "b": int})
    async def add(arguments):
        return {"content": [{"type": "text", "text": str(arguments["a"] + arguments["b"])}]}

    async def status():
        [server] = (await client.get_mcp_status())["mcpServers"]
        return server["status"], [tool["name"] for tool in server["tools"]]

    servers = {"sums": sdk.create_sdk_mcp_server("sums", tools=[add])}
    more = {"mcp_servers": servers, "allowed_tools": ["mcp__sums__add"], "strict_mcp_config": True}
    call = ["mcp__sums__add", {"a": 40, "b": 2}]
    messages = await run(project, call, **more)
    assert "mcp__sums__add" in messages[0].data["tools"] and "42" in report(messages)["results"][0]
    async with sdk.ClaudeSDKClient(options(project, **more)) as client:
        await turn(client)
        assert await status() == ("connected", ["add"])
        await client.toggle_mcp_server("sums", False)
        assert await status() == ("disabled", [])
        assert "42" not in report(await turn(client, call))["results"][0]
        await client.reconnect_mcp_server("sums")
        assert "42" in report(await turn(client, call))["results"][1]
        with pytest.raises(Exception, match="no MCP server `other`"):
            await client.reconnect_mcp_server("other")


async def test_files_are_rewound_to_a_prompt_also_in_a_later_run(project):
    more = {"permission_mode": "bypassPermissions", "extra_args": {"replay-user-messages": None}}
    async with sdk.ClaudeSDKClient(
        options(project, enable_file_checkpointing=True, **more)
    ) as client:
        first = await turn(client, ["Write", {"file_path": "a.txt", "content": "a"}])
        second = await turn(client, bash("mv a.txt b.txt"))
        first_id, second_id = (only(sdk.UserMessage, it)[0].uuid for it in (first, second))
        await client.rewind_files(second_id)
        assert [path.name for path in project.iterdir()] == ["a.txt"]
        with pytest.raises(Exception, match="has no message"):
            await client.rewind_files(str(uuid.uuid4()))
    async with sdk.ClaudeSDKClient(options(project, resume=first[-1].session_id)) as client:
        await client.rewind_files(first_id)
    assert list(project.iterdir()) == []


async def test_hook_callbacks_see_change_and_block(project):
    seen = []

    def saying(event, **output):
        return {"hookSpecificOutput": {"hookEventName": event, **output}}

    async def note(payload, call_id, context):
        seen.append(payload["hook_event_name"])
        return saying(seen[-1], additionalContext="Noted.") if "prompt" in payload else {}

    async def guard(payload, call_id, context):
        assert call_id == payload["tool_use_id"]
        match payload["tool_input"]["command"]:
            case "touch no":
                return saying(
                    "PreToolUse", permissionDecision="deny", permissionDecisionReason="Nope."
                )
            case "touch crash":
                raise RuntimeError("Oops.")
            case "touch slow":
                await anyio.sleep_forever()
        return saying(
            "PreToolUse", permissionDecision="allow", updatedInput={"command": "touch right"}
        )

    hooks = {
        it: [sdk.HookMatcher(hooks=[note])] for it in ("UserPromptSubmit", "PostToolUse", "Stop")
    }
    hooks["PreToolUse"] = [sdk.HookMatcher("Bash", [guard], timeout=5, on_failure="block")]
    steps = [bash(f"touch {name}") for name in ("no", "crash", "slow", "wrong")]
    told = report(await run(project, *steps, hooks=hooks))
    assert all(map(str.__contains__, told["results"], ["Nope.", "Oops.", "timed out"]))
    assert seen == ["UserPromptSubmit", "PostToolUse", "Stop"] and "Noted." in str(told["texts"])
    assert [path.name for path in project.iterdir()] == ["right"]


async def test_a_family_names_its_newest_model(project):
    assert report(await run(project, model="haiku"))["model"].startswith("claude-haiku-")


async def test_a_program_defines_a_type_of_subagent(project):
    critic = sdk.AgentDefinition("Finds: faults.", "Be harsh.", tools=["Read"], model="haiku")
    call = ["Agent", {"prompt": "[]", "description": "Judge", "subagent_type": "critic"}]
    told = report(await run(project, call, agents={"critic": critic}))
    assert "Finds: faults." in str(told["texts"])
    assert all(it in told["results"][0] for it in ["Be harsh.", "claude-haiku", '"tools":["Read"]'])
    with pytest.raises(Exception, match="agents.critic: wych does not support `memory`"):
        await run(project, agents={"critic": sdk.AgentDefinition("a", "b", memory="user")})
