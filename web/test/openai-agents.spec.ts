// The OpenAI Agents SDK, with its own mock model.

import { Agent, Runner, RunState, setTracingDisabled, tool } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import type { Gate } from "toolgate";
import { guardTools } from "toolgate/openai-agents";
import { z } from "zod";

import { expect, test } from "./support/fixtures.js";
import { ALWAYS_ASK, notesGate } from "./support/notes.js";

setTracingDisabled(true);

async function runOf(gate: Gate, calls: [string, string][], needsApproval = false) {
  const ran: string[] = [];
  const parameters = z.object({ name: z.string() });
  const tools = ["look", "erase"].map((id) =>
    tool({
      name: id,
      description: id,
      parameters,
      needsApproval,
      execute: ({ name }, _, details) => ran.push(`${id} ${name}${details?.signal ? "" : " with no signal"}`),
    }),
  );
  const steps = calls.map(([id, name], at) => [functionCall(id, { name }, { callId: `call-${at}` })]);
  const model = new ScriptedModel([...steps, [assistantMessage("Done.")]]);
  const agent = new Agent({ name: "test", model, tools: guardTools(gate, tools) });
  const [runner, options] = [new Runner({ tracingDisabled: true }), { signal: new AbortController().signal }];
  let { state: stopped } = await runner.run<typeof agent, unknown>(agent, "Go.", options);

  async function answer(how: "approve" | "reject", alwaysApprove = false) {
    const state = await RunState.fromString(agent, stopped.toString());
    for (const item of state.getInterruptions()) {
      if (how === "approve") state.approve(item, { alwaysApprove });
      else state.reject(item);
    }
    stopped = (await runner.run(agent, state, options)).state;
  }
  return {
    ran,
    answer,
    told: () => JSON.stringify(model.lastCall?.request.input.at(-1)),
    offered: () => model.lastCall?.request.tools.map(({ name }) => name),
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

test("a tool that runs elsewhere is refused", async () => {
  const gate = await notesGate();
  expect(() => guardTools(gate, [{ type: "hosted_tool", name: "web_search" } as never])).toThrow("no function tool");
});
