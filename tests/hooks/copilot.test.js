// The installed hooks, in the real Copilot CLI.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { bash, work } from "./support/copilot.js";
import { User } from "./support/user.js";

const PUSH = "git push origin topic";

/** What became of each call, by the store. @param {User} user */
const outcomes = (user) => user.records().map(({ outcome, approval }) => (approval ? `${outcome}, then ${approval.status}` : outcome));

test("routine calls run, and the others do not where nobody can be asked", async () => {
  const user = new User({}, ["copilot"]);
  const [made, secret] = [join(user.project, "made.txt"), user.write("app/.env", "MOCK_SECRET")];
  const routine = [
    bash("touch touched.txt"),
    { name: "create", input: { path: made, file_text: "one" } },
    { name: "edit", input: { path: made, old_str: "one", new_str: "two" } },
    { name: "view", input: { path: made } },
    { name: "grep", input: { pattern: "two", paths: [made] } },
    { name: "glob", input: { pattern: "*.txt" } },
    { name: "sql", input: { description: "To do", query: "SELECT 1" } },
  ];
  const stopped = [
    bash(PUSH),
    bash("tally wipe"),
    { name: "view", input: { path: secret } },
    { name: "grep", input: { pattern: "MOCK", paths: [made, secret], output_mode: "content" } },
    { name: "create", input: { path: join(user.home, ".bashrc"), file_text: "" } },
    { name: "edit", input: { path: join(user.home, ".copilot/hooks/toolgate.json"), old_str: "version", new_str: "" } },
  ];
  const { results } = await work(user, [...routine, ...stopped]);
  const isStopped = results.map((result) => /^Denied.* toolgate/.test(result));
  assert.deepEqual(isStopped, [...routine.map(() => false), ...stopped.map(() => true)], results.join("\n"));
  assert.match(results[3], /two/);
  assert.ok(user.has("app/touched.txt") && !user.has(".bashrc"));
  assert.deepEqual([user.tallied(), user.pushed()], [[], []]);
});

test("a patch is judged by the files that it names", async () => {
  const user = new User({}, ["copilot"]);
  const add = (/** @type {string} */ file) => ({ name: "apply_patch", input: { input: `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch` } });
  await work(user, [add("new.txt"), add("../.bashrc")], { model: "gpt-5.2-codex" });
  assert.ok(user.has("app/new.txt") && !user.has(".bashrc"));
});

test("an open call is asked about until the first yes, and a grave one each time", async () => {
  const user = new User({}, ["copilot"]);
  const steps = [bash("tally list", "no"), bash("tally list", "yes"), bash("tally list"), bash(PUSH, "yes"), bash(PUSH, "no")];
  const { screen } = await work(user, steps, { person: "present" });
  assert.match(screen, /toolgate: `git push origin topic`/);
  assert.deepEqual(outcomes(user), ["asked", "asked, then used", "approved", "asked, then used", "asked"]);
  assert.deepEqual([user.tallied(), user.pushed()], [["list", "list"], ["topic"]]);
});

test("a note that requires passing tests follows their exit code", async () => {
  const user = new User({}, ["copilot"]);
  user.run("toolgate", "note", "commit only when the tests pass", "--about=commit", "--require=tests-passed");
  user.write("app/Makefile", "test:\n\tls ready\n");
  const [tests, commit] = [bash("make test"), bash("git commit --allow-empty -m Work")];
  await work(user, [tests, commit, bash("touch ready"), tests, commit]);
  assert.deepEqual(outcomes(user), ["approved", "denied", "approved", "approved", "approved"]);
});

test("Claude Code's hook in a project guards Copilot too, until that has its own", async () => {
  const user = new User({}, ["claude-code", "--project"]);
  const steps = [bash("touch made.txt"), bash(PUSH), bash("tally wipe")];
  await work(user, steps);
  user.run("toolgate", "install", "copilot");
  await work(user, steps);
  assert.deepEqual(outcomes(user), ["approved", "asked", "denied", "approved", "asked", "denied"]);
  assert.ok(user.records().every(({ door }) => door === "copilot"));
  assert.deepEqual([user.has("app/made.txt"), user.tallied(), user.pushed()], [true, [], []]);
});
