// The Vercel AI SDK, with its own mock model.

import type * as ai6 from "ai";
import type { Conversation, Gate, Prompt } from "toolgate";
import { guardTools, type ToolCall } from "toolgate/ai";
import { z } from "zod";

import { scriptedModel, VERSIONS } from "./support/ai.js";
import { APPROVAL, expect, test } from "./support/fixtures.js";
import { ALWAYS_ASK, notesGate, POLICY } from "./support/notes.js";

const inputSchema = z.object({ name: z.string().trim() });

for (const [version, { generateText, streamText, stepCountIs, tool, Model }] of Object.entries(VERSIONS)) {
  const modelThatCalls = (...calls: [string, string][]) =>
    scriptedModel(
      Model,
      calls.map(([id, name]) => [id, { name }]),
    );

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

    test("the arguments are judged as the schema has converted them, and a yes covers them", async () => {
      const agent = agentOf(await notesGate(), [
        ["look", " diary "],
        ["erase", " plan "],
      ]);
      expect([await agent.go(), agent.ran]).toEqual([true, []]);
      await agent.answer(true);
      expect(agent.ran).toEqual(["erase plan"]);
    });

    test("`context` gets the call, so that a dry run reaches `caller`", async () => {
      const ran: unknown[] = [];
      const seen: ToolCall[] = [];
      const post = tool({
        inputSchema: z.object({ dryRun: z.stringbool().optional() }),
        execute: ({ dryRun }) => ran.push(dryRun),
      });
      const context = (call: ToolCall) => {
        seen.push(call);
        return {
          caller: { permission_level: "read_write", idempotency_key: "k", dry_run: call.params.dryRun as boolean },
        };
      };
      const gate = await notesGate({
        policy: POLICY.replace("manifest.write_protocol = false", ""),
        model: () => APPROVAL,
      });
      const model = scriptedModel(Model, [
        ["post", { dryRun: "yes" }],
        ["post", {}],
      ]);
      await generateText({
        model,
        tools: guardTools(gate, { post }, { context }),
        prompt: "Go.",
        stopWhen: stepCountIs(9),
      });
      // The write protocol refuses a call that does not say whether it is one.
      expect([ran, JSON.stringify(model.doGenerateCalls.at(-1)?.prompt.at(-1))]).toEqual([
        [true],
        expect.stringContaining("dry_run"),
      ]);
      expect(seen).toContainEqual({ toolId: "post", params: { dryRun: true }, callId: "call" });
    });

    test("the judge is shown the description and earlier results, but an output only through `summarize`", async () => {
      const description = version === "7" ? ((() => "Posts a note.") as never) : "Posts a note.";
      const look = tool({
        inputSchema,
        execute: ({ name }) => (name === "lost" ? Promise.reject(new Error("Gone.")) : "A secret."),
      });
      async function shownWith(options = {}, policy = POLICY) {
        const shown: Prompt[] = [];
        const chat = (await notesGate({ policy, model: (prompt) => (shown.push(prompt), APPROVAL) })).conversation();
        const tools = guardTools(chat, { look, post: tool({ description, inputSchema, execute: () => "" }) }, options);
        const model = modelThatCalls(["look", "plan"], ["look", "lost"], ["look", "two\nlines"], ["post", "news"]);
        await generateText({ model, tools, prompt: "Go.", stopWhen: stepCountIs(9) });
        return `${shown[0]?.chatml} ${chat.save()}`.replaceAll("\\", "");
      }
      const plain = await shownWith();
      for (const words of ["Posts a note.", 'look: name="plan": ran', 'name="lost": failed'])
        expect(plain).toContain(words);
      expect(plain).not.toMatch(/A secret|lines/);
      expect(await shownWith({ summarize: () => "3 words" })).toContain('look: name="plan": 3 words');
      const described = await shownWith(
        {},
        POLICY.replace("post.effect", 'post.description = "Our words.", post.effect'),
      );
      expect([described.includes("Our words."), described.includes("Posts a note.")]).toEqual([true, false]);
    });

    test("a gate without a conversation shows the judge no earlier call's arguments", async () => {
      const shown: Prompt[] = [];
      const gate = await notesGate({ model: (prompt) => (shown.push(prompt), APPROVAL) });
      await agentOf(gate, [["look", "salaries"]]).go();
      await agentOf(gate, [["post", "news"]]).go();
      expect(shown[0]?.chatml).toContain("look: ran");
      expect(shown[0]?.chatml).not.toContain("salaries");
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
