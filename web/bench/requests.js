// The calls of bench/policy, as requests.

import { readFileSync } from "node:fs";

/** @typedef {import("toolgate").ApprovalRequest} Request */
/** @typedef {{ code: string, risk: "low" | "medium" | "high", tool_id: string, params: Record<string, unknown> }} Call */

/** @param {string} path From the repository's root. */
export function read(path) {
  return readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
}

/** @type {(text: string) => unknown} */
const parse = JSON.parse;
const example = /** @type {Required<Request>} */ (parse(read("examples/merge-request.json")));

export const calls = read("bench/policy/calls.jsonl")
  .trim()
  .split("\n")
  .map((line) => /** @type {Call} */ (parse(line)));

/**
 * @param {Call} call
 * @returns {Request}
 */
export function bare({ tool_id, params }) {
  return { tool_call: { tool_id, params } };
}

/**
 * The example request, about another call, and without the note that would send it to the judge.
 * @param {Call} call
 * @returns {Request}
 */
export function whole({ tool_id, params, risk }) {
  const writes = risk !== "low";
  const constraints = [`mutating=${String(writes)}`, "remote_impact=false", `requires_approval=${String(writes)}`];
  return {
    ...example,
    tool_spec: { ...example.tool_spec, tool_id, constraints },
    tool_call: { ...example.tool_call, tool_id, params },
    risk_profile: { ...example.risk_profile, tool_id, risk, mutating: writes, requires_approval: writes },
    // Cedar cannot match a path against prefixes that come with the request.
    task_context: { ...example.task_context, allowed_scope: { branches: ["feat/mcp-merge"], remotes: ["origin"] } },
    user_policy: { ...example.user_policy, notes: "" },
  };
}

/**
 * Only the fields that the Cedar policy reads, as a careful user of Cedar would pass.
 * @param {Request} request
 * @returns {Request}
 */
export function trimmed({ tool_call, risk_profile, task_context, session_evidence, user_policy }) {
  const { must_deny, matched_deny } = risk_profile?.hard_rules ?? {};
  return {
    tool_call: { tool_id: tool_call.tool_id, params: tool_call.params },
    risk_profile: { risk: risk_profile?.risk, hard_rules: { must_deny, matched_deny } },
    task_context: { allowed_scope: { branches: task_context?.allowed_scope?.branches } },
    session_evidence: { loop_guard: { should_continue: session_evidence?.loop_guard?.should_continue } },
    user_policy: { delegation_mode: user_policy?.delegation_mode, never_auto: user_policy?.never_auto },
  };
}
