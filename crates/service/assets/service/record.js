// One record in full: the call, what the gate made of it, and what the caller said around it.

import { DecisionView } from "../decision-view.js";
import { wholeRecord } from "./api.js";
import { element, link, say, visible } from "./dom.js";
import { fateOf, isOpen, when } from "./fate.js";
import { addressOf } from "./place.js";

/** @typedef {import("./api.js").AuditRecord} AuditRecord */

/** Where a request says more that may help a person to decide. */
const CONTEXT = {
  Step: ["task_context", "current_task_node"],
  Notes: ["user_policy", "notes"],
  Folder: ["caller", "cwd"],
  "Dry run": ["caller", "dry_run"],
};
const FOLLOW_MS = 2000;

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
 * A key may also be in camel case, as in `caller`.
 * @param {unknown} value
 * @param {string[]} path
 * @returns {unknown}
 */
function at(value, path) {
  const inCamelCase = (/** @type {string} */ key) => key.replace(/_./g, (pair) => pair.slice(1).toUpperCase());
  /** @type {(node: unknown, key: string) => unknown} */
  const member = (node, key) =>
    node instanceof Object ? (Reflect.get(node, key) ?? Reflect.get(node, inCamelCase(key))) : undefined;
  return path.reduce(member, value);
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
 * A reason sets what it quotes in backticks.
 * @param {string} text
 */
function withCode(text) {
  const parts = visible(text).split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * A yes covers every objection, so each is listed. The reason adds the judge's words and what a yes covers.
 * @param {AuditRecord} record
 */
function grounds({ decision: { reason, objections }, question_id }) {
  const messages = [...new Set(objections.map(({ message }) => message))];
  const rest = question_id ? "" : messages.reduce((text, message) => text.replace(message, ""), reason).trim();
  const items = messages.map((message) => element("li", "", ...withCode(message)));
  return [
    ...(items.length > 0 ? [element("ul", "objections", ...items)] : []),
    ...(rest ? [element("p", "", ...withCode(rest))] : []),
  ];
}

/** @param {AuditRecord} record */
function checks({ decision }) {
  // A person's answer is no check of the gate's.
  if (decision.trace.at(-1)?.check === "approval") return [];
  const view = new DecisionView();
  view.decision = { ...decision, reason: visible(decision.reason) };
  return [element("details", "", element("summary", "", "How the gate got there"), view)];
}

/**
 * Where the call is made, and what for. The latest prompt is often only "go ahead", so the earlier ones come too.
 * @param {AuditRecord} record
 * @param {unknown} request
 */
function occasion({ project }, request) {
  const place = [project, at(request, ["caller", "current_branch"])].filter((part) => typeof part === "string");
  const prompts = [at(request, ["task_context", "earlier_goals"]), at(request, ["task_context", "goal"])].flat();
  const task = prompts.filter((prompt) => typeof prompt === "string").filter(Boolean);
  const lines = [
    ...(place.length > 0 ? [element("dt", "", "Project"), element("dd", "", visible(place.join(", on ")))] : []),
    ...task.flatMap((prompt, index) => [
      element("dt", "", index ? "Then" : "Task"),
      element("dd", "lines", visible(prompt)),
    ]),
  ];
  return lines.length > 0 ? [element("dl", "facts occasion", ...lines)] : [];
}

/**
 * It follows the record for as long as it is on show and more may become of the call.
 * @param {AuditRecord} record
 */
export function fateView(record) {
  const view = element("p", "");
  /** @param {AuditRecord} now */
  const show = (now) => {
    const { tone, story } = fateOf(now);
    view.className = `fate ${tone}`;
    say(view, story);
    const readAgain = () => wholeRecord(now.id).then(show, () => show(now));
    if (isOpen(now)) setTimeout(() => view.isConnected && void readAgain(), FOLLOW_MS);
  };
  show(record);
  return view;
}

/**
 * `end` stands after all that a person must read before a yes.
 * @param {AuditRecord} record With its request.
 */
export function recordView(record) {
  const request = parse(record.request ?? "");
  const context = definitions(
    "facts",
    Object.entries(CONTEXT).map(([name, path]) => [name, at(request, path) ?? undefined]),
  );
  const warning = element("p", "caution", "Secrets or long text are hidden here, where it says [masked].");
  const asker = record.key_name === null ? record.door : `${record.key_name}, through ${record.door}`;
  const end = element("div", "end");
  const call = element(
    "div",
    "stack",
    element("h2", "tool", visible(record.tool) || "Unreadable request"),
    element("p", "muted", visible(`From ${asker}, on ${when(record.at)}`)),
    ...occasion(record, request),
    ...(record.tighten_only ? [element("p", "muted", "Only the agent itself says where it works, and for what.")] : []),
    ...paramsOf(request),
    ...(record.masked ? [warning] : []),
    element("h3", "", record.decision.needs_human || record.question_id ? "Why it needs a person" : "Why"),
    element("div", "grounds stack", ...grounds(record)),
    end,
  );
  const speaker = record.tighten_only
    ? "the agent claims"
    : `the ${["http", "decide"].includes(record.door) ? "runtime" : "laptop"} says`;
  const recordLink = (/** @type {string} */ id, /** @type {string} */ text) =>
    element("p", "", link("", addressOf("log", [["record", id]]), text));
  const rest = element(
    "div",
    "stack",
    ...(context.length > 0 ? [element("h3", "", `What ${speaker}`), ...context] : []),
    element("h3", "", "Record"),
    ...definitions("facts", [
      ["Code", record.decision.code],
      ["Risk", record.decision.risk],
      ["Policy", record.policy_version === null ? record.policy_digest : `version ${record.policy_version}`],
    ]),
    recordLink(record.id, "Link to this record"),
    ...(record.question_id ? [recordLink(record.question_id, "The question")] : []),
    ...checks(record),
    ...folded("The judge’s reply", record.model_reply),
    ...folded("The whole request", request ?? record.request),
  );
  return { view: element("article", "record", call, rest), end };
}
