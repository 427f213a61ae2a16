// The service's API, called with the key of the person who signed in.

/**
 * @typedef {object} Approval
 * @property {"pending" | "approved" | "denied" | "used" | "expired"} status
 * @property {string | null} expires_at
 * @property {string | null} answered_by
 * @property {string | null} comment
 *
 * @typedef {{ kind: string, subject: string, message: string }} Objection
 *
 * @typedef {object} AuditRecord
 * @property {string} id
 * @property {string} at
 * @property {string} door
 * @property {boolean} tighten_only
 * @property {string} tool
 * @property {string} summary
 * @property {"approved" | "asked" | "denied"} outcome
 * @property {number | null} policy_version
 * @property {string} policy_digest
 * @property {boolean} masked
 * @property {Approval | null} approval
 * @property {import("../decision-view.js").ShownDecision & { objections: Objection[] }} decision
 * @property {string} [model_reply]
 * @property {string} [request]
 *
 * @typedef {{ start: string, approved: number, asked: number, denied: number }} Period
 * @typedef {{ tool: string, summary: string, code: string, count: number }} Question
 * @typedef {{ period_seconds: number, periods: Period[], most_asked: Question[] }} Stats
 */

const KEY = "toolgate.key";
const TENANT = "toolgate.tenant";

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const isSignedIn = () => sessionStorage.getItem(KEY) !== null;
export const signOut = () => sessionStorage.clear();

/**
 * Keeps the key only if it may read the inbox.
 * @param {string} key
 * @param {string} tenant
 */
export async function signIn(key, tenant) {
  sessionStorage.setItem(KEY, key);
  sessionStorage.setItem(TENANT, tenant);
  try {
    await pendingApprovals();
  } catch (error) {
    signOut();
    throw error;
  }
}

/**
 * @param {string} path Relative, so that a proxy may serve the page under a prefix.
 * @param {object} [body]
 * @returns {Promise<unknown>}
 */
async function call(path, body) {
  const headers = new Headers({ authorization: `Bearer ${sessionStorage.getItem(KEY) ?? ""}` });
  const tenant = sessionStorage.getItem(TENANT);
  if (tenant) headers.set("toolgate-tenant", tenant);
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  const response = await fetch(`v1/${path}`, request).catch(() => {
    throw new ApiError(0, "the service cannot be reached");
  });
  /** @type {unknown} */
  const answer = await response.json();
  if (!response.ok) throw new ApiError(response.status, /** @type {{ error: string }} */ (answer).error);
  return answer;
}

/** The most that one listing holds. */
export const PAGE = 100;

export async function pendingApprovals() {
  return /** @type {{ approvals: AuditRecord[] }} */ (await call("approvals")).approvals;
}

/**
 * @param {string} id
 * @param {"approve" | "deny"} decision
 * @param {string} comment
 */
export async function answer(id, decision, comment) {
  await call(`approvals/${id}/answer`, { decision, comment });
}

/** @param {string} id */
export async function wholeRecord(id) {
  return /** @type {AuditRecord} */ (await call(`audit/${id}`));
}

/** @param {URLSearchParams} query */
export async function records(query) {
  return /** @type {{ records: AuditRecord[] }} */ (await call(`audit?${query.toString()}`)).records;
}

/** @param {URLSearchParams} query */
export async function stats(query) {
  return /** @type {Stats} */ (await call(`stats?${query.toString()}`));
}
