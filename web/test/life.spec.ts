// What the shared conversations cannot show: traps, calls that are given up, and two conversations at once.

import { type Conversation, type DeniedError } from "toolgate";

import { APPROVAL, expect, run, test, WEB } from "./support/fixtures.js";
import { notesGate, POLICY } from "./support/notes.js";
import { CALL_ID, twoSteps } from "./support/paused.js";

const openCalls = (conversation: Conversation) => (JSON.parse(conversation.save()) as { calls: unknown[] }).calls;
const fail = () => {
  throw new RangeError("Broken.");
};

test("after a trap nobody is asked and nothing runs, and the conversation goes on", async () => {
  const script = `
    import { createGate } from "toolgate";
    import { guardTools } from "toolgate/ai";
    const conversation = (await createGate({ policy: process.argv[1] })).conversation();
    conversation.hear("Tidy up.");
    const tooBigToParse = { a: Array(1e6).fill([]) };
    const refused = ({ decision }) => console.log(decision.code, String(decision.needs_human));
    const [execute, confirm] = [() => console.log("ran"), () => (console.log("asked"), true)];
    const guarded = conversation.guard("erase", execute, { confirm });
    await guarded(tooBigToParse).catch(refused);

    const [{ erase }, step] = [guardTools(conversation, { erase: { execute } }), { toolCallId: "1", messages: [] }];
    console.log(String(await erase.needsApproval(tooBigToParse, step)));
    await (async () => erase.execute(tooBigToParse, step))().catch(refused);

    await guarded({});
    const { history, calls } = JSON.parse(conversation.save());
    console.log(history.goal, String(calls.length));`;
  const flags = ["--wasm-max-mem-pages=160", "--input-type=module", "-e"];
  const { stdout } = await run(process.execPath, [...flags, script, POLICY], { cwd: WEB });
  const refusal = "internal_error false";
  expect(stdout.trim().split("\n")).toEqual([refusal, "false", refusal, "asked", "ran", "Tidy up. 0"]);
});

test("a yes runs no call of another conversation, and no second call of its own", async () => {
  const gate = await notesGate();
  const ran: string[] = [];
  const [first, second] = ["first", "second"].map((name) =>
    twoSteps(gate.conversation(), "erase", () => ran.push(name)),
  );
  expect(await first?.pauses({})).toBe(true);
  await expect(second?.execute({}, true)).rejects.toThrow("no record of the question");
  await first?.execute({}, true);
  await expect(first?.execute({}, true)).rejects.toThrow("no record of the question");
  expect(ran).toEqual(["first"]);
});

test("a refusal says so where nobody could be asked", async () => {
  const conversation = (await notesGate()).conversation();
  const refusalOf = (confirm?: () => boolean) =>
    conversation
      .guard("post", fail, { confirm })({})
      .catch((error: unknown) => (error as DeniedError).decision);
  const [unasked, declined] = [await refusalOf(), await refusalOf(() => false)];
  expect([unasked.unasked, declined.unasked]).toEqual(["blocked", undefined]);
});

test("a call that an adapter refuses is counted once, and stays refused", async () => {
  const gate = await notesGate({ switchedOff: ["look"] });
  const look = twoSteps(gate, "look", () => "seen");
  for (const isSwitchedOnMeanwhile of [false, true]) {
    expect(await look.pauses({})).toBe(false);
    gate.switchTool("look", isSwitchedOnMeanwhile);
    await expect(look.execute({})).rejects.toMatchObject({ decision: { code: "tool_disabled" } });
  }
  expect([await look.pauses({}), await look.execute({}), await look.pauses({})]).toEqual([false, "seen", true]);
});

test("a call that is given up leaves nothing open", async () => {
  const conversation = (await notesGate()).conversation();
  const stop = new AbortController();
  let reads = 0;
  const givenUp = [
    () => conversation.guard("erase", () => 1, { confirm: fail })({ at: 1 }),
    () => conversation.guard("erase", () => 1, { confirm: () => true, context: () => (reads++ ? fail() : {}) })({}),
    () => conversation.guard("look", () => 1, { succeeded: fail })({}),
    () => conversation.guard("erase", () => 1, { confirm: () => (stop.abort(new RangeError()), true) })({}, stop),
    async () => {
      const erase = twoSteps(conversation, "erase", () => 1);
      await erase.pauses({ at: 2 });
      expect(openCalls(conversation)).toHaveLength(1);
      await erase.execute({ at: 2 }, true, stop.signal);
    },
  ];
  for (const call of givenUp) {
    await expect(call()).rejects.toThrow(RangeError);
    expect(openCalls(conversation)).toEqual([]);
  }

  const streaming = twoSteps(conversation, "look", async function* () {
    yield await Promise.resolve("half");
    yield "whole";
  });
  const stream = (await streaming.execute({})) as AsyncGenerator;
  await stream.next();
  expect(openCalls(conversation)).toHaveLength(1);
  await stream.return(undefined);
  expect(openCalls(conversation)).toEqual([]);
});

test("a question that waited in format 1 can be shown and answered", async () => {
  const gate = await notesGate();
  const shown = await gate.decide({ tool_call: { tool_id: "erase", params: {} } });
  const conversation = gate.conversation(JSON.stringify({ version: 1, held: [[CALL_ID, shown]] }));
  expect(JSON.parse(conversation.save())).toMatchObject({ version: 2 });
  expect(conversation.question(CALL_ID)).toEqual(shown);
  expect(await twoSteps(conversation, "erase", () => "erased").execute({}, true)).toBe("erased");
  expect(conversation.question(CALL_ID)).toBeUndefined();
});

test("half of a surrogate pair in a prompt, a verdict or an output stops nothing", async () => {
  const conversation = (await notesGate({ model: () => APPROVAL.replace("Fine", "\ud800") })).conversation();
  conversation.hear("Post \ud800.");
  expect(await conversation.guard("post", () => "\udc00")({})).toBe("\udc00");
  expect(JSON.parse(conversation.save())).toMatchObject({ history: { results: [{ tool_id: "post" }] } });
});
