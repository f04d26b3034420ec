// The official TypeScript Claude Agent SDK, with wych as its executable.
// `tests/suite/clients/official.rs` runs this, against the model that `obedient` describes.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";

const require = createRequire(`${process.env.WYCH_TEST_NPM_PREFIX}/`);
const sdk = await import(require.resolve("@anthropic-ai/claude-agent-sdk"));
const { z } = require("zod");

const bash = (command) => ["Bash", { command }];
const report = (messages) => JSON.parse(messages.at(-1).result);

/** A test in a project of its own. */
function inProject(name, body) {
  test(name, { timeout: 120_000 }, async (t) => {
    const cwd = fs.mkdtempSync(path.join(process.env.HOME, "project-"));
    const start = (prompt, more) => {
      const options = { pathToClaudeCodeExecutable: process.env.WYCH_BIN, cwd, ...more };
      const query = sdk.query({ prompt, options });
      t.after(() => query.close());
      return query;
    };
    const run = async (steps, more) => {
      const messages = [];
      for await (const message of start(JSON.stringify(steps), more)) messages.push(message);
      return messages;
    };
    const open = (more) => {
      const prompts = new EventEmitter();
      const queue = on(prompts, "prompt");
      const query = start(
        (async function* () {
          for await (const [content] of queue) {
            yield { type: "user", message: { role: "user", content }, parent_tool_use_id: null };
          }
        })(),
        more,
      );
      const turn = async (steps, each) => {
        prompts.emit("prompt", JSON.stringify(steps));
        const messages = [];
        while (messages.at(-1)?.type !== "result") {
          messages.push((await query.next()).value);
          await each?.(messages.at(-1));
        }
        return messages;
      };
      return { query, turn };
    };
    await body({ cwd, run, open, files: () => fs.readdirSync(cwd).sort() });
  });
}

const sums = () =>
  sdk.createSdkMcpServer({
    name: "sums",
    tools: [
      sdk.tool("add", "Adds two numbers.", { a: z.number(), b: z.number() }, async ({ a, b }) => ({
        content: [{ type: "text", text: String(a + b) }],
      })),
    ],
  });
const add = ["mcp__sums__add", { a: 40, b: 2 }];

inProject("a query gives typed messages", async ({ cwd, run }) => {
  fs.writeFileSync(`${cwd}/a.txt`, "hello\n");
  const messages = await run([["Read", { file_path: "a.txt" }], "Read."]);
  const [init, call, result, , end] = messages;
  const kinds = messages.map((it) => it.type);
  assert.deepEqual(kinds, ["system", "assistant", "user", "assistant", "result"]);
  assert.equal(init.cwd, cwd);
  assert.equal(result.message.content[0].tool_use_id, call.message.content[0].id);
  assert.match(result.message.content[0].content, /hello/);
  assert.deepEqual([end.subtype, end.result], ["success", "Read."]);
  const { outputTokens, costUSD } = end.modelUsage[init.model];
  assert.deepEqual([outputTokens, costUSD], [20, end.total_cost_usd]);
});

inProject("each kind of system prompt", async ({ cwd, run }) => {
  const system = async (systemPrompt) => report(await run([], { systemPrompt })).system;
  assert.equal(await system(undefined), "");
  assert.equal(await system("Be brief."), "Be brief.");
  assert.equal(await system(["One.", sdk.SYSTEM_PROMPT_DYNAMIC_BOUNDARY, "Two."]), "One.\n\nTwo.");
  assert.match(await system({ type: "preset", preset: "claude_code", append: "More." }), /wych.*More\.$/s);
  fs.writeFileSync(`${cwd}/AGENTS.md`, "Mind the gap.");
  assert.match(await system("Be brief."), /^Be brief\..*Mind the gap/s);
});

