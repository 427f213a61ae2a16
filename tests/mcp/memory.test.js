// The gate's memory stays bounded, whatever a peer sends and however slowly the other reads.
// Linux keeps each process's peak, which these tests read.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { ALL_READ, RAW, Setup } from "./support/gate.js";

const onLinux = { skip: process.platform !== "linux" && "it reads /proc" };
const MB = 1 << 20;
const FLOOD = 500_000;
/** A flood of these is over 150 MB, so a gate that kept it all would break each bound. */
const NOTE = `${JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: { data: "x".repeat(250) } })}\n`;
const DONE = '{"jsonrpc":"2.0","id":$ID,"result":{"done":true}}\n';

/** A gate that has loaded all that it needs, with what its memory has grown by since. @param {import("node:test").TestContext} t */
async function warmGate(t) {
  const pipes = new Setup(t, ALL_READ).spawn(RAW);
  await pipes.request("tools/call", { name: "play" });
  const proc = `/proc/${pipes.gate.pid}`;
  /** @param {string} file @param {string} name */
  const figure = (file, name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`${proc}/${file}`, "utf8"))?.[1]);
  // This forgets the peak so far.
  writeFileSync(`${proc}/clear_refs`, "5");
  const before = figure("status", "VmHWM");
  /** Waits until the gate has read a part of a flood and reads no more of it. */
  const stalled = async () => {
    for (let [start, last] = [figure("io", "rchar"), 0]; ; await setTimeout(500)) {
      const bytes = figure("io", "rchar");
      if (bytes === last && bytes > start + MB) return;
      last = bytes;
    }
  };
  return { ...pipes, stalled, grownMb: () => (figure("status", "VmHWM") - before) >> 10 };
}

test("500,000 notifications wait for a client that is not reading, and the client is still heard", onLinux, async (t) => {
  const { gate, write, read, stalled, grownMb } = await warmGate(t);
  gate.stdout.pause();
  const params = { name: "play", arguments: { script: [[NOTE, FLOOD], DONE] } };
  write(JSON.stringify({ jsonrpc: "2.0", id: "flood", method: "tools/call", params }));
  await stalled();
  // Neither peer reads now, and this is far more than a pipe holds.
  const ping = JSON.stringify({ jsonrpc: "2.0", id: "ping", method: "ping", params: { text: "x".repeat(2 * MB) } });
  await new Promise((resolve) => gate.stdin.write(`${ping}\n`, resolve));

  gate.stdout.resume();
  for (let count = 0; count < FLOOD; count++) assert.equal((await read()).method, "notifications/message");
  assert.deepEqual([(await read()).id, (await read()).id], ["flood", "ping"]);
  assert.ok(grownMb() < 64, `${grownMb()} MB`);
});

const FLOODS = {
  "notifications to a server that is not reading": NOTE,
  "requests that the gate refuses itself": `{"jsonrpc":"2.0","id":"${"x".repeat(250)}","method":"ping","params":NaN}\n`,
};
for (const [name, line] of Object.entries(FLOODS)) {
  test(`a client that does not read is held up in sending ${name}`, onLinux, async (t) => {
    const { gate, write, stalled, grownMb } = await warmGate(t);
    gate.stdout.pause();
    gate.stdin.on("error", () => {});
    write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/play", params: { script: [[NOTE, FLOOD]] } }));
    write(line.repeat(FLOOD));
    await stalled();
    assert.ok(gate.stdin.writableLength > 0);
    assert.ok(grownMb() < 64, `${grownMb()} MB`);
    gate.stdout.destroy();
  });
}

test("a result of 20 MB of numbers passes as it was written", onLinux, async (t) => {
  const { request, grownMb } = await warmGate(t);
  const script = ['{"jsonrpc":"2.0","id":$ID,"result":{"numbers":[', ["1,", 10 * MB], "2]}}\n"];
  const { numbers } = (await request("tools/call", { name: "play", arguments: { script } })).result;
  assert.deepEqual([numbers.length, numbers.at(-1)], [10 * MB + 1, 2]);
  assert.ok(grownMb() < 160, `${grownMb()} MB`);
});
