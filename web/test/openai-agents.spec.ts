// The OpenAI Agents SDK, with its own mock model.

import {
  Agent,
  type AgentOptions,
  handoff,
  hostedMcpTool,
  type MCPServer,
  Runner,
  RunState,
  setTracingDisabled,
  tool,
  toolNamespace,
} from "@openai/agents-core";
import { SandboxAgent } from "@openai/agents-core/sandbox";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import type { Gate, Prompt } from "toolgate";
import { guardAgent, guardTools, type ToolCall } from "toolgate/openai-agents";
import { z } from "zod";

import { APPROVAL, expect, test } from "./support/fixtures.js";
import { ALWAYS_ASK, notesGate, POLICY } from "./support/notes.js";

setTracingDisabled(true);

const WEB_SEARCH = { type: "hosted_tool", name: "web_search" } as const;

/** Each notes its runs in `ran`. */
function toolsOf(ran: string[], needsApproval = false, deferLoading = false) {
  const parameters = z.object({ name: z.string().trim() });
  return ["look", "erase"].map((id) =>
    tool({
      name: id,
      description: id,
      parameters,
      needsApproval,
      deferLoading,
      execute: ({ name }, _, details) => ran.push(`${id} ${name}${details?.signal ? "" : " with no signal"}`),
    }),
  );
}

/** A model that makes these calls, one in each reply. A name with a dot is in a namespace. */
function modelOf(calls: [string, string | object][], prefix = "call") {
  const steps = calls.map(([id, given], at) => {
    const [name = "", namespace] = id.split(".").reverse();
    const call = functionCall(name, typeof given === "string" ? { name: given } : { ...given }, {
      callId: `${prefix}-${at}`,
    });
    return [{ ...call, namespace }];
  });
  return new ScriptedModel([...steps, [assistantMessage("Done.")]]);
}

async function start(agent: Agent) {
  const model = agent.model as ScriptedModel;
  const [runner, options] = [new Runner({ tracingDisabled: true }), { signal: new AbortController().signal }];
  let { state: stopped } = await runner.run<typeof agent, unknown>(agent, "Go.", options);

  async function answer(how: "approve" | "reject", alwaysApprove = false, throughText = true) {
    const state = throughText ? await RunState.fromString(agent, stopped.toString()) : stopped;
    for (const item of state.getInterruptions()) {
      if (how === "approve") state.approve(item, { alwaysApprove });
      else state.reject(item);
    }
    stopped = (await runner.run(agent, state, options)).state;
  }
  return {
    answer,
    told: () => JSON.stringify(model.lastCall?.request.input.at(-1)),
    offered: () => model.lastCall?.request.tools.map(({ name }) => name),
  };
}

const agentOf = (calls: [string, string | object][], config: Partial<AgentOptions>) =>
  new Agent({ name: "test", model: modelOf(calls), ...config });

async function runOf(gate: Gate, calls: [string, string | object][], needsApproval = false) {
  const ran: string[] = [];
  return { ran, ...(await start(agentOf(calls, { tools: guardTools(gate, toolsOf(ran, needsApproval)) }))) };
}

/** It notes each call in `ran`. */
function serverOf(name: string, ran: string[]): MCPServer {
  const inputSchema = { type: "object" as const, properties: {}, required: [], additionalProperties: false };
  const nothing = () => Promise.resolve();
  return {
    name,
    cacheToolsList: false,
    toolFilter: { blockedToolNames: ["hidden"] },
    connect: nothing,
    close: nothing,
    invalidateToolsCache: nothing,
    listTools: () =>
      Promise.resolve(["get-page", "delete-page", "drop-all", "hidden"].map((id) => ({ name: id, inputSchema }))),
    callTool: (id) => (ran.push(id), Promise.resolve([{ type: "text", text: "Done." }])),
  };
}

test("approves, and denies with a reason", async () => {
  const run = await runOf(await notesGate(), [
    ["look", "plan"],
    ["look", "diary"],
  ]);
  expect(run.ran).toEqual(["look plan"]);
  expect(run.told()).toContain("The diary is private.");
});

test("asks a person", async () => {
  const gate = await notesGate();
  const run = await runOf(gate, [
    ["erase", "plan"],
    ["erase", "all"],
  ]);
  expect([run.ran, gate.question("call-0")?.code]).toEqual([[], "risk_too_high"]);
  await run.answer("approve");
  await run.answer("reject");
  expect(run.ran).toEqual(["erase plan"]);
});

test("a yes covers no new objection, and a standing yes no call that nobody saw", async () => {
  const gate = await notesGate();
  const run = await runOf(gate, [
    ["erase", "plan"],
    ["erase", "all"],
  ]);
  gate.update(ALWAYS_ASK);
  await run.answer("approve", true);
  expect(run.ran).toEqual([]);
  expect(run.told()).toContain("does not cover");
});

