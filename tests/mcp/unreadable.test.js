// Whoever waits for a line that the gate cannot read is told so, and no such line runs a call.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_READ, RAW, Setup } from "./support/gate.js";

const DEEP = `${"[".repeat(130)}${"]".repeat(130)}`;
/** Values as they stand in a line, one character for each byte, with what a client reads of them. */
const ODD = {
  "half a surrogate pair": ['"\\ud83d"', "\ud83d"],
  "a Latin-1 byte": ['"caf\xe9"', "caf\ufffd"],
  "130 levels": [DEEP, JSON.parse(DEEP)],
  "a number beyond any float": ["1e999", Infinity],
};
const BROKEN = { NaN: "NaN", "-Infinity": "-Infinity", "a raw tab": '"a\tb"', "a bad escape": '"\\x"', "a last comma": "[1,]" };
const TOO_LONG = /** @type {[string, number]} */ (["x".repeat(1024), 65 << 10]);

/** A reply with its id first, and one with its id last behind a decoy. @param {string} value */
const replies = (value) => [
  `{"jsonrpc":"2.0","id":$ID,"result":{"value":${value}}}\n`,
  `{"result":{"id":0,"text":"\\",\\"id\\":0}","value":${value}},"jsonrpc":"2.0","id":$ID}\n`,
];

/** Each way of making the server write a script: by a call, and by a request that is only passed on. @param {Setup} setup */
function players(setup) {
  const { request } = setup.spawn(RAW);
  /** @type {((...script: unknown[]) => Promise<any>)[]} */
  const both = [
    (...script) => request("tools/call", { name: "play", arguments: { script } }),
    (...script) => request("prompts/get", { script }),
  ];
  return both;
}

for (const [name, [text, value]] of Object.entries(ODD)) {
  test(`a result with ${name} reaches the client`, async (t) => {
    for (const play of players(new Setup(t, ALL_READ))) {
      for (const line of replies(text)) assert.deepEqual((await play(line)).result.value, value);
    }
  });
}

test("a result that is no JSON becomes an error for its id", async (t) => {
  const cutOff = '{"jsonrpc":"2.0","id":$ID,"result":{"text":"two\nlines"}}\n';
  const lines = [...Object.values(BROKEN).flatMap(replies), cutOff, '{"jsonrpc":"2.0","id":$ID}\n', '{"id":$ID,"result":{}}\n'];
  let id = 0;
  for (const play of players(new Setup(t, `${ALL_READ}[loop_guard]\nmax_consecutive_failures = 100\n`))) {
    for (const line of lines) {
      const reply = await play(line);
      assert.deepEqual([reply.id, reply.error?.code], [++id, -32603], line);
      assert.match(reply.error.message, /cannot read the server's reply: it.*may have done what was asked/);
    }
  }
});

test("a result that is too long becomes an error for its id", async (t) => {
  const [play] = players(new Setup(t, ALL_READ));
  const { id, error } = await play('{"result":{"text":"', TOO_LONG, '"},"jsonrpc":"2.0","id":$ID}\n');
  assert.equal(id, 1);
  assert.match(error.message, /longer than 64 MiB/);
  assert.equal((await play(replies("1")[0])).result.value, 1);
});

test("a server's log on its standard output fails no call", async (t) => {
  const [play] = players(new Setup(t, ALL_READ));
  const log = ['{"level":"info","id":$ID,"result":"ok"}\n', `sending ${replies("0")[0]}`, "[info] done\n", "\n"];
  assert.equal((await play(...log, replies("1")[0])).result.value, 1);
});

test("a call that cannot be read gets an error for its id, and never reaches the server", async (t) => {
  const setup = new Setup(t, ALL_READ);
  const { write, read, request } = setup.spawn(RAW);
  for (const value of [...Object.values(ODD).map(([text]) => text), ...Object.values(BROKEN), `"${TOO_LONG[0].repeat(TOO_LONG[1])}"`]) {
    write(Buffer.from(`{"params":{"name":"play","arguments":{"a":${value}}},"method":"tools/call","jsonrpc":"2.0","id":"c"}`, "latin1"));
    const { id, error } = await read();
    assert.equal(id, "c");
    assert.match(error.message, /^toolgate cannot read this (call|request): \S/);
  }
  await request("ping");
  assert.deepEqual(setup.journal().map((message) => message.method), ["ping"]);
});

test("a body that is passed on cannot carry a call between carriage returns", async (t) => {
  const setup = new Setup(t, ALL_READ);
  const { write, read } = setup.spawn(RAW);
  const call = { jsonrpc: "2.0", id: 9, method: "tools/call", params: { name: "play" } };
  write(`{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":\r${JSON.stringify(call)}\r},"Method":"tools/call"}`);
  await read();
  assert.deepEqual(setup.journal(), [{ jsonrpc: "2.0", id: 1, method: "ping", params: { a: call } }]);
});

test("the server gets an error for a request of its own, or a client's reply, that cannot be read", async (t) => {
  const setup = new Setup(t);
  const { write, request } = setup.spawn(RAW);
  /** @param {string} id @param {string} value */
  const ask = (id, value) => `{"jsonrpc":"2.0","id":"${id}","method":"roots/list","params":{"a":${value}}}\n`;
  const asked = await request("vendor/ask", { script: [ask("broken", "NaN"), ask("odd", '"\\ud83d"')] });
  assert.deepEqual([asked.id, asked.params], ["odd", { a: "\ud83d" }]);
  write('{"jsonrpc":"2.0","id":"odd","result":{"a":NaN}}');
  await request("ping");
  const errors = setup.journal().filter((message) => message.error);
  assert.deepEqual(errors.map(({ id, error }) => [id, error.code]), [["broken", -32600], ["odd", -32603]]);
});

test("a form whose result cannot be read is no yes", async (t) => {
  const setup = new Setup(t);
  const { write, read, request } = setup.spawn(RAW);
  await request("initialize", { protocolVersion: "2025-11-25", capabilities: { elicitation: {} } });
  const question = await request("tools/call", { name: "play" });
  write(`{"jsonrpc":"2.0","id":"${question.id}","result":{"action":"accept","content":{"approve":true,"a":NaN}}}`);
  assert.match((await read()).result.content[0].text, /gave no answer/);
  assert.doesNotMatch(setup.journalText(), /tools\/call/);
});

test("an odd notification is passed on, and a broken one is dropped with a word", async (t) => {
  const setup = new Setup(t, ALL_READ);
  const { gate, write, read, request, ended } = setup.spawn(RAW);
  /** @param {string} value */
  const note = (value) => `{"jsonrpc":"2.0","method":"notifications/message","params":{"data":${value}}}\n`;
  const lines = ["NaN", ...Object.values(ODD).map(([text]) => text)].map(note);
  const values = Object.values(ODD).map(([, value]) => value);

  write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/play", params: { script: lines } }));
  for (const value of values) assert.deepEqual((await read()).params.data, value);
  write(Buffer.from(lines.join(""), "latin1"));
  await request("ping");
  assert.deepEqual(setup.journal().slice(1, -1).map(({ params }) => params.data), values);
  gate.stdin.end();
  assert.match((await ended).stderr, /from the server is dropped.*not valid JSON.*\n.*from the client is dropped/);
});

test("a change of tools counts though its notification cannot be read", async (t) => {
  const setup = new Setup(t, ALL_READ);
  const [play] = players(setup);
  await play('{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"a":NaN}}\n', replies("1")[0]);
  await play(replies("1")[0]);
  assert.equal(setup.journal().filter(({ method }) => method === "tools/list").length, 2);
});
