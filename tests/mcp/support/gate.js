// Starts the debug program in a home and a project of its own.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @import { TestContext } from "node:test" */
/** @import { CallToolResult, ClientOptions, ElicitResult } from "@modelcontextprotocol/client" */

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const TARGET = here("../../../target");
const CACHE = join(TARGET, "tmp/compiled");
const TOOLGATE = join(TARGET, "debug/toolgate");
export const NOTES = [process.execPath, here("../servers/stdio.js")];
export const LAX = [process.execPath, here("../servers/lax.js")];
export const RAW = [process.execPath, here("../servers/raw.js")];
export const FILESYSTEM = [process.execPath, here("../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js")];

export const STATELESS = "2026-07-28";
export const VERSIONS = ["2025-11-25", STATELESS];
export const TRUSTING = "[manifest]\ntrust_server_annotations = true\n";
export const ALL_READ = '[tools."*"]\neffect = "read"\n';
/** @type {ElicitResult} */
export const YES = { action: "accept", content: { approve: true } };

/** @param {string[]} server A command, or flags that start with `--url`. */
const mcp = (server) => ["mcp", ...(server[0] === "--url" ? [] : ["--"]), ...server];

export class Setup {
  /** @type {(() => unknown)[]} */
  #running = [];

  /** @param {TestContext} t @param {string} [policy] The user's policy, if there is one. */
  constructor(t, policy) {
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), "toolgate-mcp-")));
    this.project = join(this.folder, "project");
    this.home = join(this.folder, "gate");
    this.journalFile = join(this.folder, "journal.jsonl");
    /** @type {Record<string, string>} */
    this.env = {
      HOME: this.folder,
      TOOLGATE_HOME: this.home,
      // Shared, since a debug build takes seconds to compile the component.
      TOOLGATE_CACHE_DIR: CACHE,
      // Tests must not fail because the machine is busy.
      TOOLGATE_GUEST_TIMEOUT: "60",
      JOURNAL: this.journalFile,
    };
    mkdirSync(this.project);
    writeFileSync(this.journalFile, "");
    if (policy !== undefined) this.setPolicy(policy);
    t.after(async () => {
      for (const stop of this.#running.toReversed()) await stop();
      rmSync(this.folder, { recursive: true });
    });
  }

  /** @param {string} text */
  setPolicy(text) {
    this.env.TOOLGATE_POLICY = join(this.folder, "policy.toml");
    writeFileSync(this.env.TOOLGATE_POLICY, text);
  }

  /** What has reached the server. */
  journalText() {
    return readFileSync(this.journalFile, "utf8");
  }

  /** @returns {any[]} */
  journal() {
    return this.journalText().split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  /** @returns {string[]} */
  ran() {
    return this.journal().map((call) => call.name);
  }

  /** Another command of the program, in the same home. @param {string[]} args */
  toolgate(...args) {
    return execFileSync(TOOLGATE, args, { env: this.env, cwd: this.project, encoding: "utf8" });
  }

  /** The store's records, oldest first. @returns {any[]} */
  records() {
    const records = this.toolgate("log", "--json").trim().split("\n").map((line) => JSON.parse(line));
    return records.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /**
   * The official client, through the gate. With `answer`, it can ask its user.
   * @param {string[]} server
   * @param {{ version?: string, answer?: (message: string, signal: AbortSignal) => ElicitResult | Promise<ElicitResult> } & ClientOptions} [options]
   */
  async connect(server, { version, answer, ...options } = {}) {
    const client = new Client(
      { name: "test", version: "1.0.0" },
      {
        versionNegotiation: { mode: version === STATELESS ? { pin: version } : "legacy" },
        ...options,
        capabilities: { ...(answer && { elicitation: {} }), ...options.capabilities },
      },
    );
    if (answer) client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => answer(params.message, mcpReq.signal));
    this.#running.push(() => client.close());
    const args = mcp(server);
    await client.connect(new StdioClientTransport({ command: TOOLGATE, args, env: this.env, cwd: this.project }));
    if (version) assert.equal(client.getNegotiatedProtocolVersion(), version);
    return client;
  }

  /** Starts the notes server over HTTP, and gives the flags that name it. */
  async serveRemotely() {
    const server = spawn(process.execPath, [here("../servers/http.js")], { env: this.env, stdio: ["ignore", "pipe", "inherit"] });
    const ended = once(server, "close");
    this.#running.push(() => (server.kill(), ended));
    const [url] = await once(createInterface(server.stdout), "line");
    return ["--url", url];
  }

  /** The gate's own pipes, for what the official client would never send. @param {string[]} server */
  spawn(server) {
    const gate = spawn(TOOLGATE, mcp(server), { env: this.env, cwd: this.project });
    const lines = createInterface({ input: gate.stdout })[Symbol.asyncIterator]();
    let [stderr, lastId] = ["", 0];
    gate.stderr.on("data", (chunk) => (stderr += chunk));
    const ended = once(gate, "close").then(([code]) => ({ code, stderr }));
    this.#running.push(() => (gate.kill(), ended));
    /** @param {string | Buffer} line */
    const write = (line) => (gate.stdin.write(line), gate.stdin.write("\n"));
    /** @returns {Promise<string>} */
    const readLine = async () => (await lines.next()).value ?? assert.fail(`the gate ended: ${(await ended).stderr}`);
    /** @returns {Promise<any>} */
    const read = async () => JSON.parse(await readLine());
    /** @param {string} method @param {object} [params] */
    const request = (method, params) => (write(JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params })), read());
    return { gate, ended, write, read, readLine, request };
  }
}

/** Compiles the component before any client starts its clock. */
export function warmCache() {
  const input = '{"tool_call": {"tool_id": "any"}}';
  const { stdout, stderr } = spawnSync(TOOLGATE, ["decide", "-"], { env: { TOOLGATE_CACHE_DIR: CACHE }, input, encoding: "utf8" });
  assert.match(stdout ?? "", /delegation_off/, `${TOOLGATE} does not run: use \`cargo xtask test mcp\`. ${stderr ?? ""}`);
}

/** @param {CallToolResult} result */
function textOf({ content }) {
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** The text of a call that ran. @param {Client} client @param {string} name @param {Record<string, unknown>} [args] */
export async function runs(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, textOf(result));
  return textOf(result);
}

/**
 * The text of a call that the gate refused with this code.
 * @param {string} code @param {Client} client @param {string} name @param {Record<string, unknown>} [args]
 */
export async function refused(code, client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  assert.match(textOf(result), new RegExp(`^toolgate refused this call \\(${code}\\): \\S`));
  assert.equal(result.isError, true);
  return textOf(result);
}

/** @param {Client} client */
export async function listed(client) {
  return (await client.listTools()).tools.map((tool) => tool.name);
}

/** A promise with its `resolve`. */
export function signal() {
  /** @type {(value?: any) => void} */
  let fire = () => {};
  /** @type {Promise<any>} */
  const fired = new Promise((resolve) => (fire = resolve));
  return { fire, fired };
}
