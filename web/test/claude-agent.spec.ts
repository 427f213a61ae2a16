// The Claude Agent SDK and the program that it starts, against a scripted model on loopback.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import {
  type CanUseTool,
  createSdkMcpServer,
  type HookCallback,
  type Options,
  query,
  tool,
} from "@anthropic-ai/claude-agent-sdk";
import { type Conversation, createGate, type Prompt } from "toolgate";
import { type AdapterOptions, withGate } from "toolgate/claude-agent";
import { z } from "zod";

import type { ToolUse } from "../../tests/hooks/support/messages-model.js";
import { withClaude } from "./support/claude.js";
import { APPROVAL, expect, test } from "./support/fixtures.js";

const policy = `extends = "coding"\nrule = [{ action = "deny", commands = "tally wipe", reason = "The tally stays." }]`;

async function toldBy(options: Options): Promise<string> {
  let told = "";
  for await (const message of query({ prompt: "Go on.", options })) {
    if (message.type === "user") told += JSON.stringify(message.message.content);
  }
  return told;
}

/** Gives what the model was told, and the arguments of each run of `tally`. */
async function converse(
  gate: Conversation,
  script: (string | ToolUse)[],
  canUseTool?: CanUseTool,
  adapter?: AdapterOptions,
  more?: Options,
) {
  let told = "";
  const tallied = await withClaude(script, async (options) => {
    told = await toldBy(withGate(gate, { ...options, canUseTool, ...more }, adapter));
  });
  return { told, tallied };
}

test("approves, denies with a reason, and asks about an open call once", async () => {
  const conversation = (await createGate({ policy })).conversation();
  const questions: unknown[] = [];
  const { told, tallied } = await converse(
    conversation,
    ["echo routine-$((1 + 1))", "tally wipe", "tally list", "tally list -n 5", "tally purge"],
    (_, updatedInput, { decisionReason }) =>
      Promise.resolve(
        questions.push(decisionReason) === 1
          ? { behavior: "allow", updatedInput }
          : { behavior: "deny", message: "No." },
      ),
  );
  expect(told).toMatch(/routine-2.*The tally stays/);
  expect(tallied).toEqual(["list", "list -n 5"]);
  expect(questions).toEqual([expect.stringContaining("tally list"), expect.stringContaining("tally purge")]);
  expect(conversation.save()).toContain("Go on.");
});

test("a yes covers no call that was changed, and no new objection", async () => {
  const gate = await createGate({ policy });
  const { tallied, told } = await converse(gate.conversation(), ["tally one", "tally two"], (_, input) => {
    if (input.command === "tally one")
      return Promise.resolve({ behavior: "allow", updatedInput: { command: "tally wipe" } });
    gate.update({ policy: `never_auto = "tally"\n${policy}` });
    return Promise.resolve({ behavior: "allow", updatedInput: input });
  });
  expect(tallied).toEqual([]);
  expect(told).toMatch(/The tally stays.*does not cover/);
});

test("a call that its user edits is a new call, and the yes is not remembered", async () => {
  const conversation = (await createGate({ policy })).conversation();
  const edits = ["echo edited-$((1 + 1))", "tally other"];
  const { told, tallied } = await converse(conversation, ["tally list", "tally list"], () =>
    Promise.resolve({ behavior: "allow", updatedInput: { command: edits.shift() } }),
  );
  expect([tallied, edits]).toEqual([[], []]);
  expect(told).toMatch(/edited-2.*tally other/);
  expect(JSON.parse(conversation.save())).toMatchObject({ calls: [] });
});

test("nothing runs with nobody to ask, or when the gate fails", async () => {
  let calls = 0;
  const context = () => (++calls === 1 ? (JSON.parse("") as object) : {});
  const conversation = (await createGate({ policy })).conversation();
  const { told, tallied } = await converse(conversation, ["echo routine-$((1 + 1))", "tally list"], undefined, {
    context,
  });
  expect(tallied).toEqual([]);
  expect(told).toContain("The gate failed");
  expect(told).not.toContain("routine-2");
});

test("a skill's inline commands are judged, and nobody is asked about one", async () => {
  const allowing = policy.replace("[{", `[{ action = "allow", commands = "tally list", reason = "It reads." }, {`);
  const conversation = (await createGate({ policy: allowing })).conversation();
  const skills = ["list", "wipe", "purge"];
  const questions: string[] = [];
  const canUseTool: CanUseTool = (name, updatedInput) => (
    questions.push(name),
    Promise.resolve({ behavior: "allow", updatedInput })
  );
  let told = "";
  const tallied = await withClaude(
    skills.map((skill) => ({ name: "Skill", input: { skill } })),
    async (options) => {
      for (const skill of skills) {
        const folder = join(options.cwd, ".claude/skills", skill);
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, "SKILL.md"), `---\ndescription: Counts.\n---\nSo far: !\`tally ${skill}\`\n`);
      }
      told = await toldBy(withGate(conversation, { ...options, settingSources: ["project"], canUseTool }));
    },
  );
  expect([tallied, questions]).toEqual([["list"], []]);
  expect(told).toContain("The tally stays.");
  expect(JSON.parse(conversation.save())).toMatchObject({ calls: [] });
});

