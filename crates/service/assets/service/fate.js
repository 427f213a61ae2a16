// What became of a call, and who decided it, in words.

import { visible } from "./dom.js";

/**
 * @typedef {import("./api.js").AuditRecord} AuditRecord
 * @typedef {{ tone: "approve" | "deny" | "person", word: string, story: string }} Fate
 */

const DECIDERS = new Map([
  ["rule", "a rule"],
  ["model", "the judge"],
  ["fallback", "the safe fallback"],
]);

/** @param {string | null} time */
export const when = (time) => new Date(time ?? "").toLocaleString();

/** @param {AuditRecord} record */
export const callOf = ({ tool, summary }) => visible(`${tool || "Unreadable request"} ${summary}`.trim());

/** The name of the project's own folder. */
export const projectOf = (/** @type {AuditRecord} */ { project }) =>
  visible(project?.split(/[/\\]/).findLast(Boolean) ?? "");

/** Whether more may yet become of it. */
export const isOpen = (/** @type {AuditRecord} */ { approval }) =>
  ["pending", "approved"].includes(approval?.status ?? "");

/**
 * Who answered. Empty if nobody did.
 * @param {AuditRecord} record
 */
export function answererOf({ approval, door, key_name }) {
  if (approval?.answered_by !== door) return visible(approval?.answered_by ?? "");
  return visible(`the person at the keyboard${key_name ? ` of ${key_name}` : ""}`);
}

/**
 * @param {AuditRecord} record
 * @returns {Fate}
 */
export function fateOf(record) {
  const { approval, decision, door, outcome } = record;
  if (outcome === "left_to_agent") {
    return { tone: "person", word: "left to agent", story: "Nobody was asked. The agent's own check settled it." };
  }
  if (decision.unasked) return { tone: "deny", word: "blocked", story: "It needed a person, and none could be asked." };
  if (door.endsWith("-watch")) {
    const word = { approved: "would approve", asked: "would ask", denied: "would deny" }[outcome];
    return { tone: "person", word, story: `The hook only watched, and stopped nothing. It ${word}.` };
  }
  if (approval?.answered_at) return answered(record, approval);
  if (outcome === "asked") return { tone: "person", ...unanswered(record) };
  const isByApproval = decision.trace.at(-1)?.check === "approval";
  const decider = decision.code === "remembered" ? "an earlier yes" : DECIDERS.get(decision.decided_by);
  const by = isByApproval ? "since its approval could not be used" : `by ${decider ?? decision.decided_by}`;
  return outcome === "approved"
    ? { tone: "approve", word: outcome, story: `Approved ${by}.` }
    : { tone: "deny", word: outcome, story: `Denied ${by}.` };
}

/**
 * @param {AuditRecord} record
 * @param {import("./api.js").Approval} approval
 * @returns {Fate}
 */
function answered(record, { status, answered_at, comment }) {
  const by = `by ${answererOf(record)} on ${when(answered_at)}.${comment ? ` They wrote: “${visible(comment)}”` : ""}`;
  if (status === "denied") return { tone: "deny", word: "denied", story: `Denied ${by}` };
  const ends = new Map([
    ["approved", " The call has not run on this yes yet."],
    ["expired", " This yes has ended, and no call is known to have run on it."],
  ]);
  return { tone: "approve", word: "approved", story: `Approved ${by}${ends.get(status) ?? ""}` };
}

/** @param {AuditRecord} record */
function unanswered({ approval, key_revoked_at }) {
  if (!approval) return { word: "asked", story: "It needed a person, and no answer is recorded." };
  if (approval.status === "pending") return { word: "waiting", story: "It waits for an answer in the inbox." };
  return key_revoked_at === approval.expires_at
    ? { word: "withdrawn", story: `Withdrawn on ${when(key_revoked_at)}, when the key that asked was revoked.` }
    : { word: "expired", story: `Expired on ${when(approval.expires_at)}, with no answer.` };
}
