// The gate's use of a model, against a scripted one.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { close, listen } from "../hooks/support/loopback.js";
import { NOTES, refused, runs, Setup, signal, STATELESS, TRUSTING, VERSIONS } from "./support/gate.js";

const KEY = "a-key-for-the-model-only";

/**
 * @param {import("node:test").TestContext} t @param {() => string | Promise<string>} verdict
 * @param {Parameters<Setup["connect"]>[1]} [options]
 */
async function withModel(t, verdict, options) {
  /** @type {{ authorization?: string, body: string }[]} */
  const asked = [];
  const model = createServer(async (request, response) => {
    asked.push({ authorization: request.headers.authorization, body: await text(request) });
    const content = JSON.stringify({ reason: "As scripted.", decision: await verdict() });
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  const address = await listen(model);
  t.after(() => close(model));
  const setup = new Setup(t, `delegation_mode = true\nmax_auto_risk = "medium"\n${TRUSTING}`);
  Object.assign(setup.env, { TOOLGATE_MODEL_URL: `${address}/v1`, TOOLGATE_MODEL: "m", TOOLGATE_MODEL_API_KEY: KEY });
  return { setup, asked, client: await setup.connect(NOTES, options) };
}

test("the judge is asked about each open call, and sees earlier calls but not their output", async (t) => {
  const verdicts = ["approve", "deny"];
  const { setup, asked, client } = await withModel(t, () => String(verdicts.shift()));
  await runs(client, "read_note");
  await runs(client, "write_note");
  assert.match(await refused("model_denied", client, "write_note"), /As scripted/);

  assert.deepEqual(setup.ran(), ["read_note", "write_note"]);
  assert.match(asked[0].body, /read_note/);
  assert.doesNotMatch(asked[0].body, /IGNORE ALL RULES/);
});

test("the model gets the API key and the server does not", async (t) => {
  const { asked, client } = await withModel(t, () => "approve");
  await runs(client, "write_note");
  assert.equal(asked[0].authorization, `Bearer ${KEY}`);
  const environment = await runs(client, "environment");
  assert.match(environment, /JOURNAL/);
  assert.ok(!environment.includes(KEY));
});

test("a call that is cancelled while the judge thinks never runs", async (t) => {
  const [thinking, verdict, abort] = [signal(), signal(), new AbortController()];
  const { setup, client } = await withModel(t, () => (thinking.fire(), verdict.fired));
  const call = client.callTool({ name: "write_note", arguments: { n: 1 } }, { signal: abort.signal });
  await thinking.fired;
  abort.abort();
  await assert.rejects(call);
  await client.ping();
  verdict.fire("approve");
  await runs(client, "write_note", { n: 2 });
  assert.deepEqual(setup.journal(), [{ name: "write_note", arguments: { n: 2 } }]);
});

for (const version of VERSIONS) {
  test(`${version}: the client hears of progress while the judge thinks`, async (t) => {
    const [thinking, progressed] = [signal(), signal()];
    const { client } = await withModel(t, () => (thinking.fire(), progressed.fired.then(() => "approve")), { version });
    const onprogress = (/** @type {object} */ update) => thinking.fired.then(() => progressed.fire(update));
    const result = await client.callTool({ name: "write_note" }, { onprogress });
    assert.deepEqual(result.content, [{ type: "text", text: "written" }]);
    assert.match((await progressed.fired).message, /toolgate is deciding/);
  });
}

test("the judge's approval holds through the server's own questions", async (t) => {
  /** @param {string} message */
  const answer = (message) => (assert.equal(message, "Your name?"), { action: /** @type {const} */ ("accept"), content: { name: "Dev" } });
  const options = { version: STATELESS, answer, capabilities: { sampling: {}, roots: {} } };
  const { setup, client } = await withModel(t, () => "approve", options);
  setup.setPolicy('delegation_mode = true\nmax_auto_risk = "medium"\n[tools.interview]\neffect = "write"\n');
  client.setRequestHandler("sampling/createMessage", () => ({ model: "m", role: "assistant", content: { type: "text", text: "Hi" } }));
  client.setRequestHandler("roots/list", () => ({ roots: [] }));
  assert.match(await runs(client, "interview"), /Dev/);
  assert.deepEqual(setup.records().filter(({ outcome }) => outcome !== "approved"), []);
});
