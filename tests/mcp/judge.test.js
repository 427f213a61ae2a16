// The gate's use of a model, against a scripted one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { NOTES, refused, runs, Setup, signal, TRUSTING } from "./support/gate.js";

const KEY = "a-key-for-the-model-only";

/** @param {import("node:test").TestContext} t @param {() => string | Promise<string>} verdict */
async function withModel(t, verdict) {
  /** @type {{ authorization?: string, body: string }[]} */
  const asked = [];
  const model = createServer(async (request, response) => {
    asked.push({ authorization: request.headers.authorization, body: await text(request) });
    const content = JSON.stringify({ reason: "As scripted.", decision: await verdict() });
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  t.after(() => model.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (model.address());
  const setup = new Setup(t, `delegation_mode = true\nmax_auto_risk = "medium"\n${TRUSTING}`);
  Object.assign(setup.env, { TOOLGATE_MODEL_URL: `http://127.0.0.1:${port}/v1`, TOOLGATE_MODEL: "m", TOOLGATE_MODEL_API_KEY: KEY });
  return { setup, asked, client: await setup.connect(NOTES) };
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
