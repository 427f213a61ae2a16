// A headless run of the real Claude Code, on a laptop that has joined a service.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { bash, converse } from "./support/claude.js";
import { User } from "./support/user.js";

const OPERATOR_KEY = "the-operators-key";

/** @param {import("node:test").TestContext} t */
async function joinedLaptop(t) {
  const [operator, user] = [new User(), new User()];
  const policy = operator.write("team.toml", 'extends = "coding"');
  const flags = ["--listen=127.0.0.1:0", "--log-level=warn", "--policy", policy];
  const service = operator.start("toolgate", ["serve", ...flags], { TOOLGATE_API_KEY: OPERATOR_KEY });
  t.after(() => service.kill());
  const url = String((await once(createInterface(service.stdout), "line"))[0]).replace("Listening on ", "");
  /** @param {string} route @param {object} [body] @returns {Promise<any>} */
  const call = async (route, body) => {
    const headers = { authorization: `Bearer ${OPERATOR_KEY}` };
    return (await fetch(`${url}/v1/${route}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })).json();
  };
  const { secret } = await call("keys", { role: "agent" });
  const install = user.start("toolgate", ["install", "claude-code", "--server", url], { TOOLGATE_SERVER_KEY: secret });
  install.stdout.resume();
  assert.deepEqual(await once(install, "exit"), [0, null]);
  /** The questions that wait, once there are so many. @param {number} count @returns {Promise<any[]>} */
  const pending = async (count) => {
    for (; ; await setTimeout(100)) {
      const { approvals } = await call("approvals");
      if (approvals.length >= count) return Promise.all(approvals.map((/** @type {any} */ one) => call(`audit/${one.id}`)));
    }
  };
  return { user, call, pending };
}

test("a headless run's question goes to the inbox, and its call runs after the yes", async (t) => {
  const { user, call, pending } = await joinedLaptop(t);

  const prompt = await converse(t, user, { person: "absent" });
  const working = prompt([bash("git push origin topic")], "no");
  const [question] = await pending(1);
  assert.deepEqual(user.pushed(), []);
  await call(`approvals/${question.id}/answer`, { decision: "approve" });
  await working;
  assert.deepEqual(user.pushed(), ["topic"]);
});

test("of two conversations with the same call, a yes runs only the one whose task was shown, after an interrupt too", async (t) => {
  const { user, call, pending } = await joinedLaptop(t);
  const [first, second] = [await converse(t, user, { person: "absent" }), await converse(t, user, { person: "absent" })];
  const calls = [bash("tally publish")];
  /** @param {string} task @param {number} count */
  const questionFor = async (task, count) => (await pending(count)).find(({ request }) => JSON.parse(request).task_context.goal === task);
  /** @param {{ id: string }} question @param {string} decision */
  const answer = ({ id }, decision) => call(`approvals/${id}/answer`, { decision });

  const [interrupted, waiting] = [first(calls, "no", "Count the apples."), second(calls, "no", "Count the pears.")];
  const [apples, pears] = [await questionFor("Count the apples.", 2), await questionFor("Count the pears.", 2)];
  first.interrupt();
  await interrupted;
  await answer(apples, "approve");
  await answer(pears, "deny");
  await waiting;
  assert.deepEqual(user.tallied(), []);

  // The yes that is left over was for another task.
  const later = first(calls, "no", "Count the plums.");
  const plums = await questionFor("Count the plums.", 1);
  assert.deepEqual(user.tallied(), []);
  await answer(plums, "approve");
  await later;
  assert.deepEqual(user.tallied(), ["publish"]);
  assert.equal((await call(`audit/${apples.id}`)).approval.status, "approved");
});
