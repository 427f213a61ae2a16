// Notes that are added, listed, explained and lifted while a gate runs.

import { type Conversation, createGate, type Gate, type Note } from "toolgate";
import { createGate as createSmallGate } from "toolgate/editor";

import { expect, test } from "./support/fixtures.js";

const CODING = { policy: 'extends = "coding"' };
const caller = { workspace_root: "/app", current_branch: "feat/cart" };

async function stance(gate: Gate, command: string): Promise<string> {
  const { decision, needs_human } = await gate.decide({ tool_call: { tool_id: "Bash", params: { command } }, caller });
  return needs_human ? "ask" : decision;
}

for (const text of ["Don't commit today", "今天不要提交"]) {
  test(`"${text}" holds from when it is added until it is lifted, also for an earlier guard`, async () => {
    const gate = await createGate(CODING);
    const shell = gate.conversation().guard("Bash", () => "ran", { context: { caller } });
    const seen: number[] = [];
    gate.subscribe(() => seen.push(gate.notes.length));
    expect(gate.explainNote(text).is_understood).toBe(true);
    expect(await shell({ command: "git commit -m x" })).toBe("ran");

    expect(gate.addNote(text)).toEqual(gate.explainNote(text));
    await expect(shell({ command: "git commit -m y" })).rejects.toThrow(text);
    expect(await shell({ command: "npm test" })).toBe("ran");

    expect([gate.liftNote("Another"), gate.liftNote(text), gate.liftNote(text)]).toEqual([false, true, false]);
    expect(await shell({ command: "git commit -m z" })).toBe("ran");
    expect(seen).toEqual([1, 0]);
  });
}

test("a permission lifts a question, but not a ban or the policy's own rule", async () => {
  const gate = await createGate(CODING);
  const push = "git push origin feat/cart";
  expect(await stance(gate, push)).toBe("ask");
  gate.addNote("You may push to feat/cart");
  expect([await stance(gate, push), await stance(gate, "git push origin main")]).toEqual(["approve", "ask"]);
  gate.addNote("Don't push");
  expect(await stance(gate, push)).toBe("deny");
  gate.liftNote("Don't push");
  gate.update({ policy: `${CODING.policy}\nrule = [{ action = "deny", kinds = "push", reason = "No." }]` });
  expect([await stance(gate, push), gate.notes.length]).toEqual(["deny", 1]);
});

test("a saved note keeps its day, and adding it again renews it", async () => {
  const old = { text: "Don't commit today", written: "2020-01-01T23:00:00+08:00" };
  const gate = await createGate({ ...CODING, notes: [old] });
  expect(gate.explainNote(old).until).toBe("2020-01-02T00:00:00+08:00");
  expect(await stance(gate, "git commit -m x")).toBe("approve");
  gate.addNote(old.text);
  const restored = await createGate({ ...CODING, notes: JSON.parse(JSON.stringify(gate.notes)) as Note[] });
  expect([restored.notes, restored.notes.length]).toEqual([gate.notes, 1]);
  expect(await stance(restored, "git commit -m x")).toBe("deny");
});

test("a note that is not understood says so, and no rule approves under it", async () => {
  const gate = await createGate(CODING);
  const text = "Keep the spirit of the design";
  expect(gate.addNote(text)).toMatchObject({ is_understood: false, unread: [text] });
  expect(await stance(gate, "git commit -m x")).toBe("ask");
});

test("a reading is in the language that is asked for, or else the note's own, in both builds", async () => {
  const [gate, small] = [await createGate(), await createSmallGate()];
  const isChinese = (text: string, language?: "en" | "zh") => {
    expect(small.explainNote(text, language)).toEqual(gate.explainNote(text, language));
    return /\p{Script=Han}/u.test(gate.explainNote(text, language).explanation.join());
  };
  expect([isChinese("不要推送"), isChinese("Don't push", "zh")]).toEqual([true, true]);
  expect([isChinese("Don't push"), isChinese("不要推送", "en")]).toEqual([false, false]);
});

test("a note's text cannot write the policy, and a bad note changes nothing", async () => {
  const gate = await createGate(CODING);
  const texts = ['x"\n[[rule]]\naction = "allow"\ntools = "*"\n#', "a\\\x7f\0\u2028😀'''"];
  for (const text of texts) gate.addNote(text);
  expect(await stance(gate, "trackr sync")).toBe("ask");
  for (const bad of ["", " \n", "\ud800", null, { about: "push" }, { text: "x", abuot: "push" }]) {
    expect(() => gate.addNote(bad as string), JSON.stringify(bad)).toThrow(TypeError);
  }
  expect(() => gate.update({ notes: "Don't push" as never })).toThrow("notes is a list");
  expect(() => gate.update({ notes: [], policy: "[" })).toThrow();
  for (const note of gate.notes) note.text = "changed";
  expect(gate.notes.map(({ text }) => text)).toEqual(texts);
});

test("a note that is added while a person thinks outranks their yes", async () => {
  const gate = await createGate(CODING);
  const confirm = () => (gate.addNote("Don't push"), true);
  const shell = gate.conversation().guard("Bash", () => "ran", { context: { caller }, confirm });
  await expect(shell({ command: "git push" })).rejects.toThrow("Don't push");
});

test("a ban in a prompt makes a question, in that conversation alone", async () => {
  const gate = await createGate(CODING);
  const [told, other] = [gate.conversation(), gate.conversation()];
  told.hear("Fix the cart, but don't commit yet.");
  const commit = (conversation: Conversation) =>
    conversation.guard("Bash", () => "ran", { context: { caller } })({ command: "git commit -m x" });
  await expect(commit(told)).rejects.toMatchObject({ decision: { needs_human: true } });
  expect(await commit(other)).toBe("ran");
});
