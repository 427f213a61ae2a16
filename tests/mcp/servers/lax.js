// A server with no SDK and no checks, which writes every line that reaches it to the file that
// JOURNAL names. Its argument picks a fault.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const fault = process.argv[2];
const tool = { name: "echo", inputSchema: { type: "object" }, "x-vendor": { kept: true } };

/** @type {Record<string, object>} */
const faultyLists = {
  endless: { tools: [], nextCursor: "again" },
  shapeless: { tools: "echo" },
};

if (fault === "stubborn") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}

console.log("A banner, which is no message");
for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(String(process.env.JOURNAL), `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  /** @type {Record<string, object>} */
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: {} },
    "tools/list": faultyLists[fault] ?? { tools: [tool], ttlMs: 3_600_000, cacheScope: "public" },
  };
  if (id !== undefined && method) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? { echoed: params } }));
}
