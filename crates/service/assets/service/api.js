// The service's API, called with the key of the person who signed in.

/**
 * @typedef {object} Approval
 * @property {"pending" | "approved" | "denied" | "used" | "expired"} status
 * @property {string | null} expires_at
 * @property {string | null} answered_at
 * @property {string | null} answered_by
 * @property {string | null} comment
 *
 * @typedef {{ kind: string, subject: string, message: string }} Objection
 *
 * @typedef {object} AuditRecord
 * @property {string} id
 * @property {string} at
 * @property {string} door
 * @property {string | null} key_name
 * @property {string | null} key_revoked_at
 * @property {boolean} tighten_only
 * @property {string | null} project
 * @property {string} tool
 * @property {string} summary
 * @property {"approved" | "asked" | "denied" | "left_to_agent"} outcome
 * @property {number | null} policy_version
 * @property {string} policy_digest
 * @property {boolean} masked
 * @property {Approval | null} approval
 * @property {string | null} question_id
 * @property {import("../decision-view.js").ShownDecision & { objections: Objection[], remembers?: string[], unasked?: string }} decision
 * @property {string} [model_reply]
 * @property {string} [request]
 *
 * @typedef {{ start: string, approved: number, asked: number, denied: number }} Period
 * @typedef {{ tool: string, summary: string, code: string, count: number }} Question
 * @typedef {{ period_seconds: number, periods: Period[], most_asked: Question[] }} Stats
 * @typedef {{ key: { id: string, name: string, role: string }, tenant: string }} Identity
 */

const KEY = "toolgate.key";
const TENANT = "toolgate.tenant";
const PATIENCE_MS = 5000;
const SEARCH_PATIENCE_MS = 30_000;

/** How far the service's clock is ahead of the browser's. */
let skewMs = 0;

/** The time by the service's clock, to within a second. */
export const now = () => Date.now() + skewMs;

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work later. If no reply came, it may even have been carried out. */
  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const isSignedIn = () => sessionStorage.getItem(KEY) !== null;
/** For an operator, whose key works in every tenant. */
export const enterTenant = (/** @type {string} */ tenant) => sessionStorage.setItem(TENANT, tenant);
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
 * @param {{ body?: object, patience?: number }} [options]
 * @returns {Promise<unknown>}
 */
async function call(path, { body, patience = PATIENCE_MS } = {}) {
  const [key, tenant] = [sessionStorage.getItem(KEY) ?? "", sessionStorage.getItem(TENANT) ?? ""];
  if (/[^!-~]/.test(key + tenant)) throw new ApiError(401, "a key or a tenant has no spaces and only ASCII letters");
  const headers = { authorization: `Bearer ${key}`, ...(tenant && { "toolgate-tenant": tenant }) };
  const request = { headers, signal: AbortSignal.timeout(patience) };
  const lost = () => {
    throw new ApiError(0, request.signal.aborted ? "the service does not answer" : "the service cannot be reached");
  };
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`v1/${path}`, { ...request, ...sending }).catch(lost);
  if (!response.headers.get("content-type")?.startsWith("application/json")) {
    throw new ApiError(0, `the service cannot be reached: something in between answered ${response.status}`);
  }
  /** @type {unknown} */
  const reply = await response.json().catch(lost);
  const { error } = /** @type {{ error?: unknown }} */ (reply ?? {});
  if (!response.ok) {
    throw new ApiError(response.status, typeof error === "string" ? error : `the reply was ${response.status}`);
  }
  skewMs = Date.parse(response.headers.get("date") ?? "") - Date.now() || 0;
  return reply;
}

export async function whoami() {
  return /** @type {Identity} */ (await call("whoami"));
}

/** @param {string} id */
export async function tenantNamed(id) {
  await call(`tenants/${encodeURIComponent(id)}`);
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
  await call(`approvals/${encodeURIComponent(id)}/answer`, { body: { decision, comment } });
}

/** @param {string} id */
export async function wholeRecord(id) {
  return /** @type {AuditRecord} */ (await call(`audit/${encodeURIComponent(id)}`));
}

/** @param {URLSearchParams} query */
export async function records(query) {
  return /** @type {{ records: AuditRecord[] }} */ (
    await call(`audit?${query.toString()}`, { patience: SEARCH_PATIENCE_MS })
  ).records;
}

/** @param {URLSearchParams} query */
export async function stats(query) {
  const local = new URLSearchParams([...query, ["utc_offset_minutes", String(-new Date().getTimezoneOffset())]]);
  return /** @type {Stats} */ (await call(`stats?${local.toString()}`, { patience: SEARCH_PATIENCE_MS }));
}
