// The peer. It is installed in this folder alone, so its types are stated here.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

/**
 * @typedef {object} Cedar
 * @property {() => string} getCedarSDKVersion
 * @property {(id: string, set: { staticPolicies: Record<string, string> }) => { type: string }} preparsePolicySet
 * @property {(call: object) => { response: Answer }} statefulIsAuthorized
 * @typedef {{ decision: string, diagnostics: { reason: string[], errors: unknown[] } }} Answer
 */

/** @type {(name: string) => unknown} */
const require = createRequire(import.meta.url);
const cedar = /** @type {Cedar} */ (require("@cedar-policy/cedar-wasm/nodejs"));

const principal = { type: "Agent", id: "agent" };
const action = { type: "Action", id: "call" };
const resource = { type: "Project", id: "app" };

export const version = cedar.getCedarSDKVersion();

/** @param {string} text Policies that each start with `@code("…")`. The first that matches names the code. */
export function preparse(text) {
  const policies = text.split(/^(?=@code)/m).slice(1);
  const staticPolicies = Object.fromEntries(policies.entries());
  assert.equal(cedar.preparsePolicySet("gate", { staticPolicies }).type, "success");
  return {
    /** @param {object} context */
    decide: (context) =>
      cedar.statefulIsAuthorized({ principal, action, resource, context, preparsedPolicySetId: "gate", entities: [] })
        .response,
    /** @param {Answer} answer */
    explain({ decision, diagnostics }) {
      assert.deepEqual(diagnostics.errors, []);
      const policy = policies[Math.min(...diagnostics.reason.map(Number))] ?? "";
      const code = /@code\("(\w+)"\)/.exec(policy)?.[1];
      return { decision: decision === "allow" ? "approve" : "deny", needs_human: policy.includes("@person"), code };
    },
  };
}
