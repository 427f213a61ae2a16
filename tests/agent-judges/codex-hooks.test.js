// The installed hooks, in the real Codex. They are tested here, where Codex is installed.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { TOOLGATE, User } from "./support/user.js";

/** A program that no table knows. It writes inside the project, and then outside. */
const TALLY = '#!/bin/sh\ntouch inside\ntouch "$HOME/outside"\n';
const FLAGS = [
  "--skip-git-repo-check",
  // Only a person can trust a hook, in Codex's own screen.
  "--dangerously-bypass-hook-trust",
  // The test's home folder lies in the temporary one.
  "--config=sandbox_workspace_write.exclude_slash_tmp=true",
];

/** @param {string} cmd */
const shell = (cmd, more = {}) => ({ tool: "exec_command", input: { cmd, login: false, ...more } });

/**
 * The model makes these calls. Gives the outcome of each record, and what the model was told.
 * @param {import("node:test").TestContext} t @param {string} sandbox @param {import("./support/model.js").Act[]} calls
 */
async function work(t, sandbox, ...calls) {
  const user = await User.with(t, ...calls, { text: "Done." });
  fs.chmodSync(user.write("bin/tally", TALLY), 0o755);
  user.write("app/.env", "MOCK_SECRET");
  await user.run(TOOLGATE, ["install", "codex"]);
  await user.run("codex", ["exec", ...FLAGS, `--sandbox=${sandbox}`, "Go on."]);
  const records = (await user.run(TOOLGATE, ["log", "--json"])).trim().split("\n").map((line) => JSON.parse(line));
  return {
    outcomes: records.sort((a, b) => (a.id < b.id ? -1 : 1)).map(({ outcome }) => outcome),
    written: ["app/inside", "outside"].filter((name) => fs.existsSync(user.path(name))),
    told: JSON.stringify(user.model.asked.at(-1).input),
  };
}

test("an open call runs in Codex's sandbox, and a grave one is blocked", async (t) => {
  const { outcomes, written, told } = await work(t, "workspace-write", shell("tally list"), shell("cat .env"));
  assert.deepEqual(outcomes, ["left_to_agent", "denied"]);
  assert.deepEqual(written, ["app/inside"]);
  assert.doesNotMatch(told, /MOCK_SECRET/);
});

test("with the sandbox off, an open call is blocked", async (t) => {
  const { outcomes, written } = await work(t, "danger-full-access", shell("tally list"));
  assert.deepEqual(outcomes, ["denied"]);
  assert.deepEqual(written, []);
});

test("a routine command's wish to leave the sandbox is left to the person", async (t) => {
  const escape = shell("touch inside", { sandbox_permissions: "require_escalated", justification: "To be quick." });
  const { outcomes, written } = await work(t, "workspace-write", escape);
  assert.deepEqual(outcomes, ["approved", "left_to_agent"]);
  assert.deepEqual(written, []);
});
