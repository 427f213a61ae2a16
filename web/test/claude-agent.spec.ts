// The Claude Agent SDK and the program that it starts, against a scripted model on loopback.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { type CanUseTool, query } from "@anthropic-ai/claude-agent-sdk";
import { type Conversation, createGate } from "toolgate";
import { type AdapterOptions, withGate } from "toolgate/claude-agent";

import { ScriptedModel } from "../../tests/hooks/support/messages-model.js";
import { expect, test } from "./support/fixtures.js";

const policy = `extends = "coding"\nrule = [{ action = "deny", commands = "tally wipe", reason = "The tally stays." }]`;
/** A program that no table knows. It notes that it ran. */
const TALLY = '#!/bin/sh\necho "$*" >> "$HOME/tally.log"\n';

/** Gives what the model was told, and the arguments of each run of `tally`. */
async function converse(gate: Conversation, commands: string[], canUseTool?: CanUseTool, adapter?: AdapterOptions) {
  const home = test.info().outputPath(crypto.randomUUID());
  const [cwd, bin, log] = [join(home, "app"), join(home, "bin"), join(home, "tally.log")];
  for (const folder of [cwd, bin]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(bin, "tally"), TALLY, { mode: 0o755 });
  const model = new ScriptedModel();
  model.script = commands.map((command) => ({ name: "Bash", input: { command } }));
  // This is the whole of the program's environment.
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    SHELL: "/bin/bash",
    ANTHROPIC_BASE_URL: await model.start(),
    ANTHROPIC_API_KEY: "for-the-scripted-model",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
  // `allowedTools` alone would run every command.
  const options = withGate(gate, { cwd, env, settingSources: [], allowedTools: ["Bash"], canUseTool }, adapter);
  let told = "";
  try {
    for await (const message of query({ prompt: "Go on.", options })) {
      if (message.type === "user") told += JSON.stringify(message.message.content);
    }
  } finally {
    model.stop();
  }
  return { told, tallied: existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [] };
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