inProject("options reach the request", async ({ cwd, run, files }) => {
  const logged = [];
  const messages = await run([bash("touch made")], {
    model: "claude-sonnet-4-5",
    tools: ["Read", "Grep", "Bash"],
    disallowedTools: ["Grep"],
    thinking: { type: "enabled", budgetTokens: 2000 },
    permissionMode: "bypassPermissions",
    allowDangerouslySkipPermissions: true,
    additionalDirectories: [path.dirname(cwd)],
    settingSources: [],
    settings: { env: { CI: "1" } },
    settingsDelivery: "argv",
    maxTurns: 3,
    maxBudgetUsd: 1,
    debug: true,
    stderr: (text) => logged.push(text),
  });
  const { model, tools, thinking } = report(messages);
  assert.deepEqual([model, tools], ["claude-sonnet-4-5", ["Read", "Bash"]]);
  assert.deepEqual([thinking.budget_tokens, files()], [2000, ["made"]]);
  assert.match(logged.join(""), /DEBUG.*request/);
});

inProject("structured output", async ({ run }) => {
  const schema = { type: "object", properties: { ok: { type: "boolean" } } };
  const outputFormat = { type: "json_schema", schema };
  const messages = await run([["StructuredOutput", { ok: true }]], { outputFormat });
  assert.deepEqual(messages.at(-1).structured_output, { ok: true });
});

inProject("a server in the program, with no other tool", async ({ run }) => {
  const options = { mcpServers: { sums: sums() }, allowedTools: ["mcp__sums__add"], tools: [] };
  const messages = await run([add], options);
  assert.deepEqual(messages[0].mcp_servers, [{ name: "sums", status: "connected" }]);
  assert.deepEqual(report(messages).tools, ["Tool"]);
  assert.match(report(messages).results[0], /42/);
});

inProject("a server of its own, whose token stays out of a trace", async ({ cwd, run }) => {
  const module = (name) => JSON.stringify(require.resolve(`@modelcontextprotocol/sdk/server/${name}.js`));
  const program = `const server = new (require(${module("mcp")}).McpServer)({ name: "s", version: "1" });
    server.registerTool("size", {}, () => ({ content: [{ type: "text", text: "" + process.env.TOKEN.length }] }));
    server.connect(new (require(${module("stdio")}).StdioServerTransport)());`;
  const own = { command: process.execPath, args: ["-e", program], env: { TOKEN: "not-for-any-trace" } };
  const options = { mcpServers: { own }, allowedTools: ["mcp__own"], extraArgs: { record: "trace" } };
  assert.match(report(await run([["mcp__own__size", {}]], options)).results[0], /17/);
  assert.doesNotMatch(fs.readFileSync(`${cwd}/trace`, "utf8"), /not-for-any-trace/);
});

inProject("servers are replaced between turns", async ({ open }) => {
  const { query, turn } = open({ allowedTools: ["mcp__sums__add"] });
  await turn([]);
  const { added, errors } = await query.setMcpServers({ sums: sums(), bad: { type: "http" } });
  assert.deepEqual([added, Object.keys(errors)], [["sums"], ["bad"]]);
  assert.match(report(await turn([add])).results[0], /42/);
  assert.deepEqual((await query.setMcpServers({})).removed, ["sums"]);
  assert.deepEqual(await query.mcpServerStatus(), []);
});

inProject("canUseTool and hooks decide on calls", async ({ run, files }) => {
  const canUseTool = async (_, { command }) =>
    command === "touch no"
      ? { behavior: "deny", message: "Not that one." }
      : { behavior: "allow", updatedInput: { command: "touch right" } };
  const guard = async ({ tool_input }) =>
    tool_input.command === "touch hooked" ? { decision: "block", reason: "Nope." } : {};
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [guard], onFailure: "block" }] };
  const steps = ["no", "hooked", "wrong"].map((name) => bash(`touch ${name}`));
  assert.match(report(await run(steps, { canUseTool, hooks })).results.join(), /Not that one.*Nope/s);
  const unasked = await run([bash("touch late")], { canUseTool: assert.fail, permissionPrompts: "none" });
  assert.equal(unasked.at(-1).permission_denials.length, 1);
  assert.deepEqual(files(), ["right"]);
});

