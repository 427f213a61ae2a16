// What passes through, and what must not.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { LAX, NOTES, runs, Setup, signal, STATELESS, TRUSTING, VERSIONS, YES } from "./support/gate.js";

const ECHO_IS_SAFE = '[tools.echo]\neffect = "read"\n';

for (const [version, isRemote] of VERSIONS.flatMap((version) => /** @type {const} */ ([[version, false], [version, true]]))) {
  /** @param {Setup} setup @param {Parameters<Setup["connect"]>[1]} options */
  const connect = async (setup, options) => setup.connect(isRemote ? await setup.serveRemotely() : NOTES, options);

  describe(`${version}${isRemote ? " over HTTP" : ""}`, () => {
    test("instructions, resources, prompts and completion", async (t) => {
      const client = await connect(new Setup(t, '[tools.read_resource]\neffect = "read"\n'), { version });
      assert.equal(client.getInstructions(), "Keeps notes.");
      const [{ uri }] = (await client.listResources()).resources;
      assert.deepEqual((await client.readResource({ uri })).contents, [{ uri: "note://first", text: "第一" }]);
      const [{ name }] = (await client.listPrompts()).prompts;
      const { messages } = await client.getPrompt({ name, arguments: { note: "first" } });
      assert.deepEqual(messages[0].content, { type: "text", text: "Summarise first" });
      const { completion } = await client.complete({ ref: { type: "ref/prompt", name }, argument: { name: "note", value: "fi" } });
      assert.deepEqual(completion.values, ["first"]);
    });

    test("logging, progress and cancellation", async (t) => {
      const setup = new Setup(t, TRUSTING);
      const client = await connect(setup, { version });
      const [logged, progressed, abort] = [signal(), signal(), new AbortController()];
      client.setNotificationHandler("notifications/message", ({ params }) => logged.fire(params.data));
      if (version !== STATELESS) await client.setLoggingLevel("info");
      const _meta = version === STATELESS ? { "io.modelcontextprotocol/logLevel": "info" } : {};
      // On a busy machine the gate's own progress, which has no total, may come first.
      const onprogress = (/** @type {{ total?: number }} */ update) => update.total && progressed.fire(update);
      const call = client.callTool({ name: "wait", _meta }, { onprogress, signal: abort.signal });

      assert.equal(await logged.fired, "waiting");
      assert.deepEqual(await progressed.fired, { progress: 1, total: 2 });
      abort.abort();
      await assert.rejects(call);
      // Over HTTP, the next call could overtake the cancellation.
      while (isRemote && !setup.ran().includes("cancelled")) await setTimeout(20);
      await runs(client, "clock");
      assert.deepEqual(setup.ran(), ["wait", "cancelled", "clock"]);
    });

    test("the server's own elicitation, sampling and roots, after one question from the gate", async (t) => {
      /** @type {string[]} */
      const questions = [];
      const person = { action: /** @type {const} */ ("accept"), content: { name: "Dev" } };
      const sample = /** @type {const} */ ({ model: "m", role: "assistant", content: { type: "text", text: "Hello" } });
      const roots = { roots: [{ uri: "file:///project" }] };
      const client = await connect(new Setup(t), {
        version,
        capabilities: { sampling: {}, roots: {} },
        answer: (message) => (questions.push(message.split(":")[0]), message.startsWith("toolgate") ? YES : person),
      });
      client.setRequestHandler("sampling/createMessage", () => sample);
      client.setRequestHandler("roots/list", () => roots);

      assert.deepEqual(JSON.parse(await runs(client, "interview")), { person, sample, roots, state: "the server's own" });
      assert.deepEqual(questions, ["toolgate", "Your name?"]);
    });
  });
}

test("methods and fields that the gate does not know are kept", async (t) => {
  const { request } = new Setup(t).spawn(LAX);
  const params = { _meta: { trace: "t" }, deep: [{ n: -1.5, none: null }] };
  assert.deepEqual((await request("vendor/method", params)).result, { echoed: params });
  assert.deepEqual((await request("tools/list")).result.tools[0]["x-vendor"], { kept: true });
});

test("a filtered list is not offered for caching", async (t) => {
  const _meta = { "io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {} };
  const { result } = await new Setup(t).spawn(LAX).request("tools/list", { _meta });
  assert.deepEqual([result.ttlMs, result.cacheScope], [0, "private"]);
});

test("the server gets the arguments that were judged and no others", async (t) => {
  const setup = new Setup(t, `${ECHO_IS_SAFE}[scope]\npaths = ["src"]\n`);
  const { write, read } = setup.spawn(LAX);
  const params = '{"name":"echo","arguments":{"path":"../a","path":"src/a"},"Name":"other","Arguments":{"path":"../b"}}';
  write(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params},"Params":{}}`);
  assert.deepEqual((await read()).result.echoed, { name: "echo", arguments: { path: "src/a" } });
  assert.doesNotMatch(setup.journalText(), /\.\.\/|other|Params/);
});

test("no other form of a call reaches the server", async (t) => {
  const setup = new Setup(t, ECHO_IS_SAFE);
  const { write, read, request } = setup.spawn(LAX);
  const call = { jsonrpc: "2.0", method: "tools/call", params: { name: "echo" } };
  write(JSON.stringify(call));
  write("not JSON");
  for (const message of [[{ ...call, id: "batched" }], { ...call, id: null }, { ...call, id: "mixed", result: {} }]) {
    write(JSON.stringify(message));
    assert.equal((await read()).error.code, -32600);
  }
  for (const params of [undefined, { name: 1 }, { name: "echo", arguments: ["a"] }, { name: "echo", arguments: "{}" }]) {
    assert.equal((await request("tools/call", params)).error.code, -32602);
  }
  await request("ping");
  assert.deepEqual(setup.journal().map((message) => message.method), ["ping"]);
});

test("a call past the request limit is refused, and large calls in parallel go through whole", async (t) => {
  const { request } = new Setup(t, ECHO_IS_SAFE).spawn(LAX);
  /** @param {string} body */
  const echo = (body) => request("tools/call", { name: "echo", arguments: { body } });
  assert.match((await echo("x".repeat(5 << 20))).result.content[0].text, /invalid_request/);
  const bodies = ["a", "b", "c"].map((letter) => letter.repeat(1 << 19));
  const replies = await Promise.all(bodies.map(echo));
  assert.deepEqual(replies.map((reply) => reply.result.echoed.arguments.body).sort(), bodies);
});

test("a task that is refused gets an error, since its client expects no tool result", async (t) => {
  const { error } = await new Setup(t).spawn(LAX).request("tools/call", { name: "echo", task: { ttl: 1000 } });
  assert.match(error.message, /delegation_off/);
});
