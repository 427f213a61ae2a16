// A `toolgate serve` of the tests' own.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export const OPERATOR_KEY = "the-operators-key";

/**
 * The fields of the service's replies that the tests read.
 * @typedef {object} Reply
 * @property {string} secret
 * @property {string} decision
 * @property {string} code
 * @property {string} reason
 * @property {{ message: string }[]} objections
 * @property {{ id: string }} approval
 */

export async function startService() {
  const { TOOLGATE_PROGRAM: program, TOOLGATE_CACHE_DIR } = process.env;
  assert(program, "run `cargo xtask test service`, or name the program in TOOLGATE_PROGRAM");
  const home = await mkdtemp(join(tmpdir(), "toolgate-"));
  const env = { TOOLGATE_HOME: home, TOOLGATE_API_KEY: OPERATOR_KEY, TOOLGATE_GUEST_TIMEOUT: "60", TOOLGATE_CACHE_DIR };
  const child = spawn(program, ["serve", "--listen", "127.0.0.1:0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  let url = "";
  for await (const line of createInterface(child.stdout)) {
    url = line.replace("Listening on ", "");
    break;
  }
  assert(url, "the service did not start");
  let tenants = 0;

  /**
   * @param {string} tenant
   * @param {string} route Such as `POST /v1/keys`.
   * @param {object | string} body
   */
  async function call(tenant, route, body) {
    const [method, path = ""] = route.split(" ");
    const headers = { authorization: `Bearer ${OPERATOR_KEY}`, "toolgate-tenant": tenant };
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, headers, body: text });
    /** @type {unknown} */
    const reply = await response.json();
    assert(response.ok, JSON.stringify(reply));
    return /** @type {Reply} */ (reply);
  }

  /** A tenant with the coding policy, and an approver's key. */
  async function newTenant() {
    const id = `tenant-${++tenants}`;
    const text = `extends = "coding"\nrule = [{ action = "deny", commands = "mkfs *", reason = "Never." }]`;
    await call("default", `PUT /v1/tenants/${id}`, {});
    await call(id, "PUT /v1/policy", { sources: [{ kind: "policy", name: "policy.toml", text }] });
    const { secret } = await call(id, "POST /v1/keys", { role: "approver", name: "on call" });
    return { id, key: secret, call: call.bind(null, id) };
  }

  async function stop() {
    child.kill();
    await exited;
    await rm(home, { recursive: true });
  }
  return { url, newTenant, stop };
}