inProject("a conversation is asked about, changed, interrupted and rewound", async ({ open, files }) => {
  let prompts = 0;
  const { query, turn } = open({
    systemPrompt: { type: "preset", preset: "claude_code", append: "Only once." },
    agents: { critic: { description: "Finds faults.", prompt: "Be harsh." } },
    hooks: { UserPromptSubmit: [{ hooks: [async () => (prompts++, {})] }] },
    includePartialMessages: true,
    enableFileCheckpointing: true,
    extraArgs: { "replay-user-messages": null },
  });
  assert.equal((await query.supportedAgents()).at(-1).name, "critic");
  assert.ok((await query.supportedCommands()).some((it) => it.name === "compact"));
  assert.ok((await query.supportedModels()).length > 0);
  assert.equal((await query.accountInfo()).apiKeySource, "ANTHROPIC_API_KEY");
  await query.reinitialize();
  await query.setModel("claude-haiku-4-5");
  await query.setPermissionMode("acceptEdits");
  const first = await turn([["Write", { file_path: "a.txt", content: "a" }]]);
  assert.deepEqual([report(first).model, prompts], ["claude-haiku-4-5", 1]);
  assert.equal(report(first).system.split("Only once.").length, 2);
  assert.ok((await query.getContextUsage()).totalTokens > 0);

  const stop = (it) => it.event?.type === "message_start" && query.interrupt();
  assert.equal((await turn(["stall"], stop)).at(-1).terminal_reason, "aborted_streaming");

  const { uuid } = first.find((it) => it.isReplay);
  assert.deepEqual((await query.rewindFiles(uuid, { dryRun: true })).filesChanged, ["a.txt"]);
  assert.deepEqual(files(), ["a.txt"]);
  await query.rewindFiles(uuid);
  assert.deepEqual(files(), []);
  await assert.rejects(query.reloadPlugins(), /does not support the request reload_plugins/);
});

inProject("a session is named and resumed, unless it was not to be saved", async ({ run }) => {
  const [sessionId, unsaved] = [randomUUID(), randomUUID()];
  const folder = `${process.env.HOME}/.wych/sessions`;
  await run(["One."], { sessionId, title: "Named by hand", systemPrompt: "First." });
  assert.match(fs.readFileSync(`${folder}/${sessionId}.jsonl`, "utf8"), /"title":"Named by hand"/);
  const { texts, system } = report(await run([], { resume: sessionId, systemPrompt: "Second." }));
  assert.deepEqual([texts.includes('["One."]'), system], [true, "First."]);
  const other = (await run([], { systemPrompt: "First." })).at(-1).session_id;
  const systemPrompt = { type: "custom", prompt: "Second.", snapshot: false };
  assert.equal(report(await run([], { resume: other, systemPrompt })).system, "Second.");

  const delegate = ["Agent", { prompt: '["Done."]', description: "Look" }];
  await run([delegate], { sessionId: unsaved, persistSession: false });
  const left = fs.readdirSync(folder).filter((name) => name.startsWith(unsaved));
  assert.deepEqual(left.filter((name) => !name.endsWith(".lock")), []);
  await assert.rejects(run([], { resume: unsaved }), /No session/);
});

inProject("what cannot work is refused by name, and no prompt runs", async ({ run, files }) => {
  const policy = { type: "http", url: "http://127.0.0.1:1", tools: [{ name: "a" }] };
  for (const [options, cause] of [
    [{ toolAliases: { Bash: "Read" } }, /toolAliases/],
    [{ agents: { a: { description: "a", prompt: "b", memory: "user" } } }, /`memory`/],
    [{ mcpServers: { policy } }, /a policy in `tools`/],
    [{ agent: "critic" }, /\(agent\) is not supported/],
    [{ sandbox: { enabled: true }, settingsDelivery: "argv" }, /sandbox/],
    [{ settings: { env: {} }, settingsDelivery: "initialize" }, /settingsDelivery/],
  ]) {
    await assert.rejects(run([bash("touch ran")], { allowedTools: ["Bash"], ...options }), cause);
  }
  assert.deepEqual(files(), []);
});
