// One record in full: the call, what the gate made of it, and what the caller said around it.

import { DecisionView } from "../decision-view.js";
import { element, visible } from "./dom.js";

/** @typedef {import("./api.js").AuditRecord} AuditRecord */

/** Where a request says something that helps a person to decide. */
const CONTEXT = {
  Goal: ["task_context", "goal"],
  Step: ["task_context", "current_task_node"],
  Notes: ["user_policy", "notes"],
  Project: ["caller", "workspace_root"],
  Folder: ["caller", "cwd"],
  Branch: ["caller", "current_branch"],
  "Dry run": ["caller", "dry_run"],
};

const exactJson = /** @type {JSON & { rawJSON?: (source: string) => unknown }} */ (JSON);

/**
 * Keeps numbers as they were written, since JavaScript would round a long id.
 * @param {string} text
 * @returns {unknown}
 */
function parse(text) {
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const keep = (_key, value, context) =>
    typeof value === "number" && context ? exactJson.rawJSON?.(context.source) : value;
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""), keep);
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @param {string[]} path
 * @returns {unknown}
 */
function at(value, path) {
  return path.reduce((node, key) => (node instanceof Object ? Reflect.get(node, key) : undefined), value);
}

/** @param {unknown} value */
function asText(value) {
  return visible(typeof value === "string" ? value : JSON.stringify(value, null, 2));
}

/**
 * @param {string} className
 * @param {[string, unknown][]} entries
 */
function definitions(className, entries) {
  const given = entries.filter(([, value]) => value !== undefined);
  const terms = given.flatMap(([name, value]) => [element("dt", "", visible(name)), element("dd", "", asText(value))]);
  return terms.length > 0 ? [element("dl", className, ...terms)] : [];
}

/**
 * @param {string} title
 * @param {unknown} value
 */
function folded(title, value) {
  if (value === undefined) return [];
  return [element("details", "", element("summary", "", title), element("pre", "", asText(value)))];
}

/** @param {unknown} request */
function paramsOf(request) {
  const params = at(request, ["tool_call", "params"]) ?? {};
  const isNamed = params instanceof Object && !Array.isArray(params);
  const shown = definitions("params", isNamed ? Object.entries(params) : [["params", params]]);
  const note = request === undefined ? "The request is not JSON: see its text below." : "The call has no parameters.";
  return shown.length > 0 ? shown : [element("p", "muted", note)];
}

/**
 * A yes covers every objection, so any that the reason leaves out is added to it.
 * @param {AuditRecord["decision"]} decision
 */
function wholeReason({ reason, objections }) {
  const unsaid = objections.map(({ message }) => message).filter((message) => !reason.includes(message));
  return visible([reason, ...unsaid].join(" "));
}

/**
 * @param {AuditRecord} record With its request.
 * @param {Node[]} controls They stand last, so that a person scrolls past all of a long call to reach them.
 */
export function recordView(record, ...controls) {
  const request = parse(record.request ?? "");
  const decision = new DecisionView();
  decision.decision = { ...record.decision, reason: wholeReason(record.decision) };
  const context = definitions(
    "facts",
    Object.entries(CONTEXT).map(([name, path]) => [name, at(request, path) ?? undefined]),
  );
  const heading = record.tighten_only ? "What the agent claims" : "What the runtime says";
  const warning = element("p", "caution", "Secrets or long text are hidden here, where it says [masked].");
  const facts = definitions("facts", [
    ["Time", new Date(record.at).toLocaleString()],
    ["Door", record.door],
    ["Policy", record.policy_version === null ? record.policy_digest : `version ${record.policy_version}`],
    ["Approval", record.approval?.status],
    ["Answered by", record.approval?.answered_by ?? undefined],
    ["Comment", record.approval?.comment ?? undefined],
  ]);
  const call = element(
    "div",
    "stack",
    element("h2", "tool", visible(record.tool) || "Unreadable request"),
    ...paramsOf(request),
    ...(record.masked ? [warning] : []),
    ...(context.length > 0 ? [element("h3", "", heading), ...context] : []),
    // A question needs the room for its answer.
    ...(controls.length > 0 ? [] : [element("h3", "", "Record"), ...facts]),
    ...folded("The judge’s reply", record.model_reply),
    ...folded("The whole request", request ?? record.request),
  );
  return element("article", "record", call, decision, ...controls);
}
