// The Vercel AI SDK, with its own mock model.

import * as ai6 from "ai";
import * as mocks6 from "ai/test";
import * as ai7 from "ai7";
import * as mocks7 from "ai7/test";
import type { Conversation, Gate } from "toolgate";
import { guardTools } from "toolgate/ai";
import { z } from "zod";

import { APPROVAL, expect, test } from "./support/fixtures.js";
import { ALWAYS_ASK, notesGate } from "./support/notes.js";

// What these tests use has the same form in both. test/samples.spec.ts checks each version's types.
const VERSIONS = {
  6: { ...ai6, Model: mocks6.MockLanguageModelV3 },
  7: { ...ai7, Model: mocks7.MockLanguageModelV4 } as unknown as typeof ai6 & {
    Model: typeof mocks6.MockLanguageModelV3;
  },
};
const COUNTS = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0, text: 1, reasoning: 0 };
const USAGE = { inputTokens: COUNTS, outputTokens: COUNTS };
const inputSchema = z.object({ name: z.string() });

for (const [version, { generateText, streamText, stepCountIs, tool, Model }] of Object.entries(VERSIONS)) {
  /** A model that makes these calls, one in each reply and all under one id, as some providers do. */
  function modelThatCalls(...calls: [string, string][]) {
    const reply = () => {
      const [toolName, name] = calls.shift() ?? [];
      const call = toolName && {
        type: "tool-call" as const,
        toolCallId: "call",
        toolName,
        input: JSON.stringify({ name }),
      };
      const finishReason = { unified: call ? ("tool-calls" as const) : ("stop" as const), raw: undefined };
      return { content: call ? [call] : [], finishReason, usage: USAGE, warnings: [] };
    };
    return new Model({
      doGenerate: () => Promise.resolve(reply()),
      doStream: () => {
        const { content, ...rest } = reply();
        return Promise.resolve({
          stream: ai6.simulateReadableStream({ chunks: [...content, { type: "finish", ...rest }] }),
        });
      },
    });
  }

  function agentOf(gate: Gate | Conversation, calls: [string, string][], needsApproval = false) {
    const ran: string[] = [];
    const one = (id: string) => tool({ inputSchema, needsApproval, execute: ({ name }) => ran.push(`${id} ${name}`) });
    const tools = guardTools(gate, { look: one("look"), erase: one("erase"), post: one("post") });
    const model = modelThatCalls(...calls);
    const messages: ai6.ModelMessage[] = [{ role: "user", content: "Go." }];
    let approvalId = "";
    async function go() {
      const result = await generateText({ model, tools, messages: [...messages], stopWhen: stepCountIs(9) });
      const { responseMessages = result.response.messages } = result as { responseMessages?: ai6.ModelMessage[] };
      messages.push(...responseMessages);
      approvalId = result.content.find((part) => part.type === "tool-approval-request")?.approvalId ?? "";
      return approvalId !== "";
    }
    function answer(approved: boolean) {
      messages.push({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] });
      return go();
    }
    const told = () => JSON.stringify(model.doGenerateCalls.at(-1)?.prompt.at(-1));
    const offered = () => model.doGenerateCalls.map((call) => call.tools?.map(({ name }) => name).join());
    return { ran, messages, go, answer, told, offered };
  }

  test.describe(`ai ${version}`, () => {
    test("approves by rule and by the judge, who is asked once, and denies with a reason", async () => {
      let verdicts = 0;
      const gate = await notesGate({ model: () => (verdicts++, APPROVAL) });
      const agent = agentOf(gate, [
        ["look", "plan"],
        ["post", "plan"],
        ["look", "diary"],
      ]);
      expect(await agent.go()).toBe(false);
      expect([agent.ran, verdicts]).toEqual([["look plan", "post plan"], 1]);
      expect(agent.told()).toContain("The diary is private.");
    });

    test("asks a person, whose yes is good for one call", async () => {
      const gate = await notesGate();
      const agent = agentOf(gate, [
        ["erase", "plan"],
        ["erase", "plan"],
      ]);
      expect([await agent.go(), agent.ran]).toEqual([true, []]);
      expect(gate.question("call")?.reason).toContain("`erase`");
      expect([await agent.answer(true), agent.ran]).toEqual([true, ["erase plan"]]);
      expect([await agent.answer(false), agent.ran]).toEqual([false, ["erase plan"]]);
    });

    test("a yes covers no new objection, no changed call, and no question that was not asked", async () => {
      const gate = await notesGate();
      const changes: ((messages: ai6.ModelMessage[]) => void)[] = [
        (messages) => Object.assign(messages[1]?.content[0] ?? {}, { input: { name: "all" } }),
        (messages) =>
          messages.splice(1, 1, JSON.parse(JSON.stringify(messages[1]).replaceAll('"call"', '"made-up"')) as never),
        () => gate.update(ALWAYS_ASK),
      ];
      for (const change of changes) {
        const agent = agentOf(gate.conversation(), [["erase", "plan"]]);
        await agent.go();
        change(agent.messages);
        await agent.answer(true);
        expect(agent.ran).toEqual([]);
        expect(agent.told()).toMatch(/does not cover|does not match/);
      }
    });

    test("a saved conversation resumes under another gate", async () => {
      const first = (await notesGate()).conversation();
      const before = agentOf(first, [["erase", "plan"]]);
      await before.go();
      const after = agentOf((await notesGate()).conversation(first.save()), []);
      const { approvalId } = before.messages[1]?.content[1] as { approvalId: string };
      const yes = { type: "tool-approval-response" as const, approvalId, approved: true };
      after.messages.push(...before.messages.slice(1), { role: "tool", content: [yes] });
      await after.go();
      expect(after.ran).toEqual(["erase plan"]);
    });

    test("a tool may still ask by itself", async () => {
      const agent = agentOf(await notesGate(), [["look", "plan"]], true);
      expect([await agent.go(), agent.ran]).toEqual([true, []]);
      await agent.answer(true);
      expect(agent.ran).toEqual(["look plan"]);
    });

    test("the offer follows a switch from one step to the next", async () => {
      const gate = await notesGate({ model: () => (gate.switchTool("look", false), APPROVAL) });
      const agent = agentOf(gate, [
        ["post", "plan"],
        ["look", "plan"],
      ]);
      await agent.go();
      expect(agent.offered()).toEqual(["look,erase,post", "erase,post", "erase,post"]);
      expect(agent.ran).toEqual(["post plan"]);
    });

    test("a streaming tool streams, and gets the abort signal", async () => {
      const stop = new AbortController();
      const look = tool({
        inputSchema,
        async *execute(_, { abortSignal }) {
          yield await Promise.resolve("half");
          yield abortSignal ? "whole" : "no signal";
        },
      });
      const tools = guardTools(await notesGate(), { look });
      const { fullStream } = streamText({
        model: modelThatCalls(["look", "plan"]),
        tools,
        prompt: "Go.",
        abortSignal: stop.signal,
      });
      const outputs = [];
      for await (const part of fullStream) if (part.type === "tool-result") outputs.push(part.output);
      expect(outputs).toEqual(["half", "whole", "whole"]);
    });

    test("nothing runs after an abort, or when the gate fails", async () => {
      const stop = new AbortController();
      let runs = 0;
      const post = tool({ inputSchema, execute: () => ++runs });
      const gate = await notesGate({ model: () => (stop.abort(), APPROVAL) });
      const broken = { context: () => ({ user_policy: { notes: new Map() } }) as object };
      for (const options of [broken, {}]) {
        const [model, tools] = [modelThatCalls(["post", "plan"]), guardTools(gate, { post }, options)];
        await generateText({ model, tools, prompt: "Go.", abortSignal: stop.signal }).catch(() => undefined);
      }
      expect([runs, stop.signal.aborted]).toEqual([0, true]);
      expect(() => guardTools(gate, { post: { inputSchema } })).toThrow("no execute function");
    });
  });
}
