// The npm package beside @cedar-policy/cedar-wasm, on one policy in one run. Prints Markdown.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { gzipSync } from "node:zlib";

import { createGate } from "../dist/node.js";
import { preparse, version } from "./cedar.js";
import { bare, calls, read, trimmed, whole } from "./requests.js";

const WARM_UP_ROUNDS = 300;
const ROUNDS = 500;

const gate = await createGate({ policy: read("bench/policy/gate.toml") });
const cedar = preparse(read("bench/policy/gate.cedar"));

/** @param {number[]} values */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1] ?? NaN;

/**
 * Microseconds per decision. The engines take turns, so that a busy machine slows both.
 * @param {import("toolgate").ApprovalRequest[]} requests
 * @param {object[]} contexts
 */
async function race(requests, contexts) {
  for (const [at, request] of requests.entries()) {
    const { decision, needs_human, code } = await gate.decide(request);
    assert.equal(code, calls[at]?.code);
    assert.deepEqual(cedar.explain(cedar.decide(contexts[at] ?? {})), { decision, needs_human, code });
  }
  const rounds = [];
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
    const start = performance.now();
    for (const request of requests) await gate.decide(request);
    const middle = performance.now();
    for (const context of contexts) cedar.decide(context);
    rounds.push({ ours: middle - start, theirs: performance.now() - middle });
  }
  const timed = rounds.slice(WARM_UP_ROUNDS);
  const scale = 1000 / requests.length;
  return {
    ours: median(timed.map(({ ours }) => ours)) * scale,
    theirs: median(timed.map(({ theirs }) => theirs)) * scale,
  };
}

/** @param {string[]} paths */
function gzippedKilobytes(paths) {
  const sizes = paths.map((path) => gzipSync(readFileSync(new URL(path, import.meta.url)), { level: 9 }).length);
  return sizes.reduce((sum, size) => sum + size) / 1000;
}

console.log(
  `Node ${process.version}, ${cpus()[0]?.model ?? "unknown CPU"}, cedar-wasm ${version} with preparsed policies.`,
);
console.log(`Objects in and out; the median of ${ROUNDS} rounds of ${calls.length} calls, on which both agree.\n`);
console.log("| µs per decision | toolgate | cedar-wasm | times faster |\n|---|--:|--:|--:|");
for (const { name, requests, contexts = requests } of [
  { name: "the call alone", requests: calls.map(bare) },
  { name: "a whole request", requests: calls.map(whole) },
  {
    name: "a whole request; Cedar gets only the fields it reads",
    requests: calls.map(whole),
    contexts: calls.map(whole).map(trimmed),
  },
]) {
  const { ours, theirs } = await race(requests, contexts);
  console.log(`| ${name} | ${ours.toFixed(0)} | ${theirs.toFixed(0)} | ${(theirs / ours).toFixed(1)} |`);
}

const scripts = readdirSync(new URL("../dist", import.meta.url)).filter((name) => name.endsWith(".js"));
const theirs = gzippedKilobytes(
  ["cedar_wasm_bg.wasm", "cedar_wasm.js"].map((name) => `node_modules/@cedar-policy/cedar-wasm/web/${name}`),
);
console.log("\n| kB of WebAssembly and JavaScript, gzip -9 | toolgate | cedar-wasm | ratio |\n|---|--:|--:|--:|");
for (const [entry, build] of [
  ["toolgate", "toolgate"],
  ["toolgate/editor", "editor"],
]) {
  const generated = [`../generated/${build}_bg.wasm`, `../generated/${build}.js`];
  const ours = gzippedKilobytes([...generated, ...scripts.map((name) => `../dist/${name}`)]);
  console.log(`| \`${entry}\` | ${ours.toFixed(0)} | ${theirs.toFixed(0)} | ${(ours / theirs).toFixed(3)} |`);
}
