// A `toolgate serve` of the tests' own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const OPERATOR_KEY = "the-operators-key";

/**
 * The fields of the service's replies that the tests read.
 * @typedef {object} Reply
 * @property {string} id
 * @property {string} secret
 * @property {string} decision
 * @property {string} code
 * @property {string} reason
 * @property {{ message: string }[]} objections
 * @property {{ id: string }} approval
 * @property {{ id: string }[]} approvals
 * @property {{ id: string, key_name: string, approval: { status: string } | null }[]} records
 */

/** Runs the program with a home of its own, and none of the user's settings. */
export async function newHome() {
  const { TOOLGATE_PROGRAM: program, TOOLGATE_CACHE_DIR } = process.env;
  assert(program, "run `cargo xtask test service`, or name the program in TOOLGATE_PROGRAM");
  const home = await realpath(await mkdtemp(join(tmpdir(), "toolgate-")));
  const env = { HOME: home, TOOLGATE_GUEST_TIMEOUT: "60", TOOLGATE_CACHE_DIR };
  return { program, home, env, remove: () => rm(home, { recursive: true }) };
}

export async function startService() {
  const { program, env, remove } = await newHome();

  /** @param {string} address */
  async function start(address) {
    const child = spawn(program, ["serve", "--listen", address, "--log-level", "warn"], {
      env: { ...env, TOOLGATE_API_KEY: OPERATOR_KEY },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit");
    for await (const line of createInterface(child.stdout)) {
      return { url: line.replace("Listening on ", ""), end: () => (child.kill(), exited) };
    }
    throw new Error("the service did not start");
  }

  let running = await start("127.0.0.1:0");
  const { url } = running;
  let tenants = 0;

  /**
   * @param {string} tenant
   * @param {string} route Such as `POST /v1/keys`.
   * @param {object | string} [body]
   * @param {string} [key]
   */
  async function call(tenant, route, body, key = OPERATOR_KEY) {
    const [method, path = ""] = route.split(" ");
    const headers = { authorization: `Bearer ${key}`, "toolgate-tenant": tenant };
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, headers, body: text });
    /** @type {unknown} */
    const reply = response.status === 204 ? {} : await response.json();
    assert(response.ok, JSON.stringify(reply));
    return /** @type {Reply} */ (reply);
  }

  /** A tenant with the coding policy, and an approver's key. */
  async function newTenant() {
    const id = `tenant-${++tenants}`;
    const text = `extends = "coding"\nrule = [{ action = "deny", commands = "mkfs *", reason = "Never." }]`;
    await call("default", `PUT /v1/tenants/${id}`, {});
    await call(id, "PUT /v1/policy", { sources: [{ kind: "policy", name: "policy.toml", text }] });
    const key = await call(id, "POST /v1/keys", { role: "approver", name: "on call" });
    return { id, key: key.secret, keyId: key.id, call: call.bind(null, id) };
  }

  /**
   * Stops the service for as long as `work` takes.
   * @param {() => Promise<unknown>} work
   */
  async function whileStopped(work) {
    await running.end();
    await work().finally(async () => (running = await start(new URL(url).host)));
  }

  return { url, newTenant, whileStopped, stop: () => running.end().then(remove) };
}
