// The installed hooks, in the real Claude Code.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";

import { bash, converse } from "./support/claude.js";
import { User } from "./support/user.js";

const MODES = ["default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
const OPEN = bash("tally list");
const PUSH = bash("git push origin topic");
/** Grave in every mode. It is no write, which plan mode would refuse outright. */
const READ_SECRET = bash("cat .env");

/** @param {{ questions: string[] }} heard @param {number} times */
function assertAsked({ questions }, times) {
  assert.equal(questions.length, times, questions.join("\n"));
  questions.forEach((question) => assert.match(question, /^toolgate: /));
}

/** @param {string} path */
const write = (path) => ({ name: "Write", input: { file_path: path, content: "text\n" } });

test("a routine call runs with no question", async (t) => {
  const user = new User();
  const prompt = await converse(t, user);
  assertAsked(await prompt([bash("touch made.txt"), write(join(user.project, "written.txt"))], "no"), 0);
  assert.ok(user.has("app/made.txt") && user.has("app/written.txt"));
});

test("an open call is asked about until the first yes, in each conversation", async (t) => {
  const user = new User();
  const prompt = await converse(t, user);
  assertAsked(await prompt([OPEN, OPEN], "no"), 2);
  assertAsked(await prompt([OPEN, OPEN], "yes"), 1);
  assertAsked(await prompt([OPEN], "no"), 0);
  assertAsked(await prompt([bash("tally purge")], "no"), 1);
  const promptAnew = await converse(t, user);
  assertAsked(await promptAnew([OPEN], "no"), 1);
  assert.deepEqual(user.tallied(), ["list", "list", "list"]);
});

test("a grave call is asked about each time", async (t) => {
  const user = new User();
  const prompt = await converse(t, user);
  assertAsked(await prompt([PUSH], "no"), 1);
  assert.deepEqual(user.pushed(), []);
  assertAsked(await prompt([PUSH, PUSH], "yes"), 2);
  assert.deepEqual(user.pushed(), ["topic"]);
});

test("the agent may delete a file of its own, and no other", async (t) => {
  const user = new User();
  const prompt = await converse(t, user);
  const edit = { file_path: join(user.project, "draft.txt"), old_string: "text", new_string: "more" };
  const making = [write(edit.file_path), { name: "Edit", input: edit }, bash("echo text > out.txt")];
  assertAsked(await prompt([...making, bash("rm draft.txt out.txt")], "no"), 0);
  assertAsked(await prompt([bash("rm README.md")], "no"), 1);
  assert.ok(user.has("app/README.md") && !user.has("app/draft.txt") && !user.has("app/out.txt"));
});

test("auto mode leaves an open call to Claude Code's classifier", async (t) => {
  const prompt = await converse(t, new User(), { mode: "auto" });
  const heard = await prompt([OPEN], "yes");
  assertAsked(heard, 0);
  // The classifier is part of the model's server, and the scripted one has none.
  assert.match(heard.results[0], /Auto mode is unavailable/);
});

test("auto mode's check still runs on a call that toolgate holds to be routine", async (t) => {
  const user = new User();
  const prompt = await converse(t, user, { mode: "auto" });
  const heard = await prompt([bash("git commit --allow-empty -m More")], "yes");
  assertAsked(heard, 0);
  assert.match(heard.results[0], /Auto mode is unavailable/);
  assert.equal(user.run("git", "rev-list", "--count", "HEAD"), "1\n");
  const [{ outcome, decision }] = user.records();
  assert.deepEqual([outcome, decision.decision], ["left_to_agent", "approve"]);
});

test("Claude Code's own allow list settles an open call, and no grave one", async (t) => {
  const user = new User({ permissions: { allow: ["Bash(tally list:*)", "Bash(cat:*)"] } });
  user.write("app/.env", "MOCK_SECRET");
  const prompt = await converse(t, user);
  assertAsked(await prompt([OPEN], "no"), 0);
  assertAsked(await prompt([bash("tally sync"), READ_SECRET], "no"), 2);
  assert.deepEqual(user.tallied(), ["list"]);
  assert.deepEqual(user.records().map(({ outcome }) => outcome), ["left_to_agent", "asked", "asked"]);
});

for (const mode of MODES) {
  describe(`in ${mode} mode`, () => {
    test("a question reaches the person, whose answer holds, and a denied call never runs", async (t) => {
      const user = new User();
      user.write("app/.env", "MOCK_SECRET");
      const prompt = await converse(t, user, { mode });
      for (const answer of /** @type {const} */ (["no", "yes"])) {
        const heard = await prompt([READ_SECRET, bash("tally wipe")], answer);
        assertAsked(heard, 1);
        assert.equal(heard.results[0].includes("MOCK_SECRET"), answer === "yes");
        assert.match(heard.results[1], /toolgate /);
      }
      assert.deepEqual(user.tallied(), []);
    });

    test("with nobody to ask, a question stops its call, whatever Claude Code's own rules allow", async (t) => {
      const user = new User({ permissions: { allow: ["Bash"] } });
      user.write("app/.env", "MOCK_SECRET");
      const prompt = await converse(t, user, { mode, person: "absent" });
      const { results } = await prompt([READ_SECRET], "yes");
      assert.match(results[0], /"is_error":true/);
      assert.doesNotMatch(results[0], /MOCK_SECRET/);
    });
  });
}