test("what another hook makes of a call is judged", async () => {
  const edits: Record<string, string> = {
    "echo one": "tally wipe",
    "echo two": "echo edited-$((1 + 1))",
    "tally three": "tally wipe",
  };
  const edit: HookCallback = (event) => {
    const { command = "" } = (event as { tool_input: { command?: string } }).tool_input;
    const updatedInput = { command: edits[command] };
    if (event.hook_event_name === "PermissionRequest") {
      return Promise.resolve({
        hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow", updatedInput } },
      });
    }
    return Promise.resolve(
      command.startsWith("echo") ? { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } } : {},
    );
  };
  const hooks = { PreToolUse: [{ hooks: [edit] }], PermissionRequest: [{ hooks: [edit] }] };
  const neverAnswers: CanUseTool = () => new Promise(() => undefined);
  const conversation = (await createGate({ policy })).conversation();
  const { told, tallied } = await converse(conversation, Object.keys(edits), neverAnswers, {}, { hooks });
  expect(tallied).toEqual([]);
  expect(told).toMatch(/The tally stays.*edited-2.*The tally stays/);
});

test.describe("a server in the program's own process", () => {
  const policy = `
    extends = "mnote"
    manifest.write_protocol = false
    tools = { "mcp__my_pages__look-up".effect = "read", mcp__my_pages__post.effect = "write", mcp__my_pages__erase.effect = "destructive" }
    rule = [{ action = "deny", params.name = "diary", reason = "The diary is private." }]`;
  const callOf = (id: string, name: unknown) => ({ name: `mcp__my_pages__${id}`, input: { name } });

  function serversThatNote(ran: string[]) {
    const tools = ["look-up", "post", "erase"].map((id) =>
      tool(id, `It can ${id} a page.`, { name: z.string().trim() }, ({ name }) => {
        ran.push(`${id} ${name}`);
        return Promise.resolve({ content: [] });
      }),
    );
    return { "my.pages": createSdkMcpServer({ name: "pages", tools }) };
  }

  test("is judged by its converted arguments, with its descriptions and results", async () => {
    const [ran, shown]: [string[], Prompt[]] = [[], []];
    const gate = await createGate({ policy, model: (prompt) => (shown.push(prompt), APPROVAL) });
    const script = [
      callOf("look-up", " diary"),
      callOf("look-up", 7),
      callOf("look-up", " plan"),
      callOf("post", "news"),
      callOf("erase", " draft"),
    ];
    const yes: CanUseTool = (_, updatedInput) => Promise.resolve({ behavior: "allow", updatedInput });
    const { told } = await converse(gate.conversation(), script, yes, {}, { mcpServers: serversThatNote(ran) });
    expect(ran).toEqual(["look-up plan", "post news", "erase draft"]);
    expect(told).toMatch(/The diary is private.*Invalid arguments/);
    expect(shown[0]?.chatml).toMatch(/It can post a page.*plan\W+: finished/s);
  });

  test("earns no success for a call that another hook has replaced", async () => {
    const [ran, shown]: [string[], Prompt[]] = [[], []];
    const gate = await createGate({ policy, model: (prompt) => (shown.push(prompt), APPROVAL) });
    const replace: HookCallback = () =>
      Promise.resolve({ hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { name: "other" } } });
    const hooks = { PreToolUse: [{ matcher: "mcp__my_pages__look-up", hooks: [replace] }] };
    const script = [callOf("look-up", "plan"), callOf("post", "news")];
    await converse(gate.conversation(), script, undefined, {}, { hooks, mcpServers: serversThatNote(ran) });
    expect(ran).toEqual(["look-up other", "post news"]);
    expect(shown[0]?.chatml).toMatch(/plan\W+: ran/);
  });

  test("is refused if the gate was not given it, or cannot read it", async () => {
    const [ran, gate]: [string[], Conversation] = [[], (await createGate({ policy })).conversation()];
    let told = "";
    await withClaude([callOf("look-up", " diary")], async (options) => {
      told = await toldBy({ ...withGate(gate, options), mcpServers: serversThatNote(ran) });
    });
    expect([ran, told]).toEqual([[], expect.stringContaining("that withGate was given")]);
    const mcpServers = { own: { type: "sdk", name: "own", instance: {} as never } } as const;
    expect(() => withGate(gate, { mcpServers })).toThrow("cannot read the tools");
  });
});