test("a tool may still ask by itself", async () => {
  const run = await runOf(await notesGate(), [["look", "plan"]], true);
  expect(run.ran).toEqual([]);
  await run.answer("approve");
  expect(run.ran).toEqual(["look plan"]);
});

test("a tool that is switched off is not offered", async () => {
  const gate = await notesGate();
  const run = await runOf(gate, [["erase", "plan"]]);
  gate.switchTool("look", false);
  await run.answer("approve");
  expect([run.ran, run.offered()]).toEqual([["erase plan"], ["erase"]]);
});

test("the arguments are judged as the schema has converted them", async () => {
  const denied = await runOf(await notesGate(), [["look", " diary "]]);
  expect([denied.ran, denied.told()]).toEqual([[], expect.stringContaining("The diary is private.")]);
  const asked = await runOf(await notesGate(), [["erase", " plan "]]);
  await asked.answer("approve");
  expect(asked.ran).toEqual(["erase plan"]);
});

test("a value that the schema makes up, or coerces, is the one that is judged and that runs", async () => {
  const [ran, judged]: [unknown[], unknown[]] = [[], []];
  const parameters = z.object({ force: z.coerce.boolean(), key: z.string().overwrite(() => crypto.randomUUID()) });
  const erase = tool({ name: "erase", description: "", parameters, execute: (params) => ran.push(params) });
  const gate = await notesGate({ policy: POLICY.replace('params.name = "diary"', "params.force = true") });
  const context = ({ params, callId }: ToolCall) => (callId === "call-2" && judged.push(params), {});
  const calls = ["yes", 1, 0].map((force): [string, object] => ["erase", { force, key: "" }]);
  const run = await start(agentOf(calls, { tools: guardTools(gate, [erase], { context }) }));
  await run.answer("approve", false, false);
  expect(ran).toEqual([{ force: false, key: expect.stringMatching(/.{36}/) as unknown }]);
  expect(judged).toEqual([ran[0], ran[0]]);
});

test("arguments that the schema refuses are no question, and run nothing", async () => {
  const run = await runOf(await notesGate(), [["erase", { name: 7 }]]);
  expect([run.ran, run.told()]).toEqual([[], expect.stringContaining("error")]);
});

for (const order of ["before", "after"]) {
  test(`a tool goes by its full name, in a namespace that was given ${order} it was guarded`, async () => {
    const ran: string[] = [];
    const gate = await notesGate({
      policy: `
        extends = "mnote"
        manifest.write_protocol = false
        tools = { look.effect = "read", "*.look".effect = "read" }
        rule = [{ action = "deny", tools = "billing.*", reason = "Billing is closed." }]`,
      switchedOff: ["billing.erase"],
    });
    const tools = ["billing", "pages"].flatMap((name) =>
      order === "before"
        ? guardTools(gate, toolNamespace({ name, description: name, tools: toolsOf(ran) }))
        : toolNamespace({ name, description: name, tools: guardTools(gate, toolsOf(ran)) }),
    );
    const run = await start(
      agentOf(
        [
          ["billing.look", "invoice"],
          ["pages.erase", "plan"],
        ],
        { tools },
      ),
    );
    expect([ran, run.told(), run.offered()]).toEqual([
      [],
      expect.stringContaining("Billing is closed."),
      ["look", "look", "erase"],
    ]);
    expect(gate.question("call-1")?.reason).toContain("pages.erase");
    await run.answer("approve");
    expect(ran).toEqual(["erase plan"]);
  });
}

test("a yes works for a deferred tool, and a tool search may load it", async () => {
  const ran: string[] = [];
  const search = {
    type: "hosted_tool",
    name: "tool_search",
    providerData: { type: "tool_search", execution: "client" },
  } as const;
  const model = new ScriptedModel([
    [
      {
        type: "tool_search_call",
        call_id: "search",
        execution: "client",
        status: "completed",
        arguments: { paths: ["erase"] },
      },
    ],
    [{ ...functionCall("erase", { name: "plan" }, { callId: "call" }), namespace: "erase" }],
    [assistantMessage("Done.")],
  ]);
  const run = await start(
    guardAgent(await notesGate(), agentOf([], { model, tools: [search, ...toolsOf(ran, false, true)] })),
  );
  expect(ran).toEqual([]);
  await run.answer("approve");
  expect(ran).toEqual(["erase plan"]);
});

test("the judge is shown the description and earlier results", async () => {
  const shown: Prompt[] = [];
  const gate = await notesGate({ model: (prompt) => (shown.push(prompt), APPROVAL) });
  const post = tool({ name: "post", description: "Posts a note.", parameters: z.object({}), execute: () => "Posted." });
  const agent = agentOf(
    [
      ["look", "plan"],
      ["post", {}],
    ],
    { tools: [post, ...toolsOf([])] },
  );
  const run = await start(guardAgent(gate.conversation(), agent, { summarize: (_, count) => `run ${String(count)}` }));
  expect([shown.length, run.told()]).toEqual([1, expect.stringContaining("Posted.")]);
  expect(shown[0]?.chatml).toMatch(/Posts a note.*plan\W+: run 1/s);
});

