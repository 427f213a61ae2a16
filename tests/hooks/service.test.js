// A headless run of the real Claude Code, on a laptop that has joined a service.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { bash, converse } from "./support/claude.js";
import { User } from "./support/user.js";

const OPERATOR_KEY = "the-operators-key";

test("a headless run's question goes to the inbox, and its call runs after the yes", async (t) => {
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

  const prompt = await converse(t, user, { person: "absent" });
  const working = prompt([bash("git push origin topic")], "no");
  let pending = [];
  for (; pending.length === 0; await setTimeout(100)) pending = (await call("approvals")).approvals;
  assert.deepEqual(user.pushed(), []);
  await call(`approvals/${pending[0].id}/answer`, { decision: "approve" });
  await working;
  assert.deepEqual(user.pushed(), ["topic"]);
});
