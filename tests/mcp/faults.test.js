// Failures never run a call, and no process is left behind.
import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ALL_READ, LAX, NOTES, RAW, refused, runs, Setup, TRUSTING, VERSIONS } from "./support/gate.js";

test("a bad policy or command is named at the start", async (t) => {
  const misspelt = await new Setup(t, 'disabled_tool = ["echo"]').spawn(LAX).ended;
  assert.equal(misspelt.code, 2);
  assert.match(misspelt.stderr, /disabled_tool/);
  const missing = await new Setup(t).spawn(["no-such-server"]).ended;
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /cannot start the server `no-such-server`/);
});

test("a policy that breaks while the gate runs refuses calls until it is mended", async (t) => {
  const setup = new Setup(t, TRUSTING);
  const client = await setup.connect(NOTES, { answer: () => assert.fail("the deny rules are unknown") });
  await runs(client, "clock");
  setup.setPolicy("[manifest");
  assert.match(await refused("internal_error", client, "clock"), /policy\.toml/);
  await assert.rejects(client.listTools(), /policy\.toml/);
  setup.setPolicy(TRUSTING);
  assert.equal(await runs(client, "clock"), "2");
  assert.deepEqual(setup.records().map(({ outcome }) => outcome), ["approved", "denied", "approved"]);
});

test("a call that cannot be recorded does not run", async (t) => {
  const setup = new Setup(t, TRUSTING);
  const client = await setup.connect(NOTES);
  await runs(client, "clock");
  const store = join(setup.home, "data/store.db");
  rmSync(store);
  mkdirSync(store);
  assert.match(await refused("internal_error", client, "clock"), /store/);
  assert.deepEqual(setup.ran(), ["clock"]);
});

for (const [fault, cause] of Object.entries({ endless: /1000 pages/, shapeless: /no `tools` array/ })) {
  test(`a tool list that is ${fault} lets no call through`, async (t) => {
    const setup = new Setup(t, '[tools.echo]\neffect = "read"\n');
    const { request } = setup.spawn([...LAX, fault]);
    assert.match((await request("tools/list")).error.message, cause);
    assert.match(JSON.stringify(await request("tools/call", { name: "echo" })), cause);
    assert.ok(setup.journal().every((message) => message.method === "tools/list"));
  });
}

test("a tool list that never comes ends in a time-out", async (t) => {
  const setup = new Setup(t, ALL_READ);
  Object.assign(setup.env, { TOOLS: "silent", TOOLGATE_LIST_TIMEOUT: "0.2" });
  const { request } = setup.spawn(RAW);
  assert.match((await request("tools/list")).error.message, /did not come within 200ms.*--list-timeout/);
  assert.match((await request("tools/call", { name: "play" })).error.message, /did not come within/);
  await request("ping");
  const [list, cancel] = ["tools/list", "notifications/cancelled"];
  assert.deepEqual(setup.journal().map(({ method }) => method), [list, cancel, list, cancel, "ping"]);
});

test("a client that leaves too many requests open is told so, and is still heard", async (t) => {
  const setup = new Setup(t);
  Object.assign(setup.env, { TOOLS: "silent", TOOLGATE_LIST_TIMEOUT: "600" });
  const { write, read, request } = setup.spawn(RAW);
  for (let open = 0; open <= 4096; open++) write(JSON.stringify({ jsonrpc: "2.0", id: `r${open}`, method: "tools/list" }));
  const { id, error } = await read();
  assert.deepEqual([id, error.code], ["r4096", -32603]);
  assert.deepEqual((await request("ping")).result, {});
});

test("an odd description or schema spoils no tool", async (t) => {
  const setup = new Setup(t, ALL_READ);
  const deep = `${"[".repeat(130)}${"]".repeat(130)}`;
  setup.env.TOOLS = `[{"name": "cut", "description": "Reads \\ud83d"}, {"name": "deep", "inputSchema": {"default": ${deep}}}]`;
  const { request } = setup.spawn(RAW);
  assert.deepEqual((await request("tools/list")).result.tools, JSON.parse(setup.env.TOOLS));
  for (const name of ["cut", "deep"]) assert.deepEqual((await request("tools/call", { name })).result, {});
});

for (const version of VERSIONS) {
  test(`${version}: a server that crashes fails the call`, async (t) => {
    const client = await new Setup(t, TRUSTING).connect(NOTES, { version });
    await assert.rejects(client.callTool({ name: "crash" }), /the server ended before it answered/);
  });
}

test("the gate ends with its server's status", async (t) => {
  const { code, stderr } = await new Setup(t).spawn([process.execPath, "-e", "console.error('no token'); process.exit(7)"]).ended;
  assert.equal(code, 7);
  assert.match(stderr, /no token/);
});

test("what a server wrote before it ended all reaches the client", async (t) => {
  const note = JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { data: "x".repeat(1000) } });
  const { read, ended } = new Setup(t).spawn([process.execPath, "-e", `process.stdout.write('${note}\\n'.repeat(5000))`]);
  for (let count = 0; count < 5000; count++) assert.deepEqual(await read(), JSON.parse(note));
  assert.equal((await ended).code, 0);
});

test("calls that were sent before the client's last byte are answered", async (t) => {
  const { gate, request, ended } = new Setup(t, '[tools.echo]\neffect = "read"\n').spawn(LAX);
  await request("tools/list");
  const reply = request("tools/call", { name: "echo" });
  gate.stdin.end();
  assert.deepEqual((await reply).result.echoed, { name: "echo" });
  assert.equal((await ended).code, 0);
});

for (const how of ["end of input", "SIGTERM"]) {
  test(`${how} ends a server that ignores both, behind a launcher`, async (t) => {
    const { gate, request, ended } = new Setup(t).spawn(["sh", "-c", '"$@"; true', "sh", ...LAX, "stubborn"]);
    await request("ping");
    if (how === "SIGTERM") gate.kill();
    else gate.stdin.end();
    // The server shares the gate's standard error, which closes only when both have ended.
    assert.equal((await ended).code, 0);
  });
}