for (const prefix of ["", "mcp_wiki__"]) {
  test(`an MCP server's tools go by the server's name and their own, where the model calls ${prefix}get_page`, async () => {
    const ran: string[] = [];
    const gate = await notesGate({
      policy: `
        extends = "coding"
        tools.mcp__wiki__get-page.effect = "read"
        rule = [{ action = "deny", tools = "mcp__wiki__drop-all", reason = "The wiki stays." }]`,
    });
    const names = ["get_page", "drop_all", "delete_page"].map((name) => prefix + name);
    const config = { mcpServers: [serverOf("wiki", ran)], mcpConfig: { includeServerInToolNames: prefix !== "" } };
    const agent = agentOf(
      names.map((name) => [name, {}]),
      config,
    );
    const run = await start(guardAgent(gate, agent).clone({ instructions: "A copy is guarded too." }));
    expect([ran, run.told()]).toEqual([["get-page"], expect.stringContaining("The wiki stays.")]);
    expect(run.offered()?.sort()).toEqual(names.sort());
    await run.answer("approve");
    expect(ran).toEqual(["get-page", "delete-page"]);
  });
}

test("the agents that it hands off to are guarded, in a circle too, and the originals are not changed", async () => {
  const ran: string[] = [];
  const tools = toolsOf(ran);
  const last = new Agent({
    name: "last",
    model: modelOf(
      [
        ["look", "diary"],
        ["erase", "plan"],
      ],
      "last",
    ),
    tools,
  });
  const middle = new Agent({
    name: "middle",
    model: modelOf([["transfer_to_last", {}]], "middle"),
    handoffs: [handoff(last)],
  });
  const first = agentOf([["transfer_to_middle", {}]], { handoffs: [middle] });
  last.handoffs.push(first);
  const run = await start(guardAgent(await notesGate(), first));
  expect(ran).toEqual([]);
  await run.answer("approve");
  expect([ran, last.tools, first.handoffs]).toEqual([["erase plan"], tools, [middle]]);
});

test("an agent that is a tool must be guarded, and its questions reach the outer run", async () => {
  const [ran, gate]: [string[], Gate] = [[], await notesGate()];
  const inner = new Agent({ name: "inner", model: modelOf([["erase", "plan"]], "inner"), tools: toolsOf(ran) });
  const outerWith = (agent: Agent) => agentOf([["inner", { input: "Go." }]], { tools: [agent.asTool({})] });
  expect(() => guardAgent(gate, outerWith(inner))).toThrow("runs an agent");
  const run = await start(guardAgent(gate, outerWith(guardAgent(gate, inner))));
  expect(ran).toEqual([]);
  await run.answer("approve");
  expect(ran).toEqual(["erase plan"]);
});

test("what the gate could not stop is refused when the agent is built, unless it is named", async () => {
  const gate = await notesGate();
  const [look] = toolsOf([]);
  const hostedServer = hostedMcpTool({ serverLabel: "docs", serverUrl: "http://127.0.0.1/never-called" });
  const refused: [Partial<AgentOptions>, string][] = [
    [{ tools: [WEB_SEARCH] }, 'could not stop "web_search"'],
    [{ tools: [hostedServer] }, 'could not stop "docs"'],
    [{ handoffs: [agentOf([], { tools: [WEB_SEARCH] })] }, 'could not stop "web_search"'],
    [{ handoffs: [new SandboxAgent({ name: "boxed" })] }, "could not stop the sandbox"],
    [{ tools: [{ ...look, invoke: () => Promise.resolve("") } as never] }, "cannot see the arguments"],
    [{ tools: guardTools(gate.conversation(), toolsOf([])) }, "another gate or conversation"],
    [{ mcpServers: [serverOf("stdio: npx wiki", [])] }, "give each MCP server a name"],
  ];
  for (const [config, why] of refused) expect(() => guardAgent(gate, agentOf([], config)), why).toThrow(why);
  expect(() => guardTools(gate, [WEB_SEARCH as never])).toThrow("no function tool");

  const ran: string[] = [];
  const agent = agentOf([["drop_all", {}]], { tools: [WEB_SEARCH], mcpServers: [serverOf("wiki", ran)] });
  await start(guardAgent(gate, agent, { unguarded: ["web_search", "wiki"] }));
  expect(ran).toEqual(["drop-all"]);
});

test("an agent with guarded tools does not start while it has a way past the gate", async () => {
  const [ran, gate]: [string[], Gate] = [[], await notesGate()];
  const tools = guardTools(gate, toolsOf(ran));
  const withServer = agentOf([["drop_all", {}]], { tools, mcpServers: [serverOf("wiki", ran)] });
  await expect(start(withServer)).rejects.toThrow("use guardAgent");
  await expect(start(agentOf([["look", "plan"]], { tools: [...tools, WEB_SEARCH] }))).rejects.toThrow("could not stop");
  expect(ran).toEqual([]);
});
