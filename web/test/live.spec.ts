// A gate that changes, and the history of a conversation.

import { type Conversation, createGate, DeniedError, type Gate, PolicyError } from "toolgate";

import { APPROVAL, expect, test } from "./support/fixtures.js";
import { ALWAYS_ASK, notesGate, POLICY } from "./support/notes.js";

const outcome = (call: Promise<unknown>) =>
  call.then(
    () => "ran",
    (error: unknown) => (error instanceof DeniedError ? error.decision.code : "threw"),
  );

/** A shell that runs nothing, and the questions that its person has said yes to. */
function shellOf(guardian: Gate | Conversation) {
  const asked: string[] = [];
  const shell = guardian.guard("Bash", ({ command }: { command: string }) => ({ failed: command.includes("red") }), {
    context: { caller: { workspace_root: "/app" } },
    confirm: ({ reason }) => asked.push(reason) > 0,
    succeeded: ({ failed }) => !failed,
  });
  return { asked, run: (command: string) => outcome(shell({ command })) };
}

test("a switch reaches the listing, the listeners and every earlier guard at once", async () => {
  const gate = await notesGate();
  const guards = [gate, gate.conversation()].map((guardian) => guardian.guard("look", () => 1));
  const seen: unknown[] = [];
  const stop = gate.subscribe(() => seen.push(gate.tools().tools.find(({ name }) => name === "look")?.status));
  const outcomes = () => Promise.all(guards.map((look) => outcome(look({}))));
  gate.switchTool("look", false);
  expect(await outcomes()).toEqual(["tool_disabled", "tool_disabled"]);
  gate.switchTool("look", true);
  expect(await outcomes()).toEqual(["ran", "ran"]);
  stop();
  gate.switchTool("look", false);
  expect(seen).toEqual(["disabled", "available"]);
});

test("switches are saved, whatever a tool's name holds, and lift no one else's ban", async () => {
  const names = ["a: [b", `"\\'`, "笔记\n# x", "null", "😀\u2028y"];
  const manifest = { tools: [...names, "kept", "banned"].map((name) => ({ name })) };
  const options = { manifest, profile: "mnote: {tools: {disabled: [banned]}}" };
  const gate = await notesGate(options);
  for (const name of names) gate.switchTool(name, false);
  gate.switchTool("banned", true);
  const restored = await notesGate({ ...options, switchedOff: JSON.parse(JSON.stringify(gate.switchedOff)) as [] });
  expect(restored.tools().tools.flatMap(({ name, enabled }) => (enabled ? name : []))).toEqual(["kept"]);
});

test("an update replaces only what it names, and a bad one changes nothing", async () => {
  const gate = await notesGate({ switchedOff: ["post"] });
  const look = gate.guard("look", () => 1);
  expect(() => gate.update({ policy: "never_atuo = []", switchedOff: [] })).toThrow(PolicyError);
  expect(() => gate.update({ polcy: "" } as object)).toThrow('unknown option "polcy"');
  expect([await outcome(look({})), gate.switchedOff]).toEqual(["ran", ["post"]]);
  gate.update({ manifest: { tools: [{ name: "post" }] }, language: "zh" });
  await expect(look({})).rejects.toThrow("不在工具清单中");
  expect(gate.tools().tools).toMatchObject([{ status: "disabled" }]);
});

test("a change to what the model was shown ends with a person, and the model is not asked again", async () => {
  let asked = 0;
  const gate = await notesGate({
    model: () => (gate.update({ policy: `notes = "Note ${++asked}."${POLICY}` }), APPROVAL),
  });
  const decision = await gate.decide({ tool_call: { tool_id: "post", params: {} } });
  expect([decision.code, decision.needs_human, asked]).toEqual(["model_unavailable", true, 1]);
});

test("a change while a person or the model thinks still counts", async () => {
  const gate = await notesGate({
    model: () => (gate.update({ policy: `notes = "Post nothing."${POLICY}` }), APPROVAL),
  });
  expect(await outcome(gate.guard("post", () => 1)({}))).toBe("model_unavailable");
  const switchOff = () => (gate.switchTool("erase", false), true);
  expect(await outcome(gate.guard("erase", () => 1, { confirm: switchOff })({}))).toBe("tool_disabled");
  gate.switchTool("erase", true);
  let questions = 0;
  const tighten = () => (gate.update(ALWAYS_ASK), ++questions > 0);
  expect([await outcome(gate.guard("erase", () => 1, { confirm: tighten })({})), questions]).toEqual(["ran", 2]);
});

test("identical calls meet the loop guard, until their result changes or the user speaks", async () => {
  const gate = await notesGate();
  const eight = (tool: (params: object) => Promise<unknown>) =>
    Promise.all([...Array(8).keys()].map(() => outcome(tool({}))));
  expect((await eight(gate.guard("look", () => 1))).join()).toBe("ran,ran,ran" + ",loop_guard".repeat(5));

  const conversation = gate.conversation();
  let lines = 0;
  const watch = conversation.guard("look", () => Math.min(++lines, 8));
  for (let count = 0; count < 10; count++) expect(await outcome(watch({}))).toBe("ran");
  expect(await outcome(watch({}))).toBe("loop_guard");
  conversation.hear("Look once more.");
  expect(await outcome(watch({}))).toBe("ran");
});

test("a conversation remembers a yes to an open call, also once it is saved, and for itself alone", async () => {
  const gate = await createGate({ policy: 'extends = "coding"' });
  const first = gate.conversation();
  const { asked, run } = shellOf(first);
  for (const command of ["trackr list", "trackr list -n 5", "git push", "git push"]) await run(command);
  expect(asked).toHaveLength(3);
  expect(asked[0]).toContain("trackr list");

  const [restored, other, shared] = [
    shellOf(gate.conversation(first.save())),
    shellOf(gate.conversation()),
    shellOf(gate),
  ];
  for (const shell of [restored, other, shared, shared]) await shell.run("trackr list");
  expect([restored, other, shared].map((shell) => shell.asked.length)).toEqual([0, 1, 2]);
  for (const damaged of ["", "{}", first.save().slice(0, -9), `{"version": 1, "history": "[1]"}`, null]) {
    expect(() => gate.conversation(damaged as string)).toThrow("cannot be read");
  }
});

test("a note that needs passing tests follows the conversation", async () => {
  const note = `[[note]]\ntext = "Commit only on green."\nabout = "commit"\nrequire = "tests-passed"`;
  const { run } = shellOf((await createGate({ policy: `extends = "coding"\n${note}` })).conversation());
  const commitAfter = async (command: string) => (await run(command), run("git commit -m x"));
  expect(await commitAfter("pytest red")).toBe("hard_deny");
  expect(await commitAfter("pytest")).toBe("ran");
  expect(await commitAfter("touch a.py")).toBe("hard_deny");
});

test("the judge is shown what the user said, and no output of a tool", async () => {
  let shown = "";
  const conversation = (await notesGate({ model: ({ chatml }) => ((shown = chatml), APPROVAL) })).conversation();
  conversation.hear("Post the plan.");
  await conversation.guard("look", () => "planted words")({});
  conversation.hear("go on");
  await conversation.guard("post", () => 1)({});
  expect(shown).toMatch(/Post the plan\..*go on/s);
  expect(shown).not.toContain("planted words");
});
